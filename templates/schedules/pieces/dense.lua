-- What the schedules of dense frames share: the statements for point q of one cell.
local DensePoint = require("schedules.pieces.dense_point")
local calls = require("schedules.pieces.calls")
local code = require("code")
local expr = require("expr")
local template = require("template")

local interpolation = template [[
% for i = 1, #inputs do
${type} in${i} = ${type == "vec" and "{0}" or "0"};
% end
% if inputs[1] then
for (int node = 0; node < NODES; node++) {
  const real *const m = ${from.name} + (q * NODES + node) * ${#from.axes};
  % for i, input in ipairs(inputs) do
  in${i} += ${input.entry} * ${nodal:format(input.component)};
  % end
}
% end
]]

---A table [point][node][axis] of the axes that some channels use.
---@class DenseTable
---@field name string
---@field matrices Matrix[]
---@field columns table<integer, integer> by axis
---@field axes integer[] by column

---@param found DenseTable
---@param channel Channel
---@return string its entry for a node, whose row is at `m`
local function entry(found, channel)
  return table.concat(code.range(#channel.axes, function(i)
    local axis = channel.axes[i + 1]
    if not found.columns[axis] then
      found.columns[axis], found.axes[#found.axes + 1] = #found.axes, axis
    end
    return ("m[%d]"):format(found.columns[axis])
  end), " * ")
end

---@param config Configuration
---@param found DenseTable
---@return string
local function definition(config, found)
  local matrices = code.range(#found.axes, function(i) return found.matrices[found.axes[i + 1] + 1] end)
  return "/* [point][node][value or derivative] */\n"
    .. code.numbers(config.target.constant .. " real " .. found.name, code.interleaved(matrices), config.single)
end

---@class TracedDense
---@field interpolation string from the nodes to the inputs `in1`, `in2` and so on
---@field loop Loop from those to the outputs
---@field sums string[] by component: what the point adds to a node, from `out1` and so on; or ""
---@field to DenseTable
---@field tables string[]
---@field functions string[]
---@field flops integer of a cell

---@class DenseSpelling
---@field type string of values
---@field nodal string the field at `node`, with a %d for the component
---@field output? fun(i: integer): string where that output goes

---@param config Configuration
---@param spelling DenseSpelling
---@return TracedDense
return function(config, spelling)
  local kernel, point = config.kernel, DensePoint.new(config, { type = spelling.type })
  local dense = kernel.dense --[[@as Dense]]
  local to = { name = "basis", matrices = dense.to, columns = {}, axes = {} }
  local from = dense.from == dense.to and to or { name = "first_basis", matrices = dense.from, columns = {}, axes = {} }
  local traced = { to = to, sums = code.range(kernel.components, function() return "" end) }
  local inputs = code.range(#dense.inputs, function(i)
    return { component = dense.inputs[i + 1].component, entry = entry(from, dense.inputs[i + 1]) }
  end)
  local values = dense.at(point, 0, code.range(#dense.inputs, function(i) return expr.symbol("in" .. i + 1, true) end))
  for i, channel in ipairs(dense.outputs) do
    local sum = traced.sums[channel.component + 1]
    point.scope:assign(spelling.output(i), values[i])
    traced.sums[channel.component + 1] = ("%s%s * out%d"):format(sum == "" and "" or sum .. " + ", entry(to, channel),
      i)
  end
  traced.interpolation = interpolation({ inputs = inputs, from = from }, spelling)
  traced.loop = point.scope:close(true)
  traced.tables = calls.tables({ traced.loop }, config, point.tables)
  traced.tables[#traced.tables + 1] = to.axes[1] and definition(config, to)
  traced.tables[#traced.tables + 1] = from ~= to and definition(config, from) or nil
  traced.functions = calls.definitions({ traced.loop }, config, spelling.type == "vec")
  local points = kernel.frame.point_count
  local products = dense.to[1][1] and #dense.inputs * #dense.from[1][1] + #dense.outputs * #dense.nodes or 0
  traced.flops = kernel.copies * (traced.loop.flops(points) + 2 * points * products)
  return traced
end
