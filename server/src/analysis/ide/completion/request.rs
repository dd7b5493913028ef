//! What to offer in a request, a batch or a history.

use std::sync::Arc;

use super::Suggestion;
use super::cursor::Cursor;
use super::names::{Names, OpenCall};
use super::sketch::Sketch;
use super::template::Template;
use super::trial::{PROMPT, Trial};
use super::values::Values;
use crate::analysis::ide::site;
use crate::base::display::brief;
use crate::base::text::Text;
use crate::document::Document;
use crate::knowledge::blocks::{self, Role};
use crate::knowledge::types::{Field, Object, Scalars};
use crate::knowledge::{api, models};
use crate::model::options::{Endpoint, Options, Syntax};
use crate::model::typed::Site;
use crate::model::{Head, HeadKind};
use crate::syntax::json::{Node, literal};

pub fn suggest(document: &Document, text: Text, cursor: &Cursor) -> Option<Vec<Suggestion>> {
    let (node, options) = (cursor.node()?, document.options());
    let root = node.tree().root()?;
    let is_begun = !document.is_lines() && is_begun_request(root, cursor, options);
    if !is_begun && document.format().is_none()
        || Head::read(root, options, None).is_some_and(|head| head.kind == HeadKind::Agent)
    {
        return None;
    }
    let Some(parent) = node.parent() else {
        let members = Template::joined(Values(&|_, _| None).fields(&api::REQUEST, |_| true), ",\n  ");
        return is_begun
            .then(|| vec![Suggestion::value("request", api::REQUEST.doc, members.between("{\n  ", "\n}"))]);
    };
    let mut path = site::path_to(parent, is_begun.then_some(&api::REQUEST_BODY))?;
    let owner = *path.last()?;
    let is_tag = node.key_name().is_some() && node.key_name() == owner.expected.tag_key();
    if !cursor.is_key() && !is_tag {
        path.push(Site::new(node, owner.expected_of(node)?));
    }
    let names = Names::around(&path, node, (document, text, cursor.token.start));
    let values = Values(&|owner, field| names.propose(owner, field));
    let mut suggestions = if cursor.is_key() {
        keys(owner, values, cursor)
    } else if is_tag {
        tags(owner, values)
    } else {
        of_value(&path, owner, values, &names, cursor)
    };
    suggestions.retain(|suggestion| {
        suggestion.object.is_none_or(|object| suits_role(object, &path) && suits_model(object, &path))
    });
    Some(match trial(&path, node.value(), options, cursor) {
        Some(trial) => trial.sift(suggestions, cursor.word()),
        None => suggestions,
    })
}

/// Whether a file is on its way to being a request, by its model or its name. Neither is enough for a finding.
fn is_begun_request(root: Node, cursor: &Cursor, options: &Options) -> bool {
    let is_at_cursor = |value: Node| cursor.node().is_some_and(|node| node.value().span() == value.span());
    let model = root
        .get("model")
        .map(|model| if is_at_cursor(model) { cursor.word() } else { model.as_str().unwrap_or_default() });
    let fits_name = options.is_named_as_request && model.is_none_or(|model| "claude".starts_with(model));
    let has_only_fields = root.members().all(|(key, value)| api::REQUEST.has(key) || is_at_cursor(value));
    !root.is_array()
        && has_only_fields
        && (fits_name || model.is_some_and(|model| model.starts_with("claude")))
}

/// The fields that the object lacks. While it has no tag, also each kind of object that it could be.
fn keys(owner: Site, values: Values, cursor: &Cursor) -> Vec<Suggestion> {
    let has_tag = owner.tag().is_some();
    let kinds = if has_tag || owner.expected.tag_key().is_none() {
        Vec::from_iter(owner.object)
    } else {
        owner.likely_objects()
    };
    let Some(first) = owner.object.or(kinds.first().copied()) else { return Vec::new() };
    let is_shared = |field: &&Field| owner.object.is_some() || kinds.iter().all(|kind| kind.has(field.name));
    let field = |field: &'static Field| {
        let is_open_tag = Some(field.name) == owner.expected.tag_key() && owner.expected.objects.len() > 1;
        let forms = match is_open_tag {
            true => vec![Template::member(field.name, Template::string("", ""))],
            false => values.members(Some(first), field),
        };
        Suggestion {
            is_needed: field.is_required && !cursor.has_colon,
            ..Suggestion::field(field, forms, cursor)
        }
    };
    let fields =
        first.fields.iter().filter(|field| owner.node.get(field.name).is_none()).filter(is_shared).map(field);
    let whole = |object: &'static Object| {
        let members = values.fields(object, |field| owner.node.get(field.name).is_none());
        Suggestion {
            object: Some(object),
            ..Suggestion::value(object.tags[0], object.doc, Template::joined(members, ", "))
        }
    };
    let is_open = !has_tag && !cursor.has_colon && owner.expected.objects.len() > 1;
    let wholes = kinds
        .iter()
        .copied()
        .filter(|_| is_open)
        .map(whole)
        .filter(|whole| !whole.forms[0].plain().is_empty());
    wholes.chain(fields).collect()
}

/// Each tag that fits the object's other keys, with the fields that it then lacks.
fn tags(owner: Site, values: Values) -> Vec<Suggestion> {
    let with_fields = |object: &'static Object| {
        object.tags.iter().map(move |tag| {
            let lacking = values.fields(object, |field| owner.node.get(field.name).is_none());
            let form = Template::joined([Template::text(literal(tag))].into_iter().chain(lacking), ", ");
            Suggestion { object: Some(object), ..Suggestion::value(tag, object.doc, form) }
        })
    };
    owner.likely_objects().into_iter().flat_map(with_fields).collect()
}

