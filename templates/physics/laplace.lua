-- The Laplacian: the integral of grad v . grad u.
return {
  volume = function(at)
    return { gradient = at.gradient }
  end,
}
