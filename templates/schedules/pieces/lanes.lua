-- What the CPU schedules of continuous elements share. Each lane is a cell, whose nodes are in `field`.
-- Threads take whole chunks of cells, so the chunks of one launch must share no node, unless they
-- scatter by atomics.
local cells = require("schedules.pieces.cells")
local code = require("code")
local continuous = require("schedules.pieces.continuous")
local frames = require("kernels.pieces.frames")
local template = require("template")

local lanes = {}

local source = template [[
typedef real vec __attribute__((vector_size(${target.vector_bytes})));
enum { WIDTH = ${width}, CHUNK = ${chunk}, NODES = ${nodes}, TARGETS = ${targets}, EACH = ${each} };
#define SPLAT(x) ((x) - (vec){0})
${functions}
${tables}
${entries.tables}
% if gathers then

static inline void gather(vec *restrict field, const real *restrict u, const int32_t *restrict at) {
  for (int node = 0; node < NODES; node++, at += WIDTH${entries.stride})
    for (int c = 0; c < EACH; c++)
      field[node * EACH + c] = (vec){${lanes}};
}
% end
% if scatters then

/* The nodes that are added to, and then those that are overwritten. */
${order}

static inline __attribute__((always_inline)) void scatter(real *restrict out, const vec *restrict field,
    const int32_t *restrict indices, int lanes) {
  % for _, part in ipairs(parts) do
  for (int i = ${part.first}; i < ${part.last}; i++) {
    const int node = node_order[i];
    #pragma GCC unroll 16
    for (int lane = 0; lane < lanes; lane++) {
      % if kernel.fields then
      #pragma GCC unroll 8
      for (int c = 0; c < EACH; c++) {
        const int32_t first = indices[(node * FIELDS + field_of[c]) * WIDTH + lane];
        if (first < 0)
          continue;
        real *const to = out + (first + within[c] - c);
        ${part.statement}
      }
      % else
      real *const to = out + (int64_t)indices[node * WIDTH + lane] * EACH;
      #pragma GCC unroll 8
      for (int c = 0; c < EACH; c++)
        ${part.statement}
      % end
    }
  }
  % end
}
% end

static void do_tile(${parameters}, int64_t tile, int lanes) {
  (void)lanes;
  ${pointers}
  % if gathers or scatters and result == "field" then
  vec field[${math.max(nodes, targets)} * EACH];
  % end
  % if gathers then
  gather(field, u, indices_tile);
  % end
  ${body}
  % if scatters then
  % local indices = layouts.targets and "targets_tile" or "indices_tile"
  if (lanes == WIDTH)
    scatter(out, ${result}, ${indices}, WIDTH);
  else
    scatter(out, ${result}, ${indices}, lanes);
  % end
}

${launcher} {
  (void)stream;
  #pragma omp parallel for schedule(dynamic) if (end - begin > CHUNK)
  for (int64_t first = begin; first < end; first += CHUNK)
    for (int64_t cell = first; cell < end && cell < first + CHUNK; cell += WIDTH)
      do_tile(${arguments}, cell / WIDTH, end - cell < WIDTH ? end - cell : WIDTH);
  return 0;
}
]]

-- A chunk has about so many nodes.
local CHUNK_NODES = 1 << 15

---@param config Configuration
---@param count integer of the nodes
---@return string definition of node_order
---@return table[] parts of that list, each with its statement
local function scatter_parts(config, count)
  local frame, lists = assert(config.kernel.frame), { {}, {} }
  local n = frame.scattered + 1
  for node = 0, count - 1 do
    local inside, rest = config.knobs.inside == "store", node
    for _ = 1, frame.shape.dimension do
      inside, rest = inside and rest % n > 0 and rest % n < n - 1, rest // n
    end
    table.insert(lists[inside and 2 or 1], node)
  end
  local value, surface = "field[node * EACH + c][lane];", #lists[1]
  local add = (config.knobs.scatter == "atomic" and "#pragma omp atomic\n" or "") .. "to[c] += " .. value
  return code.numbers("static const short node_order", table.move(lists[2], 1, #lists[2], surface + 1, lists[1])), {
    { first = 0, last = surface, statement = add },
    #lists[2] > 0 and { first = surface, last = "TARGETS", statement = "to[c] = " .. value } or nil,
  }
end

---Sets config.layouts.
---@param config Configuration
function lanes.lay_out(config)
  continuous.lay_out(config, config.target.vector_bytes // config.real_bytes)
end

---@param config Configuration
---@param tile { body: string, result: string, tables: string[], functions: string[], flops: integer } the
---statements between the gather and the scatter, and the array that they leave for it
---@return Plan
function lanes.plan(config, tile)
  local kernel, width = config.kernel, config.target.vector_bytes // config.real_bytes
  local frame = kernel.frame --[[@as Frame]]
  local nodes, targets = frames.node_count(frame.shape, frame.gathered), frames.node_count(frame.shape, frame.scattered)
  local order, parts = scatter_parts(config, targets)
  local size = kernel.fixed_points and frame.point_count or math.max(nodes, targets, frame.point_count // 4)
  local names = {
    width = width, chunk = code.round_up(CHUNK_NODES // size, 16),
    nodes = nodes, targets = targets, each = kernel.components * kernel.copies, order = order, parts = parts,
    gathers = kernel.slots[1].name == "u", scatters = continuous.scatters(kernel),
    lanes = table.concat(code.range(width, function(lane)
      return (kernel.fields and "u[ENTRY(at[field_of[c] * WIDTH + %d], c)]" or "u[(int64_t)at[%d] * EACH + c]"):format(
        lane)
    end), ", "),
    entries = { tables = continuous.field_tables(config), stride = kernel.fields and " * FIELDS" or "" },
    pointers = cells.tile_pointers(config, function(slot)
      return slot.scalar == "real" and "vec" or code.scalar(slot)
    end),
  }
  return {
    text = source(names, tile, config), width = names.chunk, bytes = continuous.bytes(config),
    scatters = names.scatters, useful_flops = tile.flops, executed_flops = tile.flops,
  }
end

return lanes
