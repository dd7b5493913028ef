//! Lints the JSON around Claude tool use. `docs/architecture.md` is the map.
//!
//! This library exists for the `turnlint` binary, its tests and its fuzz targets, and is not a stable interface.

// A module may import only those above it. The blank lines keep rustfmt from sorting them.
mod base;

mod syntax;

mod knowledge;

mod model;

mod document;

mod conversation;

mod rules;

pub mod analysis;

mod disk;

pub mod settings;

pub mod lsp;

pub mod cli;
