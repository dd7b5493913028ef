//! The places where a fault has a rule of its own.

use super::misfit::{self, is_in_message, is_message};
use crate::base::text::Span;
use crate::knowledge::api;
use crate::model::typed::{Fault, Site};
use crate::rules::messages::result_content::MISSING_ENCRYPTED_CONTENT;
use crate::rules::messages::system::SYSTEM_ONLY_FIELD;
use crate::rules::request::caching::INVALID_CACHE_CONTROL;
use crate::rules::request::thinking::{INVALID_THINKING_CONFIG, THINKING_BUDGET_TOO_SMALL};
use crate::rules::tools::builtin::WRONG_BUILTIN_TOOL_NAME;
use crate::rules::tools::choice::INVALID_TOOL_CHOICE;
use crate::rules::tools::schemas::INVALID_INPUT_SCHEMA;
use crate::rules::{Finding, Rule};

#[derive(Clone, Copy)]
pub enum Claim {
    /// The general rule reports it.
    None,
    Rule(&'static Rule, Words),
    /// Another check finds it.
    Elsewhere,
}

/// Whether a word that the types do not list may be new.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Words {
    Grow,
    GrowWithModels,
    Fixed,
}

impl Claim {
    /// For the value at the end of the path.
    pub fn on_value(path: &[Site], fault: Fault) -> Claim {
        let own = Claim::on_field(path, "", fault);
        match (own, path) {
            (Claim::None, [above @ .., site]) if !above.is_empty() => {
                site.node.key_name().map_or(own, |key| Claim::on_field(above, key, fault))
            }
            _ => own,
        }
    }

    /// For a field of the object at the end of the path, or with no name for the object itself.
    pub fn on_field(path: &[Site], name: &str, fault: Fault) -> Claim {
        let site = path[path.len() - 1];
        let is = |object| site.expected.includes(object);
        let is_absent = fault == Fault::Keys;
        let is_data = || {
            std::ptr::eq(site.expected, api::result_block()) && !site.tag().is_some_and(|tag| tag.is_string())
        };
        match name {
            "" | "type" | "ttl" if is(&api::CACHE_CONTROL_EPHEMERAL) => {
                Claim::Rule(&INVALID_CACHE_CONTROL, Words::GrowWithModels)
            }
            "" | "type" | "name" if is(&api::TOOL_CHOICE_AUTO) => {
                Claim::Rule(&INVALID_TOOL_CHOICE, Words::Grow)
            }
            "type" | "display" if is(&api::THINKING_CONFIG_ENABLED) && !is_absent => {
                Claim::Rule(&INVALID_THINKING_CONFIG, Words::Grow)
            }
            "budget_tokens" if is_absent => Claim::Rule(&THINKING_BUDGET_TOO_SMALL, Words::Grow),
            "name" if is(&api::TOOL) && !site.is(&api::TOOL) => {
                Claim::Rule(&WRONG_BUILTIN_TOOL_NAME, Words::Fixed)
            }
            "input_schema" if site.is(&api::TOOL) && is_absent => {
                Claim::Rule(&INVALID_INPUT_SCHEMA, Words::Grow)
            }
            "encrypted_content" if is(&api::WEB_SEARCH_RESULT_BLOCK) && is_absent => {
                Claim::Rule(&MISSING_ENCRYPTED_CONTENT, Words::Grow)
            }
            "signature" | "data"
                if site.is(&api::THINKING_BLOCK) || site.is(&api::REDACTED_THINKING_BLOCK) =>
            {
                Claim::Elsewhere
            }
            _ if is(&api::INPUT_SCHEMA) && !is_in_message(path) => Claim::Elsewhere,
            _ if is(&api::REQUEST_MCP_SERVER_URL_DEFINITION) && site.node.has("command") => Claim::Elsewhere,
            _ if is_data() => Claim::Elsewhere,
            _ => Claim::None,
        }
    }

    /// For a field that only another alternative of this object has.
    pub fn on_stray(site: Site) -> Claim {
        if is_message(site) {
            Claim::Rule(&SYSTEM_ONLY_FIELD, Words::Grow)
        } else if site.expected.includes(&api::THINKING_CONFIG_ENABLED) {
            Claim::Rule(&INVALID_THINKING_CONFIG, Words::Grow)
        } else {
            Claim::None
        }
    }

    pub fn finding(
        self,
        general: &'static Rule,
        path: &[Site],
        span: Span,
        cause: String,
    ) -> Option<Finding> {
        match self {
            Claim::None => Some(general.at(span, cause).case(misfit::case(path))),
            Claim::Rule(rule, _) => Some(rule.at(span, cause)),
            Claim::Elsewhere => None,
        }
    }
}
