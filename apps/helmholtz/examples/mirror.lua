-- A plane wave between two metal plates meets a mirror, and stands: |Hz| = 2 |cos k (x - 3)|.
--
--   kerf run mirror.lua                       solve; open mirror.out/report.html to see the field
--   kerf run mirror.lua --set frequency=4e8   change any key, or any param, without editing the file
--   kerf check mirror.lua                     validate, and print the size and the memory
--
-- For scatterers in open space, start from rod.lua or grating.lua in apps/helmholtz/examples.
-- docs/helmholtz.md describes every key.

-- A case is a Lua program. param() declares a value that --set can replace, as in --set n=8.
local n = param("n", 4)

return {
  problem = "helmholtz",

  -- The built-in box, of "quad" or "tri".
  -- For your own Gmsh mesh or geometry: mesh = { file = "part.geo", unit = "nm" }.
  mesh = { box = { cells = { 3 * n, n }, size = { 3, 1 }, element = "tri" }, unit = "m" },

  -- The degree of the polynomials in each cell, from 1 to 8.
  order = 5,

  -- The component that points out of the plane: "Hz" or "Ez".
  field = "Hz",

  -- In Hz. Or give `wavelength`, in mesh units. For a sweep, give `frequencies` or `wavelengths`:
  -- a list, or { from = 2e8, to = 4e8, count = 21 }.
  frequency = 3e8,

  -- The wave has unit amplitude, and zero phase at the origin. In place of `direction`, give `angle`
  -- in degrees, or `angles` for a sweep that factorises the matrix only once.
  incident = { direction = { 1, 0 } },

  -- `on` takes a group's name or number, a list of them, or "rest" for all that no item names.
  --   { on = "rod", eps_r = { re = 3, im = -0.1 } }          with exp(+jwt), loss is im < 0
  --   { on = "rod", eps_r = { from = 2, to = 4, count = 9 } } a sweep
  --   { on = "wire", model = "pec" }                          a solid conductor
  --   { on = "layer", pml = true }                            a matched layer, around a box or a circle
  materials = { { on = "rest", eps_r = 1 } },

  -- "pec", "pmc" or "absorbing". The edges of the box are xmin, xmax, ymin and ymax.
  boundaries = { { on = "xmin", type = "absorbing" }, { on = "rest", type = "pec" } },

  monitors = {
    -- probes.csv: the total field at some points, also printed and in summary.json.
    { type = "points", name = "probes", at = { { 3, 0.5 }, { 2.75, 0.5 } } },
    -- For ParaView, add: { type = "fields", name = "field" },
    -- For the scattering width of a body in open space: { type = "far_field", name = "width" },
  },
}
