//! The language server. No other module sees LSP types or position encodings.

mod actions;
mod backend;
pub mod buffer;
mod capabilities;
mod commands;
mod diagnostics;
pub mod frames;
mod ignore;
mod lock;
mod navigation;
mod transport;
mod workspace;

use std::process::ExitCode;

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
