-- A manufactured solution on curved cells, with every term and every kind of condition.
local element = param("element", "quad")
local solid, boxes = element == "hex" or element == "tet", element == "hex" or element == "quad"
local b = solid and 1.5 or 0

local function u(x, y, z) return math.exp(x) * math.sin(2 * y + b * z + 0.3) end
local function turned(x, y, z) return math.exp(x) * math.cos(2 * y + b * z + 0.3) end
local function k(x, y) return 1 + x * x + y / 2 end
local function mass(_, y) return 1 + y end

return {
  problem = "poisson",
  mesh = {
    file = "bend.geo", unit = "m", cell_size = 0.7,
    parameters = { solid = solid and 1 or 0, boxes = boxes and 1 or 0 },
  },
  order = 2,
  coefficient = k,
  mass = mass,
  source = function(x, y, z)
    return (k(x, y) * (3 + b * b) - 2 * x + mass(x, y)) * u(x, y, z) - turned(x, y, z)
  end,
  exact = u,
  boundaries = {
    {
      on = "floor", type = "robin", alpha = function(x) return 2 + x end,
      value = function(x, y, z) return (2 + x) * u(x, y, z) - 2 * k(x, y) * turned(x, y, z) end,
    },
    {
      on = "end", type = "neumann",
      value = function(x, y, z) return -k(x, y) * (solid and b * turned(x, y, z) or u(x, y, z)) end,
    },
    { on = "rest", type = "dirichlet", value = u },
  },
  solver = { tolerance = 1e-13 },
}
