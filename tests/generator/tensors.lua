-- Tensors of numbers, and their comparison with traced ones. It runs in the generator's own state.
local calculus = require("calculus")
local code = require("code")
local expr = require("expr")
local tensor = require("tensor")

local tensors, new = {}, tensor.tensor
math.randomseed(1)

function tensors.noise(size)
  return new(function() return size * (2 * math.random() - 1) end)
end

function tensors.diagonal(values)
  return new(function(i, j) return i == j and values[i] or 0 end)
end

-- By Cayley's transform. Its angle is about `size` where that is small.
function tensors.rotation(size)
  local A = tensors.noise(size)
  A = A - tensor.transpose(A)
  return (tensor.identity + A) * tensor.inverse(tensor.identity - A)
end

function tensors.turned(A, R)
  return R * A * tensor.transpose(R)
end

function tensors.flat(A)
  return code.joined(A[1], A[2], A[3])
end

function tensors.symbols(name)
  return new(function(i, j) return expr.symbol(name .. i .. j, true) end)
end

function tensors.along(roots, A, direction)
  return calculus.along(roots, tensors.flat(A), tensors.flat(direction))
end

-- Three eigenvalues: equal, and with gaps on both sides of each threshold in spectral.lua.
function tensors.spectra()
  local list = { { 0, 0, 0 }, { 0.2, 0.2, 0.2 }, { 0.3, -0.2, 0.1 } }
  for _, x in ipairs({ 0, 0.2 }) do
    local first, second = 1e-5 * (1 + 2 * x), 3e-4 * (1 + 2 * x)
    local gaps = { 0, 1e-15, 1e-9, 0.9 * first, 1.1 * first, 0.6 * second, 0.9 * second, 1.1 * second, 1e-2 }
    for _, gap in ipairs(gaps) do
      for _, values in ipairs({ { x, x + gap, x - 0.3 }, { x + gap, x + 0.1, x }, { x - gap, x, x + gap } }) do
        table.insert(list, values)
      end
    end
  end
  return list
end

local OPERATIONS = {
  negate = function(a) return -a end,
  ["+"] = function(a, b) return a + b end,
  ["-"] = function(a, b) return a - b end,
  ["*"] = function(a, b) return a * b end,
  ["/"] = function(a, b) return a / b end,
  when = function(a, b) return a > 0 and b or 0.0 end,
  unless = function(a, b) return a > 0 and 0.0 or b end,
  sqrt = math.sqrt,
}

-- A function from numbers for the symbols to those of the roots. It does every operation, as a kernel would, so zero
-- times infinity shows.
function tensors.evaluator(roots, symbols)
  local values, steps = { [0] = 0 }, {}
  local function visit(value)
    local id, name, left, right = expr.parts(value)
    if not values[id + 1] then
      values[id + 1] = expr.number(value) or 0 / 0
      local action = OPERATIONS[name] or function(a) return expr.number(expr.call(name, a)) end
      local step = left and { id + 1, action, visit(left), right and visit(right) or 0 }
      steps[#steps + 1] = step
    end
    return id + 1
  end
  roots = expr.thaw(roots)
  local inputs = code.range(#symbols, function(i) return visit(symbols[i + 1]) end)
  local outputs = code.range(#roots, function(i) return visit(roots[i + 1]) end)
  return function(...)
    for i, number in ipairs(code.joined(...)) do
      values[inputs[i]] = number + 0.0
    end
    for _, step in ipairs(steps) do
      values[step[1]] = step[2](values[step[3]], values[step[4]])
    end
    return code.range(#outputs, function(i) return values[outputs[i + 1]] end)
  end
end

-- The largest difference of two lists, which is infinite if any is not a number.
function tensors.miss(found, expected)
  local worst = 0
  for i, value in ipairs(found) do
    local miss = math.abs(value - (expected and expected[i] or 0))
    worst = miss == miss and math.max(worst, miss) or math.huge
  end
  return worst
end

return tensors
