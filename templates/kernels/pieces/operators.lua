-- Curl, flux and lift: the pieces of every Maxwell kernel. In covariant components none of their
-- matrices depends on the cell, be it straight or curved.
local Slots = require("kernels.pieces.slots")
local code = require("code")
local element_module = require("element")
local maxwell = require("physics.maxwell")

local operators = {}

-- Lost in rounding, but a tile's spare cells then give 0, not NaN.
operators.TINY = 1e-30

---sums[sum] += sign * matrix * operands[operand], in each channel alike.
---@alias Term { sum: integer, operand: integer, sign: integer }

---On a factored element the matrix is a line's, and acts along `axis`.
---@alias Product { matrix: Matrix, axis: integer?, terms: Term[] }

---A sweep over the nodes or points of the cell, or the nodes of one face, that feeds matrix products.
---@class Pass
---@field face? integer from 0
---@field over? "points"
---@field at fun(point: Point): Value[][] the operands, by channel
---@field products Product[]

---The curl of each field in the reference cell.
---@param s Slots
---@return Pass
function operators.curl(s)
  local products = code.range(s.element.shape.dimension, function(d)
    local a, b = (d + 1) % 3 + 1, (d + 2) % 3 + 1
    return {
      matrix = s.element.derivatives[s.element.factored and 1 or d + 1], axis = d + 1,
      terms = { { sum = b, operand = a, sign = 1 }, { sum = a, operand = b, sign = -1 } },
    }
  end)
  return { at = function(point) return s:vectors(point, s.u) end, products = products }
end

---One matrix times each component of each field.
---@param s Slots
---@param matrix Matrix
---@param at fun(point: Point): Value[][]
---@param over? "points"
---@return Pass
function operators.each_component(s, matrix, at, over)
  local terms = code.range(3, function(i) return { sum = i + 1, operand = i + 1, sign = 1 } end)
  return { at = at, over = over, products = { { matrix = matrix, axis = s.element.shape.dimension, terms = terms } } }
end

---@param edge integer[]
---@param entry fun(i: integer): Value
---@return Value product of the edge and a vector, with no multiplication
local function along(edge, entry)
  local sum = 0 ---@type Value
  for _, sign in ipairs({ 1, -1 }) do
    for i = 1, 3 do
      sum = edge[i] ~= sign and sum or sign > 0 and sum + entry(i) or sum - entry(i)
    end
  end
  return sum
end

---A field along a face's edges is the same sum of covariant components in every cell.
---@param s Slots
---@param point Point
---@param slot Slot
---@param channel integer
---@param edges integer[][]
---@return Value[]
local function jump(s, point, slot, channel, edges)
  local first, inside = 3 * channel - 3, {}
  for i = 1, 3 do -- the cell's own loads go first, as they wait for no link
    inside[i] = (edges[1][i] ~= 0 or edges[2][i] ~= 0) and point:value(slot, first + i - 1)
  end
  return code.range(2, function(e)
    return point:along(s.all or slot, first, e + 1) - along(edges[e + 1], function(i) return inside[i] end)
  end)
end

---@param s Slots
---@param point Point
---@param face integer
---@return FaceMetric
local function face_metric(s, point, face)
  if s.curved then
    local aa, ab = point:value(s.metric, 0), s.flat and 0 or point:value(s.metric, 1)
    return { aa = aa, ab = ab, bb = (1 + ab * ab) / (aa + operators.TINY) }
  end
  local a, b = table.unpack(s.element.faces[face + 1][1].edges)
  local scale = point:value(s.metric, s:entry_count() + face)
  local function product(x, y)
    return scale * along(x, function(i) return along(y, function(j) return s:entry(point, s.metric, i, j) end) end)
  end
  return { aa = product(a, a), ab = product(a, b), bb = product(b, b) }
end

---Each channel's flux drives the update of its partner.
---@param s Slots
---@param face integer
---@param damped? Slot has the partners, whose jumps are penalised
---@return fun(point: Point): Value[][] fluxes two components a channel
function operators.flux(s, face, damped)
  local view = s.element.faces[face + 1][1]
  return function(point)
    return code.range(s.channels, function(c)
      local partner = s:partner(c + 1)
      local other = damped and jump(s, point, damped, partner, view.edges)
      local own = jump(s, point, s.u, c + 1, view.edges)
      return code.range(2, function(edge)
        local update = s:update_of(partner, 2 + edge)
        return maxwell.flux(own, other, {
          turn = view.turn, weight = s:coefficient(point, update, "weight", face),
          penalty = damped and s:coefficient(point, update, "penalty", face),
          metric = damped and face_metric(s, point, face),
        })[edge + 1]
      end)
    end)
  end
end

---Lifts a face's fluxes into the cell. Each goes to the components of its edge. Where both go to one
---they are added first, so that a tetrahedron takes 9 products, not 12.
---@param s Slots
---@param face integer
---@param flux fun(point: Point): Value[][]
---@return Pass
function operators.lift(s, face, flux)
  local element, terms, shared = s.element, {}, false
  local a, b = table.unpack(element.faces[face + 1][1].edges)
  for i = 1, 3 do
    local operand = math.abs(a[i]) + 2 * math.abs(b[i])
    assert(a[i] * b[i] >= 0, "a face's edges run against each other")
    terms[#terms + 1] = operand > 0 and { sum = i, operand = operand, sign = a[i] + b[i] > 0 and 1 or -1 } or nil
    shared = shared or operand == 3
  end
  table.sort(terms, function(x, y) return 4 * x.operand + x.sum < 4 * y.operand + y.sum end)
  local function at(point)
    local operands = flux(point)
    for _, f in ipairs(operands) do
      f[3] = shared and f[1] + f[2] or nil
    end
    return operands
  end
  local matrix = element.lifts[(element.factored and face % 2 or face) + 1]
  return { face = face, at = at, products = { { matrix = matrix, axis = face // 2 + 1, terms = terms } } }
end

---The discontinuous Galerkin curl of each field of u: curl plus lifted flux.
---@param s Slots
---@param damped? Slot as for operators.flux
---@return Pass[]
function operators.galerkin_curl(s, damped)
  local passes = { operators.curl(s) }
  for face = 0, #s.element.faces - 1 do
    passes[#passes + 1] = operators.lift(s, face, operators.flux(s, face, damped))
  end
  return passes
end

---Makes passes give their sums at the element's points.
---@param element Element
---@param passes Pass[]
---@return Pass[]
function operators.at_points(element, passes)
  for _, pass in ipairs(passes) do
    for _, product in ipairs(pass.products) do
      product.matrix = element_module.multiply(element.to_points, product.matrix)
    end
  end
  return passes
end

---@param s Slots
---@param point Point
---@param curls Value[][] by channel
---@return Value[][] fields the covariant components of each, in the medium of its partner
function operators.covariant(s, point, curls)
  return code.range(s.channels, function(c)
    return maxwell.covariant(s:medium(point, s:partner(c + 1)), curls[c + 1])
  end)
end

---@param s Slots
---@param out Slot
---@return fun(point: Point, sums: Value[][]) finish stores each channel in covariant components
function operators.store_covariant(s, out)
  return function(point, sums) Slots.store(point, out, operators.covariant(s, point, sums)) end
end

return operators
