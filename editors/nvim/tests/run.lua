-- Run with `nvim --clean --headless -l editors/nvim/tests/run.lua`, with turnlint on PATH.
vim.opt.runtimepath:prepend(vim.fn.fnamemodify(arg[0], ':p:h:h'))
vim.cmd('filetype on')
vim.lsp.enable('turnlint')

local function wait_for(what, condition)
  assert(vim.wait(30000, condition, 10), 'timed out waiting for ' .. what)
end

local path = vim.fn.tempname() .. '.json'
local question = '{"role": "user", "content": "비가 오나요? 🌧"}'
local call = '{"role": "assistant", "content": [{"type": "tool_use", "id": "a", "name": "rain", "input": {}}]}'
local text = '{"text": "참고 🙂", "type": "text"}'
local result = '{"type": "tool_result", "tool_use_id": "a", "content": "네"}'
local function history(first, second)
  return ('[%s, %s, {"role": "user", "content": [%s, %s]}]'):format(question, call, first, second)
end
vim.fn.writefile({ history(text, result) }, path)
vim.cmd.edit(path)

wait_for('a diagnostic', function()
  return #vim.diagnostic.get(0) == 1
end)
local found = vim.diagnostic.get(0)[1]
local line = vim.api.nvim_get_current_line()
assert(found.code == 'text-before-result', found.code)
assert(line:sub(found.col - 7, found.end_col) == '"type": "text"', line:sub(found.col + 1, found.end_col))

vim.lsp.buf.code_action({
  apply = true,
  filter = function(action)
    return action.isPreferred
  end,
})
wait_for('the fix', function()
  return #vim.diagnostic.get(0) == 0
end)
vim.cmd('silent write')
assert(vim.fn.readfile(path)[1] == history(result, text))
io.stdout:write('neovim: 1 passed, 0 failed\n')
