-- Complex values for physics files. Each part is a number or an expression.
local expr = require("expr")

---@class Complex
---@field re Value
---@field im Value
---@operator add(Complex|Value): Complex
---@operator sub(Complex|Value): Complex
---@operator mul(Complex|Value): Complex
---@operator div(Complex|Value): Complex
local Complex = {}

local complex = {}

---@param value any
---@return boolean
function complex.is(value)
  return getmetatable(value) == Complex
end

---@param re Value
---@param im Value
---@return Complex
function complex.new(re, im)
  for i = 1, 2 do
    local kind = type(select(i, re, im))
    if kind ~= "number" and kind ~= "userdata" then
      error("a complex value has a real part and an imaginary one, and neither may be a " .. kind, 0)
    end
  end
  return setmetatable({ re = re, im = im }, Complex)
end

---@param value any
---@return Complex
function complex.of(value)
  return complex.is(value) and value or complex.new(value, 0)
end

---@param z Complex
---@return Complex
function complex.exp(z)
  local size = expr.call("exp", z.re)
  return complex.new(size * expr.call("cos", z.im), size * expr.call("sin", z.im))
end

---@param action fun(a: Complex, b: Complex): Value, Value
---@return fun(a: any, b: any): Complex
local function operator(action)
  return function(a, b) return complex.new(action(complex.of(a), complex.of(b))) end
end

Complex.__add = operator(function(a, b) return a.re + b.re, a.im + b.im end)
Complex.__sub = operator(function(a, b) return a.re - b.re, a.im - b.im end)
Complex.__unm = operator(function(a) return -a.re, -a.im end)
Complex.__mul = operator(function(a, b) return a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re end)

Complex.__div = operator(function(a, b)
  if expr.number(b.im) == 0 then
    return a.re / b.re, a.im / b.re
  end
  local inverse = 1 / (b.re * b.re + b.im * b.im)
  local quotient = a * complex.new(b.re * inverse, -b.im * inverse)
  return quotient.re, quotient.im
end)

---@param z Complex
---@param power any
---@return Complex
function Complex.__pow(z, power)
  local count = type(power) == "number" and math.abs(power) <= 64 and math.tointeger(power)
    or error("a complex value takes only a whole power, up to 64", 0)
  local product = complex.new(1, 0)
  for _ = 1, math.abs(count) do
    product = product * z
  end
  return count < 0 and complex.new(1, 0) / product or product
end

return complex
