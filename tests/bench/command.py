"""Times command lines."""

import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

from report import Failure

Command = Sequence[str | Path]


class Cost(NamedTuple):
    milliseconds: float
    megabytes: float


def run_once(command: Command, folder: Path, exit_code: int = 0) -> Cost:
    launcher: Command = [sys.executable, "-I", "-S", Path(__file__).resolve().with_name("launch.py")]
    done = subprocess.run([*launcher, *command], cwd=folder, capture_output=True, text=True, check=True)
    code, nanoseconds, kibibytes = map(int, done.stdout.split())
    if code != exit_code:
        shown = " ".join(map(str, command[:6]))
        raise Failure(f"`{shown}` in {folder} exited with {code}, not {exit_code}\n{done.stderr[-2000:]}")
    return Cost(nanoseconds / 1e6, kibibytes * 1024 / 1e6)


def measure(command: Command, folder: Path, exit_code: int = 0, prepare: Callable[[], object] = lambda: None) -> Cost:
    """The median of five runs, after one that warms the page cache."""
    costs = []
    for _ in range(6):
        prepare()
        costs.append(run_once(command, folder, exit_code))
    return Cost(median(cost.milliseconds for cost in costs[1:]), median(cost.megabytes for cost in costs[1:]))
