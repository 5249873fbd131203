-- No component acts on itself, so the diagonal is zero, and the last has no equation. The boundary term
-- is a source alone.
return {
  components = 3,
  volume = function(at) return { value = { at.u[2], -at.gradient[3][2], 0 } } end,
  boundary = function(at) return { value = { 0, at.normal[1] / 64, 0 } } end,
}
