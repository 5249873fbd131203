-- Perfect von Mises plasticity at small strain, which is the theory of the textbook's collapse load.
return {
  parameters = { "bulk", "mu", "yield_stress" },
  tensors = { "flow" },
  symmetric = true,
  small_strain = true,
  update = function(H, p, old)
    local strain = deviator((H + transpose(H)) / 2)
    local trial = strain - old.flow
    local mises = p.mu * math.sqrt(6 * dot(trial, trial))
    local shape = trial * select(mises - (1 + 1e-10) * p.yield_stress, p.yield_stress / mises, 1)
    return {
      stress = p.bulk * trace(H) * identity + 2 * p.mu * shape,
      energy = p.bulk / 2 * trace(H) ^ 2 + p.mu * dot(shape, shape),
      flow = strain - shape,
    }
  end,
}
