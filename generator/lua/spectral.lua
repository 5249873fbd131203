-- Functions of a symmetric tensor, through its eigenvalues. Eigenvectors have no derivative where two eigenvalues
-- meet, so they are frozen, and the function's own two derivatives are Daleckii and Krein's divided differences.
local calculus = require("calculus")
local expr = require("expr")
local tensor = require("tensor")

local abs, choose, frozen = calculus.abs, calculus.choose, calculus.frozen
local spectral = {}

local SWEEPS = 4

-- Eigenvalues closer than these, beside 1 and their size, take the limit of a first or a second difference. There
-- its rounding is as large as the limit's error.
local NEAR = { 1e-5, 3e-4 }

---Jacobi's rotation that zeroes a[p][q].
---@param a Value[][]
---@param v Value[][]
---@param p integer
---@param q integer
local function rotate(a, v, p, q)
  local r, gap, twice = 6 - p - q, a[q][q] - a[p][p], 2 * a[p][q]
  local size = expr.call("sqrt", gap * gap + twice * twice)
  if expr.number(size) == 0 then
    return
  end
  local t = expr.call("when", size, twice / (gap + choose(gap, size, -size)))
  local c = 1 / expr.call("sqrt", 1 + t * t)
  local s = t * c
  a[p][p], a[q][q], a[p][q], a[q][p] = a[p][p] - t * a[p][q], a[q][q] + t * a[p][q], 0, 0
  a[r][p], a[r][q] = c * a[r][p] - s * a[r][q], s * a[r][p] + c * a[r][q]
  a[p][r], a[q][r] = a[r][p], a[r][q]
  for _, row in ipairs(v) do
    row[p], row[q] = c * row[p] - s * row[q], s * row[p] + c * row[q]
  end
end

---@param entry fun(i: integer, j: integer): Value
---@return Tensor3 tensor from the entries with i <= j
local function symmetric(entry)
  return tensor.tensor(function(i, j) return entry(math.min(i, j), math.max(i, j)) end)
end

---@param A Tensor3
---@return Value[] eigenvalues frozen
---@return Tensor3 vectors in columns, and frozen too
---@return Tensor3 change of A in their frame, which is zero but for its derivative
local function decompose(A)
  local a, v = symmetric(function(i, j) return frozen(A[i][j]) end), tensor.tensor(tensor.identity)
  local change = symmetric(function(i, j) return A[i][j] - a[i][j] end)
  for _ = 1, SWEEPS do
    rotate(a, v, 1, 2)
    rotate(a, v, 1, 3)
    rotate(a, v, 2, 3)
  end
  v = frozen(v)
  local turned = tensor.transpose(v) * (change * v)
  return frozen({ a[1][1], a[2][2], a[3][3] }), v, symmetric(function(i, j) return turned[i][j] end)
end

---@param f fun(x: Value): Value
---@param x Value[] three places
---@return fun(...: integer): Value difference of f over one to three of them, by their rising numbers
local function differences(f, x)
  local function slope(at) return calculus.slope(f, at) end
  local function limit(i, j, k)
    return k and (calculus.slope(slope, x[i]) + calculus.slope(slope, x[j]) + calculus.slope(slope, x[k])) / 6
      or (slope(x[i]) + slope(x[j])) / 2
  end
  local function divided(i, j, top, near, otherwise)
    local gap = x[j] - x[i]
    return expr.number(gap) == 0 and otherwise
      or choose(abs(gap) - near * (1 + abs(x[i]) + abs(x[j])), top / gap, otherwise)
  end
  local function first(i, j)
    i, j = math.min(i, j), math.max(i, j)
    return i == j and slope(x[i]) or divided(i, j, f(x[j]) - f(x[i]), NEAR[1], limit(i, j))
  end
  return function(i, j, k)
    if not k then
      return j and first(i, j) or f(x[i])
    end
    local result = limit(i, j, k) -- unless some two are apart
    for _, turn in ipairs({ { i, j, k }, { j, k, i }, { k, i, j } }) do
      local a, middle, b = table.unpack(turn)
      result = divided(a, b, first(middle, b) - first(a, middle), NEAR[2], result)
    end
    return result
  end
end

---@param A Tensor3
---@param f fun(x: Value): Value
---@return Tensor3 image in the frame of the eigenvectors
---@return Tensor3 vectors
local function expand(A, f)
  if not tensor.has_rows(A) or type(f) ~= "function" then
    error("a spectral function takes a symmetric tensor, and a function of one eigenvalue", 0)
  end
  local values, vectors, change = decompose(A)
  local over = differences(f, values)
  return symmetric(function(i, j)
    local sum = frozen(over(i, j)) * change[i][j] + (i == j and frozen(over(i)) or 0)
    for k = 1, 3 do
      local places = { i, j, k }
      table.sort(places)
      sum = sum + frozen(over(table.unpack(places))) * (change[i][k] * change[k][j])
    end
    return sum
  end), vectors
end

---@param A Tensor3 symmetric
---@param f fun(x: Value): Value
---@return Tensor3 image with the eigenvectors of A, and f of its eigenvalues
function spectral.map(A, f)
  local image, vectors = expand(A, f)
  local turned = vectors * (image * tensor.transpose(vectors))
  return symmetric(function(i, j) return turned[i][j] end)
end

---@param A Tensor3 symmetric
---@param f fun(x: Value): Value
---@return Value sum of f over its eigenvalues
function spectral.sum(A, f)
  return tensor.trace((expand(A, f)))
end

return spectral
