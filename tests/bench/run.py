#!/usr/bin/env python3
"""Benchmark turnlint and print Markdown tables. Needs Linux; the peers also need npm and jq."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import peers
import report
import soak
import wide
from inputs import Inputs
from install import install_peers

ROOT = Path(__file__).resolve().parents[2]
TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, help="the turnlint to measure (default: build a release)")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies every size and count of edits")
    parser.add_argument("--only", choices=["peers", "wide", "soak"])
    parser.add_argument("--huge", action="store_true", help="in `wide`, also check a 1 GB transcript")
    parser.add_argument("--with-agnix-lsp", action="store_true", help="in `peers`, build and measure agnix-lsp")
    parser.add_argument("--seed", type=int, default=0, help="picks the edits of `soak`")
    args = parser.parse_args()
    if args.scale <= 0:
        parser.error("--scale must be above 0")
    if args.binary is None:
        subprocess.run(["cargo", "build", "--release"], cwd=ROOT, check=True)
    binary = (args.binary or TARGET / "release/turnlint").resolve()
    if not binary.is_file():
        parser.error(f"{binary} is not a file")

    inputs = Inputs(TARGET / "bench/inputs", args.scale)
    print(f"{report.hardware()}. Scale {args.scale:g}.")
    if args.only in (None, "peers"):
        peers.run(binary, install_peers(TARGET / "bench/peers", args.with_agnix_lsp), inputs)
    if args.only in (None, "wide"):
        wide.run(binary, inputs, args.huge)
    if args.only in (None, "soak"):
        soak.run(binary, inputs, args.seed)


if __name__ == "__main__":
    try:
        main()
    except (report.Failure, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
