-- A small cavity with every kind of monitor. It runs until it is stopped, or given time.steps.
local listener = { 0.71, 0.63, 0.42 }

return {
  problem = "maxwell",
  mesh = { box = { cells = { 3, 2, 2 } } },
  order = 1,
  materials = { { on = "rest" } },
  boundaries = { { on = "rest", type = "pec" } },
  sources = { { type = "dipole", at = { 0.3, 0.4, 0.2 }, direction = { 1, 1, 1 }, band = { 1e8, 9e8 } } },
  time = { steps = 1e9 },
  monitors = {
    { type = "probe", name = "p", at = listener },
    { type = "resonances", name = "modes", at = listener, band = { 1.5e8, 3e8 } },
    { type = "fields", name = "f", every = 7e-9 },
  },
}
