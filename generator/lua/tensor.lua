-- Tensors of three rows and columns, for a physics file. A[i][j] is an entry, and they have + - * and /.
local calculus = require("calculus")
local code = require("code")

---@alias Tensor3 any

local tensor, Tensor = {}, {}

---@param A any
---@return boolean
function tensor.has_rows(A)
  return type(A) == "table" and #A == 3 and type(A[1]) == "table" and type(A[2]) == "table" and type(A[3]) == "table"
end

---@param entries (fun(i: integer, j: integer): Value)|Value[][]
---@return Tensor3
function tensor.tensor(entries)
  local rows = type(entries) == "table" and { table.unpack(entries, 1, 3) } -- another field's may follow
  if type(entries) ~= "function" and not tensor.has_rows(rows) then
    error("tensor takes three lists, or a function(i, j)", 0)
  end
  return setmetatable(code.range(3, function(i)
    return code.range(3, function(j)
      if type(entries) == "function" then
        return entries(i + 1, j + 1) or error("the function that makes a tensor must return each entry", 0)
      end
      return entries[i + 1][j + 1] or 0
    end)
  end), Tensor)
end

local new = tensor.tensor

---@param A any
---@param B any
local function check_both(A, B)
  if type(A) ~= "table" or type(B) ~= "table" then
    error("a tensor and a number cannot be added; multiply the number by identity", 0)
  end
end

function Tensor.__add(A, B)
  check_both(A, B)
  return new(function(i, j) return A[i][j] + B[i][j] end)
end

function Tensor.__sub(A, B)
  check_both(A, B)
  return new(function(i, j) return A[i][j] - B[i][j] end)
end

function Tensor.__unm(A)
  return new(function(i, j) return -A[i][j] end)
end

---A number or a tensor on either side, or a vector on the right.
function Tensor.__mul(A, B)
  if type(A) ~= "table" or type(B) ~= "table" then
    return new(function(i, j) return type(A) == "table" and A[i][j] * B or A * B[i][j] end)
  elseif not tensor.has_rows(A) or #B ~= 3 then
    error("a tensor multiplies a number, a tensor, or a list of three on its right", 0)
  elseif type(B[1]) ~= "table" then
    return code.range(3, function(i) return A[i + 1][1] * B[1] + A[i + 1][2] * B[2] + A[i + 1][3] * B[3] end)
  end
  return new(function(i, j) return A[i][1] * B[1][j] + A[i][2] * B[2][j] + A[i][3] * B[3][j] end)
end

function Tensor.__div(A, number)
  if type(number) == "table" then
    error("nothing can be divided by a tensor; multiply by its inverse", 0)
  end
  return A * (1 / number)
end

tensor.identity = new(function(i, j) return i == j and 1 or 0 end)

---@param A Tensor3
---@return Tensor3
function tensor.transpose(A)
  return new(function(i, j) return A[j][i] end)
end

---@param A Tensor3
---@return Value
function tensor.trace(A)
  return A[1][1] + A[2][2] + A[3][3]
end

---@param A Tensor3
---@return Tensor3
function tensor.deviator(A)
  return A - tensor.trace(A) * (1 / 3) * tensor.identity
end

---@param A Tensor3
---@return Tensor3 cofactors the determinant times the inverse's transpose
function tensor.cofactor(A)
  return new(function(i, j)
    local k, l, m, n = i % 3 + 1, j % 3 + 1, (i + 1) % 3 + 1, (j + 1) % 3 + 1
    return A[k][l] * A[m][n] - A[k][n] * A[m][l]
  end)
end

---@param A Tensor3
---@return Value
function tensor.determinant(A)
  local C = tensor.cofactor(A)
  return A[1][1] * C[1][1] + A[1][2] * C[1][2] + A[1][3] * C[1][3]
end

---@param A Tensor3
---@return Tensor3
function tensor.inverse(A)
  return tensor.transpose(tensor.cofactor(A)) / tensor.determinant(A)
end

---Its derivatives are those of the plain determinant, which take fewer operations.
---@param H Tensor3
---@return Value change det(I + H) - 1, with all its digits where H is small
function tensor.volume_change(H)
  local J = tensor.determinant(tensor.identity + H)
  return calculus.frozen(tensor.trace(H) + (tensor.trace(tensor.cofactor(H)) + tensor.determinant(H)))
    + (J - calculus.frozen(J))
end

---@param H Tensor3
---@return Tensor3 strain Green's, likewise
function tensor.green_strain(H)
  local T = tensor.transpose(H)
  return (H + T + T * H) * 0.5
end

return tensor
