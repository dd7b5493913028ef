"""Times edits and requests on a document that is open in a server."""

import random
import re
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from client import Client
from generate import Json
from report import Failure

RESULT_ID = r'"tool_use_id": ?"toolu_'


class Edit(NamedTuple):
    start: int
    end: int
    text: str

    def apply(self, text: str) -> str:
        return text[: self.start] + self.text + text[self.end :]


def position(text: str, offset: int) -> dict[str, int]:
    """The UTF-16 position of a character offset."""
    start = text.rfind("\n", 0, offset) + 1
    return {"line": text.count("\n", 0, offset), "character": len(text[start:offset].encode("utf-16-le")) // 2}


def span(start: dict[str, int], text: str) -> Json:
    """The range that `text` covers when it begins at `start`."""
    size = position(text, len(text))
    character = size["character"] + (0 if size["line"] else start["character"])
    return {"start": start, "end": {"line": start["line"] + size["line"], "character": character}}


def open_params(path: Path, text: str) -> Json:
    language = "jsonl" if path.suffix == ".jsonl" else "json"
    return {"textDocument": {"uri": path.as_uri(), "languageId": language, "version": 1, "text": text}}


def change_params(path: Path, version: int, changes: list[Json]) -> Json:
    return {"textDocument": {"uri": path.as_uri(), "version": version}, "contentChanges": changes}


class Editor:
    """The clock runs from the first byte written to the last byte of the answer."""

    def __init__(self, client: Client, path: Path) -> None:
        self.client, self.path, self.version = client, path, 1
        self.text = path.read_bytes().decode()
        self.open_milliseconds = self._timed("textDocument/didOpen", open_params(path, self.text))

    def _timed(self, method: str, params: Json) -> float:
        self.client.notify(method, params)
        started = self.client.sent_at
        self.found = self.client.diagnostics(self.path.as_uri(), self.version)
        return (self.client.received_at - started) * 1e3

    def change(self, change: Json) -> float:
        self.version += 1
        return self._timed("textDocument/didChange", change_params(self.path, self.version, [change]))

    def places(self, pattern: str, count: int) -> list[re.Match[str]]:
        matches = list(re.finditer(pattern, self.text))
        # A transcript may end on an open call, so a broken id in its last turn need not be a finding.
        return random.Random(0).choices(matches[:-3] or matches, k=count)

    def typing(self, pattern: str, count: int, text: str = "x") -> list[Edit]:
        return [Edit(match.end(), match.end(), text) for match in self.places(pattern, count)]

    def toggle(self, edits: list[Edit], expect: str | None = None) -> tuple[list[float], list[float]]:
        """Makes each edit and undoes it. The code `expect` must come with the edit and go with the undo."""
        made, undone = list[float](), list[float]()
        for edit, start in [(edit, position(self.text, edit.start)) for edit in edits]:
            old = self.text[edit.start : edit.end]
            if self.client.incremental:
                do: Json = {"range": span(start, old), "text": edit.text}
                undo: Json = {"range": span(start, edit.text), "text": old}
            else:
                do, undo = {"text": edit.apply(self.text)}, {"text": self.text}
            for change, times, broken in ((do, made, True), (undo, undone, False)):
                times.append(self.change(change))
                if expect and any(item.get("code") == expect for item in self.found) != broken:
                    raise Failure(f"{self.path}: {expect} should be {'present' if broken else 'absent'} at {start}")
        return made, undone

    def keystroke(self, count: int, expect: str | None = None, pattern: str = RESULT_ID) -> float:
        """The median time to type a character after `pattern`, or to delete it again."""
        made, undone = self.toggle(self.typing(pattern, count // 2), expect)
        return median(made + undone)

    def request(self, method: str, params: Json, useful: Callable[[Any], object] = bool) -> float:
        answer = self.client.request(f"textDocument/{method}", {"textDocument": {"uri": self.path.as_uri()}, **params})
        if not useful(answer):
            raise Failure(f"{self.path}: {method} had nothing to say at {params}")
        return (self.client.received_at - self.client.sent_at) * 1e3
