//! The table in `docs/mcp-clients.md` is made from the rows. `UPDATE_DOCS=1 cargo test` rewrites it.

use super::{CLIENTS, Client, EntryBehaviour, FileBehaviour, Unit, VariableSpellings};

const HEADING: &str = "| Client | Id | Files | Servers under | `timeout` | HTTP `type` | Variables |\n|---|---|---|---|---|---|---|\n";

fn in_code<'a>(words: impl IntoIterator<Item = &'a &'a str>) -> String {
    words.into_iter().map(|word| format!("`{word}`")).collect::<Vec<_>>().join(", ")
}

fn row(client: &Client) -> String {
    let misplaced = FileBehaviour::WRONG_PLACE | FileBehaviour::OLD_PLACE;
    let files = in_code(
        client.files.iter().filter(|file| !file.quirks.intersects(misplaced)).flat_map(|file| file.paths),
    );
    let timeout =
        client.timeout.map_or("?", |timeout| if timeout.unit == Unit::Seconds { "seconds" } else { "ms" });
    let http = match client.transports.get(1) {
        Some(name) => in_code([name]),
        None if client.has(EntryBehaviour::LOCAL_ONLY) => "local only".to_owned(),
        None => "not needed".to_owned(),
    };
    let variables = match client.variables.first() {
        Some(spelling) => in_code([spelling]),
        None if client.unexpanded.contains(VariableSpellings::BRACED | VariableSpellings::ENV) => {
            "none".to_owned()
        }
        None => "?".to_owned(),
    };
    let servers = client.files[0].servers[0].join(".");
    format!(
        "| {} | `{}` | {files} | `{servers}` | {timeout} | {http} | {variables} |\n",
        client.name, client.id
    )
}

#[test]
fn the_table_of_clients_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/mcp-clients.md");
    let page = std::fs::read_to_string(path).unwrap();
    let (before, rest) = page.split_once(HEADING).unwrap();
    let (_, after) = rest.split_once("\n\n").unwrap();
    let current = format!("{before}{HEADING}{}\n{after}", CLIENTS.iter().map(row).collect::<String>());
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, current).unwrap();
    } else {
        assert!(page == current, "docs/mcp-clients.md is stale: run UPDATE_DOCS=1 cargo test");
    }
}
