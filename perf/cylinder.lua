-- A filled metal cylinder. cylinder.py sets the params, and gives Meep the same ones.
local band = { param("lowest"), param("highest") }

return {
  problem = "maxwell",
  mesh = {
    file = "cylinder.geo",
    unit = "cm",
    cell_size = 3,
    parameters = { radius = param("radius"), height = param("height") },
  },
  order = 3,
  materials = { { on = "filling", eps_r = param("eps_r") } },
  boundaries = { { on = "rest", type = "pec" } },
  sources = {
    { type = "dipole", at = { param("source_x"), 0, 0 }, direction = { 0, 0, 1 }, band = band },
  },
  -- The pulse lasts 12 / (highest - lowest).
  time = { stop = 12 / (band[2] - band[1]) + param("ring_down") },
  monitors = {
    { type = "resonances", name = "modes", at = { 0, param("monitor_y"), 0 }, band = band },
  },
}
