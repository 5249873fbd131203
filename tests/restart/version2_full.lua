-- The case of version2_full.h5, which two ranks wrote at step 21. It has a port, a layer, poles and levels
-- of steps. Neither file, nor the mesh, may ever change.
return {
  problem = "maxwell",
  field = "Ez",
  mesh = { file = "version2_mesh.h5" },
  order = 2,
  materials = {
    { on = "air" },
    { on = "plasma", poles = { { type = "drude", plasma_hz = 4e8, damping_hz = 1e8 } } },
    { on = "layer", pml = true },
  },
  boundaries = { { on = "rest", type = "pec" } },
  ports = { { on = "in", type = "waveguide", mode = "TE10", waveform = function(t) return math.sin(5e9 * t) ^ 3 end } },
  frequencies = { 7e8, 9e8 },
  time = { steps = 21, step = 1.5e-11, stepping = "local" },
  monitors = { { type = "probe", name = "p", at = { 0.4, 0.2 } } },
  checkpoint = { every_steps = 21 },
}
