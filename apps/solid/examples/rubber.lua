-- Cook's membrane of nearly incompressible rubber, in plane strain, with 1 N along its free edge.
-- With mixed = true a pressure carries the bulk modulus. The middle of that edge then rises by 11.78, 11.90 and
-- 11.94 mm with 4, 8 and 16 cells an edge. The plain form locks, and gives 10.10 mm with 4:
--   kerf run rubber.lua --set cells=4 --set mixed=false --set solver.type=direct
local mu, poisson, model = 422.5e3, param("poisson", 0.4999), param("model", "neo_hookean")
local edge_area = 16e-3 * 1e-3 -- m^2

local rubber = { on = "panel", model = model, mu = mu, poisson = poisson, mixed = param("mixed", true) }
if model == "ogden" then -- it takes the bulk modulus, and terms whose mu alpha / 2 add up to the shear modulus
  rubber.poisson, rubber.bulk = nil, 2 * mu * (1 + poisson) / (3 * (1 - 2 * poisson))
  rubber.mu, rubber.alpha = { 1.4 * mu, 0.004 * mu, -0.08 * mu }, { 1.3, 5, -2 }
end

return {
  problem = "solid",
  mesh = { file = "rubber.geo", unit = "mm", parameters = { cells = param("cells", 8) } },
  order = 2, -- of the displacement; the pressure's is one less
  materials = { rubber },

  boundaries = {
    { on = "root", type = "clamp", name = "root" },
    { on = "tip", type = "traction", name = "load", value = { 0, 1 / edge_area, 0 } },
    { on = "flats", type = "slip", name = "flats" },
  },

  monitors = {
    { type = "points", name = "tip", at = { { 48, 52, 0 } } },
    { type = "fields", name = "panel" }, -- with the pressure
  },
}
