-- The case of version1.h5, which two ranks wrote at step 20. Neither file may ever change.
return {
  problem = "maxwell",
  mesh = { box = { cells = { 2, 1, 1 }, size = { 20, 9, 8 } }, unit = "cm" },
  order = 2,
  materials = { { on = "rest", eps_r = 2, mu_r = 1.5, conductivity = 1e-3 } },
  boundaries = {
    { on = "ymin", type = "periodic", to = "ymax" },
    { on = "xmax", type = "absorbing" },
    { on = "xmin", type = "pmc" },
    { on = "rest", type = "pec" },
  },
  initial = function(x, y, z)
    return 0, 0, x * (20 - x) / 100, z / 3e3, 0, y * (9 - y) / 8e3
  end,
  sources = {
    { type = "dipole", at = { 3, 4, 2 }, direction = { 1, 1, 1 }, band = { 2e8, 4e9 }, amplitude = 1e-4 },
    {
      type = "surface_current",
      on = "xmin",
      direction = { 0, 0, 1 },
      profile = function(_, _, z)
        return z / 8e3
      end,
      waveform = function(t)
        return math.max(0, 1 - (t / 2e-10 - 1) ^ 2)
      end,
    },
  },
  time = { steps = 20, step = 1e-11, scheme = "leapfrog" },
  monitors = {
    { type = "probe", name = "p", at = { 14, 6, 3 } },
    { type = "resonances", name = "modes", at = { 14, 6, 3 }, band = { 2e8, 2e9 } },
    { type = "fields", name = "f", every = 1.5e-10 },
  },
  checkpoint = { every_steps = 20 },
}
