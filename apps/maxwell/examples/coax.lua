-- A 2D case: the cut-off frequencies of a 7 mm coaxial air line, which are the resonances of its
-- cross-section. coax.geo draws that.
--
--   kerf run coax.lua                   the TE modes; TE11, the lowest, limits the line's use
--   kerf run coax.lua --set field=Ez    the TM modes
--
-- With a and b the radii, the wavenumbers k of the TM modes solve Jn(ka) Yn(kb) = Jn(kb) Yn(ka),
-- and those of the TE modes the same with Jn' and Yn'. TE11 is at 19.40435 GHz and TM01 at 75.06583 GHz.

local inner, outer = 1.52, 3.5 -- millimetres

-- The component along the line. It decides the direction of the current, too.
local field = param("field", "Hz")
local direction = field == "Ez" and { 0, 0, 1 } or { 1, 1 }
local band = field == "Ez" and { 60e9, 90e9 } or { 10e9, 60e9 }

return {
  problem = "maxwell",
  mesh = {
    file = "coax.geo",
    unit = "mm",
    cell_size = 0.8,
    parameters = { inner = inner, outer = outer },
  },
  field = field,
  order = 4,
  materials = { { on = "air" } },
  boundaries = { { on = "conductors", type = "pec" } },
  sources = { { type = "dipole", at = { 2.3, 0.4 }, direction = direction, band = band } },
  time = { stop = 1.5e-9 },
  monitors = {
    { type = "resonances", name = "cutoffs", at = { -1.1, 2.4 }, band = band },
    { type = "fields", name = "field" }, -- field.pvd, for ParaView
  },
}
