//! What kind of object a place in the tree calls for, and so which fields it takes.

use crate::document::{Document, Place};
use crate::knowledge::clients::Client;
use crate::knowledge::fields::{self, Field, Value};
use crate::knowledge::{blocks, tools};
use crate::model::Head;
use crate::model::config::Config;
use crate::syntax::json::Node;

#[derive(Clone, Copy)]
pub enum Site {
    /// Something that only carries a request or a message, such as an item of a batch.
    Envelope,
    Request,
    Message,
    Block,
    Tool,
    Plain(&'static [Field]),
    /// An entry of an MCP config.
    Server(&'static Client),
}

impl Site {
    /// `None` within data that the API does not read, such as a tool's input.
    pub fn of(document: &Document, place: Place, object: Node) -> Option<Site> {
        if let Some(config) = Config::read(object.tree().root()?, document.options()) {
            let server = config
                .servers()
                .find(|server| [server.entry.span(), server.launch.span()].contains(&object.span()));
            return server.map(|server| Site::Server(server.client));
        }
        let Some(parent) = object.parent() else {
            return Some(if document.holds_message(place) || object.has("role") {
                Site::Message
            } else if Head::is_tool_entry(object) {
                Site::Tool
            } else if object.members().any(|(key, _)| ["model", "messages", "tools"].contains(&key)) {
                Site::Request
            } else {
                Site::Envelope
            });
        };
        if parent.is_array() {
            let owner = parent.parent()?;
            return match (Site::of(document, place, owner)?, parent.key_name()?) {
                (Site::Request, "messages") => Some(Site::Message),
                (Site::Request, "tools") => Some(Site::Tool),
                (Site::Request, "system") | (Site::Message, "content") => Some(Site::Block),
                (Site::Block, "content") if owner.tag() == Some("tool_result") => Some(Site::Block),
                _ => None,
            };
        }
        match (Site::of(document, place, parent)?, object.key_name()?) {
            (Site::Envelope, "params" | "modelInput") => Some(Site::Request),
            (Site::Envelope, "message") => Some(Site::Message),
            (site, key) => match site.field(parent, key)?.value {
                Value::Object(fields) => Some(Site::Plain(fields)),
                _ => None,
            },
        }
    }

    pub fn fields(self, object: Node) -> impl Iterator<Item = &'static Field> + use<> {
        let tables: [&'static [Field]; 3] = match self {
            Site::Envelope => [&[]; 3],
            Site::Request => [fields::REQUEST, &[], &[]],
            Site::Message => [fields::MESSAGE, &[], &[]],
            Site::Plain(fields) => [fields, &[], &[]],
            Site::Server(client) => {
                std::array::from_fn(|index| client.fields.get(index).copied().unwrap_or_default())
            }
            Site::Block => [
                blocks::TYPE_FIELD,
                object.tag().and_then(blocks::find).map_or(&[], |block| block.fields),
                &[],
            ],
            Site::Tool => [tools::TYPE_FIELD, tools::SHARED_FIELDS, tools::own_fields(object.tag())],
        };
        tables.into_iter().flatten()
    }

    pub fn field(self, object: Node, key: &str) -> Option<&'static Field> {
        self.fields(object).find(|field| field.name == key)
    }
}
