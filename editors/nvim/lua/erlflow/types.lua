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

---@class erlflow.PlaceRef: erlflow.Range
---@field file string
---@field function string
---@field text? string
---@field code string

---@alias erlflow.Status "covered"|"partial"|"missed"

---@class erlflow.Marks
---@field lines {line: integer, status: erlflow.Status}[]
---@field gaps {from: erlflow.PlaceRef, to: erlflow.PlaceRef, others: integer}[]
---@field note? string

---@class erlflow.Flow
---@field from erlflow.PlaceRef
---@field to erlflow.PlaceRef
---@field coverage? {covered: boolean, tests: string[], infeasible?: string}
---@field steps? {how: string, at: erlflow.PlaceRef}[]

---@class erlflow.End
---@field at erlflow.PlaceRef
---@field via string
---@field loose boolean
---@field clauses? erlflow.PlaceRef[]

---@class erlflow.Listing
---@field at erlflow.PlaceRef
---@field items table[]
---@field total integer
---@field complete? boolean
---@field open? string[]
