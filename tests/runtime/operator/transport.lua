-- Linear, and not symmetric: diffusion with a varying coefficient, advection both ways, and mass.
return {
  parameters = { "k", "mass" },
  volume = function(at)
    local k, g = at.k * (1 + at.x[1] * at.x[2]), at.gradient
    local along_z = g[3] or 0
    return {
      value = at.mass * at.u + g[1] - 2 * g[2] + along_z / 2,
      gradient = { k * g[1] + at.u / 3, k * g[2] + along_z, g[3] and k * g[3] },
    }
  end,
}
