-- Kernels over the entries of plain arrays. They are the same for every element and order.
local arrays = require("kernels.pieces.arrays")

local array = arrays.slot

---@return Kernel
local function gather()
  local u, out = array("u", "read", "any array"), array("out", "write", "u[offsets[i]]")
  local offsets = array("offsets", "read", "into u", "i64")
  local function each(item)
    item:store(out, item:value(u, offsets))
  end
  return { slots = { u, offsets, out }, each = each }
end

---@return Kernel
local function scatter()
  local u = array("u", "update", "u[offsets[i]] += amplitude * weights[i]")
  local offsets = array("offsets", "read", "into u; no two are the same", "i64")
  local weights = array("weights", "read", "one for each offset")
  local amplitude = array("amplitude", "read", "one number")
  local function each(item)
    item:store(u, item:value(u, offsets) + item:scalar(amplitude) * item:value(weights), offsets)
  end
  return { slots = { u, offsets, weights, amplitude }, each = each }
end

---@return Kernel
local function inject()
  local u = array("u", "update", "u[offsets[i]] += weights[i] * the table at rows[i] + 2 - fractions[i]")
  local offsets = array("offsets", "read", "into u; no two are the same", "i64")
  local weights, rows = array("weights", "read", "one for each offset"), array("rows", "read", "into the taps", "i64")
  local fractions = array("fractions", "read", "from 0 to 1")
  local slots, taps = { u, offsets, weights, rows, fractions }, {}
  for k = 0, 3 do
    taps[k + 1] = array("tap" .. k, "read", "the table, from its entry " .. k)
    slots[#slots + 1] = taps[k + 1]
  end
  local function each(item)
    local old, f = item:value(u, offsets), item:value(fractions)
    local a, b, c, d = item:value(taps[1], rows), item:value(taps[2], rows), item:value(taps[3], rows),
      item:value(taps[4], rows)
    -- Newton's form of the cubic through d, c, b and a, at f = -1, 0, 1 and 2.
    local cubic = c + f * (b - c + (f - 1) * ((b - 2 * c + d) / 2 + (f + 1) * (a - d + 3 * (c - b)) * (1 / 6)))
    item:store(u, old + item:value(weights) * cubic, offsets)
  end
  return { slots = slots, each = each }
end

---@return Kernel
local function pack()
  local u, out = array("u", "read", "any array"), array("out", "write", "u[plus[i]] - u[minus[i]]")
  local plus, minus = array("plus", "read", "into u", "i64"), array("minus", "read", "into u", "i64")
  local function each(item)
    item:store(out, item:value(u, plus) - item:value(u, minus))
  end
  return { slots = { u, plus, minus, out }, each = each }
end

---@return Kernel
local function unpack()
  local u, values = array("u", "update", "u[offsets[i]] = values[i]"), array("values", "read", "one for each offset")
  local offsets = array("offsets", "read", "into u; no two are the same", "i64")
  local function each(item)
    item:store(u, item:value(values), offsets)
  end
  return { slots = { u, offsets, values }, each = each }
end

---@return Kernel
local function blend()
  local u = array("u", "update", "u[offsets[i]] = the sum over k of factork * valuesk[i]")
  local offsets = array("offsets", "read", "into u; no two are the same", "i64")
  local slots = { u, offsets }
  for k = 0, 3 do
    slots[#slots + 1] = array("values" .. k, "read", "one for each offset")
    slots[#slots + 1] = array("factor" .. k, "read", "one number")
  end
  local function each(item)
    local sum = 0 ---@type Value
    for k = 3, #slots, 2 do
      sum = sum + item:scalar(slots[k + 1]) * item:value(slots[k])
    end
    item:store(u, sum, offsets)
  end
  return { slots = slots, each = each }
end

---@return Kernel
local function sparse()
  local matrix = arrays.matrix("i32")
  local u, out = array("u", "read", "any array"), array("out", "write", "the matrix times u")
  local function each(item)
    item:store(out, item:row(matrix, u))
  end
  return { slots = { matrix.starts, matrix.columns, matrix.values, u, out }, each = each }
end

---@param is_complex boolean
---@return fun(): Kernel
local function collector(is_complex)
  return function()
    local starts = array("starts", "read", "where each item's sources start, and the last item's end", "i32")
    local sources = array("sources", "read", "into u", "i32")
    local out = array("out", "write", "the sum at each item's sources")
    local parts = { array("u", "read", "any array"), is_complex and array("imaginary", "read", "beside u") or nil }
    local slots = { starts, sources, table.unpack(parts) }
    slots[#slots + 1] = out
    return { slots = slots, each = function(item) item:store_record(out, item:collect(starts, sources, parts)) end }
  end
end

---@return Kernel
local function rescale()
  local u, factors = array("u", "update", "u[offsets[i]] *= factors[i]"), array("factors", "read", "one an offset")
  local offsets = array("offsets", "read", "into u; no two are the same", "i64")
  local function each(item)
    item:store(u, item:value(u, offsets) * item:value(factors), offsets)
  end
  return { slots = { u, offsets, factors }, each = each }
end

---@return Kernel
local function store_rows()
  local matrix, u = arrays.matrix("i64"), array("u", "read", "any array")
  local out = array("out", "update", "out[offsets[i]] = row i of the matrix times u")
  local offsets = array("offsets", "read", "into out; no two are the same", "i64")
  local function each(item)
    item:store(out, item:row(matrix, u), offsets)
  end
  return { slots = { matrix.starts, matrix.columns, matrix.values, u, offsets, out }, each = each }
end

---@return Kernel
local function advance_rows()
  local matrix, u, base = arrays.matrix("i64"), array("u", "read", "any array"), array("base", "read", "it may be u")
  local out = array("out", "update", "out[offsets[i]] = base[offsets[i]] + step * row i of the matrix times u")
  local offsets = array("offsets", "read", "into base and out; no two are the same", "i64")
  local step = array("step", "read", "one number")
  local function each(item)
    item:store(out, item:value(base, offsets) + item:scalar(step) * item:row(matrix, u), offsets)
  end
  return { slots = { matrix.starts, matrix.columns, matrix.values, u, base, step, offsets, out }, each = each }
end

---@return Kernel
local function transform()
  local matrix = arrays.matrix("i64")
  local u, factors = array("u", "read", "any array"), array("factors", "read", "n numbers")
  local size = array("size", "read", "n", "i64")
  local sums = array("sums", "update", "sums[i / 32][k][i % 32] += factors[k] * row i of the matrix times u")
  local function each(item)
    item:accumulate(sums, item:row(matrix, u), factors, size)
  end
  return { slots = { matrix.starts, matrix.columns, matrix.values, u, factors, size, sums }, each = each }
end

---@return Kernel
local function clear()
  local out = array("out", "write", "zeros")
  return { slots = { out }, each = function(item) item:store(out, 0) end }
end

---@return Kernel
local function fold()
  local u = array("u", "read", "64 entries for each item; the items are a multiple of 32")
  local out = array("out", "write", "partial sums, with the same total as u")
  local function each(item)
    item:store(out, arrays.add_up(item:share(u, 64)))
  end
  return { slots = { u, out }, each = each }
end

---@return Kernel
local function triad()
  local u, base = array("u", "read", "any array"), array("base", "read", "another")
  local out, step = array("out", "write", "base + step * u"), array("step", "read", "one number")
  local function each(item)
    item:store(out, item:value(base) + item:scalar(step) * item:value(u))
  end
  return { slots = { u, base, step, out }, each = each }
end

---@return Kernel
local function peak()
  return { slots = { array("u", "update", "one number of size 1 or less an item") }, peak = true }
end

return arrays.entries {
  { name = "gather", purpose = "copies chosen entries of an array", build = gather },
  { name = "scatter", purpose = "adds a sparse vector times a number to an array", build = scatter },
  { name = "inject", purpose = "adds delayed copies of a tabulated signal to chosen entries", build = inject },
  { name = "pack", purpose = "differences of chosen entries of an array, for a message", build = pack },
  { name = "unpack", purpose = "copies a message to chosen entries of an array", build = unpack },
  { name = "blend", purpose = "puts a combination of four arrays in chosen entries of another", build = blend },
  { name = "sparse", purpose = "a matrix in compressed rows times an array", build = sparse },
  { name = "collect", purpose = "sums of chosen entries of an array", build = collector(false) },
  { name = "collect_complex", purpose = "the same for two arrays, side by side", build = collector(true) },
  { name = "rescale", purpose = "multiplies chosen entries of an array by factors", build = rescale },
  { name = "store_rows", purpose = "a sparse matrix times an array, into chosen entries", build = store_rows },
  { name = "advance_rows", purpose = "a stage of chosen entries, with a sparse operator", build = advance_rows },
  { name = "transform", purpose = "adds samples of an array to running Fourier transforms", build = transform },
  { name = "clear", purpose = "zeroes an array", build = clear },
  { name = "fold", purpose = "a 64th as many numbers with the same sum", build = fold },
  { name = "triad", purpose = "two reads and a write, to measure bandwidth", build = triad },
  { name = "peak", purpose = "multiply-adds alone, to measure their peak rate", build = peak },
}
