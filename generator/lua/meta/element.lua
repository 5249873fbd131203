---@meta element
-- What bind_element.c provides. generator/element/element.h defines the matrices.

---@alias Matrix number[][] rows of columns

---@class Element
---@field order integer
---@field shape Shape with order, the only field of a continuous element, whose kernels choose their own points
---@field nodes number[][]
---@field derivatives Matrix[] by direction
---@field mass Matrix
---@field lifts Matrix[] by face
---@field face_nodes integer[][][] by face and twist; the first three are the corners' vertices

---As kerf_line.
---@alias Basis { nodes: number[], points: number[], weights: number[], values: Matrix, slopes: Matrix }

---As kerf_shape_facts.
---@alias Shape { name: string, face: string, dimension: integer, simplex: boolean }

---`rule` gives points and weights. `tabulate` gives the basis at some points, as a matrix [point][node] of
---values and then one of derivatives along each axis; and its nodes.
---@class ElementModule
---@field shapes table<string, Shape>
---@field rule fun(shape: string, count: integer, lobatto: boolean): number[][], number[]
---@field tabulate fun(shape: string, order: integer, points: number[][]): Matrix[], number[][]
---@field line fun(order: integer, points: integer, lobatto: boolean): Basis
---@field create fun(shape: string, order: integer): Element

---@type ElementModule
local element = ...

return element
