//! Once edits leave a text valid, its findings are those of a fresh open.
#![no_main]

use tower_lsp::lsp_types::TextDocumentContentChangeEvent;
use turnlint::analysis::{Analysis, Finding, Span};
use turnlint::lsp::buffer::{Buffer, Encoding};

/// The input spells an edit as `«old¦new»`, so that mutations keep edits and text in step.
const MARKS: [char; 3] = ['«', '¦', '»'];

fn facts(findings: &[Finding]) -> Vec<(Span, String)> {
    findings.iter().map(|finding| (finding.span, finding.message())).collect()
}

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (options, script) = turnlint_fuzz::file(input);
    let pieces: Vec<_> = script.split(MARKS).collect();
    let original: String = pieces.chunks(3).flat_map(|chunk| chunk.iter().take(2).copied()).collect();
    let mut buffer = Buffer::open(&original, 0, "json".into(), Encoding::Utf16, options.clone());
    buffer.lint(options.clone(), Analysis::lint);
    let mut at = 0;
    for chunk in pieces.chunks_exact(3) {
        let (start, old, new) = (at + chunk[0].len(), chunk[1], chunk[2]);
        let span = Span::from(start..start + old.len());
        let range = buffer.range(span);
        if buffer.span(range) != span {
            // No client can place an edit between the two bytes of a CRLF.
            return;
        }
        buffer.change(&TextDocumentContentChangeEvent {
            range: Some(range),
            range_length: None,
            text: new.into(),
        });
        if new.len().is_multiple_of(2) {
            buffer.lint(options.clone(), Analysis::lint);
        }
        at = start + new.len();
    }
    buffer.lint(options.clone(), Analysis::lint);
    let text = buffer.text().whole();
    let (fresh, findings) = turnlint_fuzz::check(&text, options);
    if !fresh.is_broken() {
        assert_eq!(facts(&buffer.findings), facts(&findings));
    }
});
