-- A dielectric sphere of radius 1 cm in a plane wave. sphere.py sets the params, as it does Meep's.
local lowest, highest = param("lowest"), param("highest")

return {
  problem = "maxwell",
  mesh = {
    file = "../apps/maxwell/examples/sphere.geo",
    unit = "cm",
    parameters = { cells = 2, core = 0.45, gap = 0.55, margin = 0.65, layer = 1.3 },
  },
  order = 4,
  materials = {
    { on = "ball", eps_r = param("eps_r") },
    { on = "air" },
    -- One cell across resolves a gentle profile best, and the absorbing faces take what is left.
    { on = "layer", pml = true, reflection = 1e-2 },
  },
  boundaries = { { on = "rest", type = "absorbing" } },
  sources = {
    {
      type = "plane_wave",
      on = "around",
      direction = { 0, 0, 1 },
      polarization = { 1, 0, 0 },
      band = { 0, highest }, -- the shortest pulse, and strong where the sphere scatters least
    },
  },
  time = { stop = param("duration") },
  monitors = {
    {
      type = "cross_sections",
      name = "q",
      on = "around",
      frequencies = { from = lowest, to = highest, count = param("count") },
    },
  },
}
