-- The compressible neo-Hookean solid: lambda / 2 (ln J)^2 - mu ln J + mu / 2 (I1 - 3).
return {
  parameters = { "lambda", "mu" },
  volumetric = { modulus = "lambda", measure = "log" },
  energy = function(H, p)
    local log_J = math.log1p(volume_change(H))
    return p.lambda / 2 * log_J ^ 2 + p.mu * (trace(H) + dot(H, H) / 2 - log_J)
  end,
}
