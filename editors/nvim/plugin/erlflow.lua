if vim.g.loaded_erlflow then
  return
end
vim.g.loaded_erlflow = true

vim.api.nvim_create_autocmd("FileType", {
  group = vim.api.nvim_create_augroup("erlflow", {}),
  pattern = "erlang",
  callback = function(event)
    require("erlflow").attach(event.buf)
  end,
})

vim.api.nvim_create_user_command("Erlflow", function(command)
  require("erlflow").run(command.fargs[1], { level = command.fargs[2], exhaustive = command.bang })
end, {
  nargs = "+",
  bang = true,
  desc = "Ask erlflow about the code under the cursor",
  complete = function(lead)
    return require("erlflow").complete(lead)
  end,
})
