-- -div(k grad u) + mass u = f, where f makes u a product of sines if `load` is 0.
return {
  parameters = { "k", "mass", "load" },
  volume = function(at)
    local x, g = at.x, at.gradient
    local k = at.k * (1 + x[1] * x[2] + x[3] ^ 2)
    local exact = math.sin(math.pi * x[1]) * math.sin(math.pi * x[2]) * math.sin(math.pi * x[3])
    local f = at.mass * exact + at.load
    for d = 1, 3 do
      f = f - derivative(k * derivative(exact, x[d]), x[d])
    end
    return { value = at.mass * at.u - f, gradient = { k * g[1], k * g[2], k * g[3] } }
  end,
}
