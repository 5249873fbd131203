-- Three fields that are coupled both ways, inside and on faces, in 2D or 3D. It is nonlinear, and not symmetric.
return {
  fields = { { components = 2 }, { lower = 1 }, { lower = 0 } },
  parameters = { "k", "mass" },
  properties = { "a", "b" },
  points = 4,
  volume = function(at)
    local u, g = at.u, at.gradient
    local function flux(c, scale, more)
      return { scale * g[c][1] + more, scale * g[c][2], g[c][3] and scale * g[c][3] }
    end
    return {
      value = { u[2] * u[3], g[4][1] - at.x[2], at.mass * u[3] + g[1][2], u[4] ^ 2 + g[3][2] },
      gradient = { flux(1, at.k, u[3]), flux(2, 1 + u[4], 0), flux(3, at.a, g[2][2]), flux(4, at.b, u[1]) },
      shift = { 0, 0, at.b, 0 },
    }
  end,
  boundary = function(at)
    local u, n = at.u, at.normal
    return { value = { u[1] + u[3] * n[1], u[4] * u[2], at.a * u[3] + u[1] * n[2], at.k * u[4] + u[3] } }
  end,
}
