"""turnlint alone, on many kinds of work, each at one size and at ten times that."""

import random
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median

import generate
import report
from client import Client
from command import Cost, measure, run_once
from editor import RESULT_ID, Edit, Editor, position, span
from generate import Json
from inputs import MB, Inputs
from report import figure

KEYSTROKES = 200
REPEATS = 20
SCREEN_LINES = 60
MESSAGE = r'(?s)\n    \{\n      "role": "assistant".*?\n    \},'


def pasted(turns: int) -> str:
    rng = random.Random(1)
    messages = [message for _ in range(turns) for message in generate.turn(rng, dense=False)]
    return "".join("\n" + generate.indented(message).rstrip() + "," for message in messages)


def edit_times(editor: Editor) -> dict[str, float]:
    messages = editor.places(MESSAGE, REPEATS)
    prompt, paste = f"\n    {generate.compact(generate.PROMPT)},", pasted(10)
    added, _ = editor.toggle([Edit(each.start(), each.start(), prompt) for each in messages])
    deleted, _ = editor.toggle([Edit(each.start(), each.end(), "") for each in messages])
    pastes, cuts = editor.toggle([Edit(each.start(), each.start(), paste) for each in messages])
    quote, unquote = editor.toggle(editor.typing(RESULT_ID, REPEATS, '"'))
    brace, rebrace = editor.toggle([Edit(each.end() - 2, each.end() - 1, "") for each in messages])
    return {
        "Add a message": median(added),
        "Delete a message": median(deleted),
        "Paste 20 messages": median(pastes),
        "Cut 20 messages": median(cuts),
        "Break the syntax: a stray quote": median(quote),
        "Mend the quote": median(unquote),
        "Break the syntax: a lost brace": median(brace),
        "Mend the brace": median(rebrace),
        "Keystroke in a tool's description": editor.keystroke(REPEATS, pattern=r'"description": "'),
        "Keystroke in a tool's name": editor.keystroke(REPEATS, pattern=r'"tools": \[\s*\{\s*"name": "'),
    }


def code_action_time(editor: Editor, at: dict[str, int]) -> float:
    editor.change({"range": span(at, ""), "text": "x"})
    here = [item for item in editor.found if item["range"]["start"]["line"] == at["line"]]
    params = {"range": span(at, ""), "context": {"diagnostics": here}}
    milliseconds = editor.request("codeAction", params, lambda actions: any("edit" in each for each in actions))
    editor.change({"range": span(at, "x"), "text": ""})
    return milliseconds


def transcript_times(editor: Editor) -> dict[str, float]:
    ids = [position(editor.text, match.end()) for match in editor.places(RESULT_ID, REPEATS)]
    return {
        "Keystroke in a transcript": editor.keystroke(KEYSTROKES, "missing-tool-result"),
        "Code actions on a finding in a transcript": median(code_action_time(editor, at) for at in ids),
    }


def request_times(editor: Editor) -> dict[str, float]:
    def positions(pattern: str) -> list[dict[str, int]]:
        return [position(editor.text, match.end()) for match in editor.places(pattern, REPEATS)]

    def at_each(method: str, places: list[dict[str, int]], extra: Json) -> float:
        return median(editor.request(method, {"position": at, **extra}) for at in places)

    ids = positions(RESULT_ID)
    screens = [span({"line": at["line"], "character": 0}, "\n" * SCREEN_LINES) for at in ids]
    return {
        "Hover": at_each("hover", ids, {}),
        "Definition": at_each("definition", ids, {}),
        "References": at_each("references", ids, {"context": {"includeDeclaration": True}}),
        "Rename": at_each("rename", ids, {"newName": "toolu_renamed"}),
        "Code actions on a finding": median(code_action_time(editor, at) for at in ids),
        "Completion": at_each("completion", positions(r'"type": "(?=tool_result)'), {}),
        "A screenful of inlay hints": median(editor.request("inlayHint", {"range": each}) for each in screens),
        "Outline": median(editor.request("documentSymbol", {}) for _ in range(5)),
    }


def editor_times(binary: Path, inputs: Inputs, size: int) -> dict[str, float]:
    request = inputs.file(generate.request, size)
    transcript = inputs.file(generate.transcript, size, "input.jsonl")
    cassette = inputs.file(generate.cassette, size, "input.yaml")
    with Client([binary, "server"], inputs.folder) as client:
        editor = Editor(client, request)
        return {
            "Keystroke": editor.keystroke(KEYSTROKES, "missing-tool-result"),
            **transcript_times(Editor(client, transcript)),
            "Keystroke in a cassette": Editor(client, cassette).keystroke(KEYSTROKES, "missing-tool-result"),
            **edit_times(editor),
            **request_times(editor),
        }


