-- The vector work of conjugate gradients and GMRES. Their scalars stay on the device, so iterations replay.
local arrays = require("kernels.pieces.arrays")
local expr = require("expr")

local array, add_up = arrays.slot, arrays.add_up

---@return Kernel
local function dot()
  local u = array("u", "read", "8 entries for each item; the items are a multiple of 32")
  local v, out = array("v", "read", "alike"), array("out", "write", "partial sums of u[i] v[i]")
  local function each(item)
    local products, others = item:share(u, 8), item:share(v, 8)
    for i, other in ipairs(others) do
      products[i] = products[i] * other
    end
    item:store(out, add_up(products))
  end
  return { slots = { u, v, out }, each = each }
end

---@return Kernel
local function total()
  local u, out = array("u", "read", "32 entries"), array("out", "write", "their sum; there is one item")
  local function each(item)
    local parts = {}
    for i = 1, 32 do
      parts[i] = item:scalar(u, i - 1)
    end
    item:store(out, add_up(parts))
  end
  return { slots = { u, out }, each = each }
end

---@return Kernel
local function multiply()
  local u, weights = array("u", "read", "any array"), array("weights", "read", "another")
  local out = array("out", "write", "their product")
  return { slots = { u, weights, out }, each = function(item) item:store(out, item:value(u) * item:value(weights)) end }
end

---@param sign integer
---@return fun(): Kernel
local function add(sign)
  return function()
    local u, step = array("u", "read", "any array"), array("step", "read", "one number")
    local out = array("out", "update", sign > 0 and "out += step u" or "out -= step u")
    local function each(item)
      item:store(out, item:value(out) + sign * (item:scalar(step) * item:value(u)))
    end
    return { slots = { u, step, out }, each = each }
  end
end

---@return Kernel
local function axpby()
  local u, factors = array("u", "read", "any array"), array("factors", "read", "two numbers, a and b")
  local out = array("out", "update", "out = a u + b out")
  local function each(item)
    item:store(out, item:scalar(factors, 0) * item:value(u) + item:scalar(factors, 1) * item:value(out))
  end
  return { slots = { u, factors, out }, each = each }
end

---@return Kernel
local function invert()
  local out, free = array("out", "update", "becomes free / out"), array("free", "read", "0 gives 0")
  local function each(item)
    item:store(out, expr.call("when", item:value(free), item:value(free) / item:value(out)))
  end
  return { slots = { out, free }, each = each }
end

local top, bottom = array("top", "read", "one number"), array("bottom", "read", "one number")
local floor = array("floor", "read", "one number: once top is no more, top / bottom counts as 0")

---Zero where the iteration has converged or broken down, so that the rest of a graph changes nothing.
---@param item Item
---@return Value
local function ratio(item)
  local above, below = item:scalar(top), item:scalar(bottom)
  return expr.call("when", above - item:scalar(floor), expr.call("when", below, above / below))
end

---@return Kernel
local function cg_step()
  local p, q = array("p", "read", "the direction"), array("q", "read", "the operator times it")
  local x, r = array("x", "update", "x += top / bottom p"), array("r", "update", "r -= top / bottom q")
  local function each(item)
    item:store(x, item:value(x) + ratio(item) * item:value(p))
    item:store(r, item:value(r) - ratio(item) * item:value(q))
  end
  return { slots = { p, q, top, bottom, floor, x, r }, each = each }
end

---@return Kernel
local function cg_turn()
  local z, p = array("z", "read", "the preconditioned residual"), array("p", "update", "p = z + top / bottom p")
  local function each(item)
    item:store(p, item:value(z) + ratio(item) * item:value(p))
  end
  return { slots = { z, top, bottom, floor, p }, each = each }
end

---@return Kernel
local function normalize()
  local square, out = array("square", "read", "one number"), array("out", "update", "out / sqrt(square), or 0")
  local function each(item)
    local scale = expr.call("when", item:scalar(square), 1 / expr.call("sqrt", item:scalar(square)))
    item:store(out, scale * item:value(out))
  end
  return { slots = { square, out }, each = each }
end

---@param build fun(): Kernel
---@return fun(): Kernel same in which "one number" is one for each column
local function on_blocks(build)
  return function()
    local kernel = build()
    return arrays.block(kernel.slots, kernel.each --[[@as any]])
  end
end

return arrays.entries {
  { name = "dot", purpose = "partial sums of the product of two arrays", build = dot },
  { name = "total", purpose = "the sum of 32 numbers", build = total },
  { name = "multiply", purpose = "the product of two arrays, entry by entry", build = multiply },
  { name = "add", purpose = "adds a multiple of one array to another", build = add(1) },
  { name = "subtract", purpose = "takes such a multiple away", build = add(-1) },
  { name = "axpby", purpose = "replaces an array by a combination of it and another", build = axpby },
  { name = "normalize", purpose = "divides an array by the root of a number", build = normalize },
  { name = "invert", purpose = "the inverse of a diagonal, where it is free", build = invert },
  { name = "cg_step", purpose = "moves the solution and residual of CG", build = cg_step },
  { name = "cg_turn", purpose = "the next direction of CG", build = cg_turn },
  { name = "block_cg_step", purpose = "cg_step on many vectors", build = on_blocks(cg_step) },
  { name = "block_cg_turn", purpose = "cg_turn on many vectors", build = on_blocks(cg_turn) },
}
