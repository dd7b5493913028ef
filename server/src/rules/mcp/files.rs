//! The config file as a whole: its place, its keys and its syntax.

use rustc_hash::FxHashSet;

use crate::base::Severity;
use crate::base::display::quote;
use crate::knowledge::clients::{EntryBehaviour, FileBehaviour};
use crate::model::config::Config;
use crate::rules::case::Case;
use crate::rules::syntax::{self, COMMENTS_NOT_ALLOWED, comment, trailing_comma};
use crate::rules::types::INVALID_FIELD_TYPE;
use crate::rules::{Example, Finding, Rule, rules};
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::{Applicability, Fix};
use crate::syntax::json::Node;

const RESERVED_NAMES: &[&str] =
    &["workspace", "claude-in-chrome", "computer-use", "Claude Preview", "Claude Browser"];

rules! {
    effect: "";

    /// The servers are under another client's key, or under none.
    ///
    /// Most clients read `mcpServers`; VS Code reads `servers`, Zed `context_servers` and OpenCode `mcp`. A bare map
    /// is right only in a Claude Code plugin and in Copilot CLI's project files.
    WRONG_TOP_LEVEL_KEY: "wrong-top-level-key", Error,
    case: Case::FILE,
    example: Example::file(".vscode/mcp.json", r#"
        {"«mcpServers¦servers»": {"notes": {"command": "notes-mcp"}}}"#);

    /// The servers are in a file where the client does not look for them.
    ///
    /// Claude Code reads `.mcp.json` at the project root: not inside `.claude/`, and never a settings file. VS Code
    /// moved its servers from `settings.json` to `mcp.json`, and there this is a warning.
    SERVERS_IN_WRONG_FILE: "servers-in-wrong-file", Error,
    case: Case::FILE,
    example: Example::file(".claude/settings.json", r#"
        {«"mcpServers": {"notes": {"command": "notes-mcp"}}¦"enabledMcpjsonServers": ["notes"]»}"#);

    /// Two servers have one name, and the last replaces the first without a word.
    DUPLICATE_SERVER_NAME: "duplicate-server-name", Warning,
    case: Case::FILE,
    example: Example::file(".mcp.json", r#"
        {"mcpServers": {"notes": {"command": "notes-mcp"}, "«notes¦wiki»": {"command": "wiki-mcp"}}}"#);

    /// A server has the name of one that is built into Claude Code.
    ///
    /// Those are `workspace`, `claude-in-chrome`, `computer-use`, `Claude Preview` and `Claude Browser`.
    RESERVED_SERVER_NAME: "reserved-server-name", Error,
    case: Case::FILE,
    example: Example::file(".mcp.json", r#"
        {"mcpServers": {"«workspace¦notes»": {"command": "notes-mcp"}}}"#);
}

/// Whether a fault of this rule keeps every server from loading, wherever it stands.
pub fn costs_file(rule: &Rule) -> bool {
    [&WRONG_TOP_LEVEL_KEY, &COMMENTS_NOT_ALLOWED].contains(&rule)
}

pub fn check(config: &Config, found: &mut Vec<Finding>) {
    strict_syntax(config, found);
    if config.dialect.has(FileBehaviour::WRONG_PLACE | FileBehaviour::OLD_PLACE) {
        found.extend(wrong_file(config));
    } else {
        found.extend(wrong_key(config));
    }
    let maps: FxHashSet<_> = config.server_maps().map(Node::span).collect();
    // A settings file that is mostly about other things is another linter's to check.
    let scope = if config.dialect.has(FileBehaviour::INCIDENTAL) {
        config.server_maps().collect()
    } else {
        vec![config.root]
    };
    for node in scope.into_iter().flat_map(Node::descendants).filter(|node| node.is_object()) {
        if maps.contains(&node.span()) {
            names(config, node, found);
        } else {
            syntax::duplicate_keys(node, found);
        }
    }
}

fn strict_syntax(config: &Config, found: &mut Vec<Finding>) {
    let tree = config.root.tree();
    let effect = || format!("{} cannot read the file at all.", config.dialect.client.name);
    if config.dialect.has(FileBehaviour::NO_COMMENTS) {
        found.extend(
            tree.comments
                .iter()
                .map(|&span| comment(tree.text(), span, Applicability::Unsafe).effect(effect())),
        );
    }
    if config.dialect.has(FileBehaviour::NO_TRAILING_COMMAS) {
        found.extend(tree.trailing_commas.iter().map(|&span| trailing_comma(span).effect(effect())));
    }
}

fn wrong_file(config: &Config) -> Option<Finding> {
    let misplaced = if config.dialect.has(FileBehaviour::CLAUDE_SETTINGS) { None } else { config.misplaced };
    let map = config.maps.iter().copied().chain(misplaced).find(|map| !map.is_empty())?;
    let span = if map.key().is_some() { map.key_span() } else { map.children().next()?.key_span() };
    Some(if config.dialect.has(FileBehaviour::OLD_PLACE) {
        let finding = SERVERS_IN_WRONG_FILE.at(span, "VS Code no longer keeps servers in `settings.json`.");
        finding.severity(Severity::Warning).effect("They belong in `mcp.json`, under `servers`.")
    } else {
        let finding = SERVERS_IN_WRONG_FILE.at(span, "Claude Code never loads servers from this file.");
        finding.effect("They belong in `.mcp.json` at the project root.")
    })
}

fn wrong_key(config: &Config) -> Option<Finding> {
    let (root, client) = (config.root, config.dialect.client);
    let key = *config.dialect.file.servers.first()?.first()?;
    let effect = format!("{} loads no server from this file.", client.name);
    let Some(map) = config.misplaced else {
        // A plugin's manifest may name its servers by path.
        let is_typed =
            client.has(EntryBehaviour::CHECKS_FIELD_TYPES) && !config.dialect.has(FileBehaviour::PLUGIN);
        if let Some(map) = config.maps.iter().chain([&root]).find(|map| is_typed && !map.is_object()) {
            let cause = format!("This must be an object, not {}.", map.kind().noun());
            return Some(INVALID_FIELD_TYPE.at(map.key_span(), cause).effect(effect));
        }
        return (config.maps.is_empty() && config.dialect.has(FileBehaviour::NEEDS_SERVERS_KEY)).then(|| {
            let fix = Fix::unsafe_edit(
                format!("Add an empty `{key}`"),
                [Op::put(root, key, Piece::Object(Vec::new()))],
            );

            WRONG_TOP_LEVEL_KEY
                .at(root.opening(), format!("This file needs `{key}`."))
                .effect(effect)
                .fixes(root.is_empty().then_some(fix))
        });
    };
    let (span, op) =
        match map.ancestors().find(|node| node.parent().is_some_and(|parent| parent.parent().is_none())) {
            Some(top) if top.span() == map.span() => (top.key_span(), Some(Op::rename(top, key))),
            Some(top) => (
                top.key_span(),
                (top.children().count() == 1).then(|| Op::set(top, Piece::member(key, Piece::copy(map)))),
            ),
            None => (
                map.children().next()?.key_span(),
                (root.get("$schema").is_none())
                    .then(|| Op::set(root, Piece::object([(key, Piece::copy(root))]))),
            ),
        };
    let fix = op.map(|op| Fix::unsafe_edit(format!("Put the servers under `{key}`"), [op]));
    Some(
        WRONG_TOP_LEVEL_KEY
            .at(span, format!("These servers must be under `{key}`."))
            .effect(effect)
            .fixes(fix),
    )
}

fn names(config: &Config, map: Node, found: &mut Vec<Finding>) {
    let client = config.dialect.client;
    let mut taken: FxHashSet<_> = map.members().map(|(name, _)| name.to_owned()).collect();
    let mut suffix = 1;
    let mut rename = |entry: Node| loop {
        suffix += 1;
        let name = format!("{}-{suffix}", entry.key_name().unwrap_or_default());
        if taken.insert(name.clone()) {
            break Fix::unsafe_edit(format!("Rename it to {}", quote(&name)), [Op::rename(entry, &name)]);
        }
    };
    for (earlier, later) in map.overridden() {
        let fix = if earlier.raw() == later.raw() {
            Fix::safe_edit("Remove the copy", [Op::remove(earlier)])
        } else {
            rename(earlier)
        };
        let finding = DUPLICATE_SERVER_NAME
            .at(
                earlier.key_span(),
                format!("A later server is also named {}.", quote(later.key_name().unwrap_or_default())),
            )
            .effect(format!("{} loads only that one.", client.name))
            .related(later.key_span(), "the server that counts");
        found.push(finding.fix(fix));
    }
    for (name, entry) in
        map.members().filter(|(name, _)| client.is_claude_code() && RESERVED_NAMES.contains(name))
    {
        let finding =
            RESERVED_SERVER_NAME.at(entry.key_span(), format!("`{name}` is the name of a built-in server."));
        found.push(finding.effect("Claude Code skips this server.").fix(rename(entry)));
    }
}
