-- Between rows of scalars, one for each lane, and vectors across the lanes. A few columns move at a
-- time: loads and stores exchange the large pieces, which leaves the fewest shuffles.
local code = require("code")
local template = require("template")

local transpose = {}

local functions = template [[
typedef real piece${count} __attribute__((vector_size(${count} * sizeof(real)), aligned(sizeof(real))));

/* to[i][lane] = rows[lane][at + i] */
INLINE void load${count}(vec *to, const real *const *rows, int at) {
  % for i, pieces in ipairs(joined) do
  const vec a${i - 1} = ${pieces};
  % end
  ${shuffles}
  % for i = 0, count - 1 do
  to[${i}] = ${last}${i};
  % end
}

INLINE void store${count}(const vec *from, real *const *rows, int at) {
  % for i = 0, count - 1 do
  const vec a${i} = from[${i}];
  % end
  ${shuffles}
  % for lane, piece in ipairs(split) do
  *(piece${count} *)(rows[${lane - 1}] + at) = ${piece};
  % end
}

]]

---@param a string
---@param b string
---@param lanes integer[]
---@return string
local function shuffle(a, b, lanes)
  return ("SHUFFLE(%s, %s, %s)"):format(a, b, table.concat(lanes, ", "))
end

---@param count integer scalars in a piece
---@param lane integer whose row gives the first piece
---@param width integer scalars to join
---@return string
local function join(count, lane, width)
  if width == count then
    return ("*(const piece%d *)(rows[%d] + at)"):format(count, lane)
  end
  local all = code.range(width, function(i) return i end)
  return shuffle(join(count, lane, width // 2), join(count, lane + width // 2, width // 2), all)
end

---Each round exchanges one bit of the vector's number with that bit of the lane's.
---@param count integer
---@param width integer
---@return string[] lines, string letter of the results
local function shuffles(count, width)
  local lines, letter, bit = {}, "a", 1
  while bit < count do
    local next_letter = string.char(letter:byte() + 1)
    for i = 0, count - 1 do
      local lanes = code.range(width, function(lane)
        return (lane & bit == 0 and 0 or width) + (lane & ~bit | i & bit)
      end)
      local value = shuffle(letter .. (i & ~bit), letter .. (i | bit), lanes)
      lines[#lines + 1] = ("const vec %s%d = %s;"):format(next_letter, i, value)
    end
    letter, bit = next_letter, 2 * bit
  end
  return lines, letter
end

---@param width integer
---@return string[] definitions of loadN and storeN, for the powers of two up to half the width
function transpose.definitions(width)
  local texts, count = {}, 2
  while count < width do
    local lines, last = shuffles(count, width)
    texts[#texts + 1] = functions({
      count = count, shuffles = lines, last = last,
      joined = code.range(count, function(i) return join(count, i, width) end),
      split = code.range(width, function(lane)
        local name = last .. lane % count
        return shuffle(name, name, code.range(count, function(i) return lane - lane % count + i end))
      end),
    })
    count = 2 * count
  end
  return texts
end

---Statements that move whole rows. Pieces overlap rather than reach past a row's end.
---@param verb "load"|"store"
---@param vectors string an array, in C
---@param rows string an array of pointers, in C
---@param columns integer at least 2
---@param width integer
---@return string[]
function transpose.move(verb, vectors, rows, columns, width)
  local lines, count, done = {}, width // 2, 0
  local function call(at)
    return ("%s%d(%s + %s, %s, %s);"):format(verb, count, vectors, at, rows, at)
  end
  if columns > 6 * count then
    done = columns - columns % count
    lines[1] = ("for (int i = 0; i < %d; i += %d)\n  %s"):format(done, count, call("i"))
  end
  while done < columns do
    while count > math.max(2, columns - done) do
      count = count // 2
    end
    lines[#lines + 1] = call(math.min(done, columns - count))
    done = done + count
  end
  return lines
end

return transpose
