-- Ogden's solid. Each term is mu / alpha (s1^alpha + s2^alpha + s3^alpha - 3), for the principal stretches s over
-- J^(1/3), so the shear modulus is the sum of mu alpha / 2. A change of volume adds bulk / 4 (J^2 - 1 - 2 ln J).
return {
  parameters = { "bulk" },
  lists = { "mu", "alpha" },
  volumetric = { modulus = "bulk", measure = "balanced" },
  energy = function(H, p)
    local E, change = green_strain(H), volume_change(H)
    local log_J = math.log1p(change)
    local energy = p.bulk / 4 * (change * (2 + change) - 2 * log_J)
    for i, alpha in ipairs(p.alpha) do
      local powers = spectral_sum(E, function(strain) return math.expm1(alpha / 2 * math.log1p(2 * strain)) end)
      energy = energy + p.mu[i] / alpha * (powers + math.expm1(-alpha / 3 * log_J) * (3 + powers))
    end
    return energy
  end,
}
