"""What the benchmark prints."""

import os
import platform
import re
from collections.abc import Iterable
from pathlib import Path


class Failure(Exception):
    """A tool did not do the work, so a figure for it would mean nothing."""


def figure(value: float, unit: str) -> str:
    """Three significant digits, never as an exponent."""
    digits = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return digits + unit if unit == "x" else f"{digits} {unit}"


def heading(title: str, columns: list[str]) -> None:
    print(f"\n## {title}\n")
    row(columns)
    print("|---" * len(columns) + "|", flush=True)


def row(cells: Iterable[str]) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def notes(*lines: str) -> None:
    print("", *(f"- {line}" for line in lines), sep="\n", flush=True)


def hardware() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, {platform.system()}"
