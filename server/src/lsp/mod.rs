//! The language server. No other module sees LSP types or position encodings.

mod actions;
mod backend;
pub mod buffer;
mod capabilities;
mod diagnostics;
pub mod frames;
mod ignore;
mod navigation;
mod transport;
mod workspace;

use std::process::ExitCode;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub fn run() -> ExitCode {
    // The allocator's huge pages speed up a one-off check, but only swell a process that stays.
    #[cfg(target_os = "linux")]
    nix::sys::prctl::set_thp_disable(true).ok();
    match transport::serve(std::io::stdin(), std::io::stdout(), crate::analysis::Analysis::lint) {
        Ok(transport::Ending::Orderly) => ExitCode::SUCCESS,
        Ok(transport::Ending::Abrupt) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("turnlint: the server cannot start: {error}");
            ExitCode::FAILURE
        }
    }
}

/// A panic is contained, so a poisoned lock holds nothing worse than stale data.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
