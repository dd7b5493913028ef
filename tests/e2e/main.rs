//! End-to-end tests, built as one program so that they link once.

mod command_line;
mod completion;
mod editing;
mod examples;
mod explain;
mod fixes;
mod hostile;
mod losslessness;
mod mcp;
mod navigation;
mod pairing;
mod privacy;
mod properties;
mod protocol;
mod recognition;
mod recordings;
mod requests;
mod server_tools;
mod settings;
mod shape;
mod snapshots;
mod support;
mod tasks;
mod tool_entries;
mod transcripts;
mod vetting;
