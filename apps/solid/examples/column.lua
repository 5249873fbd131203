-- A column that settles under its own weight, carried by material points. Whatever its stiffness, the
-- vertical stress ends as -800 (50 - Z) Pa at the initial height Z.
local cells = param("cells", 32)
local young = param("young", 1e4) -- so soft that it loses over half its height, and points cross many cells

return {
  problem = "solid",

  -- The background. Its upper cells empty as the column sinks.
  mesh = { box = { cells = { 1, 1, cells }, size = { 1, 1, 50 }, element = "hex" } },
  order = 1,
  material_points = {}, -- order + 1 seeds along each edge of a cell, unless per_edge is given

  analysis = { type = "quasistatic", steps = 20 },
  gravity = function(_, _, _, t) return { 0, 0, -10 * t } end,
  materials = { { on = "rest", model = "neo_hookean", young = young, poisson = 0, density = 80 } },

  boundaries = {
    { on = "zmin", type = "slip", name = "floor" },
    { on = { "xmin", "xmax", "ymin", "ymax" }, type = "slip", name = "sides" },
  },

  monitors = {
    { type = "points", name = "top", at = { { 0.5, 0.5, 50 } } }, -- follows the material
    { type = "fields", name = "column" }, -- column.vtu has the points, with their initial_position
  },
}
