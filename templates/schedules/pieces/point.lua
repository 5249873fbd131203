-- What a kernel's pointwise functions see: one node of one cell. This class spells it for values
-- that lie [tile][node][component][lane], where `NAME_tile` points at this cell's first one.
-- Schedules derive from it and override what differs.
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
---@param slot Slot over nodes or faces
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

---Declares where the neighbour keeps a corner's component.
---@param slot Slot
---@param corner integer
---@return string is_absent, string offset both in C
function Point:locate_across(slot, corner)
  local scope, s, layout = self.scope, self.suffix, self.config.layouts[slot.name]
  scope:declare(false, "const unsigned link%s = links_tile[%d];", s,
    self.face * self.stride + self.shift)
  scope:declare(false, "const unsigned view%s = link%s %% 32, neighbour%s = link%s / 32;", s, s, s, s)
  scope:declare(false, "const int64_t across%s = (int64_t)(neighbour%s / WIDTH) * %d + "
    .. "neighbour%s %% WIDTH * %d;", s, s, layout.tile_size, s, layout.lane_stride)
  local name = ("corner%d%s"):format(corner, s)
  scope:declare(false, "const int %s = view_corners[view%s][%d];", name, s, corner)
  scope:declare(true, "const int node_across%s = view_nodes[view%s][j];", s, s)
  return name .. " < 0", ("across%s + (%s + node_across%s)"):format(s, name, s)
end

---The neighbour's field at this face node, along the edge from its vertex 0 to one corner of the
---face. It is zero where that corner is vertex 0, or where the slot `links` gives no neighbour.
---@param slot Slot
---@param first integer the field's first component
---@param corner integer 0 to 2
---@return Expr
function Point:across(slot, first, corner)
  local is_absent, offset = self:locate_across(slot, corner)
  local name = ("%s_%d_across%d%s"):format(slot.name, first, corner, self.suffix)
  local start = self.config.layouts[slot.name].component_offsets[first + 1]
  return self.scope:load(true, name, "%s ? 0 : %s[%s + %d]", is_absent, slot.name, offset, start)
end

---The neighbour's field at this face node, along the face's edge from corner 0 to another.
---@param slot Slot
---@param first integer the field's first component
---@param corner integer 1 or 2
---@return Value
function Point:along(slot, first, corner)
  local start = self:across(slot, first, 0)
  return self:across(slot, first, corner) - start
end

return Point
