//! Roles, block types and inputs, which is where forms from other APIs turn up.

use crate::base::Severity;
use crate::base::display::{alternatives, quote};
use crate::knowledge::blocks::{BlockKind, Role};
use crate::knowledge::{api, near_miss};
use crate::model::typed::Site;
use crate::model::{Block, ContentKind, Message, MessageFacts};
use crate::rules::case::Effect::{Healed, Sent};
use crate::rules::case::OtherVendors::MayAccept;
use crate::rules::case::{Case, OnResume, Scope};
use crate::rules::request::conversions::parsed_object;
use crate::rules::{Example, Finding, Placement, REJECTED, rules};
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::{Applicability, Fix};
use crate::syntax::json::Node;

const LONGEST_CALL_NAME: usize = 200;

const NO_NAME: Case = Case::messages(OnResume::always(Sent), MayAccept);

rules! {
    effect: REJECTED;

    /// A message's role is not `user`, `assistant` or `system`.
    ///
    /// The fix turns OpenAI's `tool` message into a user message with a `tool_result`.
    INVALID_ROLE: "invalid-role", Error,
    case: Case { scope: Scope::Request, on_resume: OnResume::Harmless, other_vendors: MayAccept },
    api_errors: ["unexpected role", "role: input should be"],
    example: Example::messages(r#"
        {"role": "«ai¦assistant»", "content": "Which Oslo?"},
        {"role": "user", "content": "Norway."}"#);

    /// A block's `type` is another API's, a misspelling, or not one that its list takes.
    ///
    /// A type that is merely new passes in silence. One that is a letter away from a known type is a warning. The
    /// top-level `system` takes only text.
    UNKNOWN_BLOCK_TYPE: "unknown-block-type", Error,
    case: Case::messages(OnResume::always(Sent), MayAccept),
    api_errors: ["does not match any of the expected tags"],
    example: Example::fields(r#"
        "system": "Answer briefly.",
        "messages": [{"role": "user", "content": [{"type": "«input_text¦text»", "text": "Is it raining in Oslo?"}]}]"#);

    /// A call's `name` is empty, or has over 200 characters.
    ///
    /// A model sometimes writes its arguments into the name. The fix cuts it to 200, as Claude Code does.
    INVALID_CALL_NAME: "invalid-call-name", Error,
    case: Case::messages(OnResume::changed_after_2_1_150(Sent, Healed), MayAccept),
    api_errors: ["tool_use.name: string should have at"],
    example: Example::messages(r#"
        {"role": "assistant", "content": [{"type": "tool_use", "id": "toolu_1", "name": "«¦weather»", "input": {}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "toolu_1", "content": "Rain."}]}"#);

    /// A call's `input` is not an object.
    ///
    /// OpenAI's arguments are a JSON string, and PHP writes an empty object as `[]`.
    TOOL_INPUT_NOT_OBJECT: "tool-input-not-object", Error,
    case: Case::messages(OnResume::changed_after_2_1_150(Sent, Healed), MayAccept),
    api_errors: ["input: input should be a valid dictionary", "input: input should be an object"],
    example: Example::messages(r#"
        {"role": "assistant", "content": [{"type": "tool_use", "id": "toolu_1", "name": "weather", "input": «"{\"city\": \"Oslo\"}"¦{"city": "Oslo"}»}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "toolu_1", "content": "Rain."}]}"#);
}

pub fn inspect_message(node: Node, message: &Message, found: &mut Vec<Finding>) {
    if (message.role == Role::Unknown || message.facts.contains(MessageFacts::OTHER_ROLE))
        && let Some(role) = node.field("role")
    {
        found.push(invalid_role(node, role, message.role));
    }
}

fn invalid_role(message: Node, role: Node, meant: Role) -> Finding {
    let name = role.as_str().unwrap_or_default().to_lowercase();
    let rename = |role_name: &str| [Op::set_string(role.span(), role_name)];
    let fix = match (name.as_str(), message.field("tool_call_id")) {
        ("tool" | "function", Some(id)) => {
            let content = message.field("content").map(|content| ("content", Piece::copy(content)));
            let result =
                Piece::tagged("tool_result", [("tool_use_id", Piece::copy(id))].into_iter().chain(content));
            Some(Fix::unsafe_edit(
                "Make it a `tool_result`",
                [Op::set(message, Piece::message(Role::User, vec![result]))],
            ))
        }
        _ if meant != Role::Unknown => {
            Some(Fix::unsafe_edit(format!("Use `{}`", meant.name()), rename(meant.name())))
        }
        ("tool" | "function", None) => Some(Fix::unsafe_edit("Use `user`", rename("user"))),
        ("developer", _) => Some(Fix::unsafe_edit("Use `system`", rename("system"))),
        _ => near_miss(&name, api::MESSAGE.tags())
            .map(|meant| Fix::unsafe_edit(format!("Use `{meant}`"), rename(meant))),
    };
    let finding = INVALID_ROLE
        .at(role.span(), format!("A role must be {}.", alternatives(&Vec::from_iter(api::MESSAGE.tags()))));
    Finding { may_be_outgrown: fix.is_none() && role.is_string(), ..finding }.fixes(fix)
}

pub fn inspect_block(block: Node, summary: &Block, placement: Placement, found: &mut Vec<Finding>) {
    match summary.kind {
        _ if summary.known.is_none() => {}
        // Claude Code 2.0 saves the input of a server call as the string that was streamed.
        BlockKind::ServerCall if placement == Placement::Alone => {}
        BlockKind::Call | BlockKind::ServerCall if summary.content.kind != ContentKind::Object => {
            found.extend(block.get("input").map(not_an_object));
        }
        _ => {}
    }
    if summary.kind == BlockKind::Call
        && !(1..=LONGEST_CALL_NAME).contains(&(summary.name.span.len() as usize).wrapping_sub(2))
    {
        found.extend(block.get("name").and_then(|name| invalid_name(name, placement)));
    }
}

fn invalid_name(node: Node, placement: Placement) -> Option<Finding> {
    let name = node.as_str()?;
    if name.is_empty() {
        // Whoever wrote a request knows the tool. Nobody can tell that of a saved line.
        let applicability =
            if placement == Placement::Alone { Applicability::Unsafe } else { Applicability::Choice };
        let fix =
            Fix::new(applicability, "Name the call `unnamed`", [Op::set_string(node.span(), "unnamed")]);
        return Some(INVALID_CALL_NAME.at(node.span(), "This call's name is empty.").case(&NO_NAME).fix(fix));
    }
    let (end, _) = name.char_indices().nth(LONGEST_CALL_NAME)?;
    let cause = format!(
        "This call's name has {} characters, and may have {LONGEST_CALL_NAME}.",
        name.chars().count()
    );
    let fix = Fix::unsafe_edit("Cut the call's name short", [Op::set_string(node.span(), &name[..end])]);
    Some(INVALID_CALL_NAME.at(node.opening(), cause).fix(fix))
}

fn not_an_object(input: Node) -> Finding {
    let fix = match parsed_object(input) {
        Some(object) => Fix::safe_edit("Write the object that the string holds", [Op::set(input, object)]),
        None if input.is_null() || input.is_empty() => {
            Fix::safe_edit("Use an empty object", [Op::set(input, Piece::Object(Vec::new()))])
        }
        None => Fix::unsafe_edit(
            "Wrap it in an object",
            [Op::set(input, Piece::object([("value", Piece::copy(input))]))],
        ),
    };
    TOOL_INPUT_NOT_OBJECT
        .at(input.span(), format!("`input` must be an object, not {}.", input.kind().noun()))
        .fix(fix)
}

/// For a `type` that the place of this block does not take.
pub fn unknown_type(site: Site, tag: Node, name: &str) -> Option<Finding> {
    let block = site.node;
    if api::block(name).is_some() {
        let allowed: Vec<_> = site.expected.tags().collect();
        let is_certain = allowed.len() == 1;
        let cause = match is_certain {
            true => format!("A block here must be of type {}, not `{name}`.", alternatives(&allowed)),
            false => format!("A `{name}` block does not belong in this list."),
        };
        let finding = UNKNOWN_BLOCK_TYPE.at(tag.span(), cause).unless_model_is_newer();
        return Some(if is_certain {
            finding
        } else {
            finding.severity(Severity::Warning).effect("The API may reject this.")
        });
    }
    let respell = |meant: &str| Fix::safe_edit(format!("Use `{meant}`"), [Op::set_string(tag.span(), meant)]);
    let (meant, severity, fix) = match name {
        "input_text" | "output_text" => ("text", Severity::Error, Some(respell("text"))),
        "image_url" | "input_image" => ("image", Severity::Error, to_image(block)),
        _ => {
            let meant = near_miss(name, site.expected.tags())?;
            (meant, Severity::Warning, Some(respell(meant).at_least(Applicability::Unsafe)))
        }
    };
    let finding = UNKNOWN_BLOCK_TYPE
        .at(tag.span(), format!("There is no block of type {}; here it is `{meant}`.", quote(name)));
    Some(finding.severity(severity).fixes(fix))
}

fn to_image(block: Node) -> Option<Fix> {
    let address = block.field("image_url")?;
    let url = address.field("url").unwrap_or(address);
    let source = match url.as_str()?.strip_prefix("data:").and_then(|data| data.split_once(";base64,")) {
        Some((media_type, data)) => Piece::tagged(
            "base64",
            [("media_type", Piece::string(media_type)), ("data", Piece::string(data))],
        ),
        None => Piece::tagged("url", [("url", Piece::copy(url))]),
    };
    let marker = block.field("cache_control").map(|marker| ("cache_control", Piece::copy(marker)));
    let image = Piece::tagged("image", [("source", source)].into_iter().chain(marker));
    let detail = [address, block].into_iter().filter_map(|owner| owner.get("detail"));
    Some(
        Fix::unsafe_edit("Make it an `image` block", [Op::set(block, image)])
            .dropping(detail.map(Node::span)),
    )
}
