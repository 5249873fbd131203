-- A compressible neo-Hookean solid, with a load and a traction that couple its components.
local function determinant(F)
  return F[1][1] * (F[2][2] * F[3][3] - F[2][3] * F[3][2]) - F[1][2] * (F[2][1] * F[3][3] - F[2][3] * F[3][1])
    + F[1][3] * (F[2][1] * F[3][2] - F[2][2] * F[3][1])
end

return {
  components = 3,
  parameters = { "lambda", "mu" },
  extra_points = 1,
  volume = function(at)
    local F, load = { {}, {}, {} }, {}
    for c = 1, 3 do
      load[c] = at.u[c] * at.u[c % 3 + 1] - (at.x[c] or 0)
      for d = 1, 3 do
        F[c][d] = (at.gradient[c][d] or 0) + (c == d and 1 or 0)
      end
    end
    local log_J = math.log(determinant(F))
    local energy = at.lambda / 2 * log_J ^ 2 + at.mu * (dot(F, F) / 2 - log_J)
    return { value = load, gradient = derivative(energy, at.gradient) }
  end,
  boundary = function(at)
    local u, n = at.u, at.normal
    return { value = { at.mu * n[1] + u[2] * u[3], u[1] * n[2] * at.x[1], (n[3] or 0) * (1 + u[3]) ^ 2 + u[2] } }
  end,
  prescribed = function(at) return { value = { at.x[2], at.lambda, at.mu * at.x[1] } } end,
}
