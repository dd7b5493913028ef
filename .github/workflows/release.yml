# Builds the binary, the wheel and the VSIX for each platform. A version tag attaches them to a draft release.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-musl, platform: linux-x64 }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl, platform: linux-arm64 }
          - { os: macos-15-intel, target: x86_64-apple-darwin, platform: darwin-x64 }
          - { os: macos-15, target: aarch64-apple-darwin, platform: darwin-arm64 }
          - { os: windows-2025, target: x86_64-pc-windows-msvc, platform: win32-x64, suffix: .exe }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      PLATFORM: ${{ matrix.platform }}
      BINARY: turnlint${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v5
        with: { persist-credentials: false }
      - uses: actions/setup-node@v5
        with: { node-version: 20 }
      - uses: actions/setup-python@v6
        with: { python-version: "3.11" }
      - name: Install the build tools
        run: |
          rustup toolchain install 1.95 --profile minimal --target "$TARGET"
          rustup default 1.95
          pip install maturin==1.17.3
      - name: Build the wheel
        run: |
          # A static binary suits every Linux, so its wheel carries both tags.
          if [ "$RUNNER_OS" = Linux ]; then set -- --compatibility manylinux2014 musllinux_1_2; fi
          maturin build --release --target "$TARGET" --out dist "$@"
      - name: Try the wheel
        run: |
          pip install --no-index dist/*.whl
          status=0
          turnlint check docs/examples || status=$?
          [ "$status" = 1 ]
      - name: Build the archive and the VSIX
        run: |
          cargo build --release --locked --target "$TARGET"
          cp "target/$TARGET/release/$BINARY" .
          tar -czf "dist/turnlint-$TARGET.tar.gz" "$BINARY" LICENSE
          scripts/build-vsix.sh "$BINARY" "$PLATFORM"
      - uses: actions/upload-artifact@v4
        with: { name: "${{ matrix.platform }}", path: dist }

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with: { path: dist, merge-multiple: true }
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes dist/*
        env:
          GH_TOKEN: ${{ github.token }}
