vim.filetype.add({ extension = { har = 'json', ndjson = 'jsonl', sse = 'sse' } })

vim.api.nvim_create_user_command('TurnlintFixAll', function()
  require('turnlint').fix_all()
end, { bar = true, desc = "Apply turnlint's safe fixes to this buffer" })

vim.api.nvim_create_user_command('TurnlintExplain', function(command)
  require('turnlint').explain(command.args)
end, { nargs = 1, desc = 'Explain an API error, and go to its cause in this buffer' })
