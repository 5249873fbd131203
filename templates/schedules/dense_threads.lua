-- Dense frames on a GPU. Neighbouring threads are cells, so a wave reads one entry of a matrix at a time.
-- A cell's workers take a point each, and then add those points to the nodes that each keeps in registers.
local cells = require("schedules.pieces.cells")
local code = require("code")
local continuous = require("schedules.pieces.continuous")
local frames = require("kernels.pieces.frames")
local gpu = require("schedules.pieces.gpu")
local template = require("template")
local trace = require("schedules.pieces.dense")

local source = template [=[
% local outputs, components = kernel.dense.outputs, kernel.components
enum { CELLS = ${knobs.cells}, WORKERS = ${knobs.workers}, POINTS = ${kernel.frame.point_count} };
enum { NODES = ${nodes}, TARGETS = ${targets}, EACH = ${components * kernel.copies} };
${functions}
${tables}
${entries.tables}

static __global__ void __launch_bounds__(CELLS * WORKERS)
${prefix}(${parameters}, int64_t first, int64_t last) {
  const int lane = threadIdx.x % CELLS, worker = threadIdx.x / CELLS;
  const int64_t cell = first + (int64_t)blockIdx.x * CELLS + lane, tile = cell < last ? cell : first;
  ${pointers}
  % if shared_bytes > 0 then
  extern __shared__ __align__(16) unsigned char kerf_shared[];
  [[maybe_unused]] real *const results = (real *)kerf_shared + lane;
  [[maybe_unused]] real *const field = results + ${#outputs} * WORKERS * CELLS;
  % end
  ${loop.before}
  for (int copy = 0; copy < ${kernel.copies}; copy++) {
    % if kernel.dense.inputs[1] then
    for (int node = worker; node < NODES; node += WORKERS)
      for (int c = 0; c < ${components}; c++)
        field[(node * ${components} + c) * CELLS] = u[${entries.gathered}];
    __syncthreads();
    % end
    % if outputs[1] then
    real sums[${kept}][${components}] = {};
    % end
    for (int round = 0; round < POINTS; round += WORKERS) {
      if (const int q = round + worker; q < POINTS && cell < last) {
        ${interpolation}
        ${loop.body}
      }
      % if outputs[1] then
      __syncthreads();
      for (int q = round; q < round + WORKERS && q < POINTS; q++) {
        % for i = 1, #outputs do
        const real out${i} = results[(${i - 1} * WORKERS + q - round) * CELLS];
        % end
        #pragma unroll
        for (int i = 0; i < ${kept}; i++)
          if (const int node = worker + i * WORKERS; node < TARGETS) {
            const real *const m = ${to.name} + (q * TARGETS + node) * ${#to.axes};
            % for c, sum in ipairs(sums) do
            ${sum == "" and {} or ("sums[i][%d] += %s;"):format(c - 1, sum)}
            % end
          }
      }
      __syncthreads();
      % end
    }
    % if outputs[1] then
    #pragma unroll
    for (int i = 0; i < ${kept}; i++)
      if (const int node = worker + i * WORKERS; node < TARGETS && cell < last)
        for (int c = 0; c < ${components}; c++) {
          ${entries.target}
          ${knobs.scatter == "atomic" and "atomicAdd(to, sums[i][c]);" or "*to += sums[i][c];"}
        }
    % end
  }
}

${launch}
]=]

---@param config Configuration
---@param workers integer
---@return integer bytes of shared memory for each cell
local function cell_bytes(config, workers)
  local kernel = config.kernel
  local nodes = kernel.dense.inputs[1] and frames.node_count(kernel.frame.shape, kernel.frame.gathered) or 0
  return (nodes * kernel.components + #kernel.dense.outputs * workers) * config.real_bytes
end

---@type Schedule
return {
  knobs = function(config)
    local kernel, count = config.kernel, assert(config.target.wave_width)
    local workers = math.min(kernel.frame.point_count, #kernel.dense.nodes * kernel.components > 64 and 16 or 8)
    while count > 1 and count * cell_bytes(config, workers) > 48 * 1024 do
      count = count // 2
    end
    count = workers < 4 and count == config.target.wave_width and 64 or count
    return continuous.knobs(config, {
      { name = "cells", from = 1, to = 128, default = count },
      { name = "workers", from = 1, to = 32, default = workers },
    })
  end,

  emit = function(config)
    local kernel, knobs = config.kernel, config.knobs
    continuous.lay_out(config, 1)
    local traced = trace(config, {
      type = "real", nodal = ("field[(node * %d + %%d) * CELLS]"):format(kernel.components),
      output = function(i) return ("results[(%d * WORKERS + worker) * CELLS]"):format(i - 1) end,
    })
    local plan = continuous.block_plan(config, {
      threads = knobs.cells * knobs.workers, shared_bytes = knobs.cells * cell_bytes(config, knobs.workers),
    }, traced.flops)
    local targets = #kernel.dense.nodes
    plan.text = source({
      nodes = frames.node_count(kernel.frame.shape, kernel.frame.gathered), targets = targets,
      kept = code.round_up(targets, knobs.workers) // knobs.workers, launch = gpu.launcher(config, plan),
      pointers = cells.tile_pointers(config, code.scalar),
      entries = continuous.thread_entries(config),
    }, plan, traced, config)
    return plan
  end,
}
