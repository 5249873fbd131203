-- The mass operator: the integral of v u.
return {
  volume = function(at)
    return { value = at.u }
  end,
}
