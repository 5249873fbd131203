-- The case that perf/solid.py solves: a cube, clamped on one face, and sheared and pulled on the opposite one.
local n = param("n", 8)

return {
  problem = "solid",
  mesh = { box = { cells = { n, n, n }, element = param("element", "hex") } },
  order = 2,
  materials = { { on = "rest", model = "neo_hookean", young = 1, poisson = 0.3 } },
  boundaries = { { on = "xmin", type = "clamp" }, { on = "xmax", type = "traction", value = { 0.05, 0, -0.03 } } },
  solver = { type = "multigrid" },
}