fn of_value(path: &[Site], owner: Site, values: Values, names: &Names, cursor: &Cursor) -> Vec<Suggestion> {
    let Site { node, expected, .. } = path[path.len() - 1];
    let referred = owner.object.zip(node.key_name()).map(|(object, key)| names.referred_to(object, key));
    let referred = referred
        .into_iter()
        .flatten()
        .map(|(name, doc)| Suggestion::value(&brief(&name), doc, Template::text(literal(&name))));
    if cursor.is_quoted() && expected.scalars.contains(Scalars::STRING) && expected.words.is_empty() {
        return referred.collect();
    }
    let message = |role: Role, blocks| {
        Template::object([
            Template::member("role", Template::text(literal(role.name()))),
            Template::member("content", blocks),
        ])
    };
    let results = || Template::list(names.open_calls.iter().map(result));
    let mut shortcuts = Vec::new();
    if expected.includes(&api::TOOL_RESULT_BLOCK) {
        let label = |call: &OpenCall| format!("tool_result for {} ({})", brief(&call.tool), brief(&call.id));
        shortcuts.extend(
            names
                .open_calls
                .iter()
                .map(|call| Suggestion::value(&label(call), "Answers this open call.", result(call))),
        );
    } else if expected.includes(&api::USER_MESSAGE) && !names.open_calls.is_empty() {
        shortcuts.push(Suggestion::value(
            "user with results",
            "Answers each open call.",
            message(Role::User, results()),
        ));
    } else if expected.items.is_some_and(|item| item.includes(&api::TOOL_RESULT_BLOCK))
        && !names.open_calls.is_empty()
    {
        shortcuts.push(Suggestion::value("results", "Answers each open call.", results()));
    }
    let call = || message(Role::Assistant, Template::list([values.object(&api::TOOL_USE_BLOCK)]));
    let call = expected
        .includes(&api::ASSISTANT_MESSAGE)
        .then(|| Suggestion::value("assistant with a call", api::TOOL_USE_BLOCK.doc, call()));
    shortcuts.into_iter().chain(referred).chain(values.choices(expected)).chain(call).collect()
}

fn result(call: &OpenCall) -> Template {
    let fixed = [
        ("type", Some("tool_result")),
        ("tool_use_id", Some(&*call.id)),
        ("toolset_name", call.toolset.as_deref()),
    ];
    let fixed = fixed
        .into_iter()
        .filter_map(|(key, word)| Some(Template::member(key, Template::text(literal(word?)))));
    Template::object(fixed.chain([Template::member("content", Template::string("", "x"))]))
}

/// The types allow any block in a user's or an assistant's message. Not every mismatch is known to be refused.
fn suits_role(object: &Object, path: &[Site]) -> bool {
    let nearest = path
        .iter()
        .rfind(|site| site.expected.includes(&api::USER_MESSAGE) || site.is(&api::TOOL_RESULT_BLOCK));
    let role = nearest.and_then(|message| message.node.string("role")).map(Role::named);
    let usual = object
        .tags
        .first()
        .filter(|_| api::CONTENT_BLOCK.includes(object))
        .and_then(|tag| blocks::find(tag)?.usual_role);
    usual.zip(role).is_none_or(|(usual, role)| usual == role || role == Role::Unknown)
}

/// A type of thinking that a model is not known to take draws no finding, but is no advice either.
fn suits_model(object: &Object, path: &[Site]) -> bool {
    let model = path.iter().rev().find_map(|site| site.node.string("model")).and_then(models::find);
    !api::THINKING_CONFIG.includes(object)
        || model.is_none_or(|model| model.thinking.contains(&object.tags[0]))
}

/// Whatever the cursor is in is tried as part of a request.
fn trial(path: &[Site], hole: Node, options: &Options, cursor: &Cursor) -> Option<Trial> {
    let request = path.iter().rfind(|site| site.is(&api::REQUEST) && site.node.span() != hole.span());
    let top = request.unwrap_or(&path[0]);
    let wrapper = match top.expected {
        _ if request.is_some() => ("", ""),
        expected if expected.includes(&api::TOOL) => (r#"{"tools":["#, "]}"),
        expected if expected.includes(&api::USER_MESSAGE) => (r#"{"messages":["#, "]}"),
        _ if top.node.is_array() => (r#"{"messages":"#, "}"),
        _ => return None,
    };
    let mut sketch = Sketch::new(top.node, hole, wrapper);
    let has_messages = top.node.get("messages").is_some_and(|list| !list.span().is_empty())
        || wrapper.0.contains("messages");
    if !has_messages {
        sketch.prepend(&format!(r#""messages":[{PROMPT}]"#));
    }
    let may_count_tokens = has_messages
        && !top.node.has("max_tokens")
        && top.node.string("model").is_some_and(models::is_claude);
    let endpoint = match top.node.key_name() {
        Some("params") => Some(Endpoint::Batch),
        _ if may_count_tokens => None,
        _ => Some(Endpoint::Create),
    };
    let options = Options {
        endpoint,
        is_sent_to_claude: true,
        syntax: Syntax::Json,
        first_invalid_byte: None,
        ..options.clone()
    };
    Trial::new(sketch, Arc::new(options), cursor)
}
