-- Sweeps on a CPU: each lane is a cell, and loops go over the lines. Threads take whole chunks of
-- cells, so the chunks of one launch must share no node, unless they scatter by atomics.
local SweepLine = require("schedules.pieces.line")
local cells = require("schedules.pieces.cells")
local code = require("code")
local template = require("template")

local source = template [[
typedef real vec __attribute__((vector_size(${target.vector_bytes})));
enum { WIDTH = ${width}, CHUNK = ${chunk}, NODES = ${nodes}, EACH = ${each} };
#define SPLAT(x) ((x) - (vec){0})
${functions}
${tables}
% if gathers then

static inline void gather(vec *restrict field, const real *restrict u, const int32_t *restrict at) {
  for (int node = 0; node < NODES; node++, at += WIDTH)
    for (int c = 0; c < EACH; c++)
      field[node * EACH + c] = (vec){${lanes}};
}
% end
% if scatters then

/* The nodes on the cell's surface, and then those inside it. */
${order}

static inline __attribute__((always_inline)) void scatter(real *restrict out, const vec *restrict field,
    const int32_t *restrict indices, int lanes) {
  % for _, part in ipairs(parts) do
  for (int i = ${part.first}; i < ${part.last}; i++) {
    const int node = node_order[i];
    #pragma GCC unroll 16
    for (int lane = 0; lane < lanes; lane++) {
      real *const to = out + (int64_t)indices[node * WIDTH + lane] * EACH;
      #pragma GCC unroll 8
      for (int c = 0; c < EACH; c++)
        ${part.statement}
    }
  }
  % end
}
% end

static void do_tile(${parameters}, int64_t tile, int lanes) {
  (void)lanes;
  ${pointers}
  % if kernel.buffers > 0 then
  vec field[NODES * EACH], buffers[${kernel.buffers * strides.buffer}];
  % end
  % if gathers then
  gather(field, u, indices_tile);
  % end
  % if ahead > 0 then
  uintptr_t ahead = (uintptr_t)(factors_tile + ${layouts.factors.tile_size // width});
  % end
  for (int copy = 0; copy < ${kernel.copies}; copy++) {
    % for _, sweep in ipairs(sweeps) do
    /* ${sweep.title}. */
    for (int b = 0; b < ${sweep.counts[2]}; b++)
      for (int a = 0; a < ${sweep.counts[1]}; a++) {
        % if kernel.buffers > 0 then
        vec *const at = buffers + b * ${sweep.steps[2]} + a * ${sweep.steps[1]};
        % end
        % for _ = 1, (ahead + 63) // 64 do
        __builtin_prefetch((const void *)(ahead += ${math.ceil(ahead / ((ahead + 63) // 64))}), 0, 2);
        % end
        ${sweep.loop.before}
        ${sweep.loop.body}
      }
    % end
  }
  % if scatters then
  if (lanes == WIDTH)
    scatter(out, field, indices_tile, WIDTH);
  else
    scatter(out, field, indices_tile, lanes);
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

---@class LaneLine: SweepLine
local LaneLine = SweepLine:derive({ splat = "SPLAT(%s)" })

function LaneLine:entry(slot, index, component)
  local points = #self.config.kernel.basis.points
  local first = slot.name == "factors" and ("(b * %d + a) * %d + "):format(points, points * slot.components) or ""
  return ("%s_tile[%s%d]"):format(slot.name, first, index * slot.components + component)
end

---@param k integer along z
---@param component integer
---@return string
function LaneLine:node(k, component)
  local n = #self.config.kernel.basis.nodes
  self.scope:declare(false, "vec *const own = field + (b * %d + a) * EACH + copy;", n)
  return ("own[%d * EACH + %d]"):format(k * n * n, component)
end

function LaneLine:gather(component)
  return code.range(#self.config.kernel.basis.nodes, function(k)
    return self.scope:load(true, ("u%d_%d"):format(k, component), "%s", self:node(k, component))
  end)
end

function LaneLine:scatter(component, values)
  for i, value in ipairs(values) do
    self:assign(self:node(i - 1, component), value)
  end
end

---@param config Configuration
---@return string definition of node_order
---@return table[] parts of that list, each with its statement
local function scatter_parts(config)
  local n, lists = config.order + 1, { {}, {} }
  for node = 0, n * n * n - 1 do
    local inside = config.knobs.inside == "store"
    for _, place in ipairs({ node % n, node // n % n, node // (n * n) }) do
      inside = inside and place > 0 and place < n - 1
    end
    table.insert(lists[inside and 2 or 1], node)
  end
  local value, surface = "field[node * EACH + c][lane];", #lists[1]
  local add = (config.knobs.scatter == "atomic" and "#pragma omp atomic\n" or "") .. "to[c] += " .. value
  return code.numbers("static const short node_order", table.move(lists[2], 1, #lists[2], surface + 1, lists[1])), {
    { first = 0, last = surface, statement = add },
    #lists[2] > 0 and { first = surface, last = "NODES", statement = "to[c] = " .. value } or nil,
  }
end

---@type Schedule
return {
  knobs = function()
    return {
      { name = "scatter", values = { "atomic", "colored" }, default = "colored" },
      { name = "inside", values = { "store", "add" }, default = "store" },
      { name = "prefetch", values = { "yes", "no" }, default = "yes" },
    }
  end,

  emit = function(config)
    local kernel, width, has = config.kernel, config.target.vector_bytes // config.real_bytes, {}
    local nodes, points = #kernel.basis.nodes, #kernel.basis.points
    for _, slot in ipairs(kernel.slots) do
      local n = slot.count
      has[slot.name], config.layouts[slot.name] = slot, n and cells.lanes(n * n * n, slot.components, width)
    end
    local strides = { x = 1, y = nodes, z = nodes * points | 1, buffer = (nodes * points | 1) * points | 1 }
    local traced, turns = LaneLine:trace(config, "vec", strides), 0
    for _, sweep in ipairs(traced.sweeps) do
      turns = turns + sweep.counts[1] * sweep.counts[2] * kernel.copies
    end
    local fetched = has.factors and config.knobs.prefetch == "yes" and config.layouts.factors.tile_size or 0
    local order, parts = scatter_parts(config)
    local names = {
      width = width, chunk = code.round_up(CHUNK_NODES // (nodes * nodes * nodes), 16), nodes = nodes * nodes * nodes,
      each = kernel.components * kernel.copies, gathers = has.u ~= nil, scatters = has.out ~= nil, strides = strides,
      order = order, parts = parts, ahead = code.round_up(fetched * config.real_bytes, turns) // turns,
      lanes = table.concat(code.range(width, function(lane)
        return ("u[(int64_t)at[%d] * EACH + c]"):format(lane)
      end), ", "),
      pointers = cells.tile_pointers(config, function(slot)
        return slot.scalar == "real" and "vec" or code.scalar(slot)
      end, function() return "" end),
    }
    return {
      text = source(names, traced, config), width = names.chunk, bytes = SweepLine.bytes(config),
      scatters = names.scatters, useful_flops = traced.flops, executed_flops = traced.flops,
    }
  end,
}
