-- The unit square or cube with u = the product of x (1 - x), for each of many right sides times its own
-- factor. `coarse` and `fine` are the cells along an edge, and `length` stretches the mesh along x.
-- With `eps` it is the convection-diffusion problem of a rotating flow.
local dimension, coarse, fine = param("dimension", 2), param("coarse", 16), param("fine", 1024)
local length, eps, count = param("length", 1), param("eps", 0), param("count", 0)

local function exact(x, y, z, factor)
  x = x / length
  return (factor or 1) * x * (1 - x) * y * (1 - y) * (dimension == 3 and z * (1 - z) or 1)
end

local function source(x, y, z, factor)
  x = x / length
  local a, b, c = x * (1 - x), y * (1 - y), dimension == 3 and z * (1 - z) or 1
  local diffusion = 2 * (b * c / length ^ 2 + a * c + (dimension == 3 and a * b or 0))
  if eps == 0 then
    return (factor or 1) * diffusion
  end
  return (factor or 1) * (eps * diffusion + (0.5 - y) * (1 - 2 * x) * b / length + (x - 0.5) * a * (1 - 2 * y))
end

return {
  problem = "poisson",
  mesh = {
    box = {
      cells = { coarse, coarse, dimension == 3 and coarse or nil },
      size = { length, 1, dimension == 3 and 1 or nil },
    },
    refine = math.floor(math.log(fine / coarse, 2) + 0.5),
  },
  order = 1,
  coefficient = eps > 0 and eps or 1,
  velocity = eps > 0 and { function(_, y) return 0.5 - y end, function(x) return x / length - 0.5 end } or nil,
  source = source,
  exact = exact,
  boundaries = { { on = "rest", type = "dirichlet" } },
  -- The factors fall from 1 to a half, so that each right side has its own answer.
  right_sides = count > 0
    and { count = count, arguments = function(k) return 1 - (k - 1) / (2 * count) end, output = "none" } or nil,
  solver = { type = "prehandled" },
}
