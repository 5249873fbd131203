-- Nonlinear heat flow with a radiating wall. Each term uses every kind of input that it has.
return {
  parameters = { "k", "glow" },
  properties = { "a", "b" },
  volume = function(at)
    local flux = {}
    for d, slope in ipairs(at.gradient) do
      flux[d] = (at.k * at.a + at.u ^ 2) * slope + at.u * at.x[d]
    end
    return { value = at.b * (1 + at.u) ^ 3 - at.glow * at.x[2], gradient = flux }
  end,
  boundary = function(at)
    return { value = at.glow * at.b * (1 + at.u) ^ 4 + at.a * dot(at.x, at.normal) * (at.u - at.k) }
  end,
  prescribed = function(at) return { value = at.k * at.a + at.glow * at.b * dot(at.x, at.x) } end,
}
