-- The case that perf/stepping.py times: a mode of a cube that has a speck of small cells.
local w, impedance = math.pi * math.sqrt(8) * 299792458, 376.730313412

local function mode(x, y, _, t)
  local a, b, h = 2 * math.pi * x, 2 * math.pi * y, math.sin(w * t) / (math.sqrt(2) * impedance)
  local e = math.cos(w * t)
  return 0, 0, math.sin(a) * math.sin(b) * e, -math.sin(a) * math.cos(b) * h, math.cos(a) * math.sin(b) * h, 0
end

return {
  problem = "maxwell",
  mesh = { file = "speck.geo", unit = "m", parameters = { size = 0.1 } },
  order = 3,
  materials = { { on = "rest" } },
  boundaries = { { on = "rest", type = "pec" } },
  initial = function(x, y, z) return mode(x, y, z, 0) end,
  exact = mode,
  time = { stop = 1e-9 },
}
