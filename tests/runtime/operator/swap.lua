-- No component acts on itself, so the diagonal is zero, and the last has no equation.
return {
  components = 3,
  volume = function(at) return { value = { at.u[2], -at.gradient[3][2], 0 } } end,
}
