---@type vim.lsp.Config
return {
  cmd = { 'turnlint', 'server' },
  filetypes = { 'json', 'jsonc', 'jsonl' },
  root_markers = { 'turnlint.toml', '.git' },
}
