//! The manual is true: every rule's examples run through the binary, and the pages are current.

use turnlint::analysis::catalogue;

use crate::support::harness::{Linted, options};
use crate::support::project::Project;
use crate::support::repository;

#[test]
fn each_bad_example_shows_its_rule_alone_and_each_good_one_is_clean() {
    let mut wrong = Vec::new();
    for rule in catalogue::all() {
        let (example, project) = (&rule.example, Project::with("turnlint.toml", rule.example.settings));
        project.write(example.file, example.bad_in_full());
        let bad = project.check(&[example.file]);
        let found = bad.each("code").into_iter().zip(bad.each("severity"));
        let found: Vec<_> = found.filter(|(code, level)| level != "hint" || code == rule.code).collect();
        project.write(example.file, example.good_in_full());
        let good = project.check(&[example.file]);
        if found != [(rule.code.to_owned(), rule.severity.name().to_owned())]
            || good.status != 0
            || !good.each("code").is_empty()
        {
            wrong.push(format!(
                "{}: bad gives {found:?}, good gives {:?} {}",
                rule.code,
                good.each("message"),
                good.stderr
            ));
        }
        Linted::new(
            &String::from_utf8_lossy(&example.bad_in_full()),
            options(example.file, example.settings),
        )
        .prove_fixes();
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_rule_pages_are_current() {
    let (folder, pages) = (repository().join("docs/rules"), turnlint::cli::pages());
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::create_dir_all(&folder).unwrap();
        pages.iter().for_each(|(name, text)| std::fs::write(folder.join(name), text).unwrap());
    }
    assert_eq!(folder.read_dir().unwrap().count(), pages.len());
    for (name, text) in pages {
        let on_disk = std::fs::read_to_string(folder.join(&name)).unwrap();
        assert!(on_disk == text, "docs/rules/{name} is stale: run UPDATE_DOCS=1 cargo test");
    }
}

#[test]
fn every_file_in_the_readme_example_has_a_finding() {
    let folder = repository().join("docs/examples");
    let run = Project::new().check(&[folder.to_str().unwrap()]);
    let mut files = run.each("file");
    files.dedup();
    assert_eq!((run.status, files.len()), (1, folder.read_dir().unwrap().count()));
}

#[test]
fn rule_lists_and_explains() {
    let project = Project::new();
    let list = project.run(&["rule"]).stdout;
    assert!(catalogue::all().all(|rule| list.matches(&format!("  {} ", rule.code)).count() == 1));
    assert!(project.run(&["rule", "wildcard-domain"]).stdout.contains("*.example.org"));
    let unknown = project.run(&["rule", "wildcard-domains"]);
    assert!(unknown.status == 2 && unknown.stderr.contains("`wildcard-domain`"));
}
