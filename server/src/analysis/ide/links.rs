//! What ties blocks together: a call to its results, and a call's name to its tool.

use crate::base::display::quote;
use crate::base::text::{Span, Text};
use crate::conversation::pairing::{Answer, Call};
use crate::conversation::{self, Conversation, Located};
use crate::document::{Body, Document};
use crate::knowledge::blocks::BlockKind;
use crate::knowledge::{fields, tools};
use crate::model::{HashedStr, Tool};
use crate::syntax::edit::Splice;

/// Everywhere that one id or one tool is named. Spans include their quotes.
pub struct Links {
    /// The one under the cursor.
    pub origin: Span,
    /// The same without its quotes.
    pub name: Span,
    /// The call's own id, or the tool's entry.
    pub declaration: Option<Span>,
    pub uses: Vec<Span>,
    pub is_id: bool,
}

/// The id under the cursor, with the call and the results that bear it.
pub struct IdAt<'c, 'a> {
    pub origin: Span,
    pub call: Option<&'c Call<'a>>,
    pub answers: Vec<&'c Answer<'a>>,
}

impl Links {
    pub fn at(document: &Document, text: Text, offset: u32) -> Option<Links> {
        conversation::find_at(document, text, offset, |conversation| {
            IdAt::find(conversation, offset)
                .map(|id| id.links(conversation))
                .or_else(|| tool_links(conversation, offset))
        })
    }

    /// From a call, its results; from anything else, the declaration.
    pub fn targets(&self) -> Vec<Span> {
        match self.declaration {
            Some(declaration) if self.is_id && declaration == self.origin => self.uses.clone(),
            declaration => declaration.into_iter().collect(),
        }
    }

    pub fn all(&self) -> Vec<Span> {
        let mut all: Vec<_> = self.declaration.iter().chain(&self.uses).copied().collect();
        all.sort_unstable();
        all
    }
}

impl<'c, 'a> IdAt<'c, 'a> {
    pub fn find(conversation: &'c Conversation<'a>, offset: u32) -> Option<IdAt<'c, 'a>> {
        let pairing = conversation.pairing();
        let as_call = || {
            pairing.calls.iter().enumerate().find_map(|(index, call)| {
                let (id, caller) = (call.block.id_span(), call.block.place(call.block.caller));
                if call.block.caller.is_present() && caller.touches(offset) {
                    let parent = pairing.calls[..index]
                        .iter()
                        .rposition(|parent| parent.block.id.hash == call.block.caller.hash);
                    return Some((caller, parent, call.block.caller.hash));
                }
                id.touches(offset).then_some((id, Some(index), call.block.id.hash))
            })
        };
        let as_answer = || {
            let answer = pairing.answers.iter().find(|answer| answer.block.id_span().touches(offset))?;
            Some((answer.block.id_span(), answer.call.map(|call| call as usize), answer.block.id.hash))
        };
        let (origin, call, hash) = as_call().or_else(as_answer)?;
        let is_its =
            |answer: &&Answer| answer.call.map(|call| call as usize) == call && answer.block.id.hash == hash;
        Some(IdAt {
            origin,
            call: call.map(|call| &pairing.calls[call]),
            answers: pairing.answers.iter().filter(is_its).collect(),
        })
    }

    fn links(&self, conversation: &Conversation) -> Links {
        let mut uses: Vec<_> = self.answers.iter().map(|answer| answer.block.id_span()).collect();
        match self.call {
            Some(parent) => {
                let calls = conversation.pairing().calls.iter().map(|call| call.block);
                let children =
                    calls.filter(|call| call.caller.is_present() && call.caller.hash == parent.block.id.hash);
                uses.extend(children.map(|child| child.place(child.caller)));
            }
            None if uses.is_empty() => uses.push(self.origin),
            None => {}
        }
        Links {
            origin: self.origin,
            name: self.origin.interior(),
            declaration: self.call.map(|call| call.block.id_span()),
            uses,
            is_id: true,
        }
    }
}

fn tool_links(conversation: &Conversation, offset: u32) -> Option<Links> {
    let calls =
        || conversation.pairing().calls.iter().map(|call| call.block).filter(|call| call.name.is_present());
    let entries = || conversation.head.into_iter().flat_map(|head| &head.tools);
    let place =
        |tool: &Tool| conversation.in_head(if tool.name.is_present() { tool.name.span } else { tool.span });
    let (origin, name, tool) = match calls().find(|call| call.place(call.name).touches(offset)) {
        Some(call) => {
            (call.place(call.name), call.name, entries().find(|tool| defines(conversation, tool, call)))
        }
        None => {
            let is_here =
                |tool: &&Tool| tool.name.is_present() && place(tool).is_some_and(|span| span.touches(offset));
            let tool = entries().find(is_here)?;
            (place(tool)?, tool.name, Some(tool))
        }
    };
    let uses = calls().filter(|call| call.name.hash == name.hash).map(|call| call.place(call.name)).collect();
    Some(Links { origin, name: origin.interior(), declaration: tool.and_then(place), uses, is_id: false })
}

fn defines(conversation: &Conversation, tool: &Tool, call: Located) -> bool {
    if call.toolset.is_present() {
        return tool.family == conversation.string(call.place(call.toolset)) + "_toolset";
    }
    let server_tool = || tools::serving(&conversation.string(call.place(call.name)));
    tool.name.hash == call.name.hash
        || call.kind == BlockKind::ServerCall && server_tool().is_some_and(|name| tool.name.is(name))
}

/// Gives the call at `offset`, and all that refers to it, a new id.
pub fn rename(document: &Document, text: Text, offset: u32, new_id: &str) -> Result<Vec<Splice>, String> {
    let renamed = conversation::find_at(document, text, offset, |conversation| {
        let id = IdAt::find(conversation, offset)?;
        let hash = HashedStr::hash(new_id);
        let is_taken =
            |call: &Call| call.block.id.hash == hash && id.call.is_some_and(|own| own.block != call.block);
        Some(if !fields::is_identifier(new_id) {
            Err("An id may hold only letters, digits, `_` and `-`.".to_owned())
        } else if conversation.pairing().calls.iter().any(is_taken) {
            Err(format!("Another call has the id {}.", quote(new_id)))
        } else {
            Ok(id.links(conversation).all())
        })
    });
    let spans = renamed.ok_or("Only the id of a tool call can be renamed.")??;
    let old_id = text.slice(spans[0].interior());
    let mut broken =
        document.units().enumerate().filter(|(_, (_, unit))| matches!(unit.body, Body::Broken(_)));
    let is_outside_an_id = |character: char| !character.is_ascii_alphanumeric() && !"_-".contains(character);
    let names_it = |unread: &str| {
        let ends = |rest: &str| rest.is_empty() || rest.starts_with(is_outside_an_id);
        unread
            .match_indices(&*old_id)
            .any(|(at, _)| unread[..at].ends_with(is_outside_an_id) && ends(&unread[at + old_id.len()..]))
    };
    if broken.any(|(index, _)| names_it(&text.slice(document.span_of_unit(index)))) {
        return Err("This id is also in a message with a syntax error. Mend that first, so that both ends are renamed.".to_owned());
    }
    Ok(spans.into_iter().map(|span| Splice { span: span.interior(), text: new_id.to_owned() }).collect())
}
