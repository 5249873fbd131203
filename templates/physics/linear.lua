-- Hooke's law for small strains and small rotations. H is the displacement gradient.
return {
  parameters = { "lambda", "mu" },
  small_strain = true,
  linear = true,
  volumetric = { modulus = "lambda", measure = "trace" },
  energy = function(H, p)
    local strain = (H + transpose(H)) / 2
    return p.lambda / 2 * trace(strain) ^ 2 + p.mu * dot(strain, strain)
  end,
}
