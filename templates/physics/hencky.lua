-- Hooke's energy of the logarithmic strain.
return {
  parameters = { "lambda", "mu" },
  volumetric = { modulus = "lambda", measure = "log" },
  energy = function(H, p)
    local squares = spectral_sum(green_strain(H), function(strain) return math.log1p(2 * strain) ^ 2 / 4 end)
    return p.lambda / 2 * math.log1p(volume_change(H)) ^ 2 + p.mu * squares
  end,
}
