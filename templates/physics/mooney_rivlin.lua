-- Mooney and Rivlin's solid: lambda / 2 (ln J)^2 - (mu1 + 2 mu2) ln J + mu1 / 2 (I1 - 3) + mu2 / 2 (I2 - 3).
return {
  parameters = { "lambda", "mu1", "mu2" },
  volumetric = { modulus = "lambda", measure = "log" },
  energy = function(H, p)
    local E, log_J = green_strain(H), math.log1p(volume_change(H))
    return p.lambda / 2 * log_J ^ 2 + (p.mu1 + 2 * p.mu2) * (trace(E) - log_J) + p.mu2 * (trace(E) ^ 2 - dot(E, E))
  end,
}
