//! End-to-end tests, built as one program so that they link once.

mod command_line;
mod editing;
mod examples;
mod fixes;
mod navigation;
mod pairing;
mod properties;
mod protocol;
mod recognition;
mod server_tools;
mod settings;
mod support;
mod tool_entries;
