return {
  problem = "maxwell",
  mesh = { box = { cells = { 3, 2, 2 } } },
  order = 1,
  materials = { { on = "rest" } },
  boundaries = { { on = "rest", type = "pec" } },
  sources = { { type = "dipole", at = { 0.3, 0.4, 0.2 }, direction = { 1, 1, 1 }, band = { 1e8, 9e8 } } },
  time = { steps = 20, step = 1e-10 },
  monitors = { { type = "probe", name = "p", at = { 0.71, 0.63, 0.42 } } },
}
