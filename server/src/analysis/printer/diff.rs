//! A unified diff that compares the real lines, and prints what may be shown of them.

use std::time::Duration;

use similar::{ChangeTag, TextDiff};

use super::Printer;
use crate::base::display::{inert, inert_lines};
use crate::base::text::Span;
use crate::document::Document;

/// Past this, the diff is still right, only longer than it need be.
const PATIENCE: Duration = Duration::from_secs(2);

pub fn unified_diff(name: &str, old: (&Document, &str), new: (&Document, &str)) -> String {
    let diff = TextDiff::configure().timeout(PATIENCE).diff_lines(old.1, new.1);
    let [mut old, mut new] = [old, new].map(|(document, text)| Printer::for_diff(document, text));
    let mut printed = format!("--- {0}\n+++ {0}\n", inert(name));
    for hunk in diff.unified_diff().iter_hunks() {
        printed += &format!("{}\n", hunk.header());
        for change in hunk.iter_changes() {
            let printer = if change.tag() == ChangeTag::Insert { &mut new } else { &mut old };
            let line = printer.show(Span::within(printer.text, change.value()));
            let ending = if change.missing_newline() { "\n\\ No newline at end of file\n" } else { "" };
            printed += &format!("{}{}{ending}", change.tag(), inert_lines(&line));
        }
    }
    printed
}
