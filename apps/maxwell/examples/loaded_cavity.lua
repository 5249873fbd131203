-- A metal cavity loaded with a lossy dielectric slab, meshed by Gmsh from loaded_cavity.geo.
--
--   kerf run loaded_cavity.lua
--   kerf run loaded_cavity.lua --set thickness=4 --set eps_r=3 -o thicker.out
--
-- The lowest mode has E along z. Without loss, its wavenumber k in vacuum solves
--   p cot(p thickness) + q cot(q (a - thickness)) = 0,
-- with p^2 = eps_r k^2 - (pi / b)^2 and q^2 = k^2 - (pi / b)^2.

local a, b, d = 10, 8, 4 -- centimetres
local thickness = param("thickness", 3)

return {
  problem = "maxwell",
  mesh = {
    file = "loaded_cavity.geo",
    unit = "cm",
    cell_size = 4,
    parameters = { a = a, b = b, d = d, thickness = thickness },
  },
  order = 4,
  materials = {
    { on = "slab", eps_r = param("eps_r", 2.2), conductivity = 1e-3 },
    { on = "air" },
  },
  boundaries = { { on = "walls", type = "pec" } },
  sources = {
    { type = "dipole", at = { 3.7, 3.3, 1.3 }, direction = { 0, 0, 1 }, band = { 1e9, 4e9 } },
  },
  time = { stop = 9e-9 },
  monitors = {
    { type = "resonances", name = "modes", at = { 6.9, 5, 2.8 }, band = { 1.6e9, 3.2e9 } },
    { type = "fields", name = "field", every = 3e-9 }, -- field.pvd, for ParaView
  },
}
