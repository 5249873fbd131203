-- Quadrilaterals and hexahedra on a GPU, by sum factorization. A cell has a thread for each line of an
-- axis, which also takes the flux at both ends of that line. The last axis stays in registers from
-- the loads to the finish, and the others pass through shared memory.
local AxisPoint = require("schedules.pieces.axis_point")
local Scope = require("schedules.pieces.scope")
local cells = require("schedules.pieces.cells")
local code = require("code")
local gpu = require("schedules.pieces.gpu")
local jobs = require("schedules.pieces.axis_jobs")
local pad = require("schedules.pieces.banks")
local template = require("template")

local source = template [=[
enum { N = ${n}, LINES = ${lines}, CELLS = ${knobs.cells}, CHANNELS = ${kernel.channels}, WIDTH = 1 };
/* In shared memory: [buffer][channel][cell][z][y][x]. */
enum { BUFFER = ${strides.buffer} };
typedef ${single and "float2" or "double2"} pair;

${target.streaming}

${target.fetch_line or {}}

/* By view: where the first node has its components along the two edges, and the steps along those. */
${views}
% for _, way in ipairs(ways) do

static __device__ __forceinline__ void ${way.name}(const real *from, int in, real *to, int out) {
  ${way.body}
}
% end

static __global__ void __launch_bounds__(CELLS * LINES, ${target.occupancy_bound(threads, blocks)})
${prefix}(${parameters}, int64_t first, int64_t last) {
  extern __shared__ __align__(16) unsigned char kerf_shared[];
  [[maybe_unused]] const int own = threadIdx.x / LINES, j = threadIdx.x % LINES, a = j % N, b = j / N;
  /* Threads beyond the last cell do that one again. */
  const int64_t wanted = first + (int64_t)blockIdx.x * CELLS + own, tile = wanted < last ? wanted : last - 1;
  ${pointers}
  % for d, axis in ipairs(axes) do
  [[maybe_unused]] real *const line${d} = (real *)kerf_shared + (own * ${strides.cell} + ${axis.start});
  % end
  % for _, slot in ipairs(fetched) do
  for (int i = j * ${128 // real_bytes}; i < ${layouts[slot.name].tile_size}; i += LINES * ${128 // real_bytes})
    fetch_line(${slot.name}_tile + i);
  % end
  [[maybe_unused]] real x[CHANNELS][${sum_count}][N], ends[${#element.faces}][CHANNELS][2];
  [[maybe_unused]] real sums[CHANNELS][${sum_count}][N] = {};
  % for _, step in ipairs(steps) do

  % if step.waits then
  __syncthreads();
  % end
  { /* ${step.title}. */
    ${step.loop.before}
    % if step.over then
    #pragma unroll
    for (int ${step.over} = 0; ${step.over} < ${step.over == "k" and "N" or "CHANNELS"}; ${step.over}++) {
      ${step.loop.body}
    }
    % else
    ${step.loop.body}
    % end
    ${step.loop.after}
  }
  % end
}

${launch}
]=]

---@class Step
---@field title string
---@field loop Loop
---@field over? "k"|"channel"
---@field waits? boolean for the block's other threads, before it starts

---@class AxisPlan
---@field config Configuration
---@field jobs Job[][]
---@field axes { start: string, step: integer }[] in shared memory
---@field staged table<integer, integer> the buffer of each operand that the earlier axes read
---@field outputs table<Job, integer> the buffer of each of their jobs
---@field buffers integer
---@field steps Step[]
---@field flops integer of a thread
local AxisPlan = {}
AxisPlan.__index = AxisPlan

---A job writes over its operand, unless another reads that too.
function AxisPlan:allot_buffers()
  local readers = {}
  local function take()
    self.buffers = self.buffers + 1
    return self.buffers - 1
  end
  for d = 1, #self.axes - 1 do
    for _, job in ipairs(self.jobs[d]) do
      local operand = job.line and job.line.operand
      if operand then
        self.staged[operand], readers[operand] = self.staged[operand] or take(), (readers[operand] or 0) + 1
      end
    end
  end
  for d = 1, #self.axes - 1 do
    for _, job in ipairs(self.jobs[d]) do
      self.outputs[job] = job.line and readers[job.line.operand] == 1 and self.staged[job.line.operand] or take()
    end
  end
  self.buffers = math.max(self.buffers, self.config.kernel.weighing and cells.SUMS or 0)
end

---@param d integer an axis
---@param buffer integer
---@param k integer|string
---@param channel? integer by default, the loop's
---@return string
function AxisPlan:shared(d, buffer, k, channel)
  return ("line%d[(%d * CHANNELS + %s) * BUFFER + %s * %d]")
    :format(d, buffer, channel or "channel", k, self.axes[d].step)
end

---@param step Step
function AxisPlan:add(step)
  local turns = step.over == "k" and self.config.order + 1 or step.over and self.config.kernel.channels or 1
  self.steps[#self.steps + 1], self.flops = step, self.flops + step.loop.flops(turns)
end

---@param title string
---@param face? integer
---@param visit fun(point: Point)
function AxisPlan:add_points(title, face, visit)
  local scope = Scope.new("real", self.config.single)
  visit(AxisPoint:derive({ config = self.config, scope = scope, face = face, stored = {} }))
  self:add({ title = title, loop = scope:close(), over = not face and "k" or nil })
end

---@param pass Pass
function AxisPlan:add_pass(pass)
  self:add_points(pass.face and "Face " .. pass.face or "The volume", pass.face, function(point)
    cells.evaluate(point, pass, function(channel, operand)
      local buffer = not pass.face and self.staged[operand]
      return pass.face and ("ends[%d][%d][%d]"):format(pass.face, channel, operand)
        or (buffer and self:shared(#self.axes, buffer, "k", channel) .. " = " or "")
          .. ("x[%d][%d][k]"):format(channel, operand)
    end)
  end)
end

---@param d integer
function AxisPlan:add_jobs(d)
  local is_last, passes = d == #self.axes, assert(self.config.kernel.passes)
  local loop = jobs.trace(self.config, "real", self.jobs[d], {
    operand = function(input, k)
      local face = passes[input.pass].face
      return face and ("ends[%d][channel][%d]"):format(face, input.operand)
        or is_last and ("x[channel][%d][%d]"):format(input.operand, k) or self:shared(d, self.staged[input.operand], k)
    end,
    result = function(job, k)
      return (is_last and ("sums[channel][%d][%d]"):format(job.sum, k) or self:shared(d, self.outputs[job], k))
        .. " = @;"
    end,
  })
  self:add({ title = "The products along axis " .. d, loop = loop, over = "channel", waits = d == 1 })
end

---@param title string
---@param body string[] for each channel
---@param flops integer
---@param waits boolean
function AxisPlan:add_statements(title, body, flops, waits)
  local loop = { before = {}, body = body, after = {}, flops = function(turns) return turns * flops end }
  self:add({ title = title, loop = loop, over = "channel", waits = waits })
end

function AxisPlan:add_collection()
  local body = {}
  for d = 1, #self.axes - 1 do
    for _, job in ipairs(self.jobs[d]) do
      for k = 0, self.config.order do
        local term = self:shared(#self.axes, self.outputs[job], k)
        body[#body + 1] = ("sums[channel][%d][%d] += %s;"):format(job.sum, k, term)
      end
    end
  end
  self:add_statements("All the axes' sums", body, #body, #body > 0)
end

---The sums start and end in registers: in lines of the last axis at the nodes, and of the first at the points.
---@param way { name: string, flops: integer }
function AxisPlan:add_transform(way)
  local count = #self.axes
  for turn = 1, count do
    local d = way.name == "forward" and count + 1 - turn or turn
    self:add_statements(("Along axis %d, %s"):format(d, way.name), code.range(cells.SUMS, function(i)
      local own = ("sums[channel][%d], 1"):format(i)
      local shared = ("&%s, %d"):format(self:shared(d, i, 0), self.axes[d].step)
      return ("%s(%s, %s);"):format(way.name, turn == 1 and own or shared, turn == count and own or shared)
    end), cells.SUMS * way.flops, turn > 1)
  end
end

---The fluxes of the earlier axes come after the last axis's products, which free the volume's registers.
---@param ways table[]
function AxisPlan:trace(ways)
  local kernel, last = self.config.kernel, #self.axes
  local function sum(channel, i) return ("sums[%d][%d][k]"):format(channel, i) end
  for turn = 1, 2 do
    for _, pass in ipairs(kernel.passes) do
      if (not pass.face or pass.face // 2 + 1 == last) == (turn == 1) then
        self:add_pass(pass)
      end
    end
    for d = turn == 1 and last or 1, last + 1 - turn do
      if self.jobs[d][1] then
        self:add_jobs(d)
      end
    end
  end
  self:add_collection()
  if kernel.weighing then
    self:add_transform(ways[1])
    self:add_points("The points", nil, function(point) cells.weigh(point, sum) end)
    self:add_transform(ways[2])
  end
  if kernel.finish then
    self:add_points("The finish", nil, function(point) cells.finish(point, sum) end)
  end
end

---@param config Configuration
---@return table strides, table[] axes
local function lay_out_shared(config)
  local n, flat = config.order + 1, config.element.shape.dimension == 2
  local s = pad(config, { n, flat and 1 or n, n, copies = 1 })
  local function axis(step, a, b) return { step = step, start = ("a * %d + b * %d"):format(a, b) } end
  return s, flat and { axis(s.x, s.z, 0), axis(s.z, s.x, 0) }
    or { axis(s.x, s.y, s.z), axis(s.y, s.x, s.z), axis(s.z, s.x, s.y) }
end

-- The fastest on an H100, by order: cells and registers, for straight and for curved hexahedra.
local DEFAULTS = {
  { { 16, 128 }, { 7, 168 }, { 4, 168 }, { 1, 168 }, { 3, 255 }, { 1, 255 }, { 1, 255 }, { 1, 255 } },
  { { 16, 128 }, { 14, 128 }, { 4, 168 }, { 5, 168 }, { 3, 168 }, { 2, 255 }, { 1, 255 }, { 1, 255 } },
}

---@type Schedule
return {
  knobs = function(config)
    local lines = cells.face_nodes(config)
    local count, registers = table.unpack(DEFAULTS[config.kernel.weighing and 2 or 1][config.order])
    if config.element.shape.dimension == 2 then
      count, registers = 128 // lines, config.order > 3 and 168 or 96
    end
    local bytes = 5 * config.kernel.channels * #config.element.nodes * config.real_bytes * 5 // 4
    return {
      { name = "cells", from = 1, to = 1024 // lines,
        default = math.max(1, math.min(count, config.target.shared_bytes // bytes)) },
      { name = "registers", from = 32, to = 255, default = registers },
      gpu.prefetch_knob(config, not config.kernel.weighing and config.order < 7),
    }
  end,

  emit = function(config)
    local kernel, knobs, lines = config.kernel, config.knobs, cells.face_nodes(config)
    cells.lay_out(config, 1, lines, function(slot, count) return AxisPoint.layout(config, slot, count) end)
    local strides, axes = lay_out_shared(config)
    local self = setmetatable({
      config = config, jobs = jobs.of(config), axes = axes, staged = {}, outputs = {}, buffers = 0, steps = {},
      flops = 0,
    }, AxisPlan)
    local ways, fetched = {}, {}
    for i, name in ipairs(kernel.weighing and { "forward", "backward" } or {}) do
      local body, flops = jobs.transform(config, "real", kernel.weighing[name])
      ways[i] = { name = name, body = body, flops = flops }
    end
    for _, slot in ipairs(knobs.prefetch == "yes" and kernel.slots or {}) do
      fetched[#fetched + 1] = slot.once and slot.access == "read" and slot.over ~= "faces" and slot or nil
    end
    self:allot_buffers()
    self:trace(ways)
    local plan = {
      width = 1, per_block = knobs.cells, threads = knobs.cells * lines, resident = false,
      shared_bytes = self.buffers * kernel.channels * strides.buffer * config.real_bytes,
      useful_flops = self.flops * lines, executed_flops = self.flops * lines,
    }
    plan.text = source({
      n = config.order + 1, lines = lines, strides = strides, axes = axes, ways = ways, steps = self.steps,
      fetched = fetched, views = AxisPoint.table(config), sum_count = cells.SUMS, launch = gpu.launcher(config, plan),
      pointers = cells.tile_pointers(config, code.scalar), blocks = gpu.resident_blocks(config, plan.threads),
    }, plan, config)
    return plan
  end,
}
