-- A dielectric sphere of radius 1 cm in a plane wave. sphere.py sets the params, as it does Meep's.
local band = { param("lowest"), param("highest") }

return {
  problem = "maxwell",
  mesh = { file = "sphere.geo", unit = "cm" },
  order = 4,
  materials = {
    { on = "ball", eps_r = param("eps_r") },
    { on = "air" },
    { on = "layer", pml = true },
  },
  boundaries = { { on = "rest", type = "absorbing" } },
  sources = {
    {
      type = "plane_wave",
      on = "around",
      direction = { 0, 0, 1 },
      polarization = { 1, 0, 0 },
      band = band,
    },
  },
  time = { decay = 1e-5, stop = 1e-8 },
  monitors = {
    {
      type = "cross_sections",
      name = "q",
      on = "around",
      frequencies = { from = band[1], to = band[2], count = param("count") },
    },
  },
}
