-- erlflow in Neovim: docs/editors.md is the manual.
local Client = require("erlflow.client")
local config = require("erlflow.config")
local http = require("erlflow.http")
local marks = require("erlflow.marks")
local quickfix = require("erlflow.quickfix")
local server = require("erlflow.server")
local task = require("erlflow.task")
local uv = vim.uv or vim.loop

local M = {}

local LIST_LIMIT = 500

---@class erlflow.Options
---@field level? string
---@field exhaustive? boolean

---@type table<integer, erlflow.Client>
local attached = {}

---@param message string
local function tell(message)
  vim.notify("erlflow: " .. message, vim.log.levels.WARN)
end

---@type table<string, boolean>
local told = {}

---@param message string
local function tell_once(message)
  if not told[message] then
    told[message] = true
    tell(message)
  end
end

local timer = assert(uv.new_timer())

--- Renews the marks in all windows, once the user rests: an edit in a header may change any of them.
local function refresh_soon()
  timer:start(config.delay, 0, vim.schedule_wrap(function()
    for buffer, client in pairs(attached) do
      if config.marks and vim.fn.bufwinid(buffer) ~= -1 then
        task.start(function()
          marks.show(client, buffer)
        end, tell_once)
      end
    end
  end))
end

vim.api.nvim_create_autocmd({ "BufEnter", "BufWritePost", "FocusGained", "ShellCmdPost", "TermLeave" }, {
  group = vim.api.nvim_create_augroup("erlflow.refresh", {}),
  callback = refresh_soon,
})

--- Changes some of the settings. Calling it is optional.
---@param settings? table some fields of erlflow.Config
function M.setup(settings)
  for name, value in pairs(settings or {}) do
    assert(config[name] ~= nil, "erlflow has no setting " .. name)
    config[name] = name == "signs" and vim.tbl_extend("force", config.signs, value) or value
  end
end

--- Follows a buffer, if it is that of a module or a header.
---@param buffer integer
function M.attach(buffer)
  if attached[buffer] or vim.bo[buffer].buftype ~= "" or not vim.api.nvim_buf_get_name(buffer):match("^/.*%.[eh]rl$") then
    return
  end
  attached[buffer] = Client.of(buffer)
  vim.api.nvim_buf_attach(buffer, false, {
    on_lines = refresh_soon,
    on_reload = refresh_soon,
    on_detach = function()
      attached[buffer] = nil
      refresh_soon()
    end,
  })
  refresh_soon()
end

---@return erlflow.Client
---@return integer buffer
local function current()
  local buffer = vim.api.nvim_get_current_buf()
  return attached[buffer] or error("this buffer is no Erlang module or header", 0), buffer
end

--- Asks about the cursor, and fails with the reason if there is nothing to show.
---@async
---@param question string
---@param params table<string, string|number|boolean>
---@return erlflow.Client
---@return table answer
local function ask(question, params)
  local client, buffer = current()
  local cursor = vim.api.nvim_win_get_cursor(0)
  local answer, reason = client:ask(buffer, question, vim.tbl_extend("error", params, { line = cursor[1], column = cursor[2] + 1 }))
  if not answer or answer.note then
    error(reason or answer and answer.note, 0)
  end
  return client, answer
end

---@type table<string, async fun(options: erlflow.Options)>
local commands = { chain = quickfix.chain }

for _, name in ipairs({ "origins", "destinations" }) do
  commands[name] = function(options)
    local params = { level = options.level or config.level, exhaustive = options.exhaustive, chains = true, limit = LIST_LIMIT }
    local client, listing = ask(name, params)
    quickfix.flows(client, name, listing)
  end
end

for _, name in ipairs({ "callees", "callers", "receives", "sends", "handlers", "throws" }) do
  commands[name] = function()
    local client, listing = ask("edges", { to = name, limit = LIST_LIMIT })
    quickfix.ends(client, name, listing)
  end
end

-- The browser is given a private page that leads on, since any user can read a command line.
function commands.graph()
  local client, answer = ask("graph", {})
  local token = http.escape(client.server.token)
  local base, view = answer.url:match("^(.-)(#.*)$")
  local page = vim.fn.tempname() .. ".html"
  vim.fn.writefile({ ('<!doctype html><meta http-equiv="refresh" content="0; url=%s?token=%s%s">'):format(base, token, view) }, page)
  config.open(page)
end

function commands.show(options)
  config.marks, config.level = true, options.level or config.level
  refresh_soon()
  local note = marks.show(current())
  if note then
    tell(note)
  end
end

function commands.hide()
  config.marks = false
  marks.clear()
end

--- Starts a command of :Erlflow, and returns at once.
---@param name string
---@param options? erlflow.Options
function M.run(name, options)
  server.forgive()
  task.start(function()
    local command = commands[name] or error(("%q is none of %s"):format(name, table.concat(M.complete(""), ", ")), 0)
    local level = options and options.level
    if level and level ~= "pairs" and not level:match("^[asrfm]+$") then
      error(("%q is no level: give pairs, or letters of asrfm"):format(level), 0)
    end
    command(options or {})
  end, tell)
end

--- Returns the commands that start with some letters.
---@param lead string
---@return string[]
function M.complete(lead)
  local names = vim.tbl_filter(function(name)
    return vim.startswith(name, lead)
  end, vim.tbl_keys(commands))
  table.sort(names)
  return names
end

return M
