"""Resumes a transcript in the real Claude Code, with a scratch home, against a mock that only listens."""

import json
import os
import re
import signal
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from queue import Queue
from typing import Any

SESSION = "22222222-2222-4222-8222-222222222222"
PATIENCE = 300


class Mock(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests: Queue[list[Any]] = Queue()
        self.is_over = threading.Event()


class Handler(BaseHTTPRequestHandler):
    server: Mock

    def log_message(self, format: str, *args: object) -> None:
        pass

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        # Side requests, such as for a title, have no tools. The main one is kept waiting.
        if body.get("tools") and "count_tokens" not in self.path:
            self.server.requests.put(body["messages"])
            self.server.is_over.wait()
        else:
            self.send_error(404)


class Home:
    """A home folder with one project, and one conversation in that."""

    def __init__(self, folder: Path) -> None:
        self.project = folder.resolve() / "project"
        name = re.sub("[^A-Za-z0-9]", "-", str(self.project))
        self.transcript = folder / ".claude/projects" / name / f"{SESSION}.jsonl"
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "TMPDIR": str(folder)}
        self.project.mkdir()
        self.transcript.parent.mkdir(parents=True)

    def turnlint(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        command = [os.environ["TURNLINT_BINARY"], *arguments]
        return subprocess.run(command, cwd=self.project, env=self.environment, capture_output=True, text=True, input="")

    @contextmanager
    def resumed(self) -> Iterator[list[Any]]:
        """Yields the messages of the first request while the client waits for its answer. Then puts the file back."""
        if Path("/proc/net/route").read_text().splitlines()[1:]:
            raise RuntimeError("the client may run only where there is nothing but loopback: use .ci/client")
        original = self.transcript.read_bytes()
        with Mock() as mock:
            threading.Thread(target=mock.serve_forever, args=(0.05,), daemon=True).start()
            environment = self.environment | {
                "ANTHROPIC_API_KEY": "not-a-key",
                "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{mock.server_address[1]}",
                "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
                "CLAUDE_CODE_TMPDIR": self.environment["TMPDIR"],
            }
            command = [os.environ["TURNLINT_CLAUDE_CODE"], "--print", "Go on.", "--resume", SESSION]
            client = subprocess.Popen(
                command, cwd=self.project, env=environment, stdin=subprocess.DEVNULL, start_new_session=True
            )
            try:
                yield mock.requests.get(timeout=PATIENCE)
            finally:
                os.killpg(client.pid, signal.SIGKILL)
                client.wait()
                mock.is_over.set()
                mock.shutdown()
        self.transcript.write_bytes(original)
