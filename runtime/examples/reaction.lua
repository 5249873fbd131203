-- A nonlinear physics from its energy: -div grad u + k u^3 = f, where f makes u a product of sines.
return {
  parameters = { "k" },
  volume = function(at)
    local exact = math.sin(math.pi * at.x[1]) * math.sin(math.pi * at.x[2]) * math.sin(math.pi * at.x[3])
    local f = 3 * math.pi ^ 2 * exact + at.k * exact ^ 3
    local energy = dot(at.gradient, at.gradient) / 2 + at.k * at.u ^ 4 / 4 - f * at.u
    return { value = derivative(energy, at.u), gradient = derivative(energy, at.gradient) }
  end,
}
