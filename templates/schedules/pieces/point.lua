-- What a kernel's pointwise functions see: one node of one cell. This class spells it for values
-- that lie [tile][node][component][lane], where `NAME_tile` points at this cell's first one.
-- Schedules derive from it and override what differs.
local cells = require("schedules.pieces.cells")
local expr = require("expr")

---@class Point
---@field config Configuration
---@field scope Scope
---@field face? integer
---@field stride integer from a component to the next, for `NAME_tile`
---@field partial string which of a cell's partial sums this thread keeps, in C
---@field suffix string tells apart the cells of one thread
---@field shift integer from `NAME_tile` to this cell, in a slot over cells or partials
local Point = { partial = "0", suffix = "", shift = 0 }

---A subclass, or an object.
---@param fields? table
---@return any
function Point:derive(fields)
  self.__index = self ---@diagnostic disable-line: inject-field
  return setmetatable(fields or {}, self)
end

---@param index string
---@return string
function Point:strided(index)
  local text = self.stride == 1 and index or ("(%s) * %d"):format(index, self.stride)
  return self.shift == 0 and text or ("%s + %d"):format(text, self.shift)
end

---@param slot Slot over cells
---@param component integer
---@return string
function Point:cell_entry(slot, component)
  return ("%s_tile[%d]"):format(slot.name, component * self.stride + self.shift)
end

---The loop's variable is `node`, or `j` on a face.
---@param slot Slot over nodes, points or faces
---@param component integer
---@return string
function Point:entry(slot, component)
  local node = "node"
  if slot.over == "faces" then
    node = ("(%d * FACE_NODES + j)"):format(self.face)
  elseif self.face then
    self.scope:declare(true, "const int node = face_nodes[%d][j];", self.face)
  end
  local index = ("%s * %d + %d"):format(node, slot.components, component)
  return ("%s_tile[%s]"):format(slot.name, self:strided(index))
end

---@param slot Slot
---@param component integer from 0
---@return Expr
function Point:value(slot, component)
  local name = ("%s_%d%s"):format(slot.name, component, self.suffix)
  if slot.over == "cells" then
    return self.scope:load(false, name, "%s", self:cell_entry(slot, component))
  end
  return self.scope:load(true, name, "%s", self:entry(slot, component))
end

---@param slot Slot
---@param component integer
---@param value Value
function Point:store(slot, component, value)
  self.scope:emit(self:entry(slot, component) .. " = @;", value)
end

---Adds to the cell's total in a slot over partials.
---@param slot Slot
---@param value Value
function Point:add(slot, value)
  local name = slot.name .. "_sum" .. self.suffix
  self.scope:declare(false, "%s %s = {0};", self.scope.type, name)
  self.scope:emit(name .. " += @;", value)
  local store = ("%s_tile[%s] = %s;"):format(slot.name, self:strided(self.partial), name)
  table.insert(self.scope.after, store)
end

---The first entry of a plain array.
---@param slot Slot
---@return Expr
function Point:scalar(slot)
  self.scope:declare(false, "const real %s_0 = %s[0];", slot.name, slot.name)
  return expr.symbol(slot.name .. "_0", false)
end

---An entry of the table's row that the slot `kinds` gives for this cell.
---@param slot Slot
---@param column integer
---@return Expr
function Point:coefficient(slot, column)
  local row = slot.name .. "_row" .. self.suffix
  self.scope:declare(false, "const real *const %s = %s + kinds_tile[%d] * %d;", row, slot.name,
    self.shift, slot.components)
  local name = ("%s_%d%s"):format(slot.name, column, self.suffix)
  return self.scope:load(false, name, "%s[%d]", row, column)
end

---Declares `view`, and `across`: where the cell beyond this face starts.
---@param slot Slot
function Point:locate_neighbour(slot)
  local scope, s, layout = self.scope, self.suffix, self.config.layouts[slot.name]
  local views = self.config.element.link_views
  scope:declare(false, "const unsigned link%s = links_tile[%d];", s,
    self.face * self.stride + self.shift)
  scope:declare(false, "const unsigned view%s = link%s %% %d, neighbour%s = link%s / %d;", s, s, views, s, s, views)
  scope:declare(false, "const int64_t across%s = (int64_t)(neighbour%s / WIDTH) * %d + "
    .. "neighbour%s %% WIDTH * %d;", s, s, layout.tile_size, s, layout.lane_stride)
end

---Declares where the neighbour keeps one of the three values that give its field along the face.
---@param slot Slot
---@param which integer 0 to 2: a corner of the face if there are corners, and otherwise a component
---@return string? is_absent, string offset both in C
function Point:locate_across(slot, which)
  local scope, s = self.scope, self.suffix
  self:locate_neighbour(slot)
  local name = ("corner%d%s"):format(which, s)
  if cells.has_corners(self.config) then
    scope:declare(false, "const int %s = view_corners[view%s][%d];", name, s, which)
  else
    name = tostring(self.config.layouts[slot.name].component_offsets[which + 1])
  end
  scope:declare(true, "const int node_across%s = view_nodes[view%s][j];", s, s)
  return cells.has_corners(self.config) and name .. " < 0" or nil,
    ("across%s + (%s + node_across%s)"):format(s, name, s)
end

---That value at this face node. A corner's is zero at vertex 0, and where there is no neighbour.
---@param slot Slot
---@param first integer the field's first component
---@param which integer
---@return Expr
function Point:across(slot, first, which)
  local is_absent, offset = self:locate_across(slot, which)
  local name = ("%s_%d_across%d%s"):format(slot.name, first, which, self.suffix)
  local start = self.config.layouts[slot.name].component_offsets[first + 1]
  return self.scope:load(true, name, "%s%s[%s + %d]",
    is_absent and is_absent .. " ? 0 : " or "", slot.name, offset, start)
end

---The neighbour's field at this face node, along one of the face's edges; 0 if there is no neighbour.
---@param slot Slot
---@param first integer the field's first component
---@param edge integer 1 or 2
---@return Value
function Point:along(slot, first, edge)
  if cells.has_corners(self.config) then
    local start = self:across(slot, first, 0)
    return self:across(slot, first, edge) - start
  end
  local sum, flat = 0, self.config.element.shape.dimension == 2 ---@type Value, boolean
  for c = flat and 2 * (edge - 1) or 0, flat and edge or 2 do
    local value, column = self:across(slot, first, c), 3 * (edge - 1) + c
    local name = ("edge%d%s"):format(column, self.suffix)
    sum = sum + self.scope:load(false, name, "view_edges[view%s][%d]", self.suffix, column) * value
  end
  return sum
end

return Point
