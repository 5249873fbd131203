-- Von Mises plasticity at small strain. It has the constants and the history of "plastic", and compiles far sooner.
return {
  parameters = { "bulk", "mu", "yield_stress", "hardening" },
  history = { "plastic_strain" },
  tensors = { "flow" },
  symmetric = true,
  small_strain = true,
  update = function(H, p, old)
    local trial = deviator((H + transpose(H)) / 2) - old.flow
    local mises = p.mu * math.sqrt(6 * dot(trial, trial))
    local excess = mises - p.yield_stress - p.hardening * old.plastic_strain
    local yields = excess - 1e-10 * p.yield_stress
    local slip = select(yields, excess / (3 * p.mu + p.hardening), 0)
    local shape = trial * select(yields, 1 - 3 * p.mu * slip / mises, 1)
    return {
      stress = p.bulk * trace(H) * identity + 2 * p.mu * shape,
      energy = p.bulk / 2 * trace(H) ^ 2 + p.mu * dot(shape, shape),
      plastic_strain = old.plastic_strain + slip,
      flow = old.flow + trial - shape,
    }
  end,
}
