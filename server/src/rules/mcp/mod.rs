//! MCP configs, judged by the client that reads them. No message here quotes a value, which could be a secret.

pub mod claude_settings;
pub mod field_types;
pub mod files;
pub mod launch;
pub mod repeat_log;
mod switched_off;
pub mod tasks;
pub mod timeouts;
pub mod variables;

use super::Rule;
use crate::knowledge::clients::FileBehaviour;
use crate::model::config::Config;
use crate::rules::Finding;

pub static MODULES: &[&[&Rule]] = &[
    files::RULES,
    launch::RULES,
    timeouts::RULES,
    field_types::RULES,
    variables::RULES,
    claude_settings::RULES,
];

pub fn check_config(config: &Config) -> Vec<Finding> {
    let root = config.root;
    let mut found = Vec::new();
    files::check(config, &mut found);
    if config.dialect.has(FileBehaviour::CLAUDE_SETTINGS) {
        claude_settings::check(root, &mut found);
        timeouts::check_variables(root, &mut found);
    }
    if !config.dialect.has(FileBehaviour::WRONG_PLACE) {
        for server in config.servers() {
            field_types::check(server, &mut found);
            if server.entry.is_object() {
                launch::check(server, &mut found);
                timeouts::check(server, &mut found);
                variables::check(config, server, &mut found);
            }
        }
    }
    switched_off::keep_off(config, &mut found);
    found
}
