//! Fills each target's corpus from the rules' own examples.

use std::fs;
use std::path::Path;

use serde_json::json;
use turnlint::analysis::{Rule, catalogue};
use turnlint::lsp::buffer::difference;

const LONGEST_SEED: usize = 4 << 10;

fn seeds(rule: &Rule) -> [(&'static str, String); 6] {
    let (name, bad, good) = (rule.example.file, rule.example.bad(), rule.example.good());
    let (old, new) = difference(&good, &bad);
    let (before, after) = (&good[..old.start as usize], &good[old.end as usize..]);
    let frame = json!({"jsonrpc": "2.0", "id": 1, "method": "shutdown", "params": {"text": bad}}).to_string();
    let body = match rule.code.len() % 4 {
        0 => json!(bad).to_string(),
        1 => format!("'{}'", bad.replace('\'', "''").replace('\n', "\n      ")),
        2 => format!("|\n      {}", bad.replace('\n', "\n      ")),
        _ => bad.replace('\n', "\n      "),
    };
    let request = "interactions:\n- request:\n    method: POST\n    uri: /v1/messages\n    body: ";
    let error = rule.api_errors.first().unwrap_or(&"");
    [
        ("frames", format!("Content-Length: {}\r\n\r\n{frame}", frame.len())),
        ("units", format!("{name}\n{bad}")),
        ("edits", format!("{name}\n{before}«{}¦{new}»{after}", &good[old.range()])),
        ("recordings", format!("cassette.yaml\n{request}{body}\n")),
        ("error_text", format!("messages.1.content.0: {error} with id toolu_01\n{name}\n{bad}")),
        ("fixes", format!("{name}\n{bad}")),
    ]
}

fn main() -> std::io::Result<()> {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus");
    for rule in catalogue::all() {
        for (target, seed) in seeds(rule).into_iter().filter(|(_, seed)| seed.len() <= LONGEST_SEED) {
            fs::create_dir_all(corpus.join(target))?;
            fs::write(corpus.join(target).join(rule.code), seed)?;
        }
    }
    Ok(())
}
