-- Puts flows, their chains and edges in the quickfix list.
local M = {}

--- The latest list of flows, whose chains can be shown.
---@type {id: integer, client: erlflow.Client, flows: erlflow.Flow[]}?
local latest

---@param client erlflow.Client
---@param place erlflow.PlaceRef
---@param label string
---@return table
local function entry(client, place, label)
  return {
    filename = client:path(place.file),
    lnum = place.line,
    col = place.column,
    end_lnum = place.end_line,
    end_col = place.end_column,
    text = ("%s in %s: %s"):format(label, place["function"], vim.trim(place.code)),
  }
end

--- Opens a new list, and leaves the cursor where it is: the user may be typing by now.
---@param title string
---@param entries table[]
local function show(title, entries)
  vim.fn.setqflist({}, " ", { title = title, items = entries })
  local window = vim.api.nvim_get_current_win()
  vim.cmd("botright copen")
  vim.api.nvim_set_current_win(window)
end

---@param name string
---@param listing erlflow.Listing
---@return string
local function title_of(name, listing)
  local parts = { ("%s of %s"):format(name, listing.at.text or vim.trim(listing.at.code)) }
  if #listing.items < listing.total then
    table.insert(parts, ("the first %d of %d"):format(#listing.items, listing.total))
  end
  if listing.complete == false then
    table.insert(parts, ("only the nearest, :Erlflow! %s finds all"):format(name))
  end
  if listing.open then
    table.insert(parts, "there may be more: " .. table.concat(listing.open, ", "))
  end
  return table.concat(parts, "; ")
end

---@param flow erlflow.Flow
---@return string
local function verdict(flow)
  local coverage = flow.coverage
  if not coverage then
    return ""
  elseif not coverage.covered then
    return coverage.infeasible and " [infeasible]" or " [not covered]"
  end
  local more = #coverage.tests > 1 and (" and %d more"):format(#coverage.tests - 1) or ""
  return coverage.tests[1] and (" [covered by %s%s]"):format(coverage.tests[1], more) or " [covered]"
end

---@param client erlflow.Client
---@param name "origins"|"destinations"
---@param listing erlflow.Listing
function M.flows(client, name, listing)
  show(title_of(name, listing), vim.tbl_map(function(flow) ---@param flow erlflow.Flow
    local far = name == "origins" and flow.from or flow.to
    return entry(client, far, far.text .. verdict(flow))
  end, listing.items))
  latest = { id = vim.fn.getqflist({ id = 0 }).id, client = client, flows = listing.items }
end

--- Lists the chain of the flow under the cursor in the quickfix window, or else of the current entry.
function M.chain()
  local list = vim.fn.getqflist({ id = 0, idx = 0 })
  local flow = latest and latest.id == list.id and latest.flows[vim.bo.buftype == "quickfix" and vim.fn.line(".") or list.idx]
  if not latest or not flow then
    error("first list some origins or destinations", 0)
  end
  local client = latest.client
  show(("chain from %s to %s"):format(flow.from.text, flow.to.text), vim.tbl_map(function(step)
    return entry(client, step.at, step.how .. " " .. step.at.text)
  end, flow.steps or {}))
end

---@param client erlflow.Client
---@param name string
---@param listing erlflow.Listing
function M.ends(client, name, listing)
  local entries = {}
  for _, other in ipairs(listing.items) do ---@cast other erlflow.End
    for _, place in ipairs(other.clauses or { other.at }) do
      table.insert(entries, entry(client, place, other.loose and "perhaps " .. other.via or other.via))
    end
  end
  show(title_of(name, listing), entries)
end

return M
