-- The vector work of Chebyshev's iteration and of a multigrid cycle. Each takes the operator's
-- result in `product`, and a right side in `b`.
local arrays = require("kernels.pieces.arrays")

local array = arrays.slot

local b, product = array("b", "read", "the right side"), array("product", "read", "the operator times x")
local weights = array("weights", "read", "one for each entry")
local steps = array("steps", "read", "two numbers")

---@return Kernel
local function smooth_first()
  local d, x = array("d", "write", "steps[1] weights b"), array("x", "write", "the same")
  local function each(item)
    local change = item:scalar(steps, 1) * item:value(weights) * item:value(b)
    item:store(d, change)
    item:store(x, change)
  end
  return { slots = { b, weights, steps, d, x }, each = each }
end

---@return Kernel
local function smooth()
  local d = array("d", "update", "d = steps[0] d + steps[1] weights (b - product)")
  local x = array("x", "update", "x += d")
  local function each(item)
    local change = item:scalar(steps, 0) * item:value(d)
      + item:scalar(steps, 1) * item:value(weights) * (item:value(b) - item:value(product))
    item:store(d, change)
    item:store(x, item:value(x) + change)
  end
  return { slots = { b, product, weights, steps, d, x }, each = each }
end

---@return Kernel
local function defect()
  local out = array("out", "update", "out = weights (b - out)")
  local function each(item)
    item:store(out, item:value(weights) * (item:value(b) - item:value(out)))
  end
  return { slots = { b, weights, out }, each = each }
end

---@return Kernel
local function correct()
  local u, x = array("u", "read", "any array"), array("x", "update", "x += weights u")
  local function each(item)
    item:store(x, item:value(x) + item:value(weights) * item:value(u))
  end
  return { slots = { u, weights, x }, each = each }
end

---@param from string
---@param to string
---@return fun(): Kernel
local function convert(from, to)
  return function()
    local u, out = array("u", "read", "any array", from), array("out", "write", "the same numbers", to)
    return { slots = { u, out }, each = function(item) item:store(out, item:value(u)) end }
  end
end

return arrays.entries {
  { name = "smooth_first", purpose = "Chebyshev's first step, from zero", build = smooth_first },
  { name = "smooth", purpose = "any other step of Chebyshev's", build = smooth },
  { name = "defect", purpose = "a weighted residual", build = defect },
  { name = "correct", purpose = "adds the product of two arrays to a third", build = correct },
  { name = "narrow", purpose = "copies an array into single precision", build = convert("real", "f32") },
  { name = "widen", purpose = "copies an array out of it", build = convert("f32", "real") },
}
