"""Keeps generated inputs on disk between runs."""

import hashlib
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

import generate

MB = 1_000_000


class Inputs:
    def __init__(self, cache: Path, scale: float) -> None:
        self.scale = scale
        # A change to the generators makes every cached input stale.
        self.folder = cache / hashlib.sha256(Path(generate.__file__).read_bytes()).hexdigest()[:12]
        if not self.folder.exists():
            shutil.rmtree(cache, ignore_errors=True)
            self.folder.mkdir(parents=True)

    def scaled(self, amount: int) -> int:
        return max(1, round(amount * self.scale))

    def file(self, make: Callable[[int], str], amount: int, name: str = "input.json") -> Path:
        """The file has a folder to itself, so a server that scans its workspace finds nothing else."""
        return self._cached(make.__name__, lambda scaled: [(name, make(scaled))], amount) / name

    def tree(self, make: Callable[[int], Iterable[tuple[str, str]]], count: int) -> Path:
        return self._cached(make.__name__, make, count)

    def _cached(self, kind: str, make: Callable[[int], Iterable[tuple[str, str]]], amount: int) -> Path:
        folder = self.folder / f"{kind}-{self.scaled(amount)}"
        if not folder.exists():
            partial = folder.with_suffix(".partial")
            for name, text in make(self.scaled(amount)):
                (partial / name).parent.mkdir(parents=True, exist_ok=True)
                (partial / name).write_bytes(text.encode())
            partial.rename(folder)
        return folder
