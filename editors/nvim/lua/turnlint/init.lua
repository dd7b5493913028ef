local M = {}

local TIMEOUT_MS = 30000

---@param message string
---@param level? integer
local function tell(message, level)
  vim.notify('turnlint: ' .. message, level)
end

--- Waits for the answer, so that a fix on save is in the buffer before it is written.
---@param method string
---@param params table
---@return any result nil if the request failed, which the user has then been told
---@return string? encoding
local function ask(method, params)
  -- Given 0 for the buffer, Neovim would send the request ahead of the latest edits.
  local buffer = vim.api.nvim_get_current_buf()
  local client = vim.lsp.get_clients({ name = 'turnlint', bufnr = buffer })[1]
  if not client then
    return tell('not attached to this buffer; see :checkhealth turnlint', vim.log.levels.WARN)
  end
  local response, failure = client:request_sync(method, params, TIMEOUT_MS, buffer)
  if not response or response.err then
    return tell(response and response.err.message or failure or 'the request failed', vim.log.levels.ERROR)
  end
  return response.result, client.offset_encoding
end

--- Applies the safe fixes to the current buffer.
function M.fix_all()
  local start = { line = 0, character = 0 }
  local actions, encoding = ask('textDocument/codeAction', {
    textDocument = vim.lsp.util.make_text_document_params(0),
    range = { start = start, ['end'] = start },
    context = { diagnostics = {}, only = { 'source.fixAll.turnlint' } },
  })
  if actions and actions[1] then
    vim.lsp.util.apply_workspace_edit(actions[1].edit, encoding)
    if actions[1].command then
      ask('workspace/executeCommand', actions[1].command)
    end
  end
end

--- Says what an API error means, and moves to its cause in the current buffer.
---@param error_text string
function M.explain(error_text)
  local explanation, encoding = ask('workspace/executeCommand', {
    command = 'turnlint.server.explain',
    arguments = { vim.uri_from_bufnr(0), error_text },
  })
  if not explanation then
    return
  end
  if type(explanation.location) == 'table' then
    vim.lsp.util.show_document(explanation.location, encoding, { focus = true })
  end
  tell(explanation.message)
end

return M
