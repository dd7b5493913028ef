"""A stdio LSP client for any server. It has no threads: a hand-over would cost as much as a fast answer."""

import contextlib
import json
import os
import re
import select
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from command import Command
from generate import Json
from report import Failure

TIMEOUT_SECONDS = 120
HEADER = re.compile(rb"content-length: *(\d+).*?\r\n\r\n", re.IGNORECASE | re.DOTALL)


def frame(message: Json) -> bytes:
    body = json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False).encode()
    return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)


class Client:
    def __init__(self, command: Command, root: Path, pull: bool = False) -> None:
        self.name, self.last_id, self.unread = Path(command[0]).name, 0, bytearray()
        self.observe: Callable[[Json], None] = lambda message: None
        self.sent_at = self.received_at = 0.0
        # Biome finds its daemon through the cache folder, and must not join one that is already running.
        self.cache = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        environment = {**os.environ, "XDG_CACHE_HOME": self.cache.name}
        document: Json = {
            "publishDiagnostics": {"versionSupport": True, "relatedInformation": True},
            "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}},
            "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
            **({"diagnostic": {}} if pull else {}),
        }
        params = {"processId": os.getpid(), "rootUri": root.as_uri(), "capabilities": {"textDocument": document}}
        started = time.perf_counter()
        self.process = subprocess.Popen(
            command, cwd=root, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        assert self.process.stdin and self.process.stdout
        self.input, self.output = self.process.stdin.fileno(), self.process.stdout.fileno()
        os.set_blocking(self.input, False)
        try:
            capabilities = self.request("initialize", params)["capabilities"]
        except BaseException:
            self.__exit__()
            raise
        self.start_milliseconds = (self.received_at - started) * 1e3
        self.pull = pull and "diagnosticProvider" in capabilities
        sync = capabilities["textDocumentSync"]
        self.incremental = (sync.get("change") if isinstance(sync, dict) else sync) == 2
        self.notify("initialized", {})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for pid in self._process_tree():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        self.process.__exit__(None, None, None)
        self.cache.cleanup()

    def _pump(self, writing: bool) -> None:
        """Waits for output or, when writing, for room. Reading meanwhile keeps both pipes from filling up."""
        readable, writable, _ = select.select([self.output], [self.input] * writing, [], TIMEOUT_SECONDS)
        if readable:
            if not (data := os.read(self.output, 1 << 16)):
                raise Failure(f"{self.name} closed its output")
            self.unread += data
        elif not writable:
            raise Failure(f"{self.name} was silent for {TIMEOUT_SECONDS} seconds")

    def send(self, message: Json) -> None:
        data = memoryview(frame(message))
        self.sent_at = time.perf_counter()
        while data:
            try:
                data = data[os.write(self.input, data) :]
            except BlockingIOError:
                self._pump(writing=True)
            except BrokenPipeError:
                raise Failure(f"{self.name} closed its input") from None

    def _receive(self) -> Json:
        while not (header := HEADER.search(self.unread)) or len(self.unread) < header.end() + int(header[1]):
            self._pump(writing=False)
        self.received_at = time.perf_counter()
        end = header.end() + int(header[1])
        message: Json = json.loads(self.unread[header.end() : end])
        del self.unread[:end]
        return message

    def wait(self, wanted: Callable[[Json], bool]) -> Json:
        while True:
            message = self._receive()
            self.observe(message)
            if "method" in message and "id" in message:
                items = (message.get("params") or {}).get("items")
                self.send({"id": message["id"], "result": [None] * len(items) if items else None})
            elif wanted(message):
                return message

    def notify(self, method: str, params: Json) -> None:
        self.send({"method": method, "params": params})

    def ask(self, method: str, params: Json) -> int:
        """Sends a request without waiting, and returns its id."""
        self.last_id += 1
        self.send({"id": self.last_id, "method": method, "params": params})
        return self.last_id

    def request(self, method: str, params: Json) -> Any:
        asked = self.ask(method, params)
        reply = self.wait(lambda message: message.get("id") == asked)
        if "error" in reply:
            raise Failure(f"{self.name}: {method}: {reply['error']}")
        return reply["result"]

    def diagnostics(self, uri: str, version: int) -> list[Json]:
        """Waits for the diagnostics of this version of the document."""
        if self.pull:
            return list(self.request("textDocument/diagnostic", {"textDocument": {"uri": uri}})["items"])
        published = self.wait(
            lambda message: (
                message.get("method") == "textDocument/publishDiagnostics"
                and message["params"]["uri"] == uri
                and message["params"].get("version") in (version, None)
            )
        )
        return list(published["params"]["diagnostics"])

    def _process_tree(self) -> list[int]:
        pids = [self.process.pid]
        for pid in pids:
            for children in Path(f"/proc/{pid}/task").glob("*/children"):
                # A thread may end between the listing and the read.
                with contextlib.suppress(OSError):
                    pids += map(int, children.read_text().split())
        return pids

    def megabytes(self, field: str) -> float:
        """Memory of the server and its children: `VmRSS` is resident now, `VmHWM` at the peak."""
        status = "".join(Path(f"/proc/{pid}/status").read_text() for pid in self._process_tree())
        return sum(map(int, re.findall(rf"{field}:\s*(\d+)", status))) * 1024 / 1e6
