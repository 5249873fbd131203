-- Maxwell's equations, eps dE/dt = curl H - sigma E and mu dH/dt = -curl E, in covariant
-- components: a field is known by its products with the edges that span a cell or a face.
local maxwell = {}

---A face's metric is symmetric with determinant 1: the products of its two edges, over its area.
---@alias FaceMetric { aa: Value, ab: Value, bb: Value }

---The numerical flux n x (X* - X) = weight n x [X] + penalty [Y] of a field X whose partner is Y,
---times the face's area. Jumps are outside minus inside, along the face's two edges.
---@param jump Value[] of X
---@param partner_jump Value[]? of Y; without it the flux is centred
---@param face { metric: FaceMetric?, turn: integer, weight: Value, penalty: Value? }
---  turn is 1 if the edges' cross product points outwards, and otherwise -1
---@return Value[] flux its contravariant components
function maxwell.flux(jump, partner_jump, face)
  local weight = face.turn * face.weight
  local flux = { -weight * jump[2], weight * jump[1] }
  if partner_jump then
    local g, p = assert(face.metric), face.penalty
    flux[1] = flux[1] + p * g.bb * partner_jump[1] - p * g.ab * partner_jump[2]
    flux[2] = flux[2] + p * g.aa * partner_jump[2] - p * g.ab * partner_jump[1]
  end
  return flux
end

---A cell's metric G = J'J / det J turns a curl in the reference cell into covariant components.
---@param G Value[][]
---@param curl Value[]
---@return Value[]
function maxwell.covariant(G, curl)
  local field = {}
  for i = 1, 3 do
    field[i] = G[i][1] * curl[1] + G[i][2] * curl[2] + G[i][3] * curl[3]
  end
  return field
end

---G = L D L', since cofactors lose all their digits on a needle in single precision.
---@param G Value[][]
---@return { l21: Value, l31: Value, l32: Value, inverses: Value[] }
local function factor(G)
  local d1 = 1 / G[1][1]
  local l21, l31 = G[2][1] * d1, G[3][1] * d1
  local d2 = 1 / (G[2][2] - l21 * G[2][1])
  local g32 = G[3][2] - l31 * G[2][1]
  local l32 = g32 * d2
  return { l21 = l21, l31 = l31, l32 = l32, inverses = { d1, d2, 1 / (G[3][3] - l31 * G[3][1] - l32 * g32) } }
end

---@param f table from factor
---@param v Value[]
---@return Value[]
local function eliminate(f, v)
  local second = v[2] - f.l21 * v[1]
  return { v[1], second, v[3] - f.l31 * v[1] - f.l32 * second }
end

---The product of two fields times the cell's Jacobian, a' G^-1 b.
---@param G Value[][]
---@param a Value[]
---@param b Value[]
---@return Value
function maxwell.inner(G, a, b)
  local f = factor(G)
  local x, y, d = eliminate(f, a), eliminate(f, b), f.inverses
  return d[1] * x[1] * y[1] + d[2] * x[2] * y[2] + d[3] * x[3] * y[3]
end

---The inverse of maxwell.covariant.
---@param G Value[][]
---@param field Value[]
---@return Value[]
function maxwell.contravariant(G, field)
  local f = factor(G)
  local x, d = eliminate(f, field), f.inverses
  local third = d[3] * x[3]
  local second = d[2] * x[2] - f.l32 * third
  return { d[1] * x[1] - f.l21 * second - f.l31 * third, second, third }
end

return maxwell
