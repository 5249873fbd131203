-- The lists, and the small pieces of C, that every template needs.
local expr = require("expr")

local code = {}

---@generic T
---@param count integer
---@param item fun(i: integer): T for i from 0
---@return T[]
function code.range(count, item)
  local list = {}
  for i = 1, count do
    list[i] = item(i - 1)
  end
  return list
end

---@generic T
---@param ... T[]
---@return T[] a new list of all their items
function code.joined(...)
  local list = {}
  for _, more in ipairs({ ... }) do
    table.move(more, 1, #more, #list + 1, list)
  end
  return list
end

---@param matrices Matrix[] of one size
---@return number[] entries [row][column][matrix]
function code.interleaved(matrices)
  local entries = {}
  for i, row in ipairs(matrices[1]) do
    for j = 1, #row do
      for _, matrix in ipairs(matrices) do
        entries[#entries + 1] = matrix[i][j]
      end
    end
  end
  return entries
end

---@param given table
---@return string[] keys as text, and sorted, since the order of `pairs` changes from run to run
function code.keys(given)
  local list = {}
  for key in pairs(given) do
    list[#list + 1] = tostring(key)
  end
  table.sort(list)
  return list
end

---@param count integer
---@param multiple integer
---@return integer
function code.round_up(count, multiple)
  return (count + multiple - 1) // multiple * multiple
end

---@param slot Slot
---@return string
function code.scalar(slot)
  local types = { real = "real", f64 = "double", f32 = "float", f16 = "uint16_t", i32 = "int32_t", i64 = "int64_t" }
  return types[slot.scalar]
end

---@param config Configuration
---@param slot Slot
---@return integer
function code.scalar_bytes(config, slot)
  return ({ real = config.real_bytes, f64 = 8, f32 = 4, f16 = 2, i32 = 4, i64 = 8 })[slot.scalar]
end

-- By symmetry a matrix has few distinct entries, and printing one to round-trip is slow.
local literals = { [true] = {}, [false] = {} }

---@param value number
---@param single boolean
---@return string
function code.literal(value, single)
  local known = literals[single]
  value = value == 0 and 0.0 or value -- one key stands for both signs of zero
  known[value] = known[value] or expr.literal(value, single)
  return known[value]
end

---@param list number[]
---@param single? boolean the precision of real numbers; nil for integers
---@return string[]
local function spell(list, single)
  return code.range(#list, function(i)
    if single == nil then
      return tostring(list[i + 1])
    end
    return code.literal(list[i + 1], single)
  end)
end

---The definition of an array.
---@param declaration string up to its name
---@param list number[]
---@param single? boolean the precision of real numbers; nil for integers
---@return string
function code.numbers(declaration, list, single)
  local words, per_line = spell(list, single), single == nil and 16 or 4
  local lines = code.range(code.round_up(#words, per_line) // per_line, function(line)
    return table.concat(words, ", ", line * per_line + 1, math.min(#words, (line + 1) * per_line))
  end)
  return ("%s[%d] = {\n  %s,\n};"):format(declaration, #words, table.concat(lines, ",\n  "))
end

---The definition of an array of arrays.
---@param declaration string
---@param rows number[][]
---@param single? boolean
---@return string
function code.rows(declaration, rows, single)
  local lines = code.range(#rows, function(row)
    return table.concat(spell(rows[row + 1], single), ", ")
  end)
  return ("%s[%d][%d] = {\n  {%s},\n};"):format(declaration, #rows, #rows[1], table.concat(lines, "},\n  {"))
end

return code
