"""Seeded documents to measure on. Sizes are in bytes, and approximate."""

import base64
import json
import random
import string
import textwrap
import uuid
from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]

MODEL = "claude-sonnet-4-5"
WORDS = 'let fn self "path" return if else { } => \\n 도구 결과 naïve 🙂 value error retry config'
TOOL = {
    "name": "read_file",
    "description": "Read a file.",
    "input_schema": {"type": "object", "properties": {"path": {"type": "string"}}},
}
PROMPT = {"role": "user", "content": "Find the cause."}


def indented(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2) + "\n"


def compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def token(rng: random.Random, prefix: str) -> str:
    return prefix + "".join(rng.choices(string.ascii_letters + string.digits, k=24))


def prose(rng: random.Random, lines: int) -> str:
    words = WORDS.split()
    return "\n".join(" ".join(rng.choices(words, k=9)) for _ in range(lines))


def call(call_id: str) -> Json:
    return {"type": "tool_use", "id": call_id, "name": "read_file", "input": {"path": f"src/{call_id[-5:]}.rs"}}


def result(call_id: str, content: object = "ok") -> Json:
    return {"type": "tool_result", "tool_use_id": call_id, "content": content}


def output(rng: random.Random) -> object:
    """Mostly a screen of text, with a long tail and the odd screenshot."""
    if rng.random() < 0.004:
        data = base64.b64encode(b"\x89PNG\r\n\x1a\n" + rng.randbytes(60_000)).decode()
        return [{"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}}]
    return prose(rng, int(rng.lognormvariate(2.8, 1.1)) + 1)


def turn(rng: random.Random, dense: bool) -> list[Json]:
    ids = [token(rng, "toolu_") for _ in range(rng.choice([1, 1, 1, 2, 3]))]
    return [
        {"role": "assistant", "content": [{"type": "text", "text": prose(rng, 1)}, *map(call, ids)]},
        {"role": "user", "content": [result(each, "ok" if dense else output(rng)) for each in ids]},
    ]


def conversation(size: int, dense: bool = False, seed: int = 0) -> list[Json]:
    rng, messages = random.Random(seed), [PROMPT]
    # A few turns at least, so that there is a middle to edit at any scale.
    while size > 0 or len(messages) < 7:
        messages += turn(rng, dense)
        text = indented(messages[-2:])
        size -= len(text.encode()) + 2 * text.count("\n")
    return messages


def body(messages: list[Json]) -> Json:
    return {"model": MODEL, "max_tokens": 1024, "tools": [TOOL], "messages": messages}


def request(size: int) -> str:
    return indented(body(conversation(size)))


def minified(size: int) -> str:
    return compact(body(conversation(size)))


def dense(size: int) -> str:
    """Tiny payloads, so many tokens to the byte."""
    return indented(body(conversation(size, dense=True)))


def transcript_lines(size: int, seed: int = 0) -> Iterator[str]:
    """A Claude Code transcript, one block a record."""
    rng = random.Random(seed)
    # Drawing outputs from a pool keeps a gigabyte cheap to write; ids are still unique.
    outputs = [output(rng) for _ in range(min(2000, size // 4000 + 1))]

    def new_uuid() -> str:
        return str(uuid.UUID(int=rng.getrandbits(128), version=4))

    session_id, parent, count = new_uuid(), None, 0
    messages: list[Json] = [PROMPT]
    while messages:
        for message in messages:
            role, content = message["role"], message["content"]
            extra = {"id": token(rng, "msg_"), "type": "message", "model": MODEL} if role == "assistant" else {}
            for part in [content] if isinstance(content, str) else [[block] for block in content]:
                if role == "user" and isinstance(part, list):
                    part[0]["content"] = rng.choice(outputs)
                record = {
                    "parentUuid": parent,
                    "isSidechain": False,
                    "userType": "external",
                    "cwd": "/home/user/project",
                    "sessionId": session_id,
                    "version": "2.1.310",
                    "type": role,
                    "message": {**extra, "role": role, "content": part},
                    "uuid": (parent := new_uuid()),
                    "timestamp": "2026-10-23T16:44:00.000Z",
                }
                line = compact(record) + "\n"
                size, count = size - len(line.encode()), count + 1
                yield line
        messages = turn(rng, dense=True) if size > 0 or count < 12 else []


def transcript(size: int) -> str:
    return "".join(transcript_lines(size))


def faults(count: int) -> str:
    """One fixable finding a turn: text before the result."""
    rng, messages = random.Random(0), list[Json]([PROMPT])
    for _ in range(count):
        call_id = token(rng, "toolu_")
        messages.append({"role": "assistant", "content": [call(call_id)]})
        messages.append({"role": "user", "content": [{"type": "text", "text": "Here:"}, result(call_id)]})
    return indented(body(messages))


def parallel(count: int, answer: bool = True) -> str:
    rng = random.Random(0)
    ids = [token(rng, "toolu_") for _ in range(count)]
    reply = [result(each) for each in ids] if answer else [{"type": "text", "text": "Go on."}]
    calls = [call(each) for each in ids]
    return indented(body([PROMPT, {"role": "assistant", "content": calls}, {"role": "user", "content": reply}]))


def unanswered(count: int) -> str:
    return parallel(count, answer=False)


def long_line(size: int) -> str:
    """A finding at the end of one long line, where a column costs the most to work out."""
    messages = conversation(size * 6 // 5)
    messages[-1]["content"].insert(0, {"type": "text", "text": "Here:"})
    return compact(body(messages))


def cassette(size: int) -> str:
    """A VCR cassette whose request bodies are folded, single-quoted strings."""
    bodies = [compact(body(conversation(20_000, seed=seed))).replace("'", "''") for seed in range(20)]
    folded = [
        "\n      ".join(textwrap.wrap(each, 100, break_long_words=False, break_on_hyphens=False)) for each in bodies
    ]
    reply = {"id": "msg_01", "type": "message", "role": "assistant", "model": MODEL, "stop_reason": "end_turn"}
    response = compact({**reply, "content": [{"type": "text", "text": "Done."}]})
    parts = ["interactions:\n"]
    while size > 0:
        # Bodies that are alike would be linted only once.
        unique = folded[len(parts) % len(folded)].replace('"toolu_', f'"toolu_{len(parts)}')
        parts.append(
            f"- request:\n    body: '{unique}'\n"
            "    headers:\n      anthropic-version:\n      - '2023-06-01'\n"
            "    method: POST\n    uri: https://api.anthropic.com/v1/messages\n"
            f"  response:\n    body:\n      string: '{response}'\n    status:\n      code: 200\n      message: OK\n"
        )
        size -= len(parts[-1].encode())
    return "".join(parts) + "version: 1\n"


def mcp_config(index: int) -> str:
    servers = {
        f"notes-{index}": {"type": "stdio", "command": "notes-mcp", "args": ["--root", "notes"]},
        "search": {"type": "http", "url": "https://example.com/mcp"},
    }
    return indented({"mcpServers": servers})


def mcp_tree(count: int) -> Iterator[tuple[str, str]]:
    for index in range(count):
        yield f"project-{index}/.mcp.json", mcp_config(index)


def unrelated_tree(count: int) -> Iterator[tuple[str, str]]:
    """Lock files and translations, with one request in a hundred files."""
    rng = random.Random(0)
    lock = {token(rng, "lib-"): {"version": "1.2.3", "integrity": token(rng, "sha512-")} for _ in range(60)}
    strings = {"messages": {token(rng, "key-"): prose(rng, 1) for _ in range(30)}}
    ours, others = request(10_000), [indented({"packages": lock}), indented(strings)]
    for index in range(count):
        yield f"package-{index // 20}/file-{index}.json", others[index % 2] if index % 100 else ours


def claude_home(count: int) -> Iterator[tuple[str, str]]:
    text = "".join(transcript_lines(1_000_000))
    for number in range(count):
        yield f"projects/project-{number % 20}/{number:08}.jsonl", text
