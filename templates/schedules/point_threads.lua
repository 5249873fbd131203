-- Given points on a GPU. A thread takes a point, and leaves its results and its rows of the basis in shared memory.
-- Then a thread takes a line of nodes along x and a slice of the points, and last the slices are added up.
local cells = require("schedules.pieces.cells")
local code = require("code")
local launcher = require("schedules.pieces.gpu")
local template = require("template")
local trace = require("schedules.pieces.loose")

local source = template [=[
% local outputs, components = #kernel.loose.outputs, kernel.components
enum { CELLS = ${knobs.cells}, POINTS = ${points}, N = ${order + 1}, NODES = N * N * N, SLICES = ${slices} };
enum { EACH = ${components * kernel.copies}, PITCH = POINTS | 1 };
${functions}
${entries.tables}

static __global__ void __launch_bounds__(CELLS * POINTS)
${prefix}(${parameters}, int64_t first, int64_t last) {
  const int q = threadIdx.x % POINTS;
  const int64_t cell = first + (int64_t)blockIdx.x * CELLS + threadIdx.x / POINTS, tile = cell < last ? cell : first;
  ${pointers}
  extern __shared__ __align__(16) unsigned char kerf_shared[];
  [[maybe_unused]] real *const field = (real *)kerf_shared + threadIdx.x / POINTS * ${scalars};
  [[maybe_unused]] real *const partial = field + NODES * EACH, *const rows = partial + SLICES * NODES * ${components};
  [[maybe_unused]] real *const results = rows + ${spread_rows} * N * PITCH, line[${rows}][N];
  % if kernel.loose.inputs[1] then
  for (int node = q; node < NODES; node += POINTS)
    for (int copy = 0; copy < ${kernel.copies}; copy++)
      for (int c = 0; c < ${components}; c++)
        field[node * EACH + copy + c] = u[${entries.gathered}];
  % end
  {
    ${basis.before}
    ${basis.body}
  }
  % if outputs > 0 then
  #pragma unroll
  for (int i = 0; i < ${spread_rows} * N; i++)
    rows[i * PITCH + q] = line[i / N][i % N];
  % end
  ${loop.before}
  __syncthreads();
  for (int copy = 0; copy < ${kernel.copies}; copy++) {
    if (cell < last) {
      ${contractions}
      ${loop.body}
    }
    % if outputs > 0 then
    __syncthreads();
    for (int item = q; item < SLICES * N * N && cell < last; item += POINTS) {
      const int j = item % N, k = item / N % N, slice = item / (N * N);
      real sums[${components}][N] = {};
      for (int point = slice; point < POINTS; point += SLICES) {
        const real *const row = rows + point, *const result = results + point;
        % for _, spread in ipairs(spreads) do
        % for _, group in ipairs(spread.groups) do
        {
          real across = 0;
          % for _, term in ipairs(group.terms) do
          across += result[${term.output - 1} * POINTS] *
                    (row[(${term.y} * N + j) * PITCH] * row[(${term.z} * N + k) * PITCH]);
          % end
          #pragma unroll
          for (int i = 0; i < ${spread.count}; i++)
            sums[${spread.component}][i] += across * row[(${group.row} * N + i) * PITCH];
        }
        % end
        % end
      }
      #pragma unroll
      for (int i = 0; i < N * ${components}; i++)
        partial[item * N * ${components} + i] = sums[i % ${components}][i / ${components}];
    }
    __syncthreads();
    for (int node = q; node < NODES && cell < last; node += POINTS)
      for (int c = 0; c < ${components}; c++) {
        real sum = 0;
        for (int slice = 0; slice < SLICES; slice++)
          sum += partial[(slice * NODES + node) * ${components} + c];
        ${entries.target}
        ${knobs.scatter == "atomic" and "atomicAdd(to, sum);" or "*to += sum;"}
      }
    % end
  }
}

${launch}
]=]

---@param slot Slot
---@return Layout in which neighbouring threads read neighbouring addresses
local function layout_of(slot)
  local layout = cells.lanes(slot.count, slot.components, 1)
  if slot.at_points then
    layout.node_offsets = code.range(slot.count, function(q) return q end)
    layout.component_offsets = code.range(slot.components, function(c) return c * slot.count end)
  end
  return layout
end

---@type Schedule
return {
  knobs = function(config)
    local points = config.kernel.frame.point_count
    return {
      { name = "scatter", values = { "atomic", "colored" }, default = "atomic" },
      { name = "inside", values = { "add" }, default = "add" },
      { name = "cells", from = 1, to = 1024 // points, default = math.max(1, math.min(4, 64 // points)) },
    }
  end,

  emit = function(config)
    local kernel, n, points = config.kernel, config.order + 1, config.kernel.frame.point_count
    for _, slot in ipairs(kernel.slots) do
      config.layouts[slot.name] = slot.count and layout_of(slot)
    end
    local traced = trace(config, {
      type = "real", splat = "%s", unroll = "#pragma unroll", by_component = true,
      output = function(i) return ("results[%d * POINTS + q]"):format(i - 1) end,
    })
    local slices = math.max(1, points // (n * n))
    local scalars = n * n * n * kernel.components * (kernel.copies + slices) + traced.spread_rows * n * (points | 1)
      + #kernel.loose.outputs * points
    local plan = {
      width = 1, per_block = config.knobs.cells, threads = config.knobs.cells * points, resident = false,
      shared_bytes = config.knobs.cells * scalars * config.real_bytes, bytes = cells.continuous_bytes(config),
      scatters = kernel.slots[#kernel.slots].name == "out", useful_flops = traced.flops, executed_flops = traced.flops,
    }
    plan.text = source({
      points = points, slices = slices, scalars = scalars, launch = launcher(config, plan),
      pointers = cells.tile_pointers(config, code.scalar, function() return "" end),
      entries = cells.thread_entries(config),
    }, plan, traced, config)
    return plan
  end,
}
