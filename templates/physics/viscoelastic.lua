-- The standard solid in logarithmic strain: Hencky's elasticity, beside a spring of shear modulus viscous_mu in
-- series with a dashpot. A step strains that spring and then lets it relax, which is exact while the strain is held.
local material = include("material")

return {
  parameters = { "bulk", "mu", "viscous_mu", "relaxation_time" },
  positive = { "relaxation_time" },
  not_negative = { "viscous_mu" },
  tensors = { "flow" },
  symmetric = true,
  update = function(H, p, old, step)
    local strain = material.elastic_strain(H, 0 * identity)
    local shape, volume = deviator(strain), trace(strain)
    local spring = deviator(material.elastic_strain(H, old.flow)) * math.exp(-step / p.relaxation_time)
    return {
      kirchhoff = p.bulk * volume * identity + 2 * p.mu * shape + 2 * p.viscous_mu * spring,
      energy = p.bulk / 2 * volume ^ 2 + p.mu * dot(shape, shape) + p.viscous_mu * dot(spring, spring),
      flow = material.flow(H, spring + volume / 3 * identity),
    }
  end,
}
