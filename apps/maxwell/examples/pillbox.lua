-- The frequency and Q of a copper pillbox filled with Teflon, on curved cells from pillbox.geo.
--
--   kerf run pillbox.lua
--   kerf run pillbox.lua --set tan_delta=0 -o walls.out    the loss in the walls alone
--
-- TM010 has f = 2.40483 c / (2 pi radius sqrt(eps_r)) = 2.90364 GHz, and Q = 1976, from
--   1 / Q = tan_delta + (resistance / (pi f mu_0)) (1 / radius + 1 / height).
-- Compare that with q_physical, which leaves out the scheme's own damping.

local radius, height = param("radius", 27.4), param("height", 20) -- millimetres
local eps_r = param("eps_r", 2.08)

-- Both losses are right at one frequency, so state them at the mode's.
local frequency = 2.404826 * 299792458 / (2 * math.pi * radius * 1e-3 * math.sqrt(eps_r))
local mu_0, copper = 4e-7 * math.pi, 5.8e7 -- H/m, S/m
local resistance = math.sqrt(math.pi * frequency * mu_0 / copper) -- ohms

return {
  problem = "maxwell",
  mesh = {
    file = "pillbox.geo",
    unit = "mm",
    cell_size = 0.6 * radius,
    parameters = { radius = radius, height = height },
  },
  order = 4,
  materials = {
    {
      on = "filling",
      eps_r = eps_r,
      loss_tangent = param("tan_delta", 4e-4),
      at_frequency = frequency,
    },
  },
  boundaries = { { on = "walls", type = "impedance", resistance = resistance } },
  sources = {
    {
      type = "dipole",
      at = { 0.25 * radius, 0, 0.5 * height },
      direction = { 0, 0, 1 },
      band = { 0.4 * frequency, 1.6 * frequency },
    },
  },
  time = { stop = 25 / frequency }, -- the pulse takes 10 periods
  monitors = {
    {
      type = "resonances",
      name = "modes",
      at = { 0, 0.3 * radius, 0.4 * height },
      band = { 0.7 * frequency, 1.3 * frequency },
    },
    { type = "fields", name = "field" }, -- field.pvd, for ParaView
  },
}
