---@meta element
-- What bind_element.c provides. generator/element/element.h defines the matrices.

---@alias Matrix number[][] rows of columns

---A face as the side across it sees it, under one twist: its nodes, and its kerf_face_frame.
---@alias View { nodes: integer[], edges: integer[][], turn: integer }

---@class Element
---@field order integer
---@field shape Shape with order, the only field of a continuous element, whose kernels choose their own points
---@field nodes number[][]
---@field points number[][]
---@field faces View[][] by face and twist
---@field link_views integer
---@field factored boolean it is a product of lines, and the fields below are those of the line
---@field derivatives Matrix[] by direction
---@field mass Matrix
---@field lifts Matrix[] by face
---@field to_points Matrix
---@field from_points Matrix
---@field weights number[]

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
---@field multiply fun(a: Matrix, b: Matrix): Matrix
---@field create fun(shape: string, order: integer): Element

---@type ElementModule
local element = ...

return element
