-- A short cantilever under a load at its end.
return {
  problem = "solid",
  mesh = { box = { cells = { 2, 1, 1 }, size = { 1, 1, 1 }, element = "hex" } },
  order = 2,
  analysis = { type = "quasistatic", steps = 4 },
  materials = { { on = "rest", model = "neo_hookean", lambda = 4, mu = 1 } },
  boundaries = {
    { on = "xmin", type = "clamp", name = "wall" },
    { on = "xmax", type = "traction", name = "tip", value = function(_, _, _, t) return { 0, 0, -0.1 * t } end },
  },
  -- The second point lies between the cells, where the stress jumps.
  monitors = {
    { type = "points", name = "p", at = { { 1, 1, 1 }, { 0.5, 0.3, 0.9 } } },
    { type = "fields", name = "f" },
  },
}
