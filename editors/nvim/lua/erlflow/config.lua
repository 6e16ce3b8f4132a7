---@class erlflow.Config
---@field command string[] the program, and any flags for `erlflow serve`
---@field level string the awareness level: "pairs", or letters of "asrfm"
---@field delay integer milliseconds from the last keystroke to the new marks
---@field marks boolean whether signs and diagnostics are shown
---@field signs table<erlflow.Status, string>
---@field open fun(page: string) shows a local HTML file in a browser

---@type erlflow.Config
return {
  command = { "erlflow" },
  level = "asrfm",
  delay = 150,
  marks = true,
  signs = { covered = "│", partial = "┆", missed = "✗" },
  open = function(page)
    vim.fn.jobstart({ vim.fn.has("mac") == 1 and "open" or "xdg-open", page }, { detach = true })
  end,
}
