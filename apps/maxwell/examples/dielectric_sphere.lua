-- The cross-sections of a sphere of radius 1 m with eps_r = 4, for ka from 0.5 to 3.
--
--   kerf run dielectric_sphere.lua
--
-- Over pi a^2, Mie's series gives a scattering efficiency of 3.036 at ka = 3. Nothing is absorbed.

local unit_ka = 299792458 / (2 * math.pi) -- the frequency at which ka = 1
local band = { 0.5 * unit_ka, 3 * unit_ka }

return {
  problem = "maxwell",
  mesh = { file = "sphere.geo", unit = "m", parameters = { cells = 3, layer = 1.2, layer_cells = 2 } },
  order = 4,
  materials = {
    { on = "ball", eps_r = 4 },
    { on = "air" },
    { on = "layer", pml = true },
  },
  boundaries = { { on = "rest", type = "absorbing" } },
  sources = {
    { type = "plane_wave", on = "around", direction = { 0, 0, 1 }, polarization = { 1, 0, 0 }, band = band },
  },
  time = { decay = 1e-7, stop = 2e-6 },
  monitors = {
    { type = "cross_sections", name = "q", on = "around", frequencies = { from = band[1], to = band[2], count = 51 } },
  },
}
