---@type vim.lsp.Config
return {
  cmd = { 'turnlint', 'server' },
  filetypes = { 'json', 'jsonc', 'jsonl', 'yaml', 'sse' },
  root_markers = { 'turnlint.toml', '.git' },
}
