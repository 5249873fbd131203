-- A probe-fed patch antenna for 5.6 GHz. patch.geo draws it.
--
--   patch       16 mm along x by 20 mm, a perfect conductor of no thickness
--   substrate   36 by 36 by 3 mm, eps_r = 2.2 and tan delta = 0.01, on a ground of the same size
--   feed        a 50 ohm strip, 3 mm wide, from the ground to the patch at x = -5 mm
--
--   kerf run patch.lua
--
-- ports.s1p has the match, pattern.csv the gain and the efficiencies, and report.html their plots.

return {
  problem = "maxwell",
  mesh = { file = "patch.geo", unit = "mm", degree = 1 },
  order = 3,
  materials = {
    { on = "substrate", eps_r = 2.2, loss_tangent = 0.01, at_frequency = 5.4e9 },
    { on = "air" },
    { on = "layer", pml = true },
  },
  boundaries = {
    { on = { "ground", "patch" }, type = "pec" },
    { on = "rest", type = "absorbing" },
  },
  ports = {
    -- A pulse for a wider band is shorter.
    { on = "feed", type = "lumped", resistance = 50, direction = { 0, 0, 1 }, band = { 0, 12e9 } },
  },
  frequencies = { from = 4.5e9, to = 6.5e9, count = 201 },
  time = { decay = 1e-5, stop = 20e-9 },
  monitors = {
    {
      type = "far_field",
      name = "pattern",
      on = "around",
      frequencies = { 5.3e9, 5.6e9, 5.9e9 },
      theta = { from = -180, to = 180, count = 73 },
      phi = { 0, 90 },
    },
  },
}
