-- Requests go over a socket of our own: a helper such as curl would cost a process for each.
local task = require("erlflow.task")
local uv = vim.uv or vim.loop

local M = {}

--- The status of a request that got no answer.
M.UNREACHABLE = 0

--- Returns a value as it is written in the query of a URL.
---@param value string|number|boolean
---@return string
function M.escape(value)
  return (tostring(value):gsub("[^A-Za-z0-9._/-]", function(byte)
    return ("%%%02X"):format(byte:byte())
  end))
end

---@param params table<string, string|number|boolean>
---@return string
local function encode(params)
  local fields = {}
  for name, value in pairs(params) do
    table.insert(fields, name .. "=" .. M.escape(value))
  end
  return table.concat(fields, "&")
end

--- Sends a message, and returns all that comes back until the other side closes.
---@async
---@param address string an IP address and a port
---@param message string
---@return string? reply
---@return string? fault
local function exchange(address, message)
  local host, port = address:match("^%[?(.-)%]?:(%d+)$")
  local socket, chunks = assert(uv.new_tcp()), {}
  local reply, fault = task.wait(function(resume)
    local _, refused = socket:connect(host, assert(tonumber(port)), function(unconnected)
      if unconnected then
        return resume(nil, unconnected)
      end
      socket:write(message)
      socket:read_start(function(unread, chunk)
        if chunk then
          table.insert(chunks, chunk)
        else
          resume(table.concat(chunks), unread)
        end
      end)
    end)
    if refused then
      resume(nil, refused)
    end
  end)
  socket:close()
  return reply, fault
end

--- Asks the server about its project. HTTP/1.0 spares us chunks and kept connections.
---@async
---@param server erlflow.Announcement
---@param method string
---@param path string below that of the project
---@param params? table<string, string|number|boolean>
---@param body? string
---@return integer status
---@return table answer of a failure, a table whose `detail` says why
function M.request(server, method, path, params, body)
  local address = server.url:match("^http://(.*)$")
  local reply, fault = exchange(address, table.concat({
    ("%s /api/v1/projects/%s%s?%s HTTP/1.0"):format(method, server.project, path, encode(params or {})),
    "Host: " .. address,
    "Authorization: Bearer " .. server.token,
    "Content-Type: text/plain",
    "Content-Length: " .. #(body or ""),
    "",
    body or "",
  }, "\r\n"))
  local status, text = (reply or ""):match("^HTTP/1%.%d (%d+).-\r\n\r\n(.*)$")
  local ok, answer = pcall(vim.json.decode, text ~= "" and text or "{}", { luanil = { object = true } })
  if not status or not ok then
    return M.UNREACHABLE, { detail = ("no answer from %s: %s"):format(server.url, fault or "it was cut short") }
  end
  return math.floor(assert(tonumber(status))), answer
end

return M
