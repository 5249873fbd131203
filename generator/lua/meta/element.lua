---@meta element
-- What bind_element.c provides. generator/element/element.h defines the matrices.

---@alias Matrix number[][] rows of columns

---@class Element
---@field order integer the only field of a hexahedron, whose kernels choose their own points
---@field nodes number[][]
---@field derivatives Matrix[] by direction
---@field mass Matrix
---@field lifts Matrix[] by face
---@field face_nodes integer[][][] by face and twist; the first three are the corners' vertices

---As kerf_line.
---@alias Basis { nodes: number[], points: number[], weights: number[], values: Matrix, slopes: Matrix }

---@class ElementModule
---@field line fun(order: integer, points: integer, lobatto: boolean): Basis
---@field create fun(shape: string, order: integer): Element

---@type ElementModule
local element = ...

return element
