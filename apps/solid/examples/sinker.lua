-- A dense cube that sinks into a block of foam, carried by material points. A mesh would be crushed under
-- the cube and sheared beside it. This is a quarter of the block: x = 0 and y = 0 are planes of symmetry.
local cells = param("cells", 4) -- along x; a multiple of 4 puts the cube's faces on those of cells
local load = param("load", 1)   -- in units of the Earth's gravity

local function cube(x, y, z) return x < 0.025 and y < 0.025 and z > 0.05 and z < 0.0875 end

return {
  problem = "solid",
  mesh = { box = { cells = { cells, cells, 2 * cells }, size = { 0.05, 0.05, 0.1 }, element = "hex" } },
  order = 2,
  material_points = {},

  analysis = { type = "quasistatic", steps = 10 },
  gravity = function(_, _, _, t) return { 0, 0, -9.81 * load * t } end,

  -- A seed goes to the first material whose function is true, and otherwise to the rest.
  materials = {
    { inside = cube, model = "neo_hookean", young = 1e5, poisson = 0.3, density = 11000 },
    { on = "rest", model = "neo_hookean", young = 2e3, poisson = 0.1, density = 30 },
  },

  boundaries = {
    { on = "zmin", type = "slip", name = "floor" },
    { on = { "xmin", "xmax", "ymin", "ymax" }, type = "slip", name = "sides" },
  },

  monitors = {
    { type = "points", name = "centre", at = { { 0, 0, 0.06875 } } },
    { type = "fields", name = "sinker", every = 0.2 }, -- sinker.pvd; colour it by `material`
  },
}
