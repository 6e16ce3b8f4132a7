-- Finds the server of a file's project by its announcement, or starts one.
local config = require("erlflow.config")
local task = require("erlflow.task")
local uv = vim.uv or vim.loop

local M = {}

local ANNOUNCEMENT_VERSION = 1

--- Why the server of a folder did not start, so that each keystroke does not try again.
---@type table<string, string>
local failures = {}

---@param name string
---@return string?
local function getenv(name)
  local value = os.getenv(name)
  return value ~= "" and value or nil
end

---@return string
local function cache_dir()
  local home = uv.os_homedir()
  local user = vim.fn.has("mac") == 1 and home .. "/Library/Caches" or getenv("XDG_CACHE_HOME") or home .. "/.cache"
  return getenv("ERLFLOW_CACHE") or user .. "/erlflow"
end

--- Returns the folders that hold a file, nearest first.
---@param file string
---@return string[]
local function ancestors(file)
  local dir = vim.fn.fnamemodify(file, ":h")
  local dirs = { uv.fs_realpath(dir) or dir }
  while dirs[#dirs] ~= "/" do
    table.insert(dirs, vim.fn.fnamemodify(dirs[#dirs], ":h"))
  end
  return dirs
end

---@param dir string
---@return erlflow.Announcement?
local function announced(dir)
  local file = io.open(("%s/servers/%s.json"):format(cache_dir(), vim.fn.sha256(dir)))
  if not file then
    return nil
  end
  local ok, server = pcall(vim.json.decode, file:read("*a"))
  file:close()
  -- The port of a server that has died may be another program's by now.
  return ok and server.version == ANNOUNCEMENT_VERSION and uv.kill(server.pid, 0) == 0 and server or nil
end

--- Returns the folder to serve: the outermost build within the repository, so that an umbrella is served whole.
---@param file string
---@return string
function M.root(file)
  local dirs = ancestors(file)
  local root = vim.tbl_contains({ "src", "include", "test" }, vim.fn.fnamemodify(dirs[1], ":t")) and dirs[2] or dirs[1]
  for _, dir in ipairs(dirs) do
    if uv.fs_stat(dir .. "/.erlflow") then
      return dir
    elseif uv.fs_stat(dir .. "/rebar.config") or uv.fs_stat(dir .. "/erlang.mk") then
      root = dir
    end
    if uv.fs_stat(dir .. "/.git") then
      break
    end
  end
  return root
end

--- Starts a server that lives as long as the editor, and waits until it has announced itself.
---@async
---@param root string
---@return string? fault
local function start(root)
  local command = vim.list_extend({ config.command[1], "serve", ".", "--listen", "127.0.0.1:0" }, config.command, 2)
  if vim.fn.executable(command[1]) ~= 1 then
    return command[1] .. " is not on PATH"
  end
  local _, fault = task.wait(function(resume)
    local complaints = ""
    vim.fn.jobstart(command, {
      cwd = root,
      on_stdout = function(_, lines)
        if lines[1] ~= "" then
          resume()
        end
      end,
      on_stderr = function(_, lines)
        complaints = (complaints .. table.concat(lines, "\n")):sub(-2000)
      end,
      on_exit = function()
        resume(nil, "the server did not start: " .. vim.trim(complaints))
      end,
    })
  end)
  return fault
end

--- Returns the server of the project in a folder.
---@async
---@param root string
---@param dead? erlflow.Announcement one that no longer answers
---@return erlflow.Announcement
function M.reach(root, dead)
  local server = announced(root)
  if server and not vim.deep_equal(server, dead) then
    return server
  end
  failures[root] = failures[root] or start(root)
  -- The server may count the folder as part of a larger project.
  for _, dir in ipairs(failures[root] and {} or ancestors(root .. "/.")) do
    server = announced(dir)
    if server then
      return server
    end
  end
  failures[root] = failures[root] or ("the server did not announce itself in " .. cache_dir())
  error(failures[root], 0)
end

--- Lets servers that did not start be tried again.
function M.forgive()
  failures = {}
end

return M
