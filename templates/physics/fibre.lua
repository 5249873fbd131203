-- A neo-Hookean matrix with one family of fibres, which carry only tension. With I4 for the square of their stretch,
-- they add k1 / (2 k2) (exp(k2 (I4 - 1)^2) - 1).
local matrix = include("neo_hookean")

return {
  parameters = { "lambda", "mu", "k1", "k2" },
  directions = { "direction" },
  not_negative = { "k1" },
  positive = { "k2" },
  energy = function(H, p)
    local strain = math.max(2 * dot(p.direction, green_strain(H) * p.direction), 0)
    return matrix.energy(H, p) + p.k1 / (2 * p.k2) * math.expm1(p.k2 * strain ^ 2)
  end,
}
