# shellcheck shell=bash
# Sourced by every job: moves to the top of the checkout, and puts the tools on PATH.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$PWD/target}"
export TURNLINT_TOOLS="${TURNLINT_TOOLS:-$PWD/target/tools}"
# The server that the editor tests drive.
export TURNLINT_BINARY="${TURNLINT_BINARY:-$CARGO_TARGET_DIR/debug/turnlint}"

for tool in actionlint nvim shellcheck stylua venv; do
  PATH="$TURNLINT_TOOLS/$tool/bin:$PATH"
done
