-- Stiff grains in a soft binder, pressed in a die. Material points carry both, so the grains need no mesh.
-- forces.csv has the punch's force and travel.
local cells = param("cells", 6)
local squeeze = param("squeeze", 0.15) -- of the height

-- The centre and radius of each grain, in mm.
local grains = {
  { 0.27, 0.25, 0.24, 0.20 }, { 0.74, 0.28, 0.27, 0.21 }, { 0.25, 0.73, 0.29, 0.19 }, { 0.72, 0.75, 0.23, 0.18 },
  { 0.30, 0.27, 0.76, 0.18 }, { 0.76, 0.24, 0.75, 0.17 }, { 0.24, 0.76, 0.77, 0.18 }, { 0.69, 0.70, 0.73, 0.21 },
}

local function in_grain(x, y, z)
  for _, grain in ipairs(grains) do
    if (x - grain[1]) ^ 2 + (y - grain[2]) ^ 2 + (z - grain[3]) ^ 2 < grain[4] ^ 2 then return true end
  end
  return false
end

return {
  problem = "solid",
  mesh = { box = { cells = { cells, cells, cells }, size = { 1, 1, 1 }, element = "hex" }, unit = "mm" },
  order = 2,
  material_points = { per_edge = 3 },
  analysis = { type = "quasistatic", steps = 5 },

  materials = {
    { inside = in_grain, model = "neo_hookean", young = 1e10, poisson = 0.25 },
    { on = "rest", model = "neo_hookean", young = 1e8, poisson = 0.3 },
  },

  -- The punch takes the background with it. Its value is along the outward normal, in metres.
  boundaries = {
    { on = "zmax", type = "slip", name = "punch", value = function(_, _, _, t) return -1e-3 * squeeze * t end },
    { on = "zmin", type = "slip", name = "anvil" },
    { on = { "xmin", "xmax", "ymin", "ymax" }, type = "slip", name = "die" },
  },

  monitors = { { type = "fields", name = "press", every = 0.2 } }, -- press.pvd, for ParaView
}
