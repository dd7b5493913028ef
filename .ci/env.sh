# shellcheck shell=bash
# Sourced by every job: moves to the top of the checkout, and puts the tools on PATH.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$PWD/target}"
export TURNLINT_TOOLS="${TURNLINT_TOOLS:-$PWD/target/tools}"
# The server that the editor tests drive.
export TURNLINT_BINARY="${TURNLINT_BINARY:-$CARGO_TARGET_DIR/debug/turnlint}"

# The release whose behaviour `Version::NEWEST_KNOWN` stands for.
export CLAUDE_CODE_VERSION=2.1.358
export TURNLINT_CLAUDE_CODE="$TURNLINT_TOOLS/claude-code-$CLAUDE_CODE_VERSION/node_modules/.bin/claude"

# Runs a command in a network of its own, with nothing but loopback.
isolated() {
  local unshare=(unshare --net)
  [ "$EUID" = 0 ] || unshare+=(--map-root-user)
  PATH="$PATH:/usr/sbin" "${unshare[@]}" sh -c 'ip link set lo up && exec "$@"' sh "$@"
}

for tool in actionlint nvim shellcheck stylua venv; do
  PATH="$TURNLINT_TOOLS/$tool/bin:$PATH"
done
