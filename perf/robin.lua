-- Helmholtz's equation, with Bayliss and Turkel's first absorbing condition as its Robin term.
return {
  complex = true,
  parameters = { "k", "curvature" },
  volume = function(at)
    return { value = -at.k ^ 2 * at.u, gradient = at.gradient }
  end,
  boundary = function(at)
    return { value = complex(at.curvature / 2, -at.k) * at.u }
  end,
}
