-- The neo-Hookean solid in a change of shape and one of volume:
-- mu / 2 (J^(-2/3) I1 - 3) + bulk / 4 (J^2 - 1 - 2 ln J).
return {
  parameters = { "bulk", "mu" },
  volumetric = { modulus = "bulk", measure = "balanced" },
  energy = function(H, p)
    local change = volume_change(H)
    local log_J, stretch = math.log1p(change), 2 * trace(H) + dot(H, H) -- I1 - 3
    local shape = stretch + math.expm1(-2 / 3 * log_J) * (3 + stretch)
    return p.mu / 2 * shape + p.bulk / 4 * (change * (2 + change) - 2 * log_J)
  end,
}
