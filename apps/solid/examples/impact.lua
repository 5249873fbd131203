-- A steel bar flies into a rigid wall at 1 m/s. A wave of compression runs to its far end and back, and then it leaves.
--
--   kerf run impact.lua
--
-- With Poisson's ratio at zero the wave is plane, and has the speed c = sqrt(E / density) = 5000 m/s. The wall pushes
-- with density c v A = 4000 N for 2 L / c = 40 us. Then the bar has its 40 mJ back, less what the scheme damps.
return {
  problem = "solid",
  mesh = { box = { cells = { 40, 1, 1 }, size = { 100, 10, 10 }, element = "hex" }, unit = "mm" },
  order = 2,

  -- A step takes the wave across a quarter of a cell. A lower spectral radius damps the ringing behind its front.
  analysis = { type = "dynamic", stop = 60e-6, steps = 480, spectral_radius = 0.5 },
  materials = { { on = "rest", model = "linear", young = 200e9, poisson = 0, density = 8000 } },
  initial_velocity = { -1, 0, 0 },

  -- Inertia holds the bar, so nothing else need. It meets the wall after 5 us.
  boundaries = {
    { on = "xmin", type = "contact", name = "wall", shape = "platen", centre = { -0.005, 0, 0 }, normal = { 1, 0, 0 } },
  },

  monitors = {
    { type = "points", name = "ends", at = { { 0, 5, 5 }, { 100, 5, 5 } } },
    { type = "fields", name = "bar", every = 2.5e-6 }, -- bar.pvd, for ParaView
  },
}
