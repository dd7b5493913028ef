"""Random edits against one long-lived server, which must end where a fresh one starts."""

import os
import random
import re
from dataclasses import dataclass
from pathlib import Path

import generate
import report
from client import Client
from editor import Edit, change_params, open_params, position, span
from generate import Json
from inputs import Inputs
from report import Failure

EDITS = 100_000
DOCUMENTS = 50
EDITS_IN_FLIGHT = 100
FAR = 1_000_000
INTERNAL_ERROR = -32603
SNIPPETS = ["", "x", '"', "{", "}", "[", "]", ",", ":", "\n", "\\", " ", "null", "도구", "🙂", "//", "/*", "\\ud83d"]
METHODS = "hover definition references documentHighlight rename completion codeAction inlayHint documentSymbol"


@dataclass
class Document:
    path: Path
    valid: str
    text: str
    version: int = 1


def new_document(folder: Path, index: int) -> Document:
    messages = generate.conversation(3000, dense=True, seed=index)
    name, text = [
        ("request.json", generate.indented(generate.body(messages))),
        ("minified.json", generate.compact(generate.body(messages))),
        ("history.jsonl", "".join(generate.compact(message) + "\n" for message in messages)),
        ("transcript.jsonl", "".join(generate.transcript_lines(3000, seed=index))),
        (".mcp.json", generate.mcp_config(index)),
    ][index % 5]
    return Document(folder / f"soak-{index}" / name, text, text)


def difference(old: str, new: str) -> Edit:
    start = len(os.path.commonprefix([old, new]))
    tail = len(os.path.commonprefix([old[start:][::-1], new[start:][::-1]]))
    return Edit(start, len(old) - tail, new[start : len(new) - tail])


class Soak:
    def __init__(self, client: Client, documents: list[Document], seed: int) -> None:
        self.client, self.documents, self.rng = client, documents, random.Random(seed)
        self.unanswered: set[int] = set()
        self.published: dict[str, Json] = {}
        client.observe = self.observe
        for document in documents:
            client.notify("textDocument/didOpen", open_params(document.path, document.text))

    def observe(self, message: Json) -> None:
        method = message.get("method")
        if method is None:
            self.unanswered.discard(message["id"])
            if message.get("error", {}).get("code") == INTERNAL_ERROR:
                raise Failure(f"the server failed: {message['error']['message']}")
        elif method == "textDocument/publishDiagnostics":
            self.published[message["params"]["uri"]] = message["params"]
        elif method in ("window/logMessage", "window/showMessage") and "bug" in message["params"]["message"]:
            raise Failure(f"the server logged: {message['params']['message']}")

    def send_edit(self, document: Document, edit: Edit) -> None:
        text = document.text
        covered = span(position(text, edit.start), text[edit.start : edit.end])
        # The server clamps a position, so past the end is another way to say the end.
        if self.rng.random() < 0.5:
            if edit.end == len(text):
                covered["end"]["line"] += FAR
            elif text[edit.end] == "\n":
                covered["end"]["character"] += FAR
        document.text, document.version = edit.apply(text), document.version + 1
        changes = [{"range": covered, "text": edit.text}]
        self.client.notify("textDocument/didChange", change_params(document.path, document.version, changes))

    def random_edit(self, document: Document) -> Edit:
        rng, text = self.rng, document.text
        start, kind = rng.randint(0, len(text)), rng.random()
        line_end = (text + "\n").index("\n", start)
        # Without frequent mending every document would soon be noise that no rule reads.
        if kind < 0.25:
            return difference(text, document.valid)
        if kind < 0.45 and (words := list(re.finditer(r'"\w', text))):
            start = rng.choice(words).end()
            return Edit(start, start, "x")
        if kind < 0.55:
            source = rng.randint(0, len(text))
            return Edit(start, start, text[source : source + rng.randint(1, 400)])
        if kind < 0.60:
            return Edit(start, start, text[text.rfind("\n", 0, start) + 1 : line_end + 1][:2000])
        if kind < 0.70:
            return Edit(start, line_end, rng.choice(SNIPPETS))
        if kind < 0.72:
            return Edit(start, len(text), "")
        return Edit(start, min(len(text), start + rng.choice([0, 0, 1, 5, 200])), rng.choice(SNIPPETS))

    def random_request(self, document: Document) -> None:
        rng = self.rng
        at = position(document.text, rng.randint(0, len(document.text)))
        if rng.random() < 0.2:
            at[rng.choice(["line", "character"])] += FAR
        # Each method reads the fields that it knows.
        params = {
            "textDocument": {"uri": document.path.as_uri()},
            "position": at,
            "range": span(at, "\n" * rng.randint(0, 40)),
            "context": {"includeDeclaration": True, "diagnostics": [], "triggerKind": 1},
            "newName": "toolu_renamed",
        }
        asked = self.client.ask(f"textDocument/{rng.choice(METHODS.split())}", params)
        self.unanswered.add(asked)
        if rng.random() < 0.3:
            self.client.notify("$/cancelRequest", {"id": asked - rng.choice([0, 0, 1, 50])})

    def step(self) -> None:
        document = self.rng.choice(self.documents)
        self.send_edit(document, self.random_edit(document))
        if self.rng.random() < 0.2:
            self.random_request(document)
        if self.rng.random() < 0.02:
            self.send_stale(document)

    def send_stale(self, document: Document) -> None:
        changes = [{"range": span(position("", 0), ""), "text": "stale"}]
        self.client.notify("textDocument/didChange", change_params(document.path, document.version - 1, changes))

    def settle(self) -> None:
        self.random_request(self.documents[0])
        self.client.wait(lambda _: not self.unanswered)

    def finish(self) -> None:
        """Ends on valid JSON that has findings, since two empty lists would agree too easily."""
        for document in self.documents:
            self.send_edit(document, difference(document.text, document.valid))
            end = [match.end() for match in re.finditer(r'"tool_use_id": ?"|"stdio', document.text)][0]
            self.send_edit(document, Edit(end, end, "x"))

    def findings(self, document: Document) -> list[Json]:
        uri = document.path.as_uri()
        if self.published.get(uri, {}).get("version") != document.version:
            self.client.diagnostics(uri, document.version)
        return list(self.published[uri]["diagnostics"])


def run(binary: Path, inputs: Inputs, seed: int) -> None:
    documents = [new_document(inputs.folder, index) for index in range(DOCUMENTS)]
    edits = inputs.scaled(EDITS)
    report.heading("Soak", ["Edits", "Resident memory"])
    with Client([binary, "server"], inputs.folder) as client:
        soak = Soak(client, documents, seed)
        for done in range(1, edits + 1):
            soak.step()
            if done in (edits // 5, edits * 3 // 5, edits):
                soak.settle()
                report.row([f"{done:,}", report.figure(client.megabytes("VmRSS"), "MB")])
            elif done % EDITS_IN_FLIGHT == 0:
                soak.settle()
        soak.finish()
        final = [soak.findings(document) for document in documents]

    with Client([binary, "server"], inputs.folder) as client:
        for document, found in zip(documents, final, strict=True):
            client.notify("textDocument/didOpen", open_params(document.path, document.text))
            if found != (fresh := client.diagnostics(document.path.as_uri(), 1)):
                raise Failure(f"{document.path}, seed {seed}:\nafter the edits: {found}\nopened afresh: {fresh}")
    count = sum(map(len, final))
    report.notes(f"Seed {seed}: no crash, and the {count} findings in {DOCUMENTS} documents equal a fresh open's.")
