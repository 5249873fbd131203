-- Sweeps on a GPU: a thread takes a line, and a block some cells, whose buffers are in shared memory.
-- Each sweep numbers its lines afresh, so the threads that it does not need are whole waves.
local SweepLine = require("schedules.pieces.line")
local cells = require("schedules.pieces.cells")
local code = require("code")
local continuous = require("schedules.pieces.continuous")
local frames = require("kernels.pieces.frames")
local gpu = require("schedules.pieces.gpu")
local pad = require("schedules.pieces.banks")
local template = require("template")

local source = template [=[
${functions}
${tables}

static __global__ void __launch_bounds__(${threads}, ${target.occupancy_bound(threads, blocks)})
${prefix}(${parameters}, int64_t first, int64_t last) {
  % if kernel.buffers > 0 then
  extern __shared__ __align__(16) unsigned char kerf_shared[];
  % end
  const int64_t start = first + (int64_t)blockIdx.x * ${knobs.cells};
  const unsigned count = last - start < ${knobs.cells} ? last - start : ${knobs.cells};
  % if layouts.factors and knobs.prefetch == "yes" then
  % local each, size = 128 // real_bytes, layouts.factors.tile_size
  for (unsigned i = threadIdx.x * ${each}; i < count * ${size}; i += ${threads * each})
    fetch_line(factors + start * ${size} + i);
  % end
  % for i, sweep in ipairs(sweeps) do
  % local lines = sweep.counts[1] * sweep.counts[2]
  % if i > 1 then
  __syncthreads();
  % end

  if (threadIdx.x < count * ${lines * kernel.copies}) { /* ${sweep.title}. */
    [[maybe_unused]] const unsigned copy = threadIdx.x % ${kernel.copies}, own = threadIdx.x / ${lines * kernel.copies},
      line = threadIdx.x / ${kernel.copies} % ${lines}, a = line % ${sweep.counts[1]}, b = line / ${sweep.counts[1]};
    % if kernel.buffers > 0 then
    [[maybe_unused]] real *const at =
      (real *)kerf_shared + (own * ${strides.cell} + b * ${sweep.steps[2]} + a * ${sweep.steps[1]} + copy);
    % end
    ${sweep.loop.before}
    ${sweep.loop.body}
  }
  % end
}

${launch}
]=]

---@class ThreadLine: SweepLine
local ThreadLine = SweepLine:derive()

function ThreadLine:entry(slot, index, component)
  local layout, own = self.config.layouts[slot.name], slot.at_points or slot.scalar == "i32"
  local node = slot.scalar == "i32" and index * self.counts[1] * self.counts[2] or index
  local line = slot.scalar == "i32" and layout.components > 1 and " + line * " .. layout.components or " + line"
  self.scope:declare(false, "%s%s *const %s_own = %s + (start + own) * %d%s;", slot.access == "read" and "const " or "",
    code.scalar(slot), slot.name, slot.name, layout.tile_size, own and line or "")
  return ("%s_own[%d]"):format(slot.name, layout.node_offsets[node + 1] + layout.component_offsets[component + 1])
end

---@param k integer along z
---@param component integer
---@param name string of the slot that has its number
---@return string entry
---@return string? first of its field at the node, which is negative if it has none
function ThreadLine:node(k, component, name)
  local kernel = self.config.kernel
  local indices = { name = name, scalar = "i32", access = "read" } ---@type any
  if kernel.fields then
    local field = frames.field_of(kernel, component)
    self.scope:declare(true, "const int32_t node%d_%d = %s;", k, field, self:entry(indices, k, field))
    local first = ("node%d_%d"):format(k, field)
    return ("(%s < 0 ? 0 : %s) + %d"):format(first, first, component - kernel.fields[field + 1].first), first
  end
  self.scope:declare(true, "const int64_t node%d = (int64_t)%s * %d + copy;", k, self:entry(indices, k, 0),
    kernel.components * kernel.copies)
  return ("node%d + %d"):format(k, component)
end

function ThreadLine:gather(component)
  return code.range(self.counts[1], function(k)
    return self.scope:load(true, ("u%d_%d"):format(k, component), "u[%s]", (self:node(k, component, "indices")))
  end)
end

