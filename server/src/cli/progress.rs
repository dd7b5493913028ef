//! A count of finished files, on a terminal, once a run has taken long enough to need one.

use std::io::{IsTerminal, Write, stderr};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

const QUIET: Duration = Duration::from_secs(1);
const REDRAW: Duration = Duration::from_millis(100);

/// Runs `work`, which calls its argument after each file.
pub fn during<T>(work: impl FnOnce(&(dyn Fn() + Sync)) -> T) -> T {
    if !stderr().is_terminal() {
        return work(&|| {});
    }
    let done = &AtomicUsize::new(0);
    let (running, finished) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut shown = String::new();
            while finished.recv_timeout(if shown.is_empty() { QUIET } else { REDRAW })
                == Err(RecvTimeoutError::Timeout)
            {
                shown = format!("Checked {} files", done.load(Ordering::Relaxed));
                write!(stderr(), "\r{shown}").ok();
            }
            if !shown.is_empty() {
                write!(stderr(), "\r{}\r", " ".repeat(shown.len())).ok();
            }
        });
        let _running = running;
        work(&|| _ = done.fetch_add(1, Ordering::Relaxed))
    })
}
