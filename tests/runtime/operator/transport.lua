-- Linear, and not symmetric: diffusion with a varying coefficient, advection both ways, and mass.
return {
  parameters = { "k", "mass" },
  volume = function(at)
    local k, g = at.k * (1 + at.x[1] * at.x[2]), at.gradient
    return {
      value = at.mass * at.u + dot({ 1, -2, 0.5 }, g),
      gradient = { k * g[1] + at.u / 3, k * g[2] + g[3], k * g[3] },
    }
  end,
}
