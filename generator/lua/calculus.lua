-- Derivatives for a physics file. A frozen value has none, so x - frozen(x) is zero and yet has the derivative
-- of x. A rule is then a Taylor series in such differences, which all vanish when the result is thawed.
local code = require("code")
local complex = require("complex")
local expr = require("expr")

local calculus = {}

---@param name string
---@param count integer
---@return Expr[]
function calculus.symbols(name, count)
  return code.range(count, function(i) return expr.symbol(name .. i, true) end)
end

---@param roots Value[]
---@return table<integer, boolean> whether they need each node, by its number from expr.parts
function calculus.nodes_of(roots)
  local seen, open = {}, code.joined(roots)
  while open[1] do
    local id, _, left, right = expr.parts(table.remove(open))
    if not seen[id] then
      seen[id], open[#open + 1], open[#open + 2] = true, left, right
    end
  end
  return seen
end

---@param condition Value
---@param positive Value
---@param otherwise Value
---@return Value
function calculus.choose(condition, positive, otherwise)
  return expr.call("when", condition, positive) + expr.call("unless", condition, otherwise)
end

---@param x Value
---@return Value
function calculus.abs(x)
  return calculus.choose(x, x, -x)
end

---@param value any a value, or lists of them
---@param change fun(entry: Value): Value
---@return any changed in the same shape, and with the same arithmetic
local function each(value, change)
  if type(value) ~= "table" then
    local changed = change(value)
    return expr.number(changed) or changed
  elseif complex.is(value) then
    return complex.new(each(value.re, change), each(value.im, change))
  end
  return setmetatable(code.range(#value, function(i) return each(value[i + 1], change) end), getmetatable(value))
end

---@param value any a value, or lists of them
---@return any
function calculus.frozen(value)
  return each(value, function(entry) return expr.call("frozen", entry) end)
end

---@param roots Value[]
---@param symbols Expr[]
---@param direction Value[]
---@return Expr[] derivatives that are ready to print, and so must not be differentiated again
function calculus.along(roots, symbols, direction)
  return expr.thaw(expr.forward(roots, symbols, direction))
end

---@param value Value
---@param seen table<integer, boolean>
---@return boolean whether its derivative passes through a choice
local function has_branch(value, seen)
  local id, operation, left, right = expr.parts(value)
  if seen[id] or operation == "frozen" or not left then
    return false
  end
  seen[id] = true
  return operation == "when" or operation == "unless" or has_branch(left, seen)
    or right ~= nil and has_branch(right, seen)
end

---The reverse mode shares its work between the inputs, but would multiply by the slope of a branch
---that is not taken, which need not be finite there.
---@param of Value
---@param by any an input, or lists of them
---@return any derivatives in the same shape
function calculus.derivative(of, by)
  local mode = has_branch(of, {}) and expr.forward or expr.reverse
  return each(by, function(input) return mode({ of }, { input --[[@as Expr]] }, { 1 })[1] end)
end

local depth = 0 -- of the calls of slope, each of which needs a symbol of its own

---@param f fun(x: Value): any a value, or lists of them
---@param x Value
---@return any derivative of f at x
function calculus.slope(f, x)
  if type(f) ~= "function" or type(x) ~= "number" and type(x) ~= "userdata" then
    error("slope and root take a function of one value, and a real value to start from", 0)
  end
  depth = depth + 1
  local by = { expr.symbol("argument" .. depth, true) }
  local result = f(by[1])
  depth = depth - 1
  return each(result, function(entry) return expr.substitute(expr.forward({ entry }, by, { 1 }), by, { x })[1] end)
end

---Traces f once, however many rows there are.
---@param f fun(x: Value[]): Value[]
---@param rows number[][] values of x
---@return number[][] values of f, with NaN for any that is not a number
function calculus.tabulate(f, rows)
  local by, found = {}, {}
  for i = 1, #(rows[1] or {}) do
    by[i] = expr.symbol("column" .. i, true)
  end
  local results = f(by)
  for k, row in ipairs(rows) do
    found[k] = {}
    for i, result in ipairs(expr.substitute(results, by, row)) do
      found[k][i] = expr.number(result) or (0 / 0)
    end
  end
  return found
end

local NEWTON_STEPS, ROOT_TOLERANCE = 8, 1e-10

---Newton's iterations are frozen. Two more with a frozen slope carry the first two derivatives of the implicit
---function. If it has not converged the result is not a number.
---@param f fun(x: Value): Value
---@param guess Value
---@return Value root
function calculus.root(f, guess)
  local x, step, slope = guess, 0, 1 ---@type Value, Value, Value
  for _ = 1, NEWTON_STEPS do
    slope = calculus.slope(f, x)
    step = f(x) / slope
    x = x - step
  end
  local excess = calculus.abs(step) - ROOT_TOLERANCE * (1 + calculus.abs(x))
  x, slope = calculus.frozen(x + expr.call("when", excess, expr.call("sqrt", -excess))), calculus.frozen(slope)
  for _ = 1, 2 do
    x = x - (f(x) - calculus.frozen(f(x))) / slope
  end
  return x
end

return calculus
