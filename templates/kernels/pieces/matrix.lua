-- What the schedules of element matrices need of a weak form: the basis at the points, and which
-- factor joins each derivative of a test function to each of a trial function.
local code = require("code")
local element = require("element")
local host = require("host")

---A sum of factors times a trial function's value or derivatives, which one of a test function multiplies.
---@alias Coupling { component: integer, axis: integer, terms: { factor: integer, axis: integer }[] }

---Entry (row, column) of a cell's matrix is node `row`, component `column` of the slot `matrices`. A
---complex one has a row for each node, and two components for each column.
---@class ElementMatrix
---@field factors integer at a point
---@field columns Coupling[][] by the trial function's component; a complex physics has the real one alone
---@field line? Basis of a hexahedron or quadrilateral
---@field tables? Matrix[] of any other shape, as from element.tabulate

---The real and imaginary parts are the components, and must obey Cauchy and Riemann's equations.
---@param form WeakForm
---@param source string
local function check_holomorphic(form, source)
  local e = form.entries
  for row = 1, 4 do
    for column = 1, 4 do
      if e[row][column] ~= e[row + 4][column + 4] or e[row + 4][column] ~= -e[row][column + 4] then
        host.refuse(source .. ": it takes the field apart with re or im, so it has no complex matrix; use "
          .. "components = 2 in place of complex")
      end
    end
  end
end

---@param form WeakForm
---@param component integer
---@return Coupling[]
local function couplings_of(form, component)
  local couplings = {}
  for row, entries in ipairs(form.entries) do
    local own = { component = (row - 1) // 4, axis = (row - 1) % 4, terms = {} }
    for axis = 0, 3 do
      if entries[4 * component + axis + 1] ~= 0 then
        own.terms[#own.terms + 1] = { factor = entries[4 * component + axis + 1], axis = axis }
      end
    end
    couplings[#couplings + 1] = own.terms[1] and own or nil
  end
  return couplings
end

---@param form WeakForm
---@param frame Frame
---@param source string where the physics comes from, for messages
---@return ElementMatrix
return function(form, frame, source)
  local traced = form.traced
  if traced.history[1] then
    host.refuse(source .. ": a physics with history has no element matrices; use kerf_operator_assemble")
  elseif traced.complex then
    check_holomorphic(form, source)
  elseif traced.copies > 1 then
    host.refuse(source .. ": its copies all have one matrix; assemble that of a physics with copies = 1")
  end
  local matrix = { factors = math.max(1, #form.factors), line = frame.line } ---@type any
  matrix.columns = code.range(traced.complex and 1 or traced.components, function(component)
    return couplings_of(form, component)
  end)
  matrix.tables = not frame.line and element.tabulate(frame.shape.name, frame.scattered, frame.places) or nil
  return matrix
end
