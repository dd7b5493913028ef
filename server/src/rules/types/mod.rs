//! Whatever does not fit the API's types.

use crate::rules::case::OtherVendors::MayAccept;
use crate::rules::case::{Case, OnResume, Scope};
use crate::rules::{Example, REJECTED, rules};
use crate::syntax::edit::Op;
use crate::syntax::fix::Fix;
use crate::syntax::json::{Kind, Node, Tree};

pub const IN_REQUEST: Case =
    Case { scope: Scope::Request, on_resume: OnResume::Harmless, other_vendors: MayAccept };

rules! {
    effect: REJECTED;

    /// A required field is absent.
    ///
    /// Token counting takes no `max_tokens`, so that is missed only where the file shows that a reply is asked for: in a
    /// batch, a Bedrock or Vertex body, or a recording.
    MISSING_FIELD: "missing-field", Error,
    case: IN_REQUEST,
    api_errors: ["field required"],
    example: Example::messages(r#"
        {"role": "user"«¦, "content": "Answer briefly."»}"#);

    /// A field is another API's, or a misspelling.
    ///
    /// New fields appear every month, so one that is merely unknown passes in silence. A known mistake is an error:
    /// OpenAI's fields, a whole response pasted into `messages`, or anything but `user_id` in `metadata`. A name that is
    /// a letter away from a known one is a warning.
    UNKNOWN_FIELD: "unknown-field", Error,
    case: IN_REQUEST,
    api_errors: ["extra inputs are not permitted"],
    example: Example::fields(r#"
        "system": "Answer briefly.",
        "«stop¦stop_sequences»": ["END"]"#);

    /// A field has the wrong JSON type.
    ///
    /// In a server, `command` is a string (in OpenCode an array), `args` a list of strings, and `env` and `headers`
    /// objects of strings. Claude Code also refuses Copilot CLI's `tools` list on a remote server. In a request, this
    /// covers lists and blocks of the wrong shape, such as an object for `content`.
    INVALID_FIELD_TYPE: "invalid-field-type", Error,
    case: Case::FILE,
    api_errors: ["input should be a valid list", "input should be a valid string", "expected type: jsonarray"],
    example: Example::file(".mcp.json", r#"
        {"mcpServers": {"notes": {"command": "notes-mcp", "args": «"--read-only"¦["--read-only"]»}}}"#);
}

/// The fix for `"true"` or `"30"` in the place of the value itself.
pub fn unquote(value: Node, kind: Kind) -> Option<Fix> {
    let inner = value.as_str()?.trim();
    let tree = Tree::parse(inner);
    let is_wanted =
        tree.error.is_none() && tree.root().is_some_and(|root| root.kind() == kind && root.raw() == inner);
    is_wanted.then(|| Fix::safe_edit("Remove the quotes", [Op::Rewrite(value.span(), inner.to_owned())]))
}
