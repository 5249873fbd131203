-- A point of the SIMD schedule. Memory holds each cell's field in one run, so that a neighbour's
-- face costs few cache lines. Whatever a point reads is turned into vectors across cells first.
local Point = require("schedules.pieces.point")
local code = require("code")
local expr = require("expr")
local template = require("template")
local transpose = require("schedules.pieces.simd_transpose")

---@class LanePoint: Point
---@field width integer
---@field touched table<Slot, boolean> the slots that this point reads or writes
local LanePoint = Point:derive({ stride = 1 })

---@param width integer
---@param format string with a %d for each mention of the lane
---@return string
local function each_lane(width, format)
  return table.concat(code.range(width, function(lane) return format:format(lane, lane) end), ", ")
end

local load = template [[
vec ${name}[${columns}];
{
  const real *const rows[] = {${rows}};
  ${moves}
}
]]

local store = template [[
{
  real *const rows[] = {${rows}};
  ${moves}
}
]]

---@param name string of the vectors that this declares
---@param row string where a lane's row starts, with a %d for the lane
---@param columns integer
---@param width integer
---@return string
function LanePoint.load_rows(name, row, columns, width)
  local moves = transpose.move("load", name, "rows", columns, width)
  return load({ name = name, columns = columns, rows = each_lane(width, row), moves = moves })
end

---@param name string of the vectors
---@param row string as for load_rows
---@param columns integer
---@param width integer
---@return string
function LanePoint.store_rows(name, row, columns, width)
  return store({ rows = each_lane(width, row), moves = transpose.move("store", name, "rows", columns, width) })
end

function LanePoint:entry(slot, component)
  self.touched[slot] = true
  return Point.entry(self, slot, component)
end

---In every lane, as a term that has no other operand is a vector too.
function LanePoint:scalar(slot)
  self.scope:declare(false, "const vec %s_0 = %s[0] - (vec){0};", slot.name, slot.name)
  return expr.symbol(slot.name .. "_0", false)
end

function LanePoint:coefficient(slot, column)
  self.touched[slot] = true
  return self.scope:load(false, ("%s_%d"):format(slot.name, column), "%s_tile[%d]", slot.name, column)
end

local neighbours = template [[
const int32_t *nodes[WIDTH];
int64_t neighbours[WIDTH];
const real *views[WIDTH];
#pragma GCC unroll 16
for (int lane = 0; lane < WIDTH; lane++) {
  const unsigned link = links_tile[${face} * WIDTH + lane];
  neighbours[lane] = (link / ${views} + (link == 0) * tile * WIDTH) * ${cell_size};
  nodes[lane] = view_nodes[link % ${views}];
  views[lane] = view_edges[link % ${views}];
}
${edges}
]]

---Each lane's view weighs the neighbour's three components with 1, -1 or 0.
function LanePoint:along(slot, first, edge)
  local scope, name = self.scope, slot.name .. "_across"
  scope:declare(false, "%s", neighbours({
    face = self.face, views = self.config.element.link_views, cell_size = self.config.layouts[slot.name].lane_stride,
    edges = self.load_rows("edges", "views[%d]", 6, self.width),
  }))
  local row = slot.name .. " + neighbours[%d] + nodes[%d][j]"
  scope:declare(true, "%s", self.load_rows(name, row, slot.components, self.width))
  local sum = 0 ---@type Value
  for c = 0, 2 do
    local weight = expr.symbol(("edges[%d]"):format(3 * (edge - 1) + c), false)
    sum = sum + weight * expr.symbol(("%s[%d]"):format(name, first + c), true)
  end
  return sum
end

return LanePoint
