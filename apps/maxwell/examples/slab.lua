-- The reflectance and transmittance of a 220 nm slab of index 3.5, as one cell of a periodic structure.
--
--   kerf run slab.lua
--
-- At 1300 nm the exact reflectance is 0.436840. Put a pattern in the slab to make it a grating.

local wavelengths = { from = 1000, to = 2000, count = 101 }

return {
  problem = "maxwell",
  mesh = { file = "slab.geo", unit = "nm" },
  order = 4,
  materials = { { on = "slab", eps_r = 3.5 ^ 2 }, { on = "air" }, { on = "layer", pml = true } },
  boundaries = {
    { on = "xmin", type = "periodic", to = "xmax" },
    { on = "ymin", type = "periodic", to = "ymax" },
    { on = "rest", type = "absorbing" },
  },
  sources = {
    { type = "plane_wave", on = "before", direction = { 0, 0, 1 }, polarization = { 1, 0, 0 },
      band = { 1.49e14, 3e14 } },
  },
  time = { decay = 1e-12, stop = 1e-12 },
  monitors = {
    { type = "reflectance", name = "R", on = "before", wavelengths = wavelengths },
    { type = "transmittance", name = "T", on = "behind", wavelengths = wavelengths },
  },
}
