"""Holds turnlint's reading of a transcript, and its repairs, against what the real client sends."""

import base64
import json
import re
import struct
import tempfile
import unittest
import uuid
from datetime import datetime, timedelta
from pathlib import Path

from claude_code import SESSION, Home

WIDE = base64.b64encode(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + struct.pack(">II", 9000, 1)).decode()


def uuid_of(name):
    return name and str(uuid.uuid5(uuid.NAMESPACE_URL, name))


class Transcript:
    """Each line has a name, which its text repeats as SAID_name."""

    def __init__(self):
        self.lines, self.tip, self.time = {}, None, datetime(2027, 1, 1)

    def add(self, name, kind, parent=..., seconds=20, **fields):
        self.time += timedelta(seconds=seconds)
        links = {"parentUuid": uuid_of(self.tip if parent is ... else parent), "isSidechain": False}
        stamp = {"uuid": uuid_of(name), "timestamp": f"{self.time.isoformat()}.000Z"}
        line = {**links, "type": kind, **fields, **stamp, "sessionId": SESSION, "version": "2.1.358"}
        self.lines[name], self.tip = json.dumps(line, separators=(",", ":")) + "\n", name
        return self

    def user(self, name, *blocks, **options):
        return self.add(name, "user", message={"role": "user", "content": list(blocks) or f"SAID_{name}"}, **options)

    def reply(self, name, block=None, model="claude-opus-4-8", **options):
        content = [block or {"type": "text", "text": f"SAID_{name}"}]
        message = {"id": f"msg_{name}", "role": "assistant", "model": model, "content": content}
        return self.add(name, "assistant", message=message, **options)

    def turn(self, number, **options):
        return self.user(f"p{number}", **options).reply(f"r{number}")

    def pointer(self):
        line = {"type": "last-prompt", "leafUuid": uuid_of(self.tip), "sessionId": SESSION}
        self.lines[f"pointer to {self.tip}"] = json.dumps(line) + "\n"
        return self

    def compaction(self, kept):
        metadata = {"preservedMessages": {"anchorUuid": uuid_of("summary"), "uuids": [uuid_of(kept)]}}
        self.add("boundary", "system", parent=None, subtype="compact_boundary", compactMetadata=metadata)
        return self.user("summary", isCompactSummary=True)

    def error(self, words):
        block = {"type": "text", "text": f"API Error: 400 {words}"}
        return self.reply("error", block, model="<synthetic>", isApiErrorMessage=True)

    def harm(self, name, change):
        self.lines[name] = change(self.lines[name])
        return self


def two_turns():
    return Transcript().turn(1).turn(2)


def said(messages):
    return " ".join(re.findall(r"SAID_(\w+)", json.dumps(messages)))


class Resume(unittest.TestCase):
    def home_with(self, transcript):
        home = Home(Path(self.enterContext(tempfile.TemporaryDirectory())))
        home.transcript.write_text("".join(transcript.lines.values()))
        return home

    def rescued(self, home):
        rescue = home.turnlint("rescue", "--yes")
        self.assertEqual(rescue.returncode, 0, rescue.stdout + rescue.stderr)
        with home.resumed() as messages:
            return messages

    def check(self, transcript, before, after):
        """`check` has an error exactly if the repair brings something back."""
        home = self.home_with(transcript)
        with home.resumed() as messages:
            self.assertEqual(said(messages), before)
        self.assertEqual(home.turnlint("check", str(home.transcript)).returncode, int(before != after))
        self.assertEqual(said(self.rescued(home)), after)

    def test_a_long_gap_loses_what_came_before(self):
        self.check(Transcript().turn(1).turn(2, parent="lost"), "p2 r2", "p1 r1 p2 r2")

    def test_a_short_gap_is_bridged(self):
        self.check(Transcript().turn(1).turn(2, parent="lost", seconds=2), "p1 r1 p2 r2", "p1 r1 p2 r2")

    def test_a_newer_line_is_no_bridge(self):
        self.check(Transcript().turn(1).turn(2, parent="lost", seconds=-1), "p2 r2", "p1 r1 p2 r2")

    def test_nothing_is_bridged_below_the_pointer(self):
        self.check(Transcript().turn(1).pointer().turn(2, parent="lost", seconds=2), "p1 r1", "p1 r1 p2 r2")

    def test_a_compaction_that_keeps_lines_weakens_the_pointer(self):
        transcript = Transcript().turn(1).compaction("r1").turn(2).pointer().user("p3").reply("r3", parent="lost")
        self.check(transcript, "r3", "summary r1 p2 r2 p3 r3")

    def test_a_whole_record_that_opens_a_torn_line_is_loaded(self):
        transcript = two_turns().harm("r1", lambda line: line.rstrip() + '{"type":"last-pro\n')
        self.check(transcript, "p1 r1 p2 r2", "p1 r1 p2 r2")

    def test_a_torn_prompt_still_shows_the_rewind(self):
        transcript = two_turns().turn(3, parent="r1").harm("p3", lambda line: line[:90] + "\n")
        self.check(transcript, "r3", "p1 r1 r3")

    def test_a_stuck_conversation_loses_its_bad_image_and_no_more(self):
        image = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": WIDE}}
        transcript = two_turns().user("p3", {"type": "text", "text": "SAID_p3"}, image)
        messages = self.rescued(self.home_with(transcript.error("exceed max allowed size: 8000 pixels")))
        self.assertEqual(said(messages), "p1 r1 p2 r2 p3")
        self.assertNotIn(WIDE, json.dumps(messages))

    def test_a_result_that_lost_its_call_is_sent_as_text(self):
        result = {"type": "tool_result", "tool_use_id": "toolu_lost", "content": "SAID_output"}
        messages = self.rescued(self.home_with(two_turns().user("result", result).reply("r3")))
        self.assertEqual(said(messages), "p1 r1 p2 r2 output r3")

    def test_a_running_client_is_noticed(self):
        home = self.home_with(Transcript().turn(1).turn(2, parent="lost"))
        with home.resumed():
            rescue = home.turnlint("rescue", "--yes")
        self.assertEqual(rescue.returncode, 2)
        self.assertIn("Claude Code is running", rescue.stderr)
