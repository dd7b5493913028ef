- id: turnlint
  name: turnlint
  description: Lint Claude API requests, transcripts and MCP configs
  entry: turnlint check --force-exclude --allow-empty
  # Built as a wheel: pre-commit's Rust support cannot install from a Cargo workspace.
  language: python
  files: (?i)\.(json|jsonc|jsonl|ndjson|har|yaml|yml|sse)$
  # turnlint checks files in parallel by itself.
  require_serial: true
