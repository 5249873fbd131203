-- Scatterometry of five silicon lines on a silica membrane, under a helium-neon laser from above.
-- The 13 angles share one factorisation. Peaks of the width are the grating's orders.
--
--   kerf run grating.lua
--   kerf run grating.lua --set mesh.parameters.width=260
return {
  problem = "helmholtz",
  mesh = { file = "grating.geo", unit = "nm", cell_size = 150, parameters = { width = 240 } },
  order = 5,
  field = "Ez",
  wavelength = 632.8,
  incident = { angles = { from = -90, to = -30, count = 13 } },
  materials = {
    { on = "lines", eps_r = { re = 15.07, im = -0.15 } },
    { on = "membrane", eps_r = 2.123 },
    { on = "air", eps_r = 1 },
    { on = "layer", pml = true },
  },
  boundaries = { { on = "rest", type = "absorbing" } },
  monitors = { { type = "far_field", name = "width", phi = { from = 0, to = 180, count = 181 } } },
}
