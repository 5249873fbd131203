-- Two fields, each with the same anisotropic diffusion and mass.
return {
  copies = 2,
  parameters = { "k", "mass" },
  extra_points = 4,
  volume = function(at)
    local g = at.gradient
    return { value = at.mass * at.u, gradient = { at.k * g[1], g[2], 0 } }
  end,
}
