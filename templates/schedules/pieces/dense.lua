-- What the schedules of dense frames share: the statements for point q of one cell.
local Scope = require("schedules.pieces.scope")
local calls = require("schedules.pieces.calls")
local code = require("code")
local expr = require("expr")

---@class DensePoint: Line
---@field config Configuration
---@field scope Scope
---@field tables table<string, number[]> the lists that `across` was given
---@field splat string a format that makes a scalar into a value
local DensePoint = {}
DensePoint.__index = DensePoint

---The few coordinates of a straight simplex stay in registers, and with them all that they give.
function DensePoint:value(slot, index, component)
  local varies = slot.at_points or slot.count > 4
  return self.scope:load(varies, ("%s%d_%d"):format(slot.name, index, component), "%s_tile[%s%d]", slot.name,
    slot.at_points and ("q * %d + "):format(slot.components) or "", index * slot.components + component)
end

function DensePoint:store(slot, _, component, value)
  self.scope:emit(("%s_tile[q * %d + %d] = %s;"):format(slot.name, slot.components, component,
    expr.number(value) and self.splat:format("@") or "@"), value)
end

function DensePoint.evaluate(_, roots, symbols, values)
  return expr.substitute(roots, symbols, values)
end

function DensePoint:across(_, name, list)
  self.tables[name] = list
  return self.scope:load(true, name .. "_q", self.splat, name .. "[q]")
end

function DensePoint:parameter(index)
  return self.scope:load(false, "parameter" .. index, self.splat, ("parameters[%d]"):format(index))
end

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
  local entries = {}
  for q, row in ipairs(found.matrices[1]) do
    for node = 1, #row do
      for _, axis in ipairs(found.axes) do
        entries[#entries + 1] = found.matrices[axis + 1][q][node]
      end
    end
  end
  return "/* [point][node][value or derivative] */\n"
    .. code.numbers(config.target.constant .. " real " .. found.name, entries, config.single)
end

---@class TracedDense
---@field loop Loop from the inputs `in1`, `in2` and so on, to the outputs
---@field inputs { component: integer, entry: string }[]
---@field sums string[] by component: what the point adds to a node, from `out1` and so on; or ""
---@field from DenseTable
---@field to DenseTable
---@field tables string[]
---@field functions string[]
---@field flops integer of a cell

---@param config Configuration
---@param spelling { type: string, splat: string, output?: fun(i: integer): string } the last for outputs
---@return TracedDense
return function(config, spelling)
  local kernel, scope = config.kernel, Scope.new(spelling.type, config.single)
  local dense = kernel.dense --[[@as Dense]]
  local point = setmetatable({ config = config, scope = scope, tables = {}, splat = spelling.splat }, DensePoint)
  local to = { name = "basis", matrices = dense.to, columns = {}, axes = {} }
  local from = dense.from == dense.to and to or { name = "first_basis", matrices = dense.from, columns = {}, axes = {} }
  local traced = { from = from, to = to, sums = code.range(kernel.components, function() return "" end) }
  traced.inputs = code.range(#dense.inputs, function(i)
    return { component = dense.inputs[i + 1].component, entry = entry(from, dense.inputs[i + 1]) }
  end)
  local values = dense.at(point, 0, code.range(#dense.inputs, function(i) return expr.symbol("in" .. i + 1, true) end))
  for i, channel in ipairs(dense.outputs) do
    local sum = traced.sums[channel.component + 1]
    scope:emit(("%s = %s;"):format(spelling.output(i), expr.number(values[i]) and spelling.splat:format("@") or "@"),
      values[i])
    traced.sums[channel.component + 1] = ("%s%s * out%d"):format(sum == "" and "" or sum .. " + ", entry(to, channel),
      i)
  end
  traced.loop = scope:close(true)
  traced.tables = calls.tables({ traced.loop }, config, point.tables)
  traced.tables[#traced.tables + 1] = to.axes[1] and definition(config, to)
  traced.tables[#traced.tables + 1] = from ~= to and definition(config, from) or nil
  traced.functions = calls.definitions({ traced.loop }, config, spelling.type == "vec")
  local points = kernel.frame.point_count
  local products = dense.to[1][1] and #dense.inputs * #dense.from[1][1] + #dense.outputs * #dense.nodes or 0
  traced.flops = kernel.copies * (traced.loop.flops(points) + 2 * points * products)
  return traced
end
