-- Point q of one cell, as a Line, for the schedules that take the points one at a time.
local Scope = require("schedules.pieces.scope")
local expr = require("expr")

---@class DensePoint: Line
---@field config Configuration
---@field scope Scope
---@field tables table<string, number[]> the lists that `across` was given
---@field by_component? boolean
local DensePoint = {}
DensePoint.__index = DensePoint

---@param config Configuration
---@param spelling { type: string, by_component: boolean? } the last if a slot lies [component][q]
---@return DensePoint
function DensePoint.new(config, spelling)
  return setmetatable({
    config = config, scope = Scope.new(spelling.type, config.single), tables = {}, by_component = spelling.by_component,
  }, DensePoint)
end

---@param slot Slot
---@param index integer
---@param component integer
---@return string
function DensePoint:entry(slot, index, component)
  return ("%s_tile[%s]"):format(slot.name, not slot.at_points and index * slot.components + component
    or self.by_component and ("%d + q"):format(component * slot.count)
    or ("q * %d + %d"):format(slot.components, component))
end

---The few coordinates of a straight simplex stay in registers, and with them all that they give.
function DensePoint:value(slot, index, component)
  return self.scope:load(slot.at_points or slot.count > 4, ("%s%d_%d"):format(slot.name, index, component), "%s",
    self:entry(slot, index, component))
end

function DensePoint:store(slot, _, component, value)
  self.scope:assign(self:entry(slot, 0, component), value)
end

function DensePoint.evaluate(_, roots, symbols, values)
  return expr.substitute(roots, symbols, values)
end

function DensePoint:across(_, name, list)
  self.tables[name] = list
  return self.scope:load(true, name .. "_q", self.scope:splat("%s[q]"), name)
end

function DensePoint:parameter(index)
  return self.scope:load(false, "parameter" .. index, self.scope:splat("parameters[%d]"), index)
end

return DensePoint
