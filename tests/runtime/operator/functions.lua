-- Every function. The branch that `select` leaves has no real value.
return {
  rule = "lobatto",
  extra_points = 3,
  volume = function(at)
    local u, g = 10 * at.u, at.gradient
    local root = derivative(select(u, u ^ 2.5, u * u), at.u)
    return {
      value = root + math.exp(u) + math.log1p(u * u) + math.abs(g[1]) + select(at.x[1] - 0.43, 2, 1),
      gradient = {
        math.sin(u) * math.cos(g[2]) + math.max(g[1], 0),
        math.tanh(g[3] or 0) + math.min(u, g[2]),
        g[3] and math.sqrt(1 + u * u) * math.log(2 + at.x[3]) + (2 + g[1] ^ 2) ^ 0.3,
      },
    }
  end,
  boundary = function(at) return { value = math.exp(at.u) * at.normal[1] } end,
}
