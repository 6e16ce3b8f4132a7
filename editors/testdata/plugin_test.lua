-- Uses the plugin as a person would, in a copy of the mail project that has coverage.
local uv = vim.uv or vim.loop

local notes, opened = {}, nil
vim.notify = function(message) ---@diagnostic disable-line: duplicate-set-field
  table.insert(notes, message)
end

--- Waits until `get` returns the expected value.
---@param expected any
---@param get fun(): any
local function eventually(expected, get)
  local arrived = vim.wait(90000, function()
    return vim.deep_equal(expected, get()) or #notes > 0
  end, 10)
  if not arrived or not vim.deep_equal(expected, get()) then
    error(("expected %s, got %s, and was told %s"):format(vim.inspect(expected), vim.inspect(get()), vim.inspect(notes)), 2)
  end
end

---@param text string
local function told(text)
  eventually(true, function()
    return #notes == 1 and notes[1]:find(text, 1, true) ~= nil
  end)
  notes = {}
end

---@param line integer
---@return fun(): string
local function sign(line)
  return function()
    local namespace = vim.api.nvim_get_namespaces()["erlflow.signs"]
    local marks = vim.api.nvim_buf_get_extmarks(0, namespace, { line - 1, 0 }, { line - 1, -1 }, { details = true })
    vim.cmd("redraw") -- early releases tell a mark's sign only on the screen
    return #marks == 0 and "" or vim.fn.screenstring(vim.fn.screenpos(0, line, 1).row, 1)
  end
end

---@return string[]
local function diagnostics()
  local found = vim.tbl_map(function(d)
    return ("%d:%d %s"):format(d.lnum + 1, d.col + 1, d.message)
  end, vim.diagnostic.get(0))
  table.sort(found)
  return found
end

--- Runs a command at a position, and waits for a quickfix list that has an entry.
---@param command string
---@param line integer
---@param column integer in bytes, from 1
---@param expected string the start of FILE:LINE:COLUMN TEXT
---@return integer index
local function lists(command, line, column, expected)
  local before, index = vim.fn.getqflist({ id = 0 }).id, 0
  vim.api.nvim_win_set_cursor(0, { line, column - 1 })
  vim.cmd("Erlflow " .. command)
  assert(command == "chain" or vim.fn.getqflist({ id = 0 }).id == before, "the command waited for its answer")
  eventually(expected, function()
    local entries = {}
    for i, item in ipairs(vim.fn.getqflist({ id = 0 }).id ~= before and vim.fn.getqflist() or {}) do
      entries[i] = ("%s:%d:%d %s"):format(vim.fn.fnamemodify(vim.fn.bufname(item.bufnr), ":."), item.lnum, item.col, item.text)
      if vim.startswith(entries[i], expected) then
        index = i
        return expected
      end
    end
    return entries
  end)
  vim.cmd("cclose")
  return index
end

---@return erlflow.Announcement
local function announcement()
  local files = vim.fn.glob("~/.cache/erlflow/servers/*.json", true, true)
  vim.list_extend(files, vim.fn.glob("~/Library/Caches/erlflow/servers/*.json", true, true))
  assert(#files == 1, vim.inspect(files))
  return vim.json.decode(vim.fn.readfile(files[1])[1])
end

vim.o.lines = 60
vim.diagnostic.config({ signs = false })

-- A missing program is reported once.
require("erlflow").setup({
  command = { "no-such-erlflow" },
  delay = 10,
  open = function(page)
    opened = page
  end,
})
vim.cmd("edit src/mail.erl")
told("no-such-erlflow is not on PATH")

-- The server starts by itself, and marks appear.
require("erlflow").setup({ command = { "erlflow" } })
vim.cmd("Erlflow show")
eventually({
  "22:26 no test brings Stamp from mail.erl:19 to this Stamp",
  "23:25 no test brings Stamp from mail.erl:18 to this Stamp",
}, diagnostics)
eventually("│", sign(7))
eventually("┆", sign(22))
eventually("✗", sign(27))

-- Lists.
local index = lists("origins", 10, 30, "src/mail.erl:6:10 Body [covered by mail_tests:send_test]")
vim.fn.setqflist({}, "r", { idx = index })
lists("chain", 10, 30, "src/box.erl:9:37 ")
lists("destinations pairs", 27, 7, "src/mail.erl:27:27 Name [not covered]")
lists("origins", 27, 27, "src/mail.erl:27:7 Name")
lists("receives", 9, 9, "src/box.erl:9:9 send")
lists("throws", 33, 9, "src/box.erl:14:14 raise")
vim.api.nvim_win_set_cursor(0, { 1, 0 })
vim.cmd("Erlflow origins")
told("there is no function here")

-- Half-typed code loses its own marks, and the others move.
vim.api.nvim_buf_set_lines(0, 7, 7, true, { "    case Box of" })
local edited = {
  "23:26 no test brings Stamp from mail.erl:20 to this Stamp",
  "24:25 no test brings Stamp from mail.erl:19 to this Stamp",
  "9:43 syntax error before: ','",
}
eventually(edited, diagnostics)
eventually("", sign(7))
eventually("┆", sign(23))

-- The graph's page has the token, and no one else can read it.
vim.api.nvim_win_set_cursor(0, { 23, 0 })
vim.cmd("Erlflow graph")
eventually("string", function()
  return type(opened)
end)
local first = announcement()
local address = ("%s/?token=%s#/%s/code?site=mail%%3Alabel%%2F2"):format(first.url, first.token, first.project)
assert(vim.fn.readfile(opened)[1]:find(address, 1, true), address)
assert(vim.fn.getfperm(vim.fn.fnamemodify(opened, ":h")) == "rwx------")

-- A second editor finds the running server, since it could start none.
local second = vim.fn.system({
  vim.v.progpath, "--clean", "--headless", "-n", "--cmd", "lua vim.opt.runtimepath:append(vim.env.EDITORS .. '/nvim')",
  "-c", "lua require('erlflow').setup({ command = { 'no-such-erlflow' } })", "-c", "edit src/mail.erl",
  "-c", "lua vim.wait(60000, function() return #vim.diagnostic.get(0) > 0 end) print('found', #vim.diagnostic.get(0))", "-c", "qall!",
})
assert(second:find("found 2"), second)

-- A server that dies is replaced, and gets the buffers again.
uv.kill(first.pid, "sigkill")
eventually(nil, function()
  return (uv.kill(first.pid, 0))
end)
lists("origins", 23, 26, "src/mail.erl:19:17 Stamp")
assert(announcement().pid ~= first.pid)

-- An unsaved header counts, until it is thrown away.
vim.cmd("edit! | split include/mail.hrl | 1delete | wincmd p")
eventually({ "19:27 undefined macro 'FALLBACK'" }, diagnostics)
vim.cmd("bwipeout! include/mail.hrl")
eventually("┆", sign(22))

vim.cmd("Erlflow hide")
eventually({}, diagnostics)
eventually("", sign(22))

print("all passed")
vim.cmd("qall!")
