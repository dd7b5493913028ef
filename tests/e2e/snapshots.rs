//! What people read, word for word. `INSTA_UPDATE=always cargo test` rewrites the snapshots: read the diff.

use similar::TextDiff;
use turnlint::analysis::{Rule, catalogue};

use crate::support::harness::{Linted, options};
use crate::support::project::Project;
use crate::support::repository;

fn assert_snapshot(folder: &str, name: &str, printed: &str) {
    let path = repository().join("tests/e2e/snapshots").join(folder);
    insta::with_settings!({snapshot_path => path, prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!(name, printed);
    });
}

/// The report on a rule's bad example, and each of its fixes as a diff.
fn report_and_fixes(rule: &Rule) -> String {
    let (example, bad) = (&rule.example, rule.example.bad_in_full());
    let project = Project::with("turnlint.toml", example.settings);
    project.write(example.file, &bad);
    let mut printed = project.run(&["check", example.file]).stdout;
    let bad = String::from_utf8_lossy(&bad).into_owned();
    let linted = Linted::new(&bad, options(example.file, example.settings));
    let findings = linted.findings.iter().filter(|finding| finding.rule == rule);
    for (fix, after) in findings.flat_map(|finding| linted.offers(finding)) {
        let diff = TextDiff::from_lines(&bad, &after);
        printed += &format!(
            "\n{:?} fix: {}\n{}",
            fix.applicability,
            fix.title,
            diff.unified_diff().context_radius(0)
        );
    }
    printed
}

#[test]
fn each_rule() {
    for rule in catalogue::all() {
        assert_snapshot("rules", rule.code, &report_and_fixes(rule));
    }
    let snapshots = repository().join("tests/e2e/snapshots/rules").read_dir().unwrap();
    assert_eq!(snapshots.count(), catalogue::all().count(), "a snapshot has no rule");
}

#[test]
fn each_output_format() {
    let project = Project::new();
    for name in [".mcp.json", "history.jsonl", "request.json"] {
        project.write(name, std::fs::read(repository().join("docs/examples").join(name)).unwrap());
    }
    for format in ["full", "concise", "github"] {
        assert_snapshot("formats", format, &project.run(&["check", "--output-format", format]).stdout);
    }
    for format in ["json", "sarif"] {
        let report = format!("{:#}", project.run(&["check", "--output-format", format]).json());
        assert_snapshot("formats", format, &report.replace(env!("CARGO_PKG_VERSION"), "VERSION"));
    }
    assert_snapshot("formats", "diff", &project.run(&["check", "--diff", "--unsafe-fixes"]).stdout);
}
