-- A point of the tensor schedule. A lane is node t of a group of four, in cell g of 8 or 16.
-- It holds two halves: the two channels of its cell, which lie side by side for one access, or else
-- the one channel of cell g and of the cell so many further on.
local Point = require("schedules.pieces.point")
local code = require("code")
local expr = require("expr")

---@class FragmentPoint: Point
---@field stored table<string, Value> halves that wait for their partners
local FragmentPoint = Point:derive({ partial = "4 * part + t" })

---@param config Configuration
---@return integer scalars of one component of a group of four nodes, in a tile
local function group_of(config)
  return 8 * config.target.matrix_shape.cells
end

---Values lie [tile][node / 4][component][cell][node % 4], and then [channel] if there are two.
---Each face starts a new group.
---@param config Configuration
---@param slot Slot
---@param nodes integer
---@return Layout
function FragmentPoint.layout(config, slot, nodes)
  local channels, group = config.kernel.channels, group_of(config)
  local run = slot.over == "faces" and nodes // #config.element.faces or nodes
  local padded, each = code.round_up(run, 4), slot.components // channels
  return {
    nodes = nodes, components = slot.components, width = group // 4 // channels, lane_stride = 4 * channels,
    tile_size = nodes // run * padded // 4 * each * group,
    node_offsets = code.range(nodes, function(node)
      local place = node // run * padded + node % run
      return place // 4 * each * group + place % 4 * channels
    end),
    component_offsets = code.range(slot.components, function(component)
      return component % each * group + component // each
    end),
  }
end

---@return boolean
function FragmentPoint:is_paired()
  return self.config.kernel.channels == 2
end

---The loop's variable `k` counts groups. `NAME_tile` points at the first node of cell g.
---@param slot Slot
---@param component integer in the first channel
---@return string address
function FragmentPoint:address(slot, component)
  local layout, channels = self.config.layouts[slot.name], self.config.kernel.channels
  local group_size = slot.components // channels * group_of(self.config)
  local offset = layout.component_offsets[component + 1] + self.shift * layout.lane_stride
  if self.face and slot.over == "nodes" then
    self.scope:declare(true, "const int node = view_nodes[%d][j];", #self.config.element.faces[1] * self.face + 1)
    return ("%s_tile + node + %d"):format(slot.name, offset)
  end
  offset = offset + (self.face and self.face * layout.tile_size // #self.config.element.faces or 0)
  return ("%s_tile + t * %d + k * %d + %d"):format(slot.name, channels, group_size, offset)
end

---@param name string
---@param second boolean
---@param pair string in C
---@return Expr
function FragmentPoint:half_of(name, second, pair)
  self.scope:declare(true, "const pair %s = %s;", name, pair)
  return expr.symbol(name .. (second and ".y" or ".x"), true)
end

function FragmentPoint:value(slot, component)
  if slot.over == "cells" then
    return Point.value(self, slot, component)
  end
  local each = slot.components // self.config.kernel.channels
  local name = ("%s_%d%s"):format(slot.name, component % each, self.suffix)
  local address = self:address(slot, component % each)
  local load = slot.once and "load_once" or "*"
  if self:is_paired() then
    return self:half_of(name, component >= each, ("%s((const pair *)(%s))"):format(load, address))
  end
  return self.scope:load(true, name, "%s(%s)", load, address)
end

function FragmentPoint:across(slot, first, which)
  if not self:is_paired() then
    return Point.across(self, slot, first, which)
  end
  local is_absent, offset = self:locate_across(slot, which)
  local pair = ("%s*(const pair *)(%s + (%s))")
    :format(is_absent and is_absent .. " ? pair{0, 0} : " or "", slot.name, offset)
  return self:half_of(("%s_across%d"):format(slot.name, which), first > 0, pair)
end

function FragmentPoint:store(slot, component, value)
  local each = slot.components // self.config.kernel.channels
  local address = self:address(slot, component % each)
  local guard = self.face and ("if (j < %d) "):format(#self.config.element.faces[self.face + 1][1].nodes) or ""
  if not self:is_paired() then
    return self.scope:emit(("%sstore_once(%s, @);"):format(guard, address), value)
  end
  local other = self.stored[address]
  self.stored[address] = value
  if other then
    local statement = ("%sstore_once((pair *)(%s), pair{@, @});"):format(guard, address)
    local is_second = component >= each
    self.scope:emit(statement, is_second and other or value, is_second and value or other)
  end
end

return FragmentPoint
