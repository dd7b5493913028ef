//! Lints the JSON around Claude tool use. `docs/architecture.md` is the map.
//!
//! This library exists for the `turnlint` binary, its tests and its fuzz targets, and is not a stable interface.

pub mod base;
pub mod cli;
pub mod conversation;
pub mod disk;
pub mod document;
pub mod explain;
pub mod fix;
pub mod ide;
pub mod knowledge;
pub mod lint;
pub mod lsp;
pub mod model;
pub mod printer;
pub mod recording;
pub mod rules;
pub mod settings;
pub mod syntax;
