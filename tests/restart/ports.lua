-- Two antennas in the plane, each with a port, under every kind of monitor.
local sweep = { from = 2e9, to = 5e9, count = 4 }

return {
  problem = "maxwell",
  mesh = { file = "ports.geo", unit = "cm" },
  order = 3,
  materials = { { on = "air" } },
  boundaries = { { on = "rim", type = "absorbing" } },
  ports = {
    { on = "left", type = "lumped", resistance = 5, direction = { 0, 1 } },
    { on = "right", type = "lumped", resistance = 3, direction = { 0, 1 } },
  },
  frequencies = sweep,
  time = { decay = 1e-10, stop = 1e-7 },
  monitors = {
    { type = "probe", name = "p", at = { 2.3, 0.6 } },
    { type = "resonances", name = "modes", at = { 0, 1.2 }, band = { 1e9, 4e9 } },
    { type = "fields", name = "f", every = 1e-9 },
    { type = "fields", name = "steady", frequencies = 3e9 },
    { type = "far_field", name = "far", on = "rim", frequencies = sweep, phi = { from = 0, to = 360, count = 13 } },
  },
}
