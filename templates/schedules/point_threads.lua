-- Given points on a GPU. A thread takes a point, and leaves its results and its rows of the basis in shared memory.
-- Then a thread takes a patch of nodes and a slice of the points, and last the slices are added up. A patch is a
-- plane if its sums fit in registers, since each value that is loaded then serves more products; or else a line.
local cells = require("schedules.pieces.cells")
local code = require("code")
local continuous = require("schedules.pieces.continuous")
local gpu = require("schedules.pieces.gpu")
local template = require("template")
local trace = require("schedules.pieces.loose")

local source = template [=[
% local outputs, components = #kernel.loose.outputs, kernel.components
% local fetches = target.fetch_line and layouts.factors and outputs > 0
enum { CELLS = ${knobs.cells}, POINTS = ${points}, N = ${order + 1}, NODES = N * N * N };
enum { EACH = ${components * kernel.copies}, LINES = ${lines}, PATCHES = N * N / LINES, SLICES = ${slices} };
/* Pairs of threads share a slice, and so their loads. Any odd patch comes after all the pairs. */
enum { PAIRED = PATCHES / 2 * 2, PITCH = ${pitch}, PATCH_PITCH = ${patch_pitch} };
${fetches and target.fetch_line or {}}
${functions}
${entries.tables}

static __global__ void __launch_bounds__(CELLS * POINTS, ${target.occupancy_bound(threads, blocks)})
${prefix}(${parameters}, int64_t first, int64_t last) {
  const int q = threadIdx.x % POINTS;
  const int64_t cell = first + (int64_t)blockIdx.x * CELLS + threadIdx.x / POINTS, tile = cell < last ? cell : first;
  ${pointers}
  extern __shared__ __align__(16) unsigned char kerf_shared[];
  [[maybe_unused]] real *const field = (real *)kerf_shared + threadIdx.x / POINTS * ${scalars};
  [[maybe_unused]] real *const rows = field + NODES * EACH, *const results = rows + ${spread_rows} * N * PITCH;
  [[maybe_unused]] real *const partial = rows + ${partial_start}, line[${rows}][N];
  % if fetches then
  for (int i = q * ${128 // real_bytes}; i < ${layouts.factors.tile_size}; i += POINTS * ${128 // real_bytes})
    fetch_line(factors_tile + i); /* The compiler loads them only after the contraction. */
  % end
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
  ${loop.before}
  for (int copy = 0; copy < ${kernel.copies}; copy++) {
    __syncthreads();
    % if outputs > 0 then
    #pragma unroll
    for (int i = 0; i < ${spread_rows} * N; i++)
      rows[i * PITCH + q] = line[i / N][i % N];
    % end
    if (cell < last) {
      ${contractions}
      ${loop.body}
    }
    % if outputs > 0 then
    __syncthreads();
    for (int round = 0; round < SLICES * PATCHES; round += POINTS) {
      const int item = round + q, odd = item - SLICES * PAIRED;
      const int patch = odd < 0 ? item % PAIRED : PAIRED, slice = odd < 0 ? item / PAIRED : odd;
      const int k = patch * LINES / N, first_j = patch * LINES % N;
      const bool works = item < SLICES * PATCHES && cell < last;
      real sums[LINES * N][${components}] = {};
      for (int point = slice; point < POINTS && works; point += SLICES) {
        const real *const row = rows + point, *const result = results + point;
        #pragma unroll
        for (int j = 0; j < LINES; j++) {
          % for _, spread in ipairs(spreads) do
          % for _, group in ipairs(spread.groups) do
          {
            % for t, term in ipairs(group.terms) do
            ${t == 1 and "real across =" or "across +="} result[${term.output - 1} * POINTS] *
              row[(${term.z} * N + k) * PITCH] * row[(${term.y} * N + first_j + j) * PITCH];
            % end
            #pragma unroll
            for (int i = 0; i < ${spread.count}; i++)
              sums[j * N + i][${spread.component}] += across * row[(${group.row} * N + i) * PITCH];
          }
          % end
          % end
        }
      }
      % if partial_start == 0 then
      __syncthreads(); /* The sums replace the rows. */
      % end
      if (works) {
        #pragma unroll
        for (int i = 0; i < LINES * N * ${components}; i++)
          partial[item * PATCH_PITCH + i] = sums[i / ${components}][i % ${components}];
      }
    }
    __syncthreads();
    for (int entry = q; entry < NODES * ${components} && cell < last; entry += POINTS) {
      const int node = entry / ${components}, c = entry % ${components}, patch = node / (LINES * N);
      const real *const own = partial + (patch < PAIRED ? patch : SLICES * PAIRED) * PATCH_PITCH;
      const int step = (patch < PAIRED ? PAIRED : 1) * PATCH_PITCH;
      real sum = 0;
      for (int slice = 0; slice < SLICES; slice++)
        sum += own[slice * step + entry % (LINES * N * ${components})];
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

-- A thread keeps the sums of a plane if there are so many at most.
local SUM_LIMIT = 36

---The pitches keep a half wave's accesses in different banks.
---@param config Configuration
---@param rows integer of the basis, that the transpose reads
---@return table<string, integer> sizes of the transpose, and of a packet's shared memory in scalars
local function sizes_of(config, rows)
  local kernel, n, points = config.kernel, config.order + 1, config.kernel.frame.point_count
  local lines = n * n * kernel.components <= SUM_LIMIT and points >= n * n and n or 1
  local patches, pitch = n * n // lines, lines > 1 and code.round_up(points + 4, 8) - 4 or points | 1
  local slices, patch_pitch = math.max(1, points // patches), lines * n * kernel.components | 1
  local staged = rows * n * pitch + #kernel.loose.outputs * points
  local partial_start = patches > points and staged or 0 -- later rounds still read the rows
  local partial = kernel.loose.outputs[1] and partial_start + slices * patches * patch_pitch or 0
  return {
    points = points, lines = lines, slices = slices, pitch = pitch, patch_pitch = patch_pitch,
    partial_start = partial_start, scalars = n * n * n * kernel.components * kernel.copies + math.max(staged, partial),
  }
end

-- The registers that a thread of a scalar operator needs on an H100, by order, with few spills or none.
local REGISTERS = { 64, 64, 80, 96 }

---@type Schedule
return {
  knobs = function(config)
    local points, output = config.kernel.frame.point_count, config.kernel.loose.outputs[1]
    local most_rows = output and 3 * (#output.axes + 1) * (config.kernel.fields and #config.kernel.fields or 1) or 0
    local fitting = 48 * 1024 // (sizes_of(config, most_rows).scalars * config.real_bytes)
    local is_scalar = config.kernel.components * config.kernel.copies == 1
    return continuous.knobs(config, {
      { name = "cells", from = 1, to = 1024 // points, default = math.max(1, math.min(4, 64 // points, fitting)) },
      { name = "registers", from = 32, to = 255, default = is_scalar and REGISTERS[config.order] or 255 },
    })
  end,

  emit = function(config)
    local kernel = config.kernel
    for _, slot in ipairs(kernel.slots) do
      config.layouts[slot.name] = slot.count and layout_of(slot)
    end
    local traced = trace(config, {
      type = "real", unroll = "#pragma unroll", by_component = true,
      output = function(i) return ("results[%d * POINTS + q]"):format(i - 1) end,
    })
    local sizes = sizes_of(config, traced.spread_rows)
    local plan = continuous.block_plan(config, {
      threads = config.knobs.cells * sizes.points,
      shared_bytes = config.knobs.cells * sizes.scalars * config.real_bytes,
    }, traced.flops)
    plan.text = source({
      launch = gpu.launcher(config, plan), blocks = gpu.resident_blocks(config, plan.threads),
      pointers = cells.tile_pointers(config, code.scalar),
      entries = continuous.thread_entries(config),
    }, sizes, plan, traced, config)
    return plan
  end,
}
