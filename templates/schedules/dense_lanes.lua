-- Dense frames on a CPU: each lane is a cell, and a loop goes over the points.
local continuous = require("schedules.pieces.continuous")
local lanes = require("schedules.pieces.lanes")
local template = require("template")
local trace = require("schedules.pieces.dense")

local body = template [[
% local outputs = kernel.dense.outputs
% if scatters then
vec sums[TARGETS * EACH] = {0};
% end
${loop.before}
for (int copy = 0; copy < ${kernel.copies}; copy++)
  for (int q = 0; q < ${kernel.frame.point_count}; q++) {
    ${interpolation}
    % for i = 1, #outputs do
    vec out${i};
    % end
    ${loop.body}
    % if outputs[1] then
    for (int node = 0; node < TARGETS; node++) {
      const real *const m = ${to.name} + (q * TARGETS + node) * ${#to.axes};
      % for c, sum in ipairs(sums) do
      ${sum == "" and {} or ("sums[node * EACH + copy + %d] += %s;"):format(c - 1, sum)}
      % end
    }
    % end
  }
]]

---@type Schedule
return {
  knobs = continuous.knobs,

  emit = function(config)
    lanes.lay_out(config)
    local traced = trace(config, {
      type = "vec", nodal = "field[node * EACH + copy + %d]", output = function(i) return "out" .. i end,
    })
    return lanes.plan(config, {
      body = body({ scatters = continuous.scatters(config.kernel) }, traced, config), result = "sums",
      tables = traced.tables, functions = traced.functions, flops = traced.flops,
    })
  end,
}
