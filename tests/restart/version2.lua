-- The case of version2.h5, which two ranks wrote at step 45. Neither file may ever change.
local frequencies = { 5e8, 1e9 }
return {
  problem = "maxwell",
  mesh = { box = { cells = { 2, 1, 1 }, size = { 20, 9, 8 } }, unit = "cm" },
  order = 1,
  materials = { { on = "rest", eps_r = 2 } },
  boundaries = { { on = "rest", type = "absorbing" } },
  sources = { { type = "dipole", at = { 3, 4, 2 }, direction = { 1, 1, 1 }, band = { 0, 6e9 } } },
  time = { steps = 45, step = 1.5e-11 },
  monitors = {
    { type = "far_field", name = "far", on = "rest", frequencies = 1e9, theta = { 30, 90 }, phi = 0 },
    { type = "power", name = "power", on = "xmax", direction = { 1, 0, 0 }, frequencies = frequencies },
    { type = "probe", name = "point", at = { 14, 6, 3 }, frequencies = frequencies },
    { type = "fields", name = "f", frequencies = 1e9 },
  },
  checkpoint = { every_steps = 45 },
}
