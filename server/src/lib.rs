//! Lints the JSON around Claude tool use. `docs/architecture.md` is the map.
//!
//! This library exists for the `turnlint` binary, its tests and its fuzz targets, and is not a stable interface.

pub mod analysis;
pub mod base;
pub mod cli;
pub mod conversation;
pub mod disk;
pub mod document;
pub mod knowledge;
pub mod lsp;
pub mod model;
pub mod rules;
pub mod settings;
pub mod syntax;
