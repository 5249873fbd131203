-- The collapse of a thick tube of perfectly plastic metal, in plane strain. The pressure rises to 80 MPa, which is more
-- than it can bear, so this run is meant to fail: its last converged state is the collapse.
--
--   kerf run collapse.lua                                  ends at t = 0.931, or 74.5 MPa
--   kerf run collapse.lua --set young=7e12 -o stiff.out    a tube too stiff to swell
--
-- At small strain the limit is 2 / sqrt(3) yield_stress ln(outer / inner) = 75.738 MPa. This tube gives way 1.6%
-- sooner, mostly because its bore has grown by 0.8% by then, and its wall has thinned.
return {
  problem = "solid",
  mesh = { file = "collapse.geo", unit = "m" },
  order = 2,

  -- A step that fails is halved, up to ten times, so the limit is found to 5 kPa.
  analysis = { type = "quasistatic", steps = 16 },
  materials = {
    { on = "wall", model = "plastic", young = param("young", 70e9), poisson = 0.3, yield_stress = 250e6 },
  },

  boundaries = {
    { on = "bore", type = "pressure", name = "bore", value = function(_, _, _, t) return 80e6 * t end },
    { on = { "first_cut", "last_cut" }, type = "slip", name = "cuts" }, -- a quarter stands for the whole
    { on = "ends", type = "slip", name = "ends" },
  },

  monitors = {
    { type = "points", name = "radii", at = { { 1, 0, 0 }, { 1.3, 0, 0 } } },
    { type = "fields", name = "tube" }, -- tube.vtu has plastic_strain
  },
}
