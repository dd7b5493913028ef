"""turnlint beside other tools, on the same work in the same run."""

import json
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

import generate
import report
from client import Client
from command import Command, measure
from editor import RESULT_ID, Editor
from inputs import MB, Inputs
from install import Peers

TOOLS = ["turnlint", "VS Code JSON", "Biome", "agnix", "agnix-lsp", "jq"]
BIOME_CONFIG = {"files": {"maxSize": 2**31}}


class Server(NamedTuple):
    name: str
    command: Command
    keystrokes: int
    processes: int
    pull: bool = False


def row(work: str, figures: dict[str, float], goal: int, unit: str = "ms") -> None:
    ratio = min(value for name, value in figures.items() if name != "turnlint") / figures["turnlint"]
    cells = [report.figure(figures[name], unit) if name in figures else "" for name in TOOLS]
    report.row([work, *cells, report.figure(ratio, "x"), f"{goal}x, {'met' if ratio >= goal else 'missed'}"])


def configure_biome(folder: Path) -> None:
    (folder / "biome.json").write_text(json.dumps(BIOME_CONFIG))


@contextmanager
def opened(server: Server, path: Path) -> Iterator[Editor]:
    configure_biome(path.parent)
    with Client(server.command, path.parent, server.pull) as client:
        # Lets a server finish loading its settings, which is no part of opening a file.
        time.sleep(0.5)
        yield Editor(client, path)


def keystroke(server: Server, path: Path, pattern: str = RESULT_ID) -> float:
    expect = "missing-tool-result" if server.name == "turnlint" and pattern == RESULT_ID else None
    with opened(server, path) as editor:
        milliseconds = editor.keystroke(server.keystrokes, expect, pattern)
        # A server that skips the file would look fast.
        editor.change({"text": editor.text.rstrip()[:-1]})
        if not editor.found:
            raise report.Failure(f"{server.name} reports no syntax error in a truncated {path}")
        return milliseconds


def opening(server: Server, path: Path) -> tuple[float, float]:
    """Milliseconds to the first diagnostics, and peak megabytes."""
    times, peaks = [], []
    for _ in range(server.processes):
        with opened(server, path) as editor:
            times.append(editor.open_milliseconds)
            editor.keystroke(2)
            peaks.append(editor.client.megabytes("VmHWM"))
    return median(times), median(peaks)


def starting(server: Server, folder: Path) -> float:
    times = []
    for _ in range(server.processes):
        with Client(server.command, folder, server.pull) as client:
            times.append(client.start_milliseconds)
    return median(times)


def server_rows(binary: Path, peers: Peers, inputs: Inputs) -> None:
    turnlint = Server("turnlint", [binary, "server"], keystrokes=500, processes=5)
    vscode = Server("VS Code JSON", [peers.vscode, "--stdio"], keystrokes=10, processes=3, pull=True)
    biome = Server("Biome", [peers.biome, "lsp-proxy"], keystrokes=10, processes=3)
    servers = [turnlint, vscode, biome]
    for form, make, goal in [
        ("indented", generate.request, 200),
        ("minified", generate.minified, 200),
        ("dense", generate.dense, 100),
    ]:
        path = inputs.file(make, 10 * MB)
        row(f"Keystroke, {size(path)} request, {form}", {each.name: keystroke(each, path) for each in servers}, goal)

    path = inputs.file(generate.request, 10 * MB)
    opens = {each.name: opening(each, path) for each in servers}
    row(f"Open to diagnostics, {size(path)} request", {name: cost[0] for name, cost in opens.items()}, 3)
    row("Server's peak memory on it", {name: cost[1] for name, cost in opens.items()}, 3, "MB")

    # On a small file VS Code's server is quick enough for a full count, which also warms up its compiler.
    servers = [turnlint, vscode._replace(keystrokes=500), biome]
    if peers.agnix_lsp:
        servers.append(Server("agnix-lsp", [peers.agnix_lsp], keystrokes=500, processes=5))
    path = inputs.file(generate.mcp_config, 1, ".mcp.json")
    row("Start to `initialize` answered", {each.name: starting(each, path.parent) for each in servers}, 5)
    row("Keystroke, small `.mcp.json`", {each.name: keystroke(each, path, r'"type": "') for each in servers}, 2)


def command_row(work: str, folder: Path, commands: dict[str, Command], goal: int) -> None:
    configure_biome(folder)
    row(work, {name: measure(command, folder).milliseconds for name, command in commands.items()}, goal)


def command_rows(binary: Path, peers: Peers, inputs: Inputs) -> None:
    path = inputs.file(generate.transcript, 100 * MB, "input.jsonl")
    commands: dict[str, Command] = {"turnlint": [binary, "check", path], "jq": [peers.jq, "empty", path]}
    command_row(f"`check`, {size(path)} transcript", path.parent, commands, 6)

    path = inputs.file(generate.request, 10 * MB)
    commands = {
        "turnlint": [binary, "check", path],
        "Biome": [peers.biome, "lint", path],
        "jq": [peers.jq, "empty", path],
    }
    command_row(f"`check`, {size(path)} request", path.parent, commands, 4)

    count = inputs.scaled(1000)
    commands = {"turnlint": [binary, "check", "."], "Biome": [peers.biome, "lint", "."], "agnix": [peers.agnix, "."]}
    # Inside the checkout agnix would walk the whole repository, and skip these files as ignored.
    with tempfile.TemporaryDirectory() as scratch:
        tree = shutil.copytree(inputs.tree(generate.mcp_tree, 1000), Path(scratch, "configs"))
        summary = subprocess.check_output([str(peers.agnix), "--format", "json", "."], cwd=tree)
        if (checked := json.loads(summary)["files_checked"]) != count:
            raise report.Failure(f"agnix checked {checked} of {count} configs")
        command_row(f"`check`, {count:,} MCP configs", tree, commands, 2)


def size(path: Path) -> str:
    return report.figure(path.stat().st_size / MB, "MB")


def run(binary: Path, peers: Peers, inputs: Inputs) -> None:
    report.heading("Beside its peers", ["Work", *TOOLS, "Best peer / turnlint", "Goal"])
    server_rows(binary, peers, inputs)
    command_rows(binary, peers, inputs)
    report.notes(
        "Figures are medians. A keystroke is timed to its diagnostics; VS Code's are pulled, which skips its delay.",
        "The peers check less than turnlint does: none pairs calls with results, and `jq empty` only parses.",
        "Biome's keystroke includes a 250 ms delay of its own. Its size limit is raised.",
        "A blank cell is work that the tool does not do: agnix reads no requests, and jq walks no folders."
        + ("" if peers.agnix_lsp else " agnix-lsp was not run; `--with-agnix-lsp` builds it."),
        f"{peers.versions()}.",
        f"{report.hardware()}.",
    )
