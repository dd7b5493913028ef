-- Run with `nvim --clean --headless -l editors/nvim/tests/run.lua`, with turnlint on PATH.
local plugin = vim.fn.fnamemodify(arg[0], ':p:h:h')
vim.opt.runtimepath:prepend(plugin)
vim.cmd('filetype on | runtime plugin/turnlint.lua')
vim.lsp.enable('turnlint')

local question = '{"role": "user", "content": "비가 오나요? 🌧"}'
local call = '{"role": "assistant", "content": [{"type": "tool_use", "id": "call_1", "name": "rain", "input": {}}]}'
local text = '{"text": "참고 🙂", "type": "text"}'
local result = '{"type": "tool_result", "tool_use_id": "call_1", "content": "네"}'

local function history(first, second)
  return ('[%s, %s, {"role": "user", "content": [%s, %s]}]'):format(question, call, first, second)
end

local broken, mended = history(text, result), history(result, text)

local function wait_for(what, condition)
  assert(vim.wait(60000, condition, 10), 'timed out waiting for ' .. what)
end

local function assert_equal(actual, expected)
  assert(vim.deep_equal(actual, expected), ('expected %s, got %s'):format(vim.inspect(expected), vim.inspect(actual)))
end

local function assert_contains(whole, part)
  assert(whole:find(part, 1, true), ('expected %q in %q'):format(part, whole))
end

local function open(extension, lines)
  local path = vim.fn.tempname() .. extension
  vim.fn.writefile(lines, path)
  vim.cmd.edit(path)
  wait_for('the server', function()
    return vim.lsp.get_clients({ name = 'turnlint', bufnr = 0 })[1] ~= nil
  end)
end

local function wait_for_diagnostics(count)
  wait_for(count .. ' diagnostics', function()
    return #vim.diagnostic.get(0) == count
  end)
  return vim.diagnostic.get(0)
end

local function saved()
  vim.cmd('silent write')
  return vim.fn.readfile(vim.api.nvim_buf_get_name(0))[1]
end

local function after_cursor()
  return vim.api.nvim_get_current_line():sub(vim.fn.col('.'))
end

local function health()
  vim.cmd('silent checkhealth turnlint')
  wait_for('the report', function()
    return vim.bo.filetype == 'checkhealth'
  end)
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), '\n')
end

local passed, failed = 0, 0

local function test(name, body)
  local ok, failure = pcall(body)
  io.stdout:write(ok and ('ok    %s\n'):format(name) or ('FAIL  %s: %s\n'):format(name, failure))
  passed, failed = passed + (ok and 1 or 0), failed + (ok and 0 or 1)
  vim.cmd('silent %bwipeout!')
end

test('a diagnostic has the right columns after Korean and emoji, and its quick fix mends the file', function()
  open('.json', { broken })
  local found = wait_for_diagnostics(1)[1]
  assert_equal(found.code, 'text-before-result')
  assert_equal(broken:sub(found.col - 7, found.end_col), '"type": "text"')
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return action.isPreferred
    end,
  })
  wait_for_diagnostics(0)
  assert_equal(saved(), mended)
end)

test(':TurnlintFixAll mends the file on save, and a second save at once changes nothing', function()
  open('.json', { broken })
  vim.api.nvim_create_autocmd('BufWritePre', { buffer = 0, command = 'TurnlintFixAll' })
  assert_equal(saved(), mended)
  assert_equal(saved(), mended)
end)

test(':TurnlintFixAll has a transcript backed up', function()
  local line = '{"type": "user", "uuid": "%s", "parentUuid": %s, "sessionId": "s", "message": {"content": "Hi."}}'
  local glued = line:format('a', 'null') .. line:format('b', '"a"')
  open('.jsonl', { glued })
  vim.cmd.TurnlintFixAll()
  assert_equal(vim.fn.line('$'), 2)
  assert_equal(vim.fn.readfile(vim.api.nvim_buf_get_name(0) .. '.1.bak'), { glued })
end)

test('go to definition leads from a result to its call', function()
  open('.json', { mended })
  vim.fn.search([["tool_use_id": "\zscall_1]])
  local origin = vim.fn.col('.')
  vim.lsp.buf.definition()
  wait_for('the jump', function()
    return vim.fn.col('.') ~= origin
  end)
  assert(after_cursor():find('^"?call_1", "name"'), after_cursor())
end)

test('rename changes the id of a call and of its result', function()
  open('.json', { mended })
  vim.fn.search([["id": "\zscall_1]])
  vim.lsp.buf.rename('rain_check')
  wait_for('the rename', function()
    return vim.bo.modified
  end)
  assert_equal(saved(), (mended:gsub('call_1', 'rain_check')))
end)

test(':TurnlintExplain names the cause and moves to it', function()
  open('.json', { broken })
  local notify, told = vim.notify, ''
  vim.notify = function(message)
    told = message
  end
  vim.cmd(
    'TurnlintExplain {"message": "messages.1: `tool_use` ids were found without `tool_result` blocks'
      .. ' immediately after: call_1."}'
  )
  vim.notify = notify
  assert_contains(told, 'text-before-result')
  assert(vim.startswith(after_cursor(), '"text"}'), after_cursor())
end)

test('the server attaches to the extra file types', function()
  for extension, filetype in pairs({ ndjson = 'jsonl', har = 'json', sse = 'sse', yaml = 'yaml' }) do
    open('.' .. extension, {})
    assert_equal(vim.bo.filetype, filetype)
  end
end)

test(':checkhealth finds the binary, or says that it is missing', function()
  local report = health()
  assert(report:find('OK turnlint %d') and not report:find('ERROR') and not report:find('WARNING'), report)
  vim.cmd('silent %bwipeout!')
  local path = vim.env.PATH
  vim.env.PATH = vim.fn.tempname()
  report = health()
  vim.env.PATH = path
  assert_contains(report, 'ERROR turnlint was not found')
end)

test('the help page has its tags', function()
  local copy = vim.fn.tempname()
  vim.fn.mkdir(copy)
  assert(vim.uv.fs_copyfile(plugin .. '/doc/turnlint.txt', copy .. '/turnlint.txt'))
  vim.cmd.helptags(copy)
  assert_contains(table.concat(vim.fn.readfile(copy .. '/tags'), '\n'), ':TurnlintExplain')
end)

test('a stop leaves no process', function()
  open('.json', { broken })
  wait_for_diagnostics(1)
  local function children()
    return vim.api.nvim_get_proc_children(vim.fn.getpid())
  end
  assert_equal(#children(), 1)
  local pid = children()[1]
  vim.lsp.get_clients({ name = 'turnlint' })[1]:stop(false)
  wait_for('the server to exit', function()
    return not vim.uv.kill(pid, 0)
  end)
  assert_equal(children(), {})
end)

io.stdout:write(('neovim: %d passed, %d failed\n'):format(passed, failed))
vim.cmd(failed == 0 and 'qall!' or 'cquit')
