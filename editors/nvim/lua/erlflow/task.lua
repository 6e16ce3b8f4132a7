-- Tasks are coroutines that wait for callbacks, so that the editor never does.
local M = {}

--- Runs work as a task.
---@param work fun()
---@param failed fun(message: string)
function M.start(work, failed)
  coroutine.wrap(function()
    local ok, message = pcall(work)
    if not ok then
      failed(tostring(message))
    end
  end)()
end

--- Suspends the task until `resume` is first called, and returns what that was given.
---@async
---@param arrange fun(resume: fun(value: any, fault: string?))
---@return any value
---@return string? fault
function M.wait(arrange)
  local task, resumed = coroutine.running(), false
  arrange(vim.schedule_wrap(function(value, fault)
    if not resumed then
      resumed = true
      assert(coroutine.resume(task, value, fault))
    end
  end))
  return coroutine.yield()
end

--- Returns a function that lets one task at a time do some work.
---@return async fun(work: fun(): any): any
function M.lock()
  local busy, waiting = false, {}
  return function(work)
    if busy then
      M.wait(function(resume)
        table.insert(waiting, resume)
      end)
    end
    busy = true
    local ok, result = pcall(work)
    busy = #waiting > 0
    if busy then
      table.remove(waiting, 1)()
    end
    if not ok then
      error(result, 0)
    end
    return result
  end
end

return M