def editor_table(binary: Path, inputs: Inputs) -> None:
    sizes = [figure(inputs.scaled(size) / MB, "MB") for size in (MB, 10 * MB)]
    report.heading("In the editor", ["Work", *sizes, "Growth", *(f"Keystrokes at {size}" for size in sizes)])
    small, large = editor_times(binary, inputs, MB), editor_times(binary, inputs, 10 * MB)
    for work in small:
        times = [figure(each[work], "ms") for each in (small, large)]
        multiples = [figure(each[work] / each["Keystroke"], "x") for each in (small, large)]
        report.row([work, *times, figure(large[work] / small[work], "x"), *multiples])
    report.notes("Medians, on an indented request unless the row says otherwise. An edit is timed to its diagnostics.")


def command_table(binary: Path, inputs: Inputs) -> None:
    def check(path: Path, exit_code: int = 0, *options: str) -> Cost:
        return measure([binary, "check", *options, path], inputs.folder, exit_code)

    def fix(path: Path) -> Cost:
        with tempfile.TemporaryDirectory(dir=inputs.folder) as scratch:
            copy = Path(scratch, path.name)
            command = [str(binary), "check", "--fix", "--unsafe-fixes", str(copy)]
            cost = measure(command, inputs.folder, prepare=lambda: shutil.copyfile(path, copy))
            if copy.read_bytes() == path.read_bytes():
                raise report.Failure(f"--fix changed nothing in {path}")
            return cost

    def rescue(count: int) -> Cost:
        home = inputs.tree(generate.claude_home, count)
        return measure(["/usr/bin/env", f"CLAUDE_CONFIG_DIR={home}", binary, "rescue", "--all"], inputs.folder)

    def row(work: str, amount: int, unit: str, cost: Callable[[int], Cost]) -> None:
        small, large = cost(amount), cost(10 * amount)
        sizes = " and ".join(f"{inputs.scaled(n) / (MB if unit == 'MB' else 1):,g}" for n in (amount, 10 * amount))
        cells = [work, f"{sizes} {unit}"]
        for before, after, name in zip(small, large, ("ms", "MB"), strict=True):
            cells += [figure(before, name), figure(after, name), figure(after / before, "x")]
        report.row(cells)

    def format_row(name: str) -> None:
        option = f"--output-format={name}"
        row(f"`{option}`", 1000, "findings", lambda n: check(inputs.file(generate.faults, n), 1, option))

    columns = ["Work", "Sizes", "Time", "Time at 10x", "Growth", "Peak memory", "Peak at 10x", "Growth"]
    report.heading("On the command line", columns)
    for name in ("full", "concise", "json", "sarif", "github"):
        format_row(name)
    row("`--fix --unsafe-fixes`", 1000, "findings", lambda n: fix(inputs.file(generate.faults, n)))
    row("Parallel calls, answered", 1000, "calls", lambda n: check(inputs.file(generate.parallel, n)))
    row("Parallel calls, unanswered, fixed", 1000, "calls", lambda n: fix(inputs.file(generate.unanswered, n)))
    row("One line, with a finding", 2 * MB, "MB", lambda n: check(inputs.file(generate.long_line, n), 1))
    row("YAML cassette", 5 * MB, "MB", lambda n: check(inputs.file(generate.cassette, n, "input.yaml")))
    row("Mostly unrelated JSON", 1000, "files", lambda n: check(inputs.tree(generate.unrelated_tree, n)))
    row("`rescue --all`, 1 MB each", 100, "conversations", rescue)
    floor = run_once([binary, "--version"], inputs.folder).megabytes
    report.notes(f"Medians of five runs. A peak below about {figure(floor, 'MB')} is hidden by the launcher's own.")


def huge_table(binary: Path, inputs: Inputs) -> None:
    report.heading("A huge transcript", ["Size", "`check`", "Peak memory", "Peak / size"])
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".jsonl", dir=inputs.folder) as file:
        file.writelines(generate.transcript_lines(inputs.scaled(1000 * MB)))
        file.flush()
        size = Path(file.name).stat().st_size / MB
        milliseconds, peak = measure([binary, "check", file.name], inputs.folder)
    report.row([figure(size, "MB"), figure(milliseconds, "ms"), figure(peak, "MB"), figure(peak / size, "x")])


def run(binary: Path, inputs: Inputs, huge: bool) -> None:
    editor_table(binary, inputs)
    command_table(binary, inputs)
    if huge:
        huge_table(binary, inputs)
