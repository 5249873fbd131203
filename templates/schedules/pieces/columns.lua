-- What the schedules of element matrices share. A cell's factors at all its points lie in `factors_tile`.
-- For a column, each point multiplies them by the trial function, and that by every test function.
local code = require("code")
local frames = require("kernels.pieces.frames")
local template = require("template")

local basis = template [[
% local n = order + 1
enum { POINTS = ${kernel.frame.point_count}, FACTORS = ${matrix.factors}, COMPONENTS = ${kernel.components} };
${definitions}

/* A node's basis function at a point, for axis 0, or its derivative along an axis. */
static inline ${target.api and "__device__ " or ""}real shape_at(int q, int node, int axis) {
  % if matrix.line then
  real product = 1;
  for (int along = 1; along <= ${kernel.frame.shape.dimension}; along++, q /= ${count}, node /= ${n})
    product *= (axis == along ? line_slopes : line_values)[q % ${count} * ${n} + node % ${n}];
  return product;
  % else
  return shapes[(q * ${#matrix.tables[1][1]} + node) * ${#matrix.tables} + axis];
  % end
}
]]

---@param config Configuration
---@param name string
---@param matrices Matrix[]
---@return string
local function definition(config, name, matrices)
  return code.numbers(config.target.constant .. " real " .. name, code.interleaved(matrices), config.single)
end

---The statements for one component of the trial function.
---@class Column
---@field trial string[] at point q, for the node `column`
---@field test string[] add that to sums[i] for the node `row`
---@field flops integer[] of those two

---@param couplings Coupling[]
---@param type string
---@return Column
local function column_of(couplings, type)
  local column, declared = { trial = {}, test = {}, flops = { 0, 0 } }, {}
  local function shape(list, side, axis)
    if not declared[side .. axis] then
      declared[side .. axis] = true
      list[#list + 1] = ("const real %s%d = shape_at(q, %s, %d);"):format(side, axis, side, axis)
    end
    return side .. axis
  end
  for i, coupling in ipairs(couplings) do
    local sum = ""
    for _, term in ipairs(coupling.terms) do
      sum = ("%s%s%s * factors_tile[q * FACTORS + %d]"):format(sum, term.factor < 0 and " - " or sum ~= "" and " + "
        or " ", shape(column.trial, "column", term.axis), math.abs(term.factor) - 1)
    end
    table.insert(column.trial, ("const %s trial%d =%s;"):format(type, i, sum))
    local row = shape(column.test, "row", coupling.axis)
    table.insert(column.test, ("sums[i][%d] += %s * trial%d;"):format(coupling.component, row, i))
    column.flops = { column.flops[1] + 2 * #coupling.terms - 1, column.flops[2] + 2 }
  end
  return column
end

---@class TracedColumns
---@field basis string defines shape_at
---@field columns Column[]
---@field place fun(component: integer): string of sums[.][c] for `row` and `column`, in the slot `matrices`
---@field nodes integer
---@field product_flops integer of a cell

---@param config Configuration
---@param type string of a factor
---@return TracedColumns
return function(config, type)
  local kernel = config.kernel
  local matrix, frame = kernel.matrix --[[@as ElementMatrix]], kernel.frame --[[@as Frame]]
  local nodes, line = frames.node_count(frame.shape, frame.scattered), matrix.line
  local traced = { nodes = nodes, product_flops = 0 } ---@type any
  traced.basis = basis({
    matrix = matrix, count = line and #line.points,
    definitions = line and {
      definition(config, "line_values", { line.values }), definition(config, "line_slopes", { line.slopes }),
    } or definition(config, "shapes", assert(matrix.tables)),
  }, config)
  traced.columns = code.range(#matrix.columns, function(c)
    local column = column_of(matrix.columns[c + 1], type)
    local flops = column.flops[1] + nodes * column.flops[2]
    traced.product_flops = traced.product_flops + frame.point_count * nodes * flops
    return column
  end)
  function traced.place(component)
    return kernel.complex and "(row * NODES + column) * 2 + c"
      or ("((row * COMPONENTS + c) * NODES + column) * COMPONENTS + %d"):format(component)
  end
  return traced
end
