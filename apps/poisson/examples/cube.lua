-- -div(k grad u) = f in the unit cube, with a source that is made for a known solution.
--
--   kerf run cube.lua                  solve; open cube.out/report.html to see the results
--   kerf run cube.lua --set order=5    change any key, or any param, without editing the file
--   kerf check cube.lua                validate, and print the size, the levels and the memory
--
-- Doubling n divides the L2 error by about 2^(order + 1). docs/poisson.md describes every key.

-- A case is a Lua program. param() declares a value that --set can replace, as in --set n=16.
local n = param("n", 8)
local sin, cos, pi = math.sin, math.cos, math.pi

-- A function of position is called once, on symbols, and becomes part of the kernels. It may use
-- arithmetic and most of `math`. In place of `if x < 0.5`, write select(0.5 - x, a, b).
local function solution(x, y, z)
  return sin(pi * x) * sin(pi * y) * sin(pi * z)
end

local function conductivity(x)
  return 1 + x
end

return {
  problem = "poisson",

  -- The built-in box, of "hex" or "tet"; with two counts, of "quad" or "tri".
  -- For your own Gmsh mesh or geometry: mesh = { file = "part.msh", unit = "mm" }.
  mesh = { box = { cells = { n, n, n }, element = "hex" } },

  -- The degree of the polynomials in each cell, from 1 to 8.
  order = 3,

  -- Each is a number or a function(x, y, z). `mass` adds a term mass * u. To give a group of cells
  -- its own values: materials = { { on = "core", coefficient = 10 }, { on = "rest" } }.
  coefficient = conductivity,
  source = function(x, y, z)
    local slope = pi * cos(pi * x) * sin(pi * y) * sin(pi * z)
    return 3 * pi ^ 2 * conductivity(x) * solution(x, y, z) - slope
  end,

  -- Optional: the run then reports its L2 error.
  exact = solution,

  -- "dirichlet" is u = value, "neumann" is k du/dn = value, and "robin" adds alpha * u to that.
  -- `on` takes a group's name or number, a list of them, or "rest" for all that no item names.
  -- The faces of the box are xmin, xmax, ymin, ymax, zmin and zmax.
  boundaries = { { on = "rest", type = "dirichlet", value = 0 } },

  -- The iterations end when the residual has fallen by the tolerance.
  -- The other types are "jacobi" and "direct".
  solver = { type = "multigrid", tolerance = 1e-8 },

  monitors = {
    -- probes.csv: u at some points, also printed and in summary.json.
    { type = "points", name = "probes", at = { { 0.5, 0.5, 0.5 }, { 0.25, 0.5, 0.5 } } },
    -- For ParaView, add: { type = "fields", name = "u" },
  },
}
