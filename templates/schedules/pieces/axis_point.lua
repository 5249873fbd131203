-- A point of the axes schedule. A thread is line `j` of a cell, at (a, b) across its axis. It is at node
-- `k` of that line, or at its end on a face. Two channels lie side by side, for one access.
local FragmentPoint = require("schedules.pieces.fragment_point")
local cells = require("schedules.pieces.cells")
local code = require("code")
local expr = require("expr")

---@class AxisPoint: FragmentPoint
local AxisPoint = FragmentPoint:derive({ partial = "j", stride = 1 })

---Values lie [cell][k or face][component][j][channel]. Nodes go by the lines of the last axis, and
---points by those of the first.
---@param config Configuration
---@param slot Slot
---@param count integer
---@return Layout
function AxisPoint.layout(config, slot, count)
  local channels, lines, n = config.kernel.channels, cells.face_nodes(config), config.order + 1
  local each = slot.components // channels
  return {
    nodes = count, components = slot.components, width = 1, lane_stride = 0, tile_size = count * slot.components,
    node_offsets = code.range(count, function(node)
      local by_first = slot.over == "points"
      return (by_first and node % n or node // lines) * slot.components * lines
        + (by_first and node // n or node % lines) * channels
    end),
    component_offsets = code.range(slot.components, function(c) return c % each * lines * channels + c // each end),
  }
end

---A face's nodes are evenly spaced in memory.
---@param layout Layout
---@param view View
---@param n integer nodes along an edge
---@return integer first, integer along_a, integer along_b
local function spacing(layout, view, n)
  local function offset(j) return layout.node_offsets[view.nodes[j + 1] + 1] end
  return offset(0), offset(1) - offset(0), view.nodes[n + 1] and offset(n) - offset(0) or 1
end

function AxisPoint:address(slot, component)
  local config = self.config
  local layout, channels = config.layouts[slot.name], config.kernel.channels
  local offset, group = layout.component_offsets[component + 1], slot.components * cells.face_nodes(config)
  if self.face and slot.over == "nodes" then
    local first, a, b = spacing(layout, config.element.faces[self.face + 1][1], config.order + 1)
    return ("%s_tile + (a * %d + b * %d) + %d"):format(slot.name, a, b, first + offset)
  end
  return ("%s_tile + j * %d + %s * %d + %d"):format(slot.name, channels, self.face or "k", group, offset)
end

---Each edge runs along one axis, and the sign of its step in memory tells which way.
function AxisPoint:along(slot, first, edge)
  local scope = self.scope
  self:locate_neighbour(slot)
  scope:declare(false, "const int along1 = views[view][2], along2 = views[view][3];")
  local sign = scope:load(false, "sign" .. edge, "(along%d > 0) - (along%d < 0)", edge, edge)
  local name = ("%s_across%d"):format(slot.name, edge)
  local address = ("%s + across + (views[view][%d] + a * along1 + b * along2)"):format(slot.name, edge - 1)
  if self:is_paired() then
    return sign * self:half_of(name, first > 0, ("*(const pair *)(%s)"):format(address))
  end
  scope:declare(true, "const real %s = *(%s);", name, address)
  return sign * expr.symbol(name, true)
end

---@param config Configuration
---@return string|{} definition of `views`, if the kernel has links
function AxisPoint.table(config)
  local layout = cells.linked_layout(config)
  return layout and code.rows(config.target.constant .. " __align__(16) int32_t views",
    cells.by_view(config, 4, 0, function(view, column)
      local steps = { spacing(layout, view, config.order + 1) }
      local edge = view.edges[column]
      return edge and steps[1] + layout.component_offsets[math.abs(edge[1] + 2 * edge[2] + 3 * edge[3])]
        or steps[column - 1]
    end)) or {}
end

return AxisPoint
