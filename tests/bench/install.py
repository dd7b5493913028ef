"""Installs pinned versions of the peers."""

import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from report import Failure

VSCODE = "4.10.0"
BIOME = "2.6.12"
AGNIX = "0.59.3"


@dataclass(frozen=True)
class Peers:
    vscode: Path
    biome: Path
    agnix: Path
    agnix_lsp: Path | None
    jq: str

    def versions(self) -> str:
        jq = subprocess.check_output([self.jq, "--version"], text=True).strip().replace("-", " ", 1)
        return f"vscode-langservers-extracted {VSCODE}, Biome {BIOME}, agnix {AGNIX}, {jq}"


def require(program: str) -> str:
    if found := shutil.which(program):
        return found
    raise Failure(f"{program} is not on PATH. Install it with your package manager, or use --only wide or --only soak")


def install(folder: Path, *commands: list[str | Path]) -> None:
    # Written last, so that an interrupted install is tried again.
    done = folder / ".installed"
    if not done.exists():
        folder.mkdir(parents=True, exist_ok=True)
        for program, *arguments in commands:
            subprocess.run([require(str(program)), *arguments], stdout=sys.stderr, check=True)
        done.touch()


def install_peers(folder: Path, with_agnix_lsp: bool) -> Peers:
    jq = require("jq")
    npm, venv, crate = folder / f"npm-{VSCODE}-{BIOME}", folder / f"agnix-{AGNIX}", folder / f"agnix-lsp-{AGNIX}"
    packages = [f"vscode-langservers-extracted@{VSCODE}", f"@biomejs/biome@{BIOME}"]
    install(npm, ["npm", "install", "--prefix", npm, "--ignore-scripts", "--no-audit", "--no-fund", *packages])
    install(
        venv,
        [sys.executable, "-m", "venv", venv],
        [venv / "bin/pip", "install", "-q", "--disable-pip-version-check", f"agnix=={AGNIX}"],
    )
    if with_agnix_lsp:
        install(crate, ["cargo", "install", "--locked", "--root", crate, f"agnix-lsp@{AGNIX}"])
    return Peers(
        vscode=npm / "node_modules/.bin/vscode-json-language-server",
        # The native binary: npm's wrapper would charge Biome for starting Node.
        biome=min(npm.glob("node_modules/@biomejs/cli-*/biome")),
        agnix=venv / "bin/agnix",
        agnix_lsp=crate / "bin/agnix-lsp" if with_agnix_lsp else None,
        jq=jq,
    )
