-- Cook's membrane: a tapered rubber panel in plane strain, bent and sheared by 1 N on its free edge.
-- The middle of that edge rises by 14.30, 14.65, 14.71 and 14.74 mm with 2, 4, 8 and 32 cells an edge.
--   kerf run cook.lua --set cells=32
local edge_area = 16e-3 * 1e-3 -- m^2

return {
  problem = "solid",
  mesh = { file = "cook.geo", unit = "mm", parameters = { cells = param("cells", 8) } },
  order = 2,

  -- The analysis is static by default: the whole load at once, in smaller steps only if that fails.
  materials = { { on = "panel", model = "neo_hookean_split", mu = 422.5e3, poisson = 0.3 } },

  boundaries = {
    { on = "left", type = "clamp", name = "wall" },
    { on = "right", type = "traction", name = "load", value = { 0, 1 / edge_area, 0 } },
    { on = "faces", type = "slip", name = "faces" }, -- which makes it plane strain
  },

  monitors = {
    { type = "points", name = "tip", at = { { 48, 52, 0 } } },
    { type = "fields", name = "panel" },
  },
}
