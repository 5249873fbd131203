-- A derivative that is computed again from a point's state, which takes fewer bytes than its entries may. The point
-- keeps its inverse Jacobian, the inputs that the derivative reads, the result of every call, and the reciprocal of
-- every divisor.
local calculus = require("calculus")
local code = require("code")
local expr = require("expr")

---@class Kept
---@field values Value[] what a point stores, of the form's inputs
---@field inputs Expr[] a direction over the reference state, what is stored, the parameters and the properties
---@field action Value[] the derivative along that direction, of those inputs
---@field entry fun(row: integer, column: integer): Value of the derivative, likewise

---@type table<string, fun(a: Value, b: Value): Value>
local ARITHMETIC = {
  negate = function(a) return -a end,
  ["+"] = function(a, b) return a + b end,
  ["-"] = function(a, b) return a - b end,
  ["*"] = function(a, b) return a * b end,
}

local UNIFORM, OF_POINT, OF_DIRECTION = 1, 2, 3

---@param uniform Expr[]
---@param direction Expr[]
---@return fun(value: Value): integer the most that it varies with
local function classifier(uniform, direction)
  local known = {} ---@type table<integer, integer>
  for class, symbols in pairs({ [UNIFORM] = uniform, [OF_DIRECTION] = direction }) do
    for _, symbol in ipairs(symbols) do
      known[expr.parts(symbol)] = class
    end
  end
  local function class_of(value)
    local id, operation, left, right = expr.parts(value)
    known[id] = known[id] or left and math.max(class_of(left), class_of(right or left))
      or operation == "constant" and UNIFORM or OF_POINT
    return known[id]
  end
  return class_of
end

---The derivative of a square is a product added to itself. A uniform factor can be doubled once for all points.
---@param a Value
---@param b Value
---@param class_of fun(value: Value): integer
---@return Value? sum if it is of that kind
local function doubled(a, b, class_of)
  local _, operation, left, right = expr.parts(a)
  if a ~= b or operation ~= "*" or not left or not right then
    return nil
  end
  return class_of(left) == UNIFORM and (2 * left) * right or class_of(right) == UNIFORM and left * (2 * right) or nil
end

---@param roots Value[]
---@param class_of fun(value: Value): integer
---@param keep fun(value: Value): Expr stores it
---@return Value[] roots in terms of what is stored
local function cut(roots, class_of, keep)
  local made = {} ---@type table<integer, Value>
  local function rebuild(value)
    local id, operation, left, right = expr.parts(value)
    local class, action = class_of(value), ARITHMETIC[operation]
    if not made[id] and left and operation == "/" and class ~= UNIFORM and expr.number(left) ~= 1 then
      made[id] = rebuild(left) * rebuild(1 / right)
    elseif not made[id] and class == OF_POINT and not action then
      made[id] = keep(value)
    elseif not made[id] and left and class ~= UNIFORM then
      local a, b = rebuild(left), rebuild(right or left)
      made[id] = operation == "+" and doubled(a, b, class_of) or action and action(a, b) or expr.call(operation, a, b)
    end
    return made[id] or value
  end
  return code.range(#roots, function(i) return rebuild(roots[i + 1]) end)
end

---@param traced Traced
---@param map Mapping
---@param determinant Value
---@return Kept
return function(traced, map, determinant)
  local values, symbols, uniform = {}, {}, code.joined(traced.parameters, traced.properties)
  local function keep(value)
    if expr.number(value) then
      return value
    end
    values[#values + 1], symbols[#values + 1] = value, expr.symbol("kept" .. #values, true)
    return symbols[#values]
  end
  -- The derivative is linear, so the direction and the result can each take the root of the measure, with the inverse
  -- Jacobian. The measure itself is then needed only by a term in the field's value.
  local root = expr.call("sqrt", map.measure)
  local K = code.range(3, function(i)
    return code.range(3, function(d) return keep(map.adjugate[i + 1][d + 1] * (root / determinant)) end)
  end)
  local scale, direction = expr.symbol("scale", true), calculus.symbols("direction", #traced.state)
  local physical = code.range(#direction, function(k)
    local first, d = k - k % 4 + 1, k % 4
    return d == 0 and scale * direction[first]
      or K[1][d] * direction[first + 1] + K[2][d] * direction[first + 2] + K[3][d] * direction[first + 3]
  end)
  local change = calculus.symbols("change", #direction)
  local f = cut(calculus.along(traced.results, traced.state, change), classifier(uniform, change), keep)
  f = expr.substitute(f, change, physical)
  local action = code.range(#f, function(k)
    local first, i = k - k % 4 + 1, k % 4
    return i == 0 and scale * f[first] or K[i][1] * f[first + 1] + K[i][2] * f[first + 2] + K[i][3] * f[first + 3]
  end)
  if calculus.nodes_of(action)[expr.parts(scale)] then
    action = expr.substitute(action, { scale }, { keep(root) })
  end
  return {
    values = map.place(values), inputs = code.joined(direction, symbols, uniform), action = action,
    entry = function(row, column) return expr.forward({ action[row] }, { direction[column] }, { 1 })[1] end,
  }
end
