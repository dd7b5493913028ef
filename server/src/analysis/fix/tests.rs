//! No rule is meant to have a bad fix, so these tests bring their own.

use serde_json::json;

use super::*;
use crate::base::text::Span;
use crate::model::options::Options;
use crate::rules::calls::results::MISSING_TOOL_RESULT;
use crate::syntax::edit::{Op, Piece};
use crate::syntax::json::literal;

/// A request with one fault, an empty text block.
fn request() -> String {
    let image = json!({"type": "image", "source": {"type": "url", "url": "https://example.org/a.png"}});
    json!({"model": "claude-opus-4-8", "max_tokens": 64, "messages": [
        {"role": "user", "content": [{"type": "text", "text": ""}, {"type": "text", "text": "Same."}, {"type": "text", "text": "Same."}]},
        {"role": "assistant", "content": [{"type": "tool_use", "id": "a", "name": "f", "input": {"name": "Oslo"}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": [image]}]},
    ]})
    .to_string()
}

fn span_of(part: &str) -> Span {
    let start = request().find(part).unwrap();
    Span::from(start..start + part.len())
}

/// What becomes of the real fix once `spoil` has had its way with it.
fn verdict(most: Applicability, spoil: impl Fn(&mut Fix)) -> Result<(), Refusal> {
    let text = request();
    let reading = Reading::new(&text, Arc::new(Options::default()));
    let mut draft = Draft::new(&reading, Text::Str(&text)).unwrap();
    spoil(Arc::make_mut(&mut draft.findings[0].fixes[0]));
    let batch = Batch::of_one(&draft, &draft.findings[0].fixes[0], &draft.findings[0].fixes[0]).unwrap();
    vet::vet(&draft, &batch.entries(), most).map(drop)
}

fn also_rewriting(old: &str, new: &str) -> Result<(), Refusal> {
    verdict(Applicability::Safe, |fix| fix.ops.push(Op::Rewrite(span_of(old), new.to_owned())))
}

#[test]
fn the_text_must_stay_as_strict_as_it_was() {
    assert_eq!(also_rewriting("64", "65"), Ok(()));
    for broken in ["", "64 /* why */", "[64,]"] {
        assert!(also_rewriting("64", broken).is_err(), "{broken}");
    }
    assert_eq!(also_rewriting("\"Oslo\"", "\"Oslo\","), Err(Refusal::BreaksSyntax));
    assert_eq!(also_rewriting("\"Oslo\"", "\"Oslo\",\"name\":1"), Err(Refusal::RepeatsKey));
}

#[test]
fn content_must_survive_unless_it_is_declared_dropped() {
    let one_of_two = span_of(r#"{"text":"Same.","type":"text"}"#);
    assert_eq!(also_rewriting("Oslo", "Rome"), Err(Refusal::LosesContent));
    assert_eq!(also_rewriting("Same.", "Other."), Err(Refusal::LosesContent));
    let declared = |fix: &mut Fix| {
        fix.ops.push(Op::Rewrite(span_of("Same."), "Other.".to_owned()));
        *fix = fix.clone().dropping([one_of_two]);
    };
    assert_eq!(verdict(Applicability::Safe, declared), Ok(()));
}

#[test]
fn an_image_must_stay_an_image() {
    let content = r#"[{"source":{"type":"url","url":"https://example.org/a.png"},"type":"image"}]"#;
    assert_eq!(also_rewriting(content, &literal(content)), Err(Refusal::LosesContent));
}

#[test]
fn the_finding_must_go_and_no_error_come() {
    let idle = |fix: &mut Fix| fix.ops = vec![Op::Rewrite(span_of("64"), "65".to_owned())];
    assert_eq!(verdict(Applicability::Safe, idle), Err(Refusal::LeavesFinding));

    let call = Piece::tagged(
        "tool_use",
        [("id", Piece::string("b")), ("name", Piece::string("f")), ("input", Piece::literal("{}"))],
    );
    let beside = span_of(r#"{"id":"a","input":{"name":"Oslo"},"name":"f","type":"tool_use"}"#);
    let add_call = |fix: &mut Fix| fix.ops.push(Op::After(beside, vec![call.clone()]));
    assert_eq!(verdict(Applicability::Safe, add_call), Err(Refusal::Causes(&MISSING_TOOL_RESULT)));
    assert_eq!(verdict(Applicability::Unsafe, add_call), Ok(()), "an error result may follow");
}
