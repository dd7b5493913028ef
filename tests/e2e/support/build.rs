//! Short ways to write conversations.

use serde_json::{Value, json};

pub fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

pub fn call(id: &str) -> Value {
    json!({"type": "tool_use", "id": id, "name": "lookup", "input": {"for": id}})
}

pub fn result(id: &str) -> Value {
    json!({"type": "tool_result", "tool_use_id": id, "content": format!("output of {id}")})
}

pub fn server_call(id: &str, name: &str) -> Value {
    json!({"type": "server_tool_use", "id": id, "name": name, "input": {}})
}

pub fn search_result(id: &str) -> Value {
    json!({"type": "web_search_tool_result", "tool_use_id": id, "content": []})
}

pub fn thinking() -> Value {
    json!({"type": "thinking", "thinking": "Hm.", "signature": "c2ln"})
}

pub fn tool(name: &str) -> Value {
    json!({"name": name, "input_schema": {"type": "object"}})
}

pub fn user(blocks: impl IntoIterator<Item = Value>) -> Value {
    json!({"role": "user", "content": Value::from_iter(blocks)})
}

pub fn assistant(blocks: impl IntoIterator<Item = Value>) -> Value {
    json!({"role": "assistant", "content": Value::from_iter(blocks)})
}

pub fn prompt(words: &str) -> Value {
    json!({"role": "user", "content": words})
}

pub fn reply(words: &str) -> Value {
    json!({"role": "assistant", "content": words})
}

/// A request whose messages follow an opening question.
pub fn request(messages: impl IntoIterator<Item = Value>) -> Value {
    let messages = Value::from_iter([prompt("비가 오나요? 🌧")].into_iter().chain(messages));
    json!({"model": "claude-opus-4-8", "max_tokens": 2048, "tools": [tool("lookup")], "messages": messages})
}

pub fn with(mut object: Value, fields: Value) -> Value {
    object.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    object
}

pub fn without(mut object: Value, key: &str) -> Value {
    object.as_object_mut().unwrap().remove(key);
    object
}

/// A request that has a safe fix to make.
pub fn text_first() -> Value {
    request([assistant([call("a")]), user([text("참고 🙂"), result("a")])])
}

pub fn pretty(value: &Value) -> String {
    format!("{value:#}\n")
}

pub fn lines<'v>(records: impl IntoIterator<Item = &'v Value>) -> String {
    records.into_iter().map(|record| format!("{record}\n")).collect()
}

pub fn attachment(kind: &str, media_type: &str, bytes: &[u8]) -> Value {
    let data = base64::Engine::encode(&base64::prelude::BASE64_STANDARD, bytes);
    json!({"type": kind, "source": {"type": "base64", "media_type": media_type, "data": data}})
}

/// A PNG's header, and padding up to about so many bytes of base64.
pub fn png(width: u32, bytes: usize) -> Value {
    let header = [&b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"[..], &width.to_be_bytes(), &[0, 0, 0, 1]].concat();
    let padding = vec![0; (bytes / 4 * 3).saturating_sub(header.len())];
    attachment("image", "image/png", &[&header, &padding, &b"IEND\xaeB`\x82"[..]].concat())
}

pub fn pdf(objects: &str, trailer: &str) -> Value {
    let file = format!("%PDF-1.4\n1 0 obj{objects}endobj\ntrailer<</Root 1 0 R{trailer}>>\n%%EOF\n");
    attachment("document", "application/pdf", file.as_bytes())
}
