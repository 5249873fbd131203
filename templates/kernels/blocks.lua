-- Kernels over blocks: many vectors side by side, as the columns of an array that is stored by rows.
local arrays = require("kernels.pieces.arrays")
local expr = require("expr")

local array, block = arrays.slot, arrays.block

local matrix = arrays.matrix("i32", ": a row of u that is not written")
local u, scales = array("u", "read", "a block"), array("scales", "read", "a number for each column")

---@param value Value
---@param scale Value
---@return Value
local function over(value, scale)
  return expr.call("when", scale, value / scale)
end

---@return Kernel
local function sparse()
  local out = array("out", "write", "the matrix times u")
  return block({ matrix.starts, matrix.columns, matrix.values, u, out }, function(entry)
    entry:store(out, entry:row(matrix, u))
  end)
end

---Between fp64 of any size and the kernel's precision, in which a column's largest is near 1.
---@param enters boolean
---@return fun(): Kernel
local function crossing(enters)
  return function()
    local from = array("u", "read", "a block", enters and "f64" or "real")
    local sizes = array("scales", "read", "a number for each column", "f64")
    local out = array("out", "write", "the matrix times u, " .. (enters and "over" or "times") .. " the scales",
      enters and "real" or "f64")
    local kernel = block({ matrix.starts, matrix.columns, matrix.values, from, sizes, out }, function(entry)
      local row, scale = entry:row(matrix, from), entry:scalar(sizes)
      entry:store(out, enters and over(row, scale) or row * scale)
    end)
    kernel.wide = true
    return kernel
  end
end

---@param how "sum"|"largest"
---@param factors Slot[]
---@param mask? Slot
---@return fun(): Kernel
local function reduction(how, factors, mask)
  return function()
    local out = array("out", "write", "row i is of the rows i, i + size[1] and so on, below size[2]")
    local slots = { table.unpack(factors) }
    slots[#slots + 1] = mask
    slots[#slots + 1] = out
    return block(slots, function(entry) entry:store(out, entry:reduce(how, factors, mask)) end)
  end
end

local SPLIT = "the size[2] rows of u in 11 bits, and then zeros.\n"
  .. "If size[3] is 2, they go last to first, and a second block has the next 11 bits"

---@return Kernel
local function split_tf32()
  local from = array("u", "read", "a block, which may be out if size[3] is 1", "f32")
  local out = array("out", "write", SPLIT, "f32")
  return block({ from, out }, function(entry) entry:store_split(out, entry:padded(from)) end)
end

---@return Kernel
local function split_f16()
  local out = array("out", "write", SPLIT .. ". Each scale becomes 2^14", "f16")
  return block({ u, scales, out }, function(entry)
    entry:store_split(out, over(entry:padded(u), entry:scalar(scales)) * 2 ^ 14)
  end)
end

---@return Kernel
local function times()
  local out = array("out", "update", "out * scales")
  return block({ scales, out }, function(entry) entry:store(out, entry:value(out) * entry:scalar(scales)) end)
end

local v, mask = array("v", "read", "another"), array("mask", "read", "for each row of u: 0 leaves it out", "f32")

return arrays.entries {
  { name = "block_sparse", purpose = "a matrix in compressed rows times many vectors", build = sparse },
  { name = "block_enter", purpose = "the same from fp64, with each vector over a scale", build = crossing(true) },
  { name = "block_leave", purpose = "the same into fp64, with each times a scale", build = crossing(false) },
  { name = "block_dot", purpose = "partial dot products of many vectors", build = reduction("sum", { u, v }) },
  { name = "block_sum", purpose = "partial sums of many vectors", build = reduction("sum", { u }) },
  { name = "block_largest", purpose = "the largest sizes in parts of them", build = reduction("largest", { u }) },
  { name = "block_largest_of", purpose = "the same among chosen rows", build = reduction("largest", { u }, mask) },
  { name = "block_times", purpose = "multiplies each of many vectors by a number", build = times },
  { name = "block_split_tf32", purpose = "rounds many vectors to TF32, in one part or two", build = split_tf32 },
  { name = "block_split_f16", purpose = "the same to fp16, with each vector scaled", build = split_f16 },
}
