local M = {}

---@param command string
local function check_binary(command)
  if vim.fn.executable(command) == 0 then
    vim.health.error(command .. ' was not found', 'Put turnlint on PATH, or set `cmd`: see :help turnlint-setup')
    return
  end
  local run = vim.system({ command, '--version' }, { text = true }):wait(30000)
  if run.code == 0 and vim.startswith(run.stdout, 'turnlint ') then
    vim.health.ok(('%s at %s'):format(vim.trim(run.stdout), vim.fn.exepath(command)))
  else
    vim.health.error(command .. ' is not a working turnlint', vim.trim(run.stderr))
  end
end

function M.check()
  vim.health.start('turnlint')
  if vim.fn.has('nvim-0.11.2') == 0 then
    vim.health.error('Neovim 0.11.2 or later is needed')
    return
  end

  local cmd = vim.lsp.config.turnlint.cmd
  if type(cmd) == 'table' then
    check_binary(cmd[1])
  else
    vim.health.info('`cmd` is a function, so the binary was not checked')
  end

  if vim.lsp.is_enabled('turnlint') then
    vim.health.ok('enabled')
  else
    vim.health.warn('not enabled', "Add vim.lsp.enable('turnlint') to your config")
  end
  for _, client in ipairs(vim.lsp.get_clients({ name = 'turnlint' })) do
    vim.health.info('running for ' .. (client.root_dir or 'files outside a project'))
  end
end

return M
