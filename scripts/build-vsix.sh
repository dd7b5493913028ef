#!/usr/bin/env bash
# Builds the VS Code extension with the server inside, and prints the path of the VSIX.
# Usage: build-vsix.sh [BINARY [PLATFORM]]
# BINARY defaults to a fresh release build, and PLATFORM (such as darwin-arm64) to this computer's.
set -euo pipefail
root="$(cd "$(dirname "$0")/.." && pwd)"
extension="$root/editors/vscode"
binary="${1:-}"
platform="${2:-$(node -p 'process.platform + "-" + process.arch')}"
vsix="$root/dist/turnlint-$platform.vsix"
name=turnlint
[[ "$platform" != win32-* ]] || name=turnlint.exe

if [ -z "$binary" ]; then
  cargo build --release --locked --manifest-path "$root/Cargo.toml" --target-dir "$root/target"
  binary="$root/target/release/$name"
fi

rm -rf "${extension:?}/bin"
mkdir -p "$extension/bin" "$root/dist"
install -m 755 "$binary" "$extension/bin/$name"
cp "$root/LICENSE" "$extension/LICENSE"

cd "$extension"
{
  npm ci --ignore-scripts --no-audit --no-fund
  npm run build
  npx vsce package --no-dependencies --allow-missing-repository --target "$platform" --out "$vsix"
} >&2
echo "$vsix"
