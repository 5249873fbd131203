-- Dense frames on a CPU: each lane is a cell, and a loop goes over the points.
local lanes = require("schedules.pieces.lanes")
local template = require("template")
local trace = require("schedules.pieces.dense")

local body = template [[
% local outputs = kernel.dense.outputs
% if kernel.slots[#kernel.slots].name == "out" then
vec sums[TARGETS * EACH] = {0};
% end
${loop.before}
for (int copy = 0; copy < ${kernel.copies}; copy++)
  for (int q = 0; q < ${kernel.frame.point_count}; q++) {
    % for i = 1, #inputs do
    vec in${i} = {0};
    % end
    % if inputs[1] then
    for (int node = 0; node < NODES; node++) {
      const real *const m = ${from.name} + (q * NODES + node) * ${#from.axes};
      % for i, input in ipairs(inputs) do
      in${i} += ${input.entry} * field[node * EACH + copy + ${input.component}];
      % end
    }
    % end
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
  knobs = function()
    return { lanes.SCATTER, { name = "inside", values = { "add" }, default = "add" } }
  end,

  emit = function(config)
    lanes.lay_out(config)
    local traced = trace(config, {
      type = "vec", splat = "SPLAT(%s)", output = function(i) return "out" .. i end,
    })
    return lanes.plan(config, {
      body = body(traced, config), result = "sums", tables = traced.tables, functions = traced.functions,
      flops = traced.flops,
    })
  end,
}
