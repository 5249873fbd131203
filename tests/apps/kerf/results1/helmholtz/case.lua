return {
  problem = "helmholtz",
  mesh = { box = { cells = { 6, 2 }, size = { 3, 1 }, element = "tri" }, unit = "m" },
  order = 5,
  field = "Hz",
  frequency = 3e8,
  incident = { direction = { 1, 0 } },
  materials = { { on = "rest", eps_r = 1 } },
  boundaries = { { on = "xmin", type = "absorbing" }, { on = "rest", type = "pec" } },
  monitors = { { type = "points", name = "p", at = { { 3, 0.5 } } } },
}
