-- Vectors across cells: each lane is a cell, and threads share out the tiles. A tile's operands
-- are staged on the stack, multiplied a channel at a time in blocks of rows, and then finished.
local Point = require("schedules.pieces.point")
local cells = require("schedules.pieces.cells")
local code = require("code")
local contraction = require("schedules.pieces.simd_contraction")
local expr = require("expr")
local products = require("schedules.pieces.products")
local template = require("template")

---@class LanePoint: Point
---@field gathered { slot: Slot, offset: integer, corner: integer }[]
local LanePoint = Point:derive({ stride = 1 })

function LanePoint:coefficient(slot, column)
  self.scope:declare(false, "const vec %s_%d = look_up(%s + %d, kinds_tile, %d);", slot.name, column,
    slot.name, column, slot.components)
  return expr.symbol(("%s_%d"):format(slot.name, column), false)
end

function LanePoint:across(slot, first, corner)
  local offset = self.config.layouts[slot.name].component_offsets[first + 1]
  local name = ("%s_%d_across%d"):format(slot.name, first, corner)
  if not self.gathered[name] then
    self.gathered[name] = #self.gathered
    table.insert(self.gathered, { slot = slot, offset = offset, corner = corner })
  end
  return self.scope:load(true, name, "across[j][%d]", self.gathered[name])
end

local gather = template [=[
vec across[FACE_NODES][${#gathered}];
for (int lane = 0; lane < WIDTH; lane++) {
  const unsigned link = links_tile[${face} * WIDTH + lane], neighbour = link / 32;
  const int32_t *const nodes = view_nodes[link % 32], *const corners = view_corners[link % 32];
  const int64_t start = (int64_t)(neighbour / WIDTH) * ${tile_size} + neighbour % WIDTH;
  % for i, g in ipairs(gathered) do
  const real *const from${i - 1} = at_corner(${g.slot.name} + start, corners[${g.corner}]) + ${g.offset};
  % end
  for (int j = 0; j < FACE_NODES; j++) {
    % for i = 0, #gathered - 1 do
    ((real *)&across[j][${i}])[lane] = from${i}[nodes[j]];
    % end
  }
}
]=]

local source = template [[
typedef real vec __attribute__((vector_size(${target.vector_bytes})));
enum { NODES = ${nodes}, FACE_NODES = ${face_nodes}, WIDTH = ${width} };

% if linked then
${tables}

/* A corner with no component reads zeros, so that no lane branches. */
static inline const real *at_corner(const real *cell, int32_t corner) {
  static const real zeros[${linked.tile_size}];
  const real *const choices[] = {cell + (corner < 0 ? 0 : corner), zeros};
  return choices[corner < 0];
}

% end
% if layouts.kinds then
static inline vec look_up(const real *column, const int32_t *kinds, int columns) {
  return (vec){${lookups}};
}

% end
% if kernel.finish then
${contraction.definition}

% end
static void do_tile(${parameters}, int64_t tile) {
  ${pointers}
  % if kernel.finish then
  vec operands[${kernel.channels}][${operand_count}], sums[${kernel.channels}][${rows}][${sum_count}];
  % end
  % for i, pass in ipairs(kernel.passes) do

  { /* ${pass.face and "Face " .. pass.face or "The volume"}. */
    ${gathers[i]}
    ${loops[i].before}
    for (int ${pass.face and "j = 0; j < FACE_NODES; j++" or "node = 0; node < NODES; node++"}) {
      ${loops[i].body}
    }
  }
  % end
  % if kernel.finish then

  ${contraction.call}

  ${loops[#loops].before}
  for (int node = 0; node < NODES; node++) {
    ${loops[#loops].body}
  }
  ${loops[#loops].after}
  % end
}

${launcher} {
  (void)stream;
  const int64_t first = begin / WIDTH, last = (end + WIDTH - 1) / WIDTH;
  ${target.parallel_for("last - first >= 4")}
  for (int64_t tile = first; tile < last; tile++)
    do_tile(${arguments}, tile);
  return 0;
}
]]

---@param config Configuration
---@return Loop[] loops, string[] gathers, integer[] starts of each pass's operands, and their count
local function trace(config)
  local loops, gathers, starts = {}, {}, { 0 }
  for i, pass in ipairs(config.kernel.passes) do
    local point, count = cells.new_point(LanePoint, config, "vec", pass), cells.operand_count(pass)
    point.gathered = {}
    cells.evaluate(point, pass, function(channel, operand)
      local index = pass.face and "j" or "node"
      return ("operands[%d][%s * %d + %d]"):format(channel, index, count, starts[i] + operand)
    end)
    loops[i], starts[i + 1] = point.scope:close(), starts[i] + count * cells.points(config, pass)
    gathers[i] = #point.gathered > 0 and gather(point, assert(cells.linked_layout(config))) or ""
  end
  if config.kernel.finish then
    local point = cells.new_point(LanePoint, config, "vec")
    cells.finish(point, function(channel, i) return ("sums[%d][node][%d]"):format(channel, i) end)
    loops[#loops + 1] = point.scope:close()
  end
  return loops, gathers, starts
end

---@type Schedule
return {
  knobs = function(config)
    local most = (config.target.vector_registers - 4) // cells.SUMS
    local small = cells.points(config) <= 10
    return {
      { name = "form", values = { "blocked", "unrolled" }, default = small and "unrolled" or "blocked" },
      { name = "rows", from = 1, to = 16, default = products.best_rows(config, most) },
    }
  end,

  emit = function(config)
    local width, nodes = config.target.vector_bytes // config.real_bytes, cells.points(config)
    cells.lay_out(config, width, 1)
    local loops, gathers, starts = trace(config)
    local useful, executed = products.flops(config, loops)
    local text = source({
      nodes = nodes, face_nodes = #config.element.face_nodes[1][1], width = width,
      rows = code.round_up(nodes, config.knobs.rows), sum_count = cells.SUMS,
      operand_count = starts[#starts], loops = loops, gathers = gathers,
      linked = cells.linked_layout(config) or false, tables = cells.tables(config),
      contraction = config.kernel.finish and contraction(config, starts),
      lookups = table.concat(code.range(width, function(lane)
        return ("column[kinds[%d] * columns]"):format(lane)
      end), ", "),
      pointers = cells.tile_pointers(config, function(slot)
        return slot.scalar == "real" and "vec" or code.scalar(slot)
      end, function() return "" end),
    }, config)
    return { text = text, width = width, useful_flops = useful, executed_flops = executed }
  end,
}
