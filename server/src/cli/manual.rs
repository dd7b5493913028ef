//! The rules' manual, for the terminal and for `docs/rules`.

use crate::analysis::Rule;
use crate::analysis::catalogue::{self, GROUPS};

const GENERATED: &str = "<!-- Generated from server/src/rules. To update: UPDATE_DOCS=1 cargo test -->";

pub fn list() -> String {
    let width = catalogue::all().map(|rule| rule.code.len()).max().unwrap_or_default();
    let row =
        |rule: &Rule| format!("  {:width$}  {:7}  {}\n", rule.code, rule.severity.name(), rule.summary());
    let groups =
        GROUPS.iter().map(|group| format!("{}\n{}", group.title, group.rules().map(row).collect::<String>()));
    groups.collect::<Vec<_>>().join("\n")
}

pub fn page(rule: &Rule, heading: &str) -> String {
    let example = &rule.example;
    let language = example.file.rsplit('.').next().unwrap_or_default();
    let mut parts = vec![format!("{heading} {}", rule.code)];
    parts.extend(rule.paragraphs());
    parts.push(format!("Level: {}.", rule.severity.name()));
    if !example.settings.is_empty() {
        parts.push(format!("With this `turnlint.toml`:\n\n```toml\n{}```", example.settings));
    }
    parts.push(format!("Bad, in `{}`:\n\n```{language}\n{}```", example.file, example.bad()));
    parts.push(format!("Good:\n\n```{language}\n{}```\n", example.good()));
    parts.join("\n\n")
}

/// The files of `docs/rules`, by name.
pub fn pages() -> Vec<(String, String)> {
    let mut index = format!("# Rules\n\n{GENERATED}\n\n`turnlint rule CODE` prints the same text.\n");
    let mut pages = Vec::new();
    for group in GROUPS {
        let file = format!("{}.md", group.name);
        index += &format!("\n## {}\n\n| Rule | Level | Fault |\n|---|---|---|\n", group.title);
        let mut text = format!("# {}\n\n{GENERATED}\n", group.title);
        for rule in group.rules() {
            index += &format!(
                "| [{0}]({file}#{0}) | {1} | {2} |\n",
                rule.code,
                rule.severity.name(),
                rule.summary()
            );
            text += &format!("\n{}", page(rule, "##"));
        }
        pages.push((file, text));
    }
    pages.push(("README.md".to_owned(), index));
    pages
}
