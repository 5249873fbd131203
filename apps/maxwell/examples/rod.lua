-- Scattering in 2D by a rod with eps_r = 3, whose radius is one wavelength, with H along its axis.
--
--   kerf run rod.lua
--
-- The series gives a scattering width of 45.18 m forwards, and 5.007 m in all.

local frequency = 299792458

return {
  problem = "maxwell",
  mesh = { file = "rod.geo", unit = "m", cell_size = 0.2 },
  order = 5,
  field = "Hz",
  materials = { { on = "rod", eps_r = 3 }, { on = "air" }, { on = "layer", pml = true } },
  boundaries = { { on = "rest", type = "absorbing" } },
  sources = {
    { type = "plane_wave", on = "around", direction = { 1, 0 }, band = { 0.8 * frequency, 1.2 * frequency } },
  },
  time = { stop = 1500 / frequency, decay = 1e-7 }, -- whispering-gallery modes ring long
  monitors = {
    { type = "far_field", name = "width", on = "around", frequencies = { frequency },
      phi = { from = 0, to = 360, count = 73 } },
    { type = "cross_sections", name = "total", on = "around", frequencies = { frequency } },
    { type = "fields", name = "near", frequencies = { frequency } },
  },
}
