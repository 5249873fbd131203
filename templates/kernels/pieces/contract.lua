-- Small matrices times lines of values, with the multiplications halved by their mirror symmetry.
local contract = {}

---@param matrix Matrix
---@return boolean
function contract.is_identity(matrix)
  for i, row in ipairs(matrix) do
    for j, entry in ipairs(row) do
      if #row ~= #matrix or entry ~= (i == j and 1 or 0) then
        return false
      end
    end
  end
  return true
end

---@param row number[]
---@param mirrored number[]
---@return boolean whether the one is the other reversed, and not its negative
local function is_even(row, mirrored)
  local overlap = 0
  for j, entry in ipairs(row) do
    overlap = overlap + entry * mirrored[#row + 1 - j]
  end
  return overlap > 0
end

---Adds row i of a product to halves: the part that the mirrored row shares, and the part that it
---negates. A mirror leaves each matrix as it is, or negates it, and so halves its multiplications.
---@param halves Value[]
---@param matrix Matrix
---@param i integer
---@param x Value[]
local function add_row(halves, matrix, i, x)
  local row, n = matrix[i], #matrix[i]
  local even = is_even(row, matrix[#matrix + 1 - i]) and 1 or 2
  for j = 1, (n + 1) // 2 do
    local k = n + 1 - j
    halves[even] = halves[even] + (j == k and row[j] * x[j] or (row[j] + row[k]) / 2 * (x[j] + x[k]))
    halves[3 - even] = halves[3 - even] + (row[j] - row[k]) / 2 * (x[j] - x[k])
  end
end

---@param terms { matrix: Matrix, x: Value[] }[]
---@return Value[] sum of their products
function contract.sum(terms)
  local count, y = #terms[1].matrix, {}
  for i = 1, (count + 1) // 2 do
    local halves, k = { 0, 0 }, count + 1 - i
    for _, term in ipairs(terms) do
      if not contract.is_identity(term.matrix) then
        add_row(halves, term.matrix, i, term.x)
      end
    end
    local odd = i == k and 0 or halves[2]
    y[i], y[k] = halves[1] + odd, halves[1] - odd
  end
  for _, term in ipairs(terms) do
    for i = 1, contract.is_identity(term.matrix) and count or 0 do
      y[i] = y[i] + term.x[i]
    end
  end
  return y
end

return contract
