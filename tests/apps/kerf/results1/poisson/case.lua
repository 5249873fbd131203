return {
  problem = "poisson",
  mesh = { box = { cells = { 4, 2 }, size = { 2, 1 } } },
  order = 2,
  source = 2,
  boundaries = { { on = { "xmin", "xmax" }, type = "dirichlet" }, { on = "rest", type = "neumann" } },
  solver = { tolerance = 1e-12 },
  monitors = { { type = "points", name = "p", at = { { 0.3, 0.2 } } } },
}
