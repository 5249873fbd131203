-- At low orders a tile is done too soon for the processor to see its misses coming. So the loops
-- over faces fetch a later tile, and each tile starts by fetching the next one's far neighbours.
-- At higher orders the products fetch those neighbours' faces alone, a node each turn of a loop.
local cells = require("schedules.pieces.cells")
local code = require("code")
local template = require("template")

local prefetch = {}

local LINE, TILES_AHEAD = 64, 2

---@param config Configuration
---@return string name of the slot that links count in
local function linked(config)
  return config.layouts.all and "all" or "u"
end

local neighbours = template [[
{ /* Cells up to 256 back are still in cache. */
  unsigned far[FACES * WIDTH + 1];
  int count = 0;
  for (int i = 0; i < FACES * WIDTH; i++) {
    far[count] = links[next * FACES * WIDTH + i] / VIEWS;
    count += (uint64_t)(far[count] - next * WIDTH + 256) >= 256 + WIDTH;
  }
  for (int i = 0; i < count; i++) {
    % for at = 0, bytes + line // 2 - 1, line do
    FETCH((uintptr_t)${linked} + (uintptr_t)far[i] * ${bytes} + ${at});
    % end
  }
}
]]

---@param config Configuration
---@return string
function prefetch.neighbours(config)
  if config.knobs.prefetch ~= "yes" or not config.layouts.links then
    return ""
  end
  return neighbours({ bytes = config.layouts.u.lane_stride * config.real_bytes, line = LINE, linked = linked(config) })
end

---@param config Configuration
---@param face? integer
---@return string[] statements for node j of that face
function prefetch.streams(config, face)
  local lines, turns = {}, #config.element.faces * cells.face_nodes(config)
  for _, slot in ipairs(config.knobs.prefetch == "yes" and face and config.kernel.slots or {}) do
    local layout = config.layouts[slot.name]
    local bytes = layout and not slot.linked and layout.tile_size * code.scalar_bytes(config, slot) or 0
    local each, lead = code.round_up(bytes, turns) // turns, TILES_AHEAD + (slot.name == "links" and 1 or 0)
    for at = 0, each - 1, LINE do
      lines[#lines + 1] = ("FETCH((uintptr_t)%s + (tile + %d) * %d + j * %d + %d);"):format(slot.name, lead, bytes,
        each, face * cells.face_nodes(config) * each + at)
    end
  end
  return lines
end

local far_faces = template [[
/* The next tile's links to cells that are not in cache: all but the 64 before it, and its own. */
uint32_t far[${room}] = {0};
for (int i = 0, count = 0; i < FACES * WIDTH; i++) {
  const uint32_t link = links[next * FACES * WIDTH + i];
  far[count] = link;
  count += link && (uint64_t)(link / VIEWS - next * WIDTH + 64) >= 64 + WIDTH;
}
]]

---Each of two faces takes two products over a face: one for its nodes' starts, and one for their ends.
---@param config Configuration
---@param sweeps Stretch[]
---@param calls integer of the products, for a channel
---@return table text for the templates of the blocked products
function prefetch.faces(config, sweeps, calls)
  local text = { parameter = "", before = {}, inside = {}, list = {}, argument = function() return "" end }
  if config.knobs.prefetch ~= "faces" or not config.layouts.links then
    return text
  end
  local layout, count = config.layouts.u, 0
  for i, sweep in ipairs(sweeps) do
    if count < 4 and #sweep.product.matrix[1] == #config.element.faces[1][1].nodes then
      text.before[i] = ("const real *const cell%d = u + (int64_t)(far[%d] / VIEWS) * %d + %d;\n"
        .. "const int32_t *node%d = view_nodes[far[%d] %% VIEWS];"):format(count, count // 2, layout.lane_stride,
        count % 2 * (layout.components - 1), count, count // 2)
      text.inside[i], count = ("FETCH(cell%d + *node%d++);"):format(count, count), count + 1
    end
  end
  local lanes = config.target.vector_bytes // config.real_bytes
  text.parameter = ", const real *u, const uint32_t *far"
  text.list = far_faces({ room = math.max(#config.element.faces * lanes, 2 * calls * config.kernel.channels) })
  text.argument = function(call)
    return (", %s, far + channel * %d + %d"):format(linked(config), 2 * calls, 2 * (call - 1))
  end
  return text
end

return prefetch
