-- Two fields, each with the same anisotropic diffusion and mass, and the same Robin term.
return {
  copies = 2,
  parameters = { "k", "mass" },
  properties = { "a", "b" },
  extra_points = 4,
  volume = function(at)
    local g = at.gradient
    return { value = at.mass * at.b * at.u, gradient = { at.k * g[1], at.a * g[2], g[3] and 0 } }
  end,
  boundary = function(at) return { value = (at.a + at.k * at.normal[2]) * at.u } end,
}
