//! Everything that is asked about a file.

pub mod explain;
pub mod fix;
pub mod ide;
pub mod lint;
pub mod printer;
pub mod recording;
pub mod shape;
