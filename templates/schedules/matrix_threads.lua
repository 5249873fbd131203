-- Element matrices on a GPU. A block's threads take a point each, and leave its factors in shared memory.
-- Then each takes a column, and keeps some of its rows in registers, so neighbours write side by side.
local cells = require("schedules.pieces.cells")
local code = require("code")
local continuous = require("schedules.pieces.continuous")
local gpu = require("schedules.pieces.gpu")
local template = require("template")
local trace = require("schedules.pieces.dense")
local trace_columns = require("schedules.pieces.columns")

local THREADS, SUMS = 128, 42

local source = template [=[
enum { CELLS = ${knobs.cells}, THREADS = ${threads}, NODES = ${nodes}, ROWS = ${knobs.rows} };
${functions}
${tables}
${basis}

static __global__ void __launch_bounds__(THREADS) ${prefix}(${parameters}, int64_t first, int64_t last) {
  extern __shared__ __align__(16) unsigned char kerf_shared[];
  const int64_t start = first + (int64_t)blockIdx.x * CELLS;
  const int count = last - start < CELLS ? last - start : CELLS;
  for (int item = threadIdx.x; item < count * POINTS; item += THREADS) {
    [[maybe_unused]] const int q = item % POINTS;
    [[maybe_unused]] real *const factors_tile = (real *)kerf_shared + item / POINTS * STRIDE;
    const int64_t tile = start + item / POINTS;
    ${pointers}
    ${loop.before}
    ${interpolation}
    ${loop.body}
  }
  __syncthreads();
  for (int item = threadIdx.x; item < count * NODES; item += THREADS) {
    const int column = item % NODES;
    [[maybe_unused]] const real *const factors_tile = (real *)kerf_shared + item / NODES * STRIDE;
    real *const matrix = matrices + (start + item / NODES) * ${layouts.matrices.tile_size};
    % for component, own in ipairs(columns) do
    for (int top = 0; top < NODES; top += ROWS) {
      real sums[ROWS][COMPONENTS] = {};
      #pragma unroll 1
      for (int q = 0; q < POINTS; q++) {
        ${own.trial}
        #pragma unroll
        for (int i = 0; i < ROWS; i++)
          if (const int row = top + i; NODES % ROWS == 0 || row < NODES) {
            ${own.test}
          }
      }
      #pragma unroll
      for (int i = 0; i < ROWS; i++)
        for (int c = 0, row = top + i; c < COMPONENTS && row < NODES; c++)
          matrix[${place(component - 1)}] = sums[i][c];
    }
    % end
  }
}

${launch}
]=]

---It is odd, so that the cells of a wave read other banks.
---@param config Configuration
---@return integer scalars of shared memory for each cell
local function stride_of(config)
  return config.kernel.frame.point_count * config.kernel.matrix.factors | 1
end

---@type Schedule
return {
  knobs = function(config)
    local nodes, fitting = assert(config.kernel.nodes), 32 * 1024 // (stride_of(config) * config.real_bytes)
    local chunks = code.round_up(nodes * config.kernel.components, SUMS) // SUMS
    return {
      { name = "cells", from = 1, to = 128, default = math.max(1, math.min(THREADS // nodes, fitting)) },
      { name = "rows", from = 1, to = nodes, default = code.round_up(nodes, chunks) // chunks },
    }
  end,

  emit = function(config)
    continuous.lay_out(config, 1)
    local traced = trace(config, { type = "real", nodal = "u[(int64_t)indices_tile[node] * COMPONENTS + %d]" })
    local columns = trace_columns(config, "real")
    local flops = traced.flops + columns.product_flops
    local plan = {
      width = 1, per_block = config.knobs.cells, threads = THREADS, resident = false,
      shared_bytes = config.knobs.cells * stride_of(config) * config.real_bytes, useful_flops = flops,
      executed_flops = flops,
    }
    table.insert(traced.tables, ("enum { STRIDE = %d };"):format(stride_of(config)))
    plan.text = source({
      launch = gpu.launcher(config, plan), pointers = cells.tile_pointers(config, code.scalar),
    }, plan, traced, columns, config)
    return plan
  end,
}
