-- Given points on a CPU: each lane is a packet, and a loop goes over its points.
local continuous = require("schedules.pieces.continuous")
local lanes = require("schedules.pieces.lanes")
local template = require("template")
local trace = require("schedules.pieces.loose")

local body = template [[
enum { N = ${order + 1} };
% if scatters then
vec sums[TARGETS * EACH] = {0};
% end
${loop.before}
for (int q = 0; q < ${kernel.frame.point_count}; q++) {
  __attribute__((unused)) vec line[${rows}][N];
  {
    ${basis.before}
    ${basis.body}
  }
  for (int copy = 0; copy < ${kernel.copies}; copy++) {
    ${contractions}
    % for i = 1, #kernel.loose.outputs do
    vec out${i};
    % end
    ${loop.body}
    % for _, spread in ipairs(spreads) do
    for (int k = 0; k < ${spread.count}; k++) {
      #pragma GCC unroll 9
      for (int j = 0; j < ${spread.count}; j++) {
        % for g, group in ipairs(spread.groups) do
        vec across${g} = {0};
        % for _, term in ipairs(group.terms) do
        across${g} += out${term.output} * line[${term.z}][k] * line[${term.y}][j];
        % end
        % end
        #pragma GCC unroll 9
        for (int i = 0; i < ${spread.count}; i++) {
          % for g, group in ipairs(spread.groups) do
          sums[((k * N + j) * N + i) * EACH + copy + ${spread.component}] += across${g} * line[${group.row}][i];
          % end
        }
      }
    }
    % end
  }
}
]]

---@type Schedule
return {
  knobs = continuous.knobs,

  emit = function(config)
    lanes.lay_out(config)
    local traced = trace(config, {
      type = "vec", unroll = config.order < 5 and "#pragma GCC unroll 5" or "",
      output = function(i) return "out" .. i end,
    })
    return lanes.plan(config, {
      body = body({ scatters = continuous.scatters(config.kernel) }, traced, config), result = "sums",
      tables = traced.tables, functions = traced.functions, flops = traced.flops,
    })
  end,
}
