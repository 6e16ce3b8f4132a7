---@meta
-- What the server sends. Its /openapi.json has every field.

---@class erlflow.Announcement
---@field version integer
---@field url string
---@field token string
---@field project string
---@field dir string where relative paths start
---@field pid integer

---@class erlflow.Range lines and columns count from 1, and the end is just past the text
---@field line integer
---@field column integer
---@field end_line integer
---@field end_column integer

---@class erlflow.Fault: erlflow.Range
---@field severity "error"|"warning"
---@field message string

---@class erlflow.Spot: erlflow.Range
---@field file string
---@field function string
---@field text? string
---@field code string

---@alias erlflow.Status "covered"|"partial"|"missed"

---@class erlflow.Marks
---@field lines {line: integer, status: erlflow.Status}[]
---@field gaps {from: erlflow.Spot, to: erlflow.Spot, others: integer}[]
---@field note? string

---@class erlflow.Flow
---@field from erlflow.Spot
---@field to erlflow.Spot
---@field coverage? {covered: boolean, tests: string[], infeasible?: string}
---@field steps? {how: string, at: erlflow.Spot}[]

---@class erlflow.End
---@field at erlflow.Spot
---@field via string
---@field loose boolean
---@field clauses? erlflow.Spot[]

---@class erlflow.Listing
---@field at erlflow.Spot
---@field items table[]
---@field total integer
---@field complete? boolean
---@field open? string[]
