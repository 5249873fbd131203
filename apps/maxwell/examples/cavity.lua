-- The resonances of a rectangular metal cavity, 10 x 8 x 6 cm.
--
--   kerf run cavity.lua                  solve; open cavity.out/report.html to see the results
--   kerf run cavity.lua --set order=5    change any key, or any param, without editing the file
--   kerf check cavity.lua                validate, and estimate the memory and time of the run
--
-- The exact frequencies are (c / 2) sqrt((l / a)^2 + (m / b)^2 + (n / d)^2), for whole numbers
-- l, m and n of which at most one is zero. docs/cases.md describes every key.

-- A case is a Lua program. param() declares a value that --set can replace, as in --set a=12.
local a, b, d = param("a", 10), param("b", 8), param("d", 6)

-- Positions are in mesh units, here centimetres. All else is SI, so a band is in Hz.
local feed = { 0.37 * a, 0.41 * b, 0.33 * d }
local listener = { 0.69 * a, 0.63 * b, 0.71 * d }

return {
  problem = "maxwell",

  -- The built-in box, with six tetrahedra in each of its bricks; element = "hex" makes it one cell.
  -- With two numbers in cells, size and positions it is 2D, and field = "Hz" or "Ez" applies.
  -- For your own Gmsh mesh or geometry: mesh = { file = "part.msh", unit = "mm" }.
  mesh = { box = { cells = { 3, 3, 2 }, size = { a, b, d } }, unit = "cm" },

  -- The degree of the polynomials in each cell, from 1 to 8.
  order = 4,

  -- `on` takes a group's name or number, a list of them, or "rest" for all that no item names.
  -- Other keys: mu_r, conductivity in S/m, loss_tangent and poles. A tensor is written as in
  -- eps_r = { 9.4, 9.4, 11.6 }. model = "pec" makes a solid conductor, and "gold_rakic" gold.
  materials = { { on = "rest", eps_r = 1 } },

  -- "pec" is a perfect conductor; the others are "pmc", "absorbing", "periodic", and "impedance"
  -- with a resistance in ohms.
  -- The faces of the box are xmin, xmax, ymin, ymax, zmin and zmax.
  boundaries = { { on = "rest", type = "pec" } },

  -- A pulse of current: the wider its band, the shorter it is. Oblique and off centre, it excites
  -- every mode in the band.
  sources = { { type = "dipole", at = feed, direction = { 1, 1, 1 }, band = { 1e9, 4e9 } } },

  -- In seconds: the pulse takes 4 ns, and the cavity then rings. The time step is automatic.
  time = { stop = 8e-9 },

  monitors = {
    -- field.csv: E and H at a point, at every step.
    { type = "probe", name = "field", at = listener },
    -- The frequency and Q of each mode that rings at a point, printed and in summary.json.
    { type = "resonances", name = "modes", at = listener, band = { 2e9, 3.3e9 } },
    -- For ParaView, add: { type = "fields", name = "movie", every = 1e-9 },
  },
}
