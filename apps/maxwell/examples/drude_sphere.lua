-- The plasmon resonances of a Drude sphere of radius 50 nm, from 1.5 to 7 eV.
--
--   kerf run drude_sphere.lua
--   kerf run drude_sphere.lua --set precision=f32
--
-- For a real metal, write { on = "ball", model = "gold_rakic" } and stay within its range.

local electronvolt = 2.417989242e14 -- in hertz
local band = { 1.5 * electronvolt, 7 * electronvolt }

return {
  problem = "maxwell",
  mesh = { file = "sphere.geo", unit = "nm", parameters = { radius = 50, cells = 2, layer = 1.2, layer_cells = 2 } },
  order = 4,
  materials = {
    { on = "ball", poles = { { type = "drude", plasma_ev = 9, damping_ev = 0.5 } } },
    { on = "air" },
    { on = "layer", pml = true },
  },
  boundaries = { { on = "rest", type = "absorbing" } },
  sources = {
    { type = "plane_wave", on = "around", direction = { 0, 0, 1 }, polarization = { 1, 0, 0 }, band = band },
  },
  time = { decay = 1e-7, stop = 100e-15 },
  monitors = {
    { type = "cross_sections", name = "q", on = "around", frequencies = { from = band[1], to = band[2], count = 56 } },
    { type = "fields", name = "near", frequencies = { 4 * electronvolt } }, -- a picture in the report
  },
}
