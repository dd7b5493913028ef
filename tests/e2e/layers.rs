//! Data flows one way: a module names only those that `lib.rs` lists before it.

use std::path::PathBuf;

use regex::Regex;

use crate::support::repository;

/// All that a front end may see.
const FACADE: &[&str] = &["base", "analysis", "disk", "settings", "lsp"];

fn modules() -> Vec<String> {
    let lib = std::fs::read_to_string(repository().join("server/src/lib.rs")).unwrap();
    Regex::new(r"(?m)^(?:pub )?mod (\w+);")
        .unwrap()
        .captures_iter(&lib)
        .map(|found| found[1].to_owned())
        .collect()
}

fn files_of(module: &str) -> Vec<PathBuf> {
    let folder = repository().join("server/src").join(module);
    let entries = ignore::Walk::new(&folder).flatten().map(ignore::DirEntry::into_path);
    entries.chain([folder.with_extension("rs")]).filter(|path| path.is_file()).collect()
}

/// The top-level modules that source text names, at so many modules below the root.
fn named_in(source: &str, depth: usize) -> Vec<String> {
    let path = Regex::new(&format!(r"\b(?:crate::|(?:super::){{{depth}}})(?:(\w+)|\{{([^;]*)\}};)")).unwrap();
    let nested = Regex::new(r"\{[^{}]*\}").unwrap();
    let mut names = Vec::new();
    for found in path.captures_iter(source) {
        let list = nested.replace_all(found.get(1).or(found.get(2)).unwrap().as_str(), "");
        names.extend(list.split(',').map(|item| item.split("::").next().unwrap().trim().to_owned()));
    }
    names
}

#[test]
fn every_form_of_path_is_seen() {
    let source = "use crate::a::b; use crate::{c::{d, e}, f}; super::g(); super::super::h::i();";
    assert_eq!(named_in(source, 2), ["a", "c", "f", "h"]);
}

#[test]
fn a_module_names_only_those_before_it() {
    let (modules, mut faults) = (modules(), Vec::new());
    for (rank, module) in modules.iter().enumerate() {
        let is_front_end = ["lsp", "cli"].contains(&module.as_str());
        let files = files_of(module);
        assert!(!files.is_empty(), "{module}");
        for file in files {
            let within = file.strip_prefix(repository().join("server/src")).unwrap();
            let depth = within.components().count() - usize::from(within.ends_with("mod.rs"));
            for name in named_in(&std::fs::read_to_string(&file).unwrap(), depth) {
                let is_hidden = is_front_end && name != *module && !FACADE.contains(&name.as_str());
                if modules[rank + 1..].contains(&name) || is_hidden && modules.contains(&name) {
                    faults.push(format!("{} names {name}", within.display()));
                }
            }
        }
    }
    assert!(modules.len() > 10 && faults.is_empty(), "{faults:#?}");
}
