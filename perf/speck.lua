-- The case that perf/stepping.py times: a cube that has a speck of small cells. It holds one of its modes,
-- or a dipole, which takes less time to set up.
local has_mode = param("mode", true)
local w, impedance = math.pi * math.sqrt(8) * 299792458, 376.730313412

local function mode(x, y, _, t)
  local a, b, h = 2 * math.pi * x, 2 * math.pi * y, math.sin(w * t) / (math.sqrt(2) * impedance)
  local e = math.cos(w * t)
  return 0, 0, math.sin(a) * math.sin(b) * e, -math.sin(a) * math.cos(b) * h, math.cos(a) * math.sin(b) * h, 0
end

return {
  problem = "maxwell",
  mesh = { file = "speck.geo", unit = "m", parameters = { size = 0.04 } },
  order = 3,
  materials = { { on = "rest" } },
  boundaries = { { on = "rest", type = "pec" } },
  initial = has_mode and function(x, y, z) return mode(x, y, z, 0) end or nil,
  exact = has_mode and mode or nil,
  sources = { not has_mode and { type = "dipole", at = { 0.5, 0.5, 0.5 }, direction = { 1, 1, 1 }, band = { 0, 9e9 } }
    or nil },
  time = { stop = 1.5e-10 },
}
