-- Element matrices on a CPU: each lane is a cell.
local host = require("host")
local lanes = require("schedules.pieces.lanes")
local template = require("template")
local trace = require("schedules.pieces.dense")
local trace_columns = require("schedules.pieces.columns")

-- Of a thread's stack.
local FACTOR_BYTES = 4 << 20

local body = template [[
vec factors_tile[POINTS * FACTORS];
(void)factors_tile;
${loop.before}
for (int q = 0; q < POINTS; q++) {
  ${interpolation}
  ${loop.body}
}
% for component, own in ipairs(columns) do
for (int column = 0; column < NODES; column++) {
  vec sums[NODES][COMPONENTS] = {0};
  for (int q = 0; q < POINTS; q++) {
    ${own.trial}
    for (int row = 0, i = 0; row < NODES; row++, i++) {
      ${own.test}
    }
  }
  for (int row = 0; row < NODES; row++)
    for (int c = 0; c < COMPONENTS; c++)
      matrices_tile[${place(component - 1)}] = sums[row][c];
}
% end
]]

---@type Schedule
return {
  knobs = function() return {} end,

  emit = function(config)
    local kernel = config.kernel
    if kernel.frame.point_count * kernel.matrix.factors * config.target.vector_bytes > FACTOR_BYTES then
      host.refuse(config.prefix .. " has too many factors in a cell; use a lower order, or fewer components")
    end
    lanes.lay_out(config)
    local traced = trace(config, { type = "vec", nodal = "field[node * EACH + %d]" })
    local columns = trace_columns(config, "vec")
    table.insert(traced.tables, 1, columns.basis)
    return lanes.plan(config, {
      body = body(traced, columns, config), result = "matrices", tables = traced.tables, functions = traced.functions,
      flops = traced.flops + columns.product_flops,
    })
  end,
}