function ThreadLine:scatter(component, values)
  local knobs, order = self.config.knobs, #values - 1
  local indices = self.config.layouts.targets and "targets" or "indices"
  for i, value in ipairs(values) do
    local name, node, first = ("sum%d_%d"):format(i - 1, component), self:node(i - 1, component, indices)
    local add = (knobs.scatter == "atomic" and "atomicAdd(out + %s, %s);" or "out[%s] += %s;"):format(node, name)
    if knobs.inside == "store" and i > 1 and i <= order then
      self.scope:declare(false, "const bool inside = a > 0 && a < %d%s;", order,
        self.counts[2] > 1 and " && b > 0 && b < " .. order or "")
      add = ("if (inside)\n  out[%s] = %s;\nelse\n  %s"):format(node, name, add)
    end
    add = first and ("if (%s >= 0)\n  %s"):format(first, add) or add
    self.scope:emit(("const real %s = @;\n%s"):format(name, add), value)
  end
end

---Factors lie [cell][x][factor][z][y], so that neighbouring threads read neighbouring addresses.
---@param slot Slot
---@param n integer points along an edge
---@return Layout
local function layout_of(slot, n)
  local layout = cells.lanes(slot.count, slot.components, 1)
  if slot.at_points then
    local lines = slot.count // n
    layout.node_offsets = code.range(slot.count, function(q) return q % n * slot.components * lines + q // n end)
    layout.component_offsets = code.range(slot.components, function(f) return f * lines end)
  end
  return layout
end

---@param kernel Kernel
---@return integer threads of a cell, which suffice for the sweep with the most lines
local function cell_threads(kernel)
  local nodes, rows, points = SweepLine.buffer_size(kernel)
  return rows * math.max(nodes, points) * kernel.copies
end

---The count of cells that best fills whole waves, in a block of about four.
---@param lines integer threads a cell
---@param most integer
---@param wave integer its width
---@return integer
local function best_cells(lines, most, wave)
  local best, fullest = math.max(1, math.min(most, (4 * wave + lines // 2) // lines)), 0
  for count = math.floor(2.4 * wave) // lines + 1, math.min(most, math.floor(4.6 * wave) // lines) do
    local fill = count * lines / code.round_up(count * lines, wave)
    best, fullest = fill > fullest and count or best, math.max(fill, fullest)
  end
  return best
end

-- The fastest registers a thread on an H100, by order. Stored factors are loaded far ahead.
local REGISTERS = {
  factors = { 96, 96, 96, 96, 128, 168, 168, 128 },
  nodes = { 96, 96, 96, 96, 128, 128, 128, 128 },
  light = { 64, 64, 64, 64, 64, 80, 80, 80 },
}

---A solid's Jacobian fits 12 waves on an H100 with few spills or none, up to 5 points along an edge.
---@param config Configuration
---@return boolean
local function is_small_solid(config)
  local kernel = config.kernel
  return config.target.api == "cuda" and kernel.geometry == "stored" and kernel.components == 3
    and kernel.slots[1].name == "u" and kernel.buffers == 9 and kernel.extents.points <= 5
end

---@param kernel Kernel
---@param order integer
---@return integer
local function best_registers(kernel, order)
  local class = kernel.geometry == "nodes" and "nodes"
    or kernel.geometry == "stored" and kernel.copies == 1 and kernel.buffers > 1 and "factors" or "light"
  return kernel.components > 1 and 255 or REGISTERS[class][order]
end

---@type Schedule
return {
  knobs = function(config)
    local kernel, nodes, rows, points = config.kernel, SweepLine.buffer_size(config.kernel)
    local lines = cell_threads(kernel)
    local bytes = nodes * rows * points * kernel.copies * math.max(1, kernel.buffers) * config.real_bytes
    local is_solid = is_small_solid(config)
    local count = best_cells(lines, (is_solid and 45000 or 36000) // bytes, config.target.wave_width)
    return continuous.knobs(config, {
      { name = "cells", from = 1, to = math.max(1, 1024 // lines), default = count },
      { name = "registers", from = 32, to = 255, default = is_solid and 168 or best_registers(kernel, config.order) },
      gpu.prefetch_knob(config, kernel.copies > 1 or points > 9),
    })
  end,

  emit = function(config)
    local kernel, knobs = config.kernel, config.knobs
    for _, slot in ipairs(kernel.slots) do
      config.layouts[slot.name] = slot.over and layout_of(slot, kernel.extents.points)
    end
    local strides = pad(config, { copies = kernel.copies, SweepLine.buffer_size(kernel) })
    local traced = ThreadLine:trace(config, "real", strides)
    local plan = continuous.block_plan(config, {
      threads = code.round_up(knobs.cells * cell_threads(kernel), config.target.wave_width),
      shared_bytes = kernel.buffers * strides.buffer * config.real_bytes,
    }, traced.flops)
    plan.text = (config.target.fetch_line or "") .. "\n" .. source({
      strides = strides, launch = gpu.launcher(config, plan), blocks = gpu.resident_blocks(config, plan.threads),
    }, plan, traced, config)
    return plan
  end,
}
