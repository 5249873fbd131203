-- Vectors across cells: each lane is a cell, and threads share out the tiles. A tile's operands
-- are staged on the stack, multiplied a channel at a time in blocks of rows, and then finished.
local LanePoint = require("schedules.pieces.simd_point")
local cells = require("schedules.pieces.cells")
local code = require("code")
local contraction = require("schedules.pieces.simd_contraction")
local factored = require("schedules.pieces.simd_factored")
local prefetch = require("schedules.pieces.simd_prefetch")
local products = require("schedules.pieces.products")
local template = require("template")
local transpose = require("schedules.pieces.simd_transpose")

-- Threads take work in chunks of about so many nodes.
local CHUNK_NODES = 8192

local source = template [[
#define FETCH(address) __builtin_prefetch((const void *)(address), 0, 2)
#define INLINE static inline __attribute__((always_inline))
#define NOINLINE static __attribute__((noinline))
#define SHUFFLE __builtin_shufflevector

typedef real vec __attribute__((vector_size(${target.vector_bytes})));
enum { NODES = ${nodes}, FACE_NODES = ${face_nodes}, WIDTH = ${width} };
enum { FACES = ${#element.faces}, VIEWS = ${element.link_views} };

% if layouts.links then
${tables}

% end
${transposes}
% if kernel.finish then
${contraction.definition}
% end
static void do_tile(${parameters}, int64_t tile, int64_t next) {
  (void)next;
  ${pointers}
  ${prefetch.neighbours(config)}
  % if kernel.finish then
  vec operands[${kernel.channels}][${operand_count}], sums[${kernel.channels}][NODES][${sum_count}];
  % end
  % for i, pass in ipairs(kernel.passes) do

  % local j = pass.face and "j" or "node"
  ${loads[i]}
  { /* ${pass.face and "Face " .. pass.face or "The volume"}. */
    ${loops[i].before}
    for (int ${j} = 0; ${j} < ${counts[i]}; ${j}++) {
      ${prefetch.streams(config, pass.face)}
      ${loops[i].body}
    }
  }
  % end
  % if kernel.finish then

  ${contraction.call}
  % if kernel.weighing then

  ${loads[#loops - 1]}
  { /* The points. */
    ${loops[#loops - 1].before}
    for (int node = 0; node < NODES; node++) {
      ${loops[#loops - 1].body}
    }
  }
  ${contraction.back}
  % end

  ${loads[#loops]}
  ${loops[#loops].before}
  for (int node = 0; node < NODES; node++) {
    ${loops[#loops].body}
  }
  ${loops[#loops].after}
  ${stores}
  % end
}

/* Each thread has an even share, whose pages it touched first. When that is done it helps with the
 * others, so that a core which is slow or busy holds nobody up. */
${launcher} {
  (void)stream;
  const int64_t first = begin / WIDTH, count = (end + WIDTH - 1) / WIDTH - first, chunk = ${chunk};
  const int shares = count >= 4 ? omp_get_max_threads() : 1;
  int64_t taken[shares][16];
  for (int share = 0; share < shares; share++)
    taken[share][0] = first + count * share / shares;
  #pragma omp parallel if (shares > 1)
  for (int turn = 0; turn < shares; turn++) {
    const int share = (omp_get_thread_num() + turn) % shares;
    const int64_t last = first + count * (share + 1) / shares;
    int64_t tile;
    while (__atomic_load_n(taken[share], __ATOMIC_RELAXED) < last &&
           (tile = __atomic_fetch_add(taken[share], chunk, __ATOMIC_RELAXED)) < last)
      for (const int64_t stop = tile + chunk < last ? tile + chunk : last; tile < stop; tile++)
        do_tile(${arguments}, tile, tile + 1 < last ? tile + 1 : tile);
  }
  return 0;
}
]]

---Values lie [cell][node][component].
---@param nodes integer
---@param components integer
---@param width integer
---@return Layout
local function by_cell(nodes, components, width)
  local layout = cells.lanes(nodes, components, 1)
  layout.width, layout.lane_stride, layout.tile_size = width, layout.tile_size, width * layout.tile_size
  return layout
end

---@param config Configuration
---@param slot Slot
---@return string? row where a lane's values start, if they must be transposed
---@return integer columns
local function row_of(config, slot)
  local layout = config.layouts[slot.name]
  if not layout then
    return ("%s + kinds_tile[%%d] * %d"):format(slot.name, slot.components), slot.components
  elseif slot.over == "nodes" then
    return ("%s + (tile * WIDTH + %%d) * %d"):format(slot.name, layout.lane_stride), layout.lane_stride
  end
  return nil, 0
end

---Each slot is loaded before the first loop that touches it, and stored after the last of all.
---@param config Configuration
---@param points LanePoint[]
---@param width integer
---@return string[][] loads by loop
---@return string[] stores
local function stage(config, points, width)
  local loads, stores, staged = {}, {}, {}
  for i, point in ipairs(points) do
    loads[i] = {}
    for _, slot in ipairs(config.kernel.slots) do
      if point.touched[slot] and not staged[slot] then
        local name, row, columns = slot.name .. "_tile", row_of(config, slot)
        staged[slot] = true
        if row then
          table.insert(loads[i], slot.access == "write" and ("vec %s[%d];"):format(name, columns)
            or LanePoint.load_rows(name, row, columns, width))
          stores[#stores + 1] = slot.access ~= "read" and LanePoint.store_rows(name, row, columns, width) or nil
        end
      end
    end
  end
  return loads, stores
end

---@param config Configuration
---@param width integer
---@return LanePoint[] points, integer[] starts of each pass's operands, and their count
local function trace(config, width)
  local points, starts = {}, { 0 }
  local function new_point(pass)
    local point = cells.new_point(LanePoint, config, "vec", pass)
    point.width, point.touched, points[#points + 1] = width, {}, point
    return point
  end
  for i, pass in ipairs(config.kernel.passes) do
    local count = cells.operand_count(pass)
    cells.evaluate(new_point(pass), pass, function(channel, operand)
      local index = pass.face and "j" or "node"
      return ("operands[%d][%s * %d + %d]"):format(channel, index, count, starts[i] + operand)
    end)
    starts[i + 1] = starts[i] + count * cells.points(config, pass)
  end
  local function sum(channel, i) return ("sums[%d][node][%d]"):format(channel, i) end
  if config.kernel.weighing then
    cells.weigh(new_point(), sum)
  end
  if config.kernel.finish then
    cells.finish(new_point(), sum)
  end
  return points, starts
end

---@type Schedule
return {
  knobs = function(config)
    if config.element.factored then
      return { { name = "prefetch", values = { "yes", "no" }, default = "yes" } }
    end
    local most = (config.target.vector_registers - 4) // cells.SUMS
    local small = cells.points(config) <= 10
    return {
      { name = "form", values = { "blocked", "unrolled" }, default = small and "unrolled" or "blocked" },
      { name = "prefetch", values = { "yes", "faces", "no" }, default = small and "yes" or "faces" },
      { name = "rows", from = 1, to = 16, default = small and products.best_rows(config, most) or most },
    }
  end,

  emit = function(config)
    local width, nodes = config.target.vector_bytes // config.real_bytes, cells.points(config)
    cells.lay_out(config, width, 1, function(slot, count)
      return (slot.over == "nodes" and by_cell or cells.lanes)(count, slot.components, width)
    end)
    local points, starts = trace(config, width)
    local loads, stores = stage(config, points, width)
    local loops = code.range(#points, function(i) return points[i + 1].scope:close() end)
    local dense, pointwise = cells.flops(config, loops, nodes)
    local contract = config.kernel.finish and (config.element.factored and factored or contraction)(config, starts)
      or { flops = 0 }
    dense = config.element.factored and contract.flops or dense
    local tables, passes = cells.tables(config, true), config.kernel.passes or {}
    local text = source({
      nodes = nodes, face_nodes = cells.face_nodes(config), width = width, sum_count = cells.SUMS,
      counts = code.range(#passes, function(i) return cells.points(config, passes[i + 1]) end),
      operand_count = starts[#starts], loops = loops, loads = loads, stores = stores, tables = tables,
      transposes = transpose.definitions(width), contraction = contract, prefetch = prefetch, config = config,
      chunk = math.max(1, CHUNK_NODES // (nodes * width)),
      pointers = cells.tile_pointers(config, function(slot)
        return slot.over ~= "nodes" and (slot.scalar == "real" and "vec" or code.scalar(slot)) or nil
      end),
    }, config)
    return { text = text, width = width, useful_flops = dense + pointwise, executed_flops = contract.flops + pointwise }
  end,
}
