-- The case that perf/exchange.py times: a box with every wall periodic.
local n = param("bricks", 8)

return {
  problem = "maxwell",
  mesh = { box = { cells = { n, n, n } } },
  order = 5,
  materials = { { on = "rest" } },
  boundaries = { { on = "rest", type = "periodic" } },
  sources = { { type = "dipole", at = { 0.01, 0.02, 0.03 }, direction = { 1, 1, 1 }, band = { 0, 4e9 } } },
  time = { steps = 64 },
  monitors = { { type = "probe", name = "p", at = { 0.99, 0.98, 0.97 } } },
}
