-- The radar cross-section of a metal sphere of radius 1 m, for ka from 0.5 to 5.
--
--   kerf run pec_sphere.lua
--
-- back.csv is monostatic: over pi a^2 it peaks at 3.64 for ka = 1, and tends to 1.
-- pattern.csv is bistatic at ka = 2, in the planes of E (phi = 0) and of H (phi = 90).

local unit_ka = 299792458 / (2 * math.pi) -- the frequency at which ka = 1

return {
  problem = "maxwell",
  mesh = { file = "sphere.geo", unit = "m", parameters = { cells = 4, layer_cells = 2 } },
  order = 4,
  materials = {
    { on = "ball", model = "pec" },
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
      band = { 0.5 * unit_ka, 5 * unit_ka },
    },
  },
  time = { decay = 1e-6, stop = 1e-6 },
  monitors = {
    {
      type = "far_field",
      name = "back",
      on = "around",
      frequencies = { from = 0.5 * unit_ka, to = 5 * unit_ka, count = 46 },
      theta = { 180 },
      phi = { 0 },
    },
    {
      type = "far_field",
      name = "pattern",
      on = "around",
      frequencies = { 2 * unit_ka },
      theta = { from = 0, to = 180, count = 37 },
      phi = { 0, 90 },
    },
  },
}
