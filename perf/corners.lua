-- The case of perf/large.py: a dipole and a probe in each corner of a box of unit bricks. The run is
-- so short that no corner knows of another, or of the box's size.
local n = param("bricks", 16)
local sources, monitors = {}, {}

for corner = 0, 7 do
  local function near(...)
    local point = { ... }
    for axis = 1, 3 do
      point[axis] = corner >> (axis - 1) & 1 == 1 and n - point[axis] or point[axis]
    end
    return point
  end
  sources[corner + 1] = {
    type = "dipole", at = near(0.875, 0.625, 0.8125), direction = { 1, 2, 3 },
    waveform = function(t) return math.sin(2e9 * t) ^ 3 end,
  }
  monitors[corner + 1] = { type = "probe", name = "p" .. corner, at = near(1.125, 0.75, 1.0625) }
end

return {
  problem = "maxwell",
  mesh = { box = { cells = { n, n, n }, size = { n, n, n } } },
  order = 5,
  materials = { { on = "rest" } },
  boundaries = { { on = "rest", type = "pec" } },
  sources = sources,
  time = { steps = 32, step = 4e-11 },
  monitors = monitors,
}
