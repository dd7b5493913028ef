//! Evidence of whose API a body is written for.

use crate::knowledge::{fields, mistakes, models, tools};
use crate::syntax::json::Node;

bitflags::bitflags! {
    /// Kinds of evidence are counted, not instances, so that a long history does not outvote the rest.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Forms: u16 {
        const CLAUDE_MODEL = 1 << 0;
        const API_VERSION = 1 << 1;

        const OUR_BLOCK = 1 << 2;
        const OUR_TOOL = 1 << 3;
        const OUR_TOOL_CHOICE = 1 << 4;
        /// It was sent to the Messages API.
        const CERTAIN = 1 << 6;
        /// Ours by origin, but other APIs and gateways take it too.
        const SHARED_FIELD = 1 << 5;

        const THEIR_ROLE = 1 << 8;
        const THEIR_CALLS = 1 << 9;
        const THEIR_BLOCK = 1 << 10;
        const THEIR_TOOL = 1 << 11;
        const THEIR_TOOL_CHOICE = 1 << 12;
        const THEIR_FIELD = 1 << 13;
        /// A model id such as `anthropic/claude-…`, which gateways to Chat Completions use.
        const THEIR_ROUTING = 1 << 14;
        const SYSTEM_ROLE = 1 << 15;
    }
}

impl Forms {
    const OURS: Forms = Forms::OUR_BLOCK.union(Forms::OUR_TOOL).union(Forms::OUR_TOOL_CHOICE);
    const THEIRS: Forms = Forms::from_bits_retain(0x3f00);

    pub fn are_ours(self) -> bool {
        let ours = (self & Forms::OURS).bits().count_ones();
        let theirs = (self & Forms::THEIRS).bits().count_ones()
            + u32::from(self.contains(Forms::THEIR_ROUTING | Forms::SYSTEM_ROLE));
        if self.contains(Forms::CERTAIN) {
            true
        } else if self.intersects(Forms::CLAUDE_MODEL | Forms::API_VERSION) {
            let shared = self & (Forms::SHARED_FIELD | Forms::API_VERSION);
            theirs <= ours + shared.bits().count_ones()
        } else {
            ours > 0 && theirs <= ours
        }
    }

    pub fn of_head(root: Node) -> Forms {
        let mut forms = Forms::empty();
        for (key, value) in root.members().filter(|(_, value)| !value.is_null()) {
            match key {
                "model" => {
                    let id = value.as_str().unwrap_or_default();
                    forms.set(Forms::CLAUDE_MODEL, models::is_claude(id));
                    forms.set(Forms::THEIR_ROUTING, id.contains('/'));
                }
                "anthropic_version" => forms |= Forms::API_VERSION,
                "tools" => forms.extend(value.items().map(Forms::of_tool)),
                "tool_choice" if value.is_string() || value.has("function") => {
                    forms |= Forms::THEIR_TOOL_CHOICE
                }
                "tool_choice"
                    if matches!(value.tag(), Some("any" | "tool")) || value.has(fields::PARALLEL_FLAG) =>
                {
                    forms |= Forms::OUR_TOOL_CHOICE;
                }
                fields::PARALLEL_FLAG => forms |= Forms::OUR_TOOL_CHOICE,
                "system" | "stop_sequences" | "output_config" => forms |= Forms::SHARED_FIELD,
                "inferenceConfig" | "toolConfig" => forms |= Forms::THEIR_FIELD,
                _ if mistakes::remedy(mistakes::IN_REQUEST, key).is_some() => forms |= Forms::THEIR_FIELD,
                _ => {}
            }
        }
        forms
    }

    pub fn of_tool(tool: Node) -> Forms {
        match tool.tag() {
            Some("function") => Forms::THEIR_TOOL,
            Some(tag) if tools::is_of_known_family(tag) => Forms::OUR_TOOL,
            _ if tool.has("input_schema") && tool.has("name") => Forms::OUR_TOOL,
            _ => Forms::empty(),
        }
    }
}
