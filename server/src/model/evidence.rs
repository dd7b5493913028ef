//! Evidence of whose API a body is written for.

use crate::knowledge::{fields, mistakes, models, tools};
use crate::syntax::json::Node;

bitflags::bitflags! {
    /// Kinds of evidence are counted, not instances, so that a long history does not outvote the rest.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct VendorEvidence: u16 {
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

impl VendorEvidence {
    const OURS: VendorEvidence =
        VendorEvidence::OUR_BLOCK.union(VendorEvidence::OUR_TOOL).union(VendorEvidence::OUR_TOOL_CHOICE);
    const THEIRS: VendorEvidence = VendorEvidence::from_bits_retain(0x3f00);

    pub fn is_ours(self) -> bool {
        let ours = (self & VendorEvidence::OURS).bits().count_ones();
        let theirs = (self & VendorEvidence::THEIRS).bits().count_ones()
            + u32::from(self.contains(VendorEvidence::THEIR_ROUTING | VendorEvidence::SYSTEM_ROLE));
        if self.contains(VendorEvidence::CERTAIN) {
            true
        } else if self.intersects(VendorEvidence::CLAUDE_MODEL | VendorEvidence::API_VERSION) {
            let shared = self & (VendorEvidence::SHARED_FIELD | VendorEvidence::API_VERSION);
            theirs <= ours + shared.bits().count_ones()
        } else {
            ours > 0 && theirs <= ours
        }
    }

    pub fn of_head(root: Node) -> VendorEvidence {
        let mut evidence = VendorEvidence::empty();
        for (key, value) in root.members().filter(|(_, value)| !value.is_null()) {
            match key {
                "model" => {
                    let id = value.as_str().unwrap_or_default();
                    evidence.set(VendorEvidence::CLAUDE_MODEL, models::is_claude(id));
                    evidence.set(VendorEvidence::THEIR_ROUTING, id.contains('/'));
                }
                "anthropic_version" => evidence |= VendorEvidence::API_VERSION,
                "tools" => evidence.extend(value.items().map(VendorEvidence::of_tool)),
                "tool_choice" if value.is_string() || value.has("function") => {
                    evidence |= VendorEvidence::THEIR_TOOL_CHOICE
                }
                "tool_choice"
                    if matches!(value.tag(), Some("any" | "tool")) || value.has(fields::PARALLEL_FLAG) =>
                {
                    evidence |= VendorEvidence::OUR_TOOL_CHOICE;
                }
                fields::PARALLEL_FLAG => evidence |= VendorEvidence::OUR_TOOL_CHOICE,
                "system" | "stop_sequences" | "output_config" => evidence |= VendorEvidence::SHARED_FIELD,
                "inferenceConfig" | "toolConfig" => evidence |= VendorEvidence::THEIR_FIELD,
                _ if mistakes::is_of_openai(key) => evidence |= VendorEvidence::THEIR_FIELD,
                _ => {}
            }
        }
        evidence
    }

    pub fn of_tool(tool: Node) -> VendorEvidence {
        match tool.tag() {
            Some("function") => VendorEvidence::THEIR_TOOL,
            Some(tag) if tools::is_of_known_family(tag) => VendorEvidence::OUR_TOOL,
            _ if tool.has("input_schema") && tool.has("name") => VendorEvidence::OUR_TOOL,
            _ => VendorEvidence::empty(),
        }
    }
}
