-- Curl, flux and lift on affine tetrahedra: the pieces of every Maxwell kernel.
-- In covariant components none of their matrices depends on the cell.
local maxwell = require("physics.maxwell")
local slots = require("kernels.pieces.slots")

local operators = {}

---sums[sum] += sign * matrix * operands[operand], in each channel alike.
---@alias Term { sum: integer, operand: integer, sign: integer }
---@alias Product { matrix: Matrix, terms: Term[] }

---A sweep over the nodes of the cell, or of one face, that feeds matrix products.
---@class Pass
---@field face? integer from 0
---@field at fun(point: Point): Value[][] the operands, by channel
---@field products Product[]

---@param fields Field[]
---@return fun(point: Point): Value[][]
local function vectors_of(fields)
  return function(point)
    local operands = {}
    for channel, field in ipairs(fields) do
      operands[channel] = slots.vector(point, field)
    end
    return operands
  end
end

---The curl of each field in the reference cell.
---@param element Element
---@param fields Field[]
---@return Pass
function operators.curl(element, fields)
  local products = {}
  for d, matrix in ipairs(element.derivatives) do
    local a, b = d % 3 + 1, (d + 1) % 3 + 1
    products[d] = {
      matrix = matrix,
      terms = { { sum = b, operand = a, sign = 1 }, { sum = a, operand = b, sign = -1 } },
    }
  end
  return { at = vectors_of(fields), products = products }
end

---The reference mass matrix times each component of each field.
---@param element Element
---@param fields Field[]
---@return Pass
function operators.mass(element, fields)
  local terms = {}
  for i = 1, 3 do
    terms[i] = { sum = i, operand = i, sign = 1 }
  end
  return { at = vectors_of(fields), products = { { matrix = element.mass, terms = terms } } }
end

---A field along a face's edges is a difference of covariant components, on both sides alike.
---@param point Point
---@param field Field
---@param corners integer[]
---@return Value[]
local function jump(point, field, corners)
  local inside = {}
  for i = 1, 3 do
    inside[i] = corners[i] == 0 and 0 or point:value(field.slot, field.first + corners[i] - 1)
  end
  return {
    point:along(field.slot, field.first, 1) - (inside[2] - inside[1]),
    point:along(field.slot, field.first, 2) - (inside[3] - inside[1]),
  }
end

---@param point Point
---@param face integer
---@param corners integer[]
---@return FaceMetric
local function face_metric(point, face, corners)
  local origin, scale = corners[1], point:value(slots.metric, 6 + face)
  local function G(i, j)
    return slots.metric_entry(point, i, j)
  end
  local function product(i, j)
    return scale * ((G(i, j) - G(i, origin)) - (G(origin, j) - G(origin, origin)))
  end
  local a, b = corners[2], corners[3]
  return { aa = product(a, a), ab = product(a, b), bb = product(b, b) }
end

---One field's flux, which drives the update of its partner.
---@class Coupling
---@field field Field
---@field partner? Field its jumps are penalised, if it is given
---@field coefficients Slot
---@field update integer the partner's place in a row of coefficients

---@param element Element
---@param face integer
---@param couplings Coupling[]
---@return fun(point: Point): Value[][] fluxes two components a coupling
function operators.flux(element, face, couplings)
  local corners = element.face_nodes[face + 1][1]
  return function(point)
    local fluxes = {}
    for channel, c in ipairs(couplings) do
      local partner_jump = c.partner and jump(point, c.partner, corners)
      fluxes[channel] = maxwell.flux(jump(point, c.field, corners), partner_jump, {
        turn = face % 2 == 0 and 1 or -1,
        weight = slots.coefficient(point, c.coefficients, c.update, "weight", face),
        penalty = c.partner and slots.coefficient(point, c.coefficients, c.update, "penalty", face),
        metric = c.partner and face_metric(point, face, corners),
      })
    end
    return fluxes
  end
end

---Lifts a face's fluxes into the cell. An edge adds its flux to the vertex where it ends and takes
---it from the one where it starts. Vertex 0 has no component, so there are 9 products, not 12.
---@param element Element
---@param face integer
---@param flux fun(point: Point): Value[][]
---@return Pass
function operators.lift(element, face, flux)
  local corners = element.face_nodes[face + 1][1]
  local terms = {
    { sum = corners[2], operand = 1, sign = 1 },
    { sum = corners[3], operand = 2, sign = 1 },
  }
  if corners[1] ~= 0 then
    terms[3] = { sum = corners[1], operand = 3, sign = -1 }
  end
  local function at(point)
    local operands = flux(point)
    for _, f in ipairs(operands) do
      f[3] = terms[3] and f[1] + f[2]
    end
    return operands
  end
  return { face = face, at = at, products = { { matrix = element.lifts[face + 1], terms = terms } } }
end

---The discontinuous Galerkin curl of each coupling's field: curl plus lifted flux.
---@param element Element
---@param couplings Coupling[]
---@return Pass[]
function operators.galerkin_curl(element, couplings)
  local fields = {}
  for channel, coupling in ipairs(couplings) do
    fields[channel] = coupling.field
  end
  local passes = { operators.curl(element, fields) }
  for face = 0, 3 do
    passes[#passes + 1] = operators.lift(element, face, operators.flux(element, face, couplings))
  end
  return passes
end

---E and H of one buffer: the flux of each updates the other.
---@param coefficients Slot
---@return Coupling[]
function operators.coupled(coefficients)
  local E, H = table.unpack(slots.fields(slots.u))
  return {
    { field = E, partner = H, coefficients = coefficients, update = 2 },
    { field = H, partner = E, coefficients = coefficients, update = 1 },
  }
end

---@param out Slot
---@return fun(point: Point, sums: Value[][]) finish stores each channel in covariant components
function operators.store_covariant(out)
  return function(point, sums)
    local G = slots.cell_metric(point)
    for channel, field in ipairs(slots.fields(out)) do
      for i = 1, 3 do
        point:store(out, field.first + i - 1, maxwell.covariant(G, sums[channel], i))
      end
    end
  end
end

return operators
