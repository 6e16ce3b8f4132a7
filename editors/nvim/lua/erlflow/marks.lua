-- Shows a buffer's faults and gaps as diagnostics, and its coverage as signs.
local config = require("erlflow.config")

local M = {}

local faults = vim.api.nvim_create_namespace("erlflow.faults")
local gaps = vim.api.nvim_create_namespace("erlflow.gaps")
local signs = vim.api.nvim_create_namespace("erlflow.signs")

---@type table<erlflow.Status, string>
local highlights = { covered = "ErlflowCovered", partial = "ErlflowPartial", missed = "ErlflowMissed" }
vim.cmd([[
  highlight default ErlflowCovered ctermfg=Green guifg=#3fa45b
  highlight default link ErlflowPartial DiagnosticSignWarn
  highlight default link ErlflowMissed DiagnosticSignError
]])

--- Below the 10 of diagnostics, whose signs say more.
local SIGN_PRIORITY = 5

---@param at erlflow.Range
---@param severity integer
---@param message string
---@return table
local function diagnostic(at, severity, message)
  return {
    lnum = at.line - 1,
    col = at.column - 1,
    end_lnum = math.max(at.end_line, at.line) - 1,
    end_col = math.max(at.end_column, 1) - 1,
    severity = severity,
    message = message,
    source = "erlflow",
  }
end

---@async
---@param client erlflow.Client
---@param buffer integer
local function show_faults(client, buffer)
  local answer = client:ask(buffer, "diagnostics", {})
  if answer and config.marks then
    vim.diagnostic.set(faults, buffer, vim.tbl_map(function(fault) ---@param fault erlflow.Fault
      return diagnostic(fault, vim.diagnostic.severity[fault.severity == "error" and "ERROR" or "WARN"], fault.message)
    end, answer.items))
  end
end

---@async
---@param client erlflow.Client
---@param buffer integer
---@return string? note
local function show_coverage(client, buffer)
  local marks, reason = client:ask(buffer, "marks", { level = config.level }) ---@cast marks erlflow.Marks?
  if not marks or not config.marks then
    return reason
  end
  vim.api.nvim_buf_clear_namespace(buffer, signs, 0, -1)
  local last = vim.api.nvim_buf_line_count(buffer)
  for _, mark in ipairs(marks.lines) do
    if mark.line <= last then -- the file may have grown since the editor read it
      vim.api.nvim_buf_set_extmark(buffer, signs, mark.line - 1, 0, {
        sign_text = config.signs[mark.status],
        sign_hl_group = highlights[mark.status],
        priority = SIGN_PRIORITY,
      })
    end
  end
  vim.diagnostic.set(gaps, buffer, vim.tbl_map(function(gap)
    local from = gap.from
    local message = ("no test brings %s from %s:%d to this %s"):format(from.text, vim.fn.fnamemodify(from.file, ":t"), from.line, gap.to.text)
    return diagnostic(gap.to, vim.diagnostic.severity.INFO, message .. (gap.others > 0 and (" (and %d like it)"):format(gap.others) or ""))
  end, marks.gaps))
  return marks.note
end

--- Brings a buffer's marks up to date. Faults come first, since the first coverage of a large project takes a while.
---@async
---@param client erlflow.Client
---@param buffer integer
---@return string? note why there is no coverage
function M.show(client, buffer)
  show_faults(client, buffer)
  return vim.api.nvim_buf_is_loaded(buffer) and show_coverage(client, buffer) or nil
end

--- Takes the marks off every buffer.
function M.clear()
  for _, buffer in ipairs(vim.tbl_filter(vim.api.nvim_buf_is_loaded, vim.api.nvim_list_bufs())) do
    vim.api.nvim_buf_clear_namespace(buffer, signs, 0, -1)
    vim.diagnostic.reset(faults, buffer)
    vim.diagnostic.reset(gaps, buffer)
  end
end

return M
