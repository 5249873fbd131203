-- Von Mises plasticity on Hencky's elasticity, by radial return. At the plastic strain a, the yield stress is
-- yield_stress + hardening a + saturation (1 - exp(-saturation_rate a)).
local material = include("material")

return {
  parameters = { "bulk", "mu", "yield_stress", "hardening", "saturation", "saturation_rate" },
  defaults = { hardening = 0, saturation = 0, saturation_rate = 0 },
  positive = { "yield_stress" },
  not_negative = { "hardening", "saturation", "saturation_rate" },
  history = { "plastic_strain" },
  tensors = { "flow" },
  symmetric = true,
  update = function(H, p, old)
    local trial = material.elastic_strain(H, old.flow)
    local shape = deviator(trial)
    local mises = p.mu * math.sqrt(6 * dot(shape, shape))
    local function excess(slip)
      local a = old.plastic_strain + slip
      return mises - 3 * p.mu * slip - p.yield_stress - p.hardening * a
        - p.saturation * (1 - math.exp(-p.saturation_rate * a))
    end
    -- A point that the last step left on the yield surface starts the next one as elastic.
    local yields = excess(0) - 1e-10 * p.yield_stress
    local slip = select(yields, root(excess, 0), 0)
    shape = shape * select(yields, 1 - 3 * p.mu * slip / mises, 1)
    return {
      kirchhoff = p.bulk * trace(trial) * identity + 2 * p.mu * shape,
      energy = p.bulk / 2 * trace(trial) ^ 2 + p.mu * dot(shape, shape),
      plastic_strain = old.plastic_strain + slip,
      flow = material.flow(H, shape + trace(trial) / 3 * identity),
    }
  end,
}
