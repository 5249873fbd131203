-- At low orders a tile is done too soon for the processor to see its misses coming. So the loops
-- over faces fetch a later tile, and each tile starts by fetching the next one's far neighbours.
local code = require("code")
local template = require("template")

local prefetch = {}

local LINE, TILES_AHEAD = 64, 2

local neighbours = template [[
{ /* Cells up to 256 back are still in cache. */
  unsigned far[4 * WIDTH + 1];
  int count = 0;
  for (int i = 0; i < 4 * WIDTH; i++) {
    far[count] = links[next * 4 * WIDTH + i] / 32;
    count += (uint64_t)(far[count] - next * WIDTH + 256) >= 256 + WIDTH;
  }
  for (int i = 0; i < count; i++) {
    % for at = 0, bytes + line // 2 - 1, line do
    FETCH((uintptr_t)u + (uintptr_t)far[i] * ${bytes} + ${at});
    % end
  }
}
]]

---@param config Configuration
---@return string
function prefetch.neighbours(config)
  if config.knobs.prefetch == "no" or not config.layouts.links then
    return ""
  end
  return neighbours({ bytes = config.layouts.u.lane_stride * config.real_bytes, line = LINE })
end

---@param config Configuration
---@param face? integer
---@return string[] statements for node j of that face
function prefetch.streams(config, face)
  local lines, turns = {}, 4 * #config.element.face_nodes[1][1]
  for _, slot in ipairs(config.knobs.prefetch == "yes" and face and config.kernel.slots or {}) do
    local layout = config.layouts[slot.name]
    local bytes = layout and layout.tile_size * code.scalar_bytes(config, slot) or 0
    local each, lead = code.round_up(bytes, turns) // turns, TILES_AHEAD + (slot.name == "links" and 1 or 0)
    for at = 0, each - 1, LINE do
      lines[#lines + 1] = ("FETCH((uintptr_t)%s + (tile + %d) * %d + j * %d + %d);"):format(slot.name, lead, bytes,
        each, face * turns // 4 * each + at)
    end
  end
  return lines
end

return prefetch
