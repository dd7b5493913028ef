//! Text, and how to show it. Nothing here knows JSON.

pub mod display;
pub mod position;
pub mod secrets;
mod severity;
pub mod surrogates;
pub mod text;

pub use severity::Severity;
