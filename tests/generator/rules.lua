-- How far spectral functions and roots miss closed forms. Each measure gives the value's miss, and then those of the
-- first and second derivatives.
local calculus = require("calculus")
local code = require("code")
local expr = require("expr")
local spectral = require("spectral")
local tensor = require("tensor")
local tensors = dofile("tests/generator/tensors.lua")

local rules, flat, identity = {}, tensors.flat, tensor.identity

local function symmetric(A)
  return (A + tensor.transpose(A)) / 2
end

-- `list` is of the inputs. The roots are differentiated along two more sets, which are drawn at random.
local function misses(found, expected, symbols, list)
  local count, worst = #symbols, { 0, 0, 0 }
  local one, two = calculus.symbols("one", count), calculus.symbols("two", count)
  local roots = { code.range(#found, function(i) return found[i + 1] - expected[i + 1] end) }
  roots[2] = expr.forward(roots[1], symbols, one)
  roots[3] = expr.forward(roots[2], symbols, two)
  for order, own in ipairs(roots) do
    local evaluate = tensors.evaluator(own, code.joined(symbols, one, two))
    for _, inputs in ipairs(list) do
      local directions = code.range(2 * count, function() return 2 * math.random() - 1 end)
      worst[order] = math.max(worst[order], tensors.miss(evaluate(inputs, directions)))
    end
  end
  return table.concat(worst, " ")
end

local SPECTRAL = {
  inverse = function(A)
    return flat(spectral.map(A, function(x) return 1 / (1 + x) end)), flat(tensor.inverse(identity + A))
  end,
  power = function(A)
    return flat(spectral.map(A, function(x) return x ^ 5 end)), flat(A * A * A * A * A)
  end,
  logarithm = function(A)
    return { spectral.sum(A, function(x) return expr.call("log1p", x) end) },
      { expr.call("log1p", tensor.volume_change(A)) }
  end,
}

function rules.spectral(name)
  local A, list = tensors.symbols("A"), {}
  for _, values in ipairs(tensors.spectra()) do
    for _, angle in ipairs({ 0, 1e-7, 1 }) do
      table.insert(list, flat(tensors.turned(tensors.diagonal(values), tensors.rotation(angle))))
    end
  end
  local found, expected = SPECTRAL[name](symmetric(A))
  return misses(found, expected, flat(A), list)
end

-- Jacobi's rotations converge slowest on these, or meet a zero or an underflow.
local HARD = {
  function() return tensors.noise(1) end,
  function() return tensors.noise(10 ^ (-200 * math.random())) end,
  function() return identity + tensors.noise(10 ^ (-16 * math.random())) end,
  function() return tensor.tensor(function() return math.random(-2, 2) / 2 end) end,
  function() return tensor.tensor(function() return (math.random() - 0.5) * 10 ^ (-8 * math.random()) end) end,
  function()
    local values = { 1, 1 - 10 ^ (-16 * math.random()), 2 * math.random() - 1 }
    return tensors.turned(tensors.diagonal(values), tensors.rotation(10 ^ (1 - 3 * math.random())))
  end,
}

-- What the rotations leave off the diagonal is missing from the tensor that is put together again. Beside its size.
function rules.rebuilt(count)
  local A, worst = tensors.symbols("A"), 0
  local evaluate = tensors.evaluator(flat(spectral.map(A, function(x) return x end)), flat(A))
  for i = 1, count do
    local given = flat(symmetric(HARD[i % #HARD + 1]()))
    worst = math.max(worst, tensors.miss(evaluate(given), given) / (tensors.miss(given) + 1e-130))
  end
  return worst
end

local ROOTS = {
  square = function(a, b)
    return calculus.root(function(x) return b * x * x - a end, 1), (a / b) ^ 0.5
  end,
  guess = function(a, b)
    return calculus.root(function(x) return expr.call("exp", b * x) - a end, a - b), expr.call("log", a) / b
  end,
  nested = function(a, b)
    local function inner(x) return calculus.root(function(y) return y * y - x end, 1) end
    return calculus.root(function(x) return inner(x) * b - a end, 1), (a / b) ^ 2
  end,
  none = function(a, b)
    return calculus.root(function(x) return b * x * x + a end, 1), 0
  end,
  flat = function(a, b)
    return calculus.root(function(x) return b * x * x - a end, 1 - b), (a / b) ^ 0.5
  end,
}

function rules.root(name)
  local symbols = calculus.symbols("given", 2)
  local found, expected = ROOTS[name](table.unpack(symbols))
  return misses({ found }, { expected }, symbols, { { 1, 1 }, { 1.7, 0.9 }, { 0.8, 1.2 } })
end

return rules
