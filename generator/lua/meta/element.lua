---@meta element
-- What bind_element.c provides. generator/element/element.h defines the matrices.

---@alias Matrix number[][] rows of columns

---@class Element
---@field nodes number[][]
---@field derivatives Matrix[] by direction
---@field mass Matrix
---@field lifts Matrix[] by face
---@field face_nodes integer[][][] by face and twist; the first three are the corners' vertices

---@class ElementModule
---@field create fun(shape: string, order: integer): Element

---@type ElementModule
local element = ...

return element
