-- A platen presses on the end of a bar and rubs it to and fro, so that the bar yields, sticks and slides.
-- Every kind of state is in it. Its steps last 0.5 s, however many there are.
local steps, halves = param("steps", 6), param("halves", false)

local function metal(on, yield_stress)
  return { on = on, model = "plastic", young = 100, poisson = 0.3, yield_stress = yield_stress, hardening = 30,
    density = 0.1 }
end

return {
  problem = "solid",
  mesh = halves and { file = "blocks.geo", unit = "m" }
    or { box = { cells = { 3, 1, 1 }, size = { 4, 1, 1 }, element = "hex" } },
  order = 2,
  analysis = { type = "dynamic", stop = steps / 2, steps = steps },
  materials = halves and { metal("left", 0.5), metal("right", 0.8) } or { metal("rest", 0.5) },
  boundaries = {
    { on = halves and "wall" or "xmin", type = "clamp", name = "wall" },
    {
      on = halves and "tip" or "xmax", type = "contact", name = "tip",
      shape = "platen", centre = { 4, 0, 0 }, normal = { -1, 0, 0 },
      friction = 0.02, method = "penalty", penalty = 1,
      value = function(_, _, _, t) return { -0.05 * t / (1 + t), 0, 0.1 * math.sin(t) } end,
    },
  },
  monitors = {
    { type = "points", name = "p", at = { { 3.9, 0.9, 0.8 } } },
    { type = "fields", name = "f", every = 1.5 },
  },
}
