-- Fails in one phase, on those ranks alone that hold a chosen corner of the box.
local phase, corners = param("phase"), param("corners")
local chosen = false

local function fail_in(now)
  if chosen and phase == now then
    error("a fault in " .. phase, 0)
  end
end

return {
  problem = "maxwell",
  mesh = { box = { cells = { 4, 1, 1 }, size = { 4, 1, 1 } } },
  order = 1,
  materials = { { on = "rest" } },
  boundaries = { { on = "rest", type = "pec" } },
  initial = function(x, y, z)
    for _, corner in ipairs(corners) do
      chosen = chosen or math.abs(x - corner) + math.abs(y - 1) + math.abs(z - 1) < 1e-9
    end
    fail_in("set_up")
    return 0, 0, x, 0, 0, 0
  end,
  sources = {
    {
      type = "dipole",
      at = { 0.3, 0.4, 0.2 },
      direction = { 1, 1, 1 },
      waveform = function(t)
        if t > 1e-8 then
          fail_in("stepping")
        end
        return 0
      end,
    },
  },
  exact = function()
    fail_in("the_end")
    return 0, 0, 0, 0, 0, 0
  end,
  time = { steps = phase == "the_end" and 100 or 1e9 },
  monitors = { { type = "probe", name = "p", at = { 0.7, 0.6, 0.4 } } },
}
