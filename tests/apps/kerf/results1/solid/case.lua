return {
  problem = "solid",
  mesh = { box = { cells = { 2, 1, 1 }, size = { 1, 1, 1 }, element = "hex" } },
  order = 2,
  materials = { { on = "rest", model = "neo_hookean", lambda = 4, mu = 1 } },
  boundaries = { { on = "rest", type = "slip" }, { on = "xmax", type = "slip", name = "grip", value = 0.25 } },
  monitors = { { type = "points", name = "p", at = { { 0.8, 0.3, 0.6 } } } },
}
