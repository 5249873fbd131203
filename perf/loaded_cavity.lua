-- The case that perf/maxwell.py times: two materials, a source, a probe and a field everywhere.
-- Its cells are straight unless it is asked to curve those on the ball.
local file, curved = param("file", "loaded_cavity.geo"), param("curved", false)
local is_geometry = file:match("%.geo$")

return {
  problem = "maxwell",
  mesh = {
    file = file, unit = "m", cell_size = is_geometry and param("cell_size", 0.1) or nil,
    degree = is_geometry and not curved and 1 or nil,
  },
  order = 4,
  materials = { { on = "ball", eps_r = 4 }, { on = "air" } },
  boundaries = { { on = "rest", type = "pec" } },
  sources = { { type = "dipole", at = { 0.2, 0.3, 0.1 }, direction = { 1, 1, 1 }, band = { 2e9, 6e9 } } },
  initial = function(x, y, z)
    local a, b = (31 * x + 17 * y) % 2 - 1, (23 * z - 13 * x) % 2 - 1
    return a, b, a * b, b / 377, a * a / 377, a / 377
  end,
  time = { steps = 128 },
  monitors = { { type = "probe", name = "p", at = { 0.7, 0.6, 0.5 } } },
}
