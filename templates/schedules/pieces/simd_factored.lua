-- The products of the SIMD schedule on a quadrilateral or hexahedron: loops over the lines of each axis.
local cells = require("schedules.pieces.cells")
local jobs = require("schedules.pieces.axis_jobs")
local template = require("template")

local definition = template [[
NOINLINE void contract(const vec *restrict x, vec (*restrict sums)[${sum_count}]) {
  % for _, sum in ipairs(idle) do
  for (int node = 0; node < NODES; node++)
    sums[node][${sum}] = (vec){0};
  % end
  % for _, axis in ipairs(axes) do
  for (int j = 0; j < FACE_NODES; j++) {
    const int node = ${axis.start};
    ${axis.loop.body}
  }
  % end
}

% for _, way in ipairs(ways) do
INLINE void ${way.name}_line(const vec *from, int in, vec *to, int out) {
  ${way.body}
}

NOINLINE void ${way.name}(vec (*sums)[${sum_count}]) {
  % for _, axis in ipairs(axes) do
  for (int j = 0; j < FACE_NODES; j++)
    for (vec *at = sums[${axis.start}], *const end = at + ${sum_count}; at < end; at++)
      ${way.name}_line(at, ${sum_count * axis.step}, at, ${sum_count * axis.step});
  % end
}

% end
]]

local call = template [[
for (int channel = 0; channel < ${kernel.channels}; channel++) {
  ${statements}
}
]]

---@param config Configuration
---@param starts integer[] of each pass's operands
---@param list Job[]
---@param step integer from a node of a line to the next
---@param written table<integer, boolean> the sums that earlier axes gave to
---@return Loop
local function trace(config, starts, list, step, written)
  local loop = jobs.trace(config, "vec", list, {
    operand = function(input, k)
      local pass = config.kernel.passes[input.pass]
      local count = cells.operand_count(pass)
      local index = starts[input.pass] + k * step * count + input.operand
      return ("x[%s * %d + %d]"):format(pass.face and "j" or "node", count, index)
    end,
    result = function(job, k)
      return ("sums[node + %d][%d] %s= @;"):format(k * step, job.sum, written[job.sum] and "+" or "")
    end,
  })
  for _, job in ipairs(list) do
    written[job.sum] = true
  end
  return loop
end

---@param config Configuration
---@param starts integer[] of each pass's operands
---@return { definition: string, call: string, back: string, flops: integer } with the flops of a cell
return function(config, starts)
  local n, weighing = config.order + 1, config.kernel.weighing
  local axes, ways, idle, written, flops, step = {}, {}, {}, {}, 0, 1
  for d, list in ipairs(jobs.of(config)) do
    axes[d] = { step = step, start = ("j %% %d + j / %d * %d"):format(step, step, step * n) }
    axes[d].loop, step = trace(config, starts, list, step, written), step * n
    flops = flops + axes[d].loop.flops(1)
  end
  for sum = 0, cells.SUMS - 1 do
    idle[#idle + 1] = not written[sum] and sum or nil
  end
  for i, name in ipairs(weighing and { "forward", "backward" } or {}) do
    local body, count = jobs.transform(config, "vec", assert(weighing)[name])
    ways[i], flops = { name = name, body = body }, flops + count * cells.SUMS * #axes
  end
  local calls = { "contract(operands[channel], sums[channel]);", weighing and "forward(sums[channel]);" }
  return {
    definition = definition({ axes = axes, ways = ways, idle = idle, sum_count = cells.SUMS }),
    call = call({ statements = calls }, config),
    back = call({ statements = "backward(sums[channel]);" }, config),
    flops = flops * config.kernel.channels * cells.face_nodes(config),
  }
end
