//! Reading and changing JSON and YAML. Nothing here knows Claude or MCP.

pub mod edit;
pub mod fix;
pub mod json;
pub mod source_map;
pub mod yaml;
