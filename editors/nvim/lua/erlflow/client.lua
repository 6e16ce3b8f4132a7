-- A client keeps a session of one project's server in step with the editor's buffers.
local http = require("erlflow.http")
local server = require("erlflow.server")
local task = require("erlflow.task")

---@class erlflow.Client
---@field root string
---@field buffers table<integer, boolean> those of the project
---@field server? erlflow.Announcement
---@field private dead? erlflow.Announcement
---@field private session? string
---@field private sent table<string, integer> by file, the changedtick of the text that the session has
---@field private exclusively async fun(work: fun(): any): any
local Client = {}
Client.__index = Client

local UNAUTHORIZED, NO_SESSION, SUPERSEDED, NOT_IN_PROJECT = 401, 404, 412, 422
local ATTEMPTS = 4

---@type table<string, erlflow.Client>
local by_root = {}

--- Returns the client of a buffer's project, and adds the buffer to it.
---@param buffer integer
---@return erlflow.Client
function Client.of(buffer)
  local root = server.root(vim.api.nvim_buf_get_name(buffer))
  by_root[root] = by_root[root] or setmetatable({ root = root, buffers = {}, sent = {}, exclusively = task.lock() }, Client)
  by_root[root].buffers[buffer] = true
  return by_root[root]
end

--- Returns the absolute path of a file that an answer names.
---@param file string
---@return string
function Client:path(file)
  return file:sub(1, 1) == "/" and file or vim.fn.simplify(self.server.dir .. "/" .. file)
end

--- Makes a request, and forgets a server or a session that turns out to be gone.
---@private
---@async
---@param method string
---@param path string
---@param params? table<string, string|number|boolean>
---@param body? string
---@return integer status
---@return table answer
function Client:request(method, path, params, body)
  local asked, session = assert(self.server), self.session
  local status, answer = http.request(asked, method, path, params, body)
  if (status == http.UNREACHABLE or status == UNAUTHORIZED) and self.server == asked then
    self.dead, self.session = asked, nil
  elseif status == NO_SESSION and self.session == session then
    self.session = nil
  end
  return status, answer
end

--- Returns, by file, the buffers that the session should have. One that was sent
--- stays after it is saved, since the server may be slow to see the new file.
---@private
---@return table<string, integer>
function Client:unsaved()
  local unsaved = {}
  for buffer in pairs(self.buffers) do
    local file = vim.api.nvim_buf_is_loaded(buffer) and vim.api.nvim_buf_get_name(buffer)
    if not file then
      self.buffers[buffer] = nil
    elseif vim.bo[buffer].modified or self.sent[file] then
      unsaved[file] = buffer
    end
  end
  return unsaved
end

--- Opens a session if there is none, and sends what has changed.
---@private
---@async
---@return string? fault
function Client:sync()
  if self.server == self.dead then
    self.server = server.reach(self.root, self.dead)
  end
  if not self.session then
    local _, answer = self:request("POST", "/sessions")
    self.session, self.sent = answer.id, {}
    if not self.session then
      return answer.detail
    end
  end
  local path, unsaved = "/sessions/" .. self.session .. "/buffer", self:unsaved()
  for file in pairs(self.sent) do
    if not unsaved[file] then
      self:request("DELETE", path, { file = file })
      self.sent[file] = nil
    end
  end
  for file, buffer in pairs(unsaved) do
    local tick = vim.api.nvim_buf_is_loaded(buffer) and vim.api.nvim_buf_get_changedtick(buffer)
    if tick and tick ~= self.sent[file] then
      local text = table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\n") .. "\n"
      local status, answer = self:request("PUT", path, { file = file }, text)
      if answer.detail and status ~= NOT_IN_PROJECT then
        return answer.detail
      end
      self.sent[file] = tick
    end
  end
  return not self.session and "the session has ended" or nil
end

--- Asks about a buffer. There is no answer if it changes meanwhile, or the server refuses, but a reason.
---@async
---@param buffer integer
---@param question string the last part of the route
---@param params table<string, string|number|boolean>
---@return table? answer
---@return string? reason
function Client:ask(buffer, question, params)
  local file, tick = vim.api.nvim_buf_get_name(buffer), vim.api.nvim_buf_get_changedtick(buffer)
  local fault
  for _ = 1, ATTEMPTS do
    fault = self.exclusively(function()
      return self:sync()
    end)
    if not fault then
      local query = vim.tbl_extend("error", params, { session = self.session, file = file, columns = "utf-8" })
      local status, answer = self:request("GET", "/editor/" .. question, query)
      if not vim.api.nvim_buf_is_loaded(buffer) or vim.api.nvim_buf_get_changedtick(buffer) ~= tick then
        return nil, "the buffer has changed"
      elseif not answer.detail then
        return answer
      elseif self.session and status ~= SUPERSEDED then
        return nil, answer.detail
      end
      fault = answer.detail
    end
  end
  error(fault, 0)
end

return Client
