-- A plane wave on a dielectric rod whose radius is one wavelength. Mie's series gives a total
-- scattering width of 5.00720276 m, and Hz = -0.58724195 + 1.43324070j on the axis.
--
--   kerf run rod.lua
--   kerf run rod.lua --set field=Ez --set 'wavelengths={ from = 1, to = 2, count = 21 }'
--   kerf run rod.lua --set 'materials[1]={ on = "rod", model = "pec" }' --set 'monitors[1].at={ { 1.5, 0 } }'
return {
  problem = "helmholtz",
  mesh = { file = "rod.geo", unit = "m", cell_size = 0.11 },
  order = 5,
  field = "Hz",
  wavelength = 1,
  incident = { direction = { 1, 0 } },
  materials = { { on = "rod", eps_r = 3 }, { on = "air", eps_r = 1 }, { on = "layer", pml = true } },
  boundaries = { { on = "rest", type = "absorbing" } },
  monitors = {
    { type = "points", name = "u", at = { { 0, 0 }, { 0.85, 0 }, { -1.9, 0 } } },
    { type = "far_field", name = "width", phi = { from = 0, to = 180, count = 181 } },
  },
}
