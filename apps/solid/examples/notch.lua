-- A notched steel plate in plane strain is pulled apart. A crack starts at the notch, and jumps straight across.
-- Its area is 0.5 mm by 0.1 mm, so a sharp crack would take 135 microjoules.
-- This one has a width, and takes 162. With --set damage=AT1 less of the plate is harmed, and it takes 152.
local pull = 8e-6 -- m, at the end

return {
  problem = "solid",
  mesh = { file = "notch.geo", unit = "mm", parameters = { cells = param("cells", 30) } },
  order = 1,

  -- The step in which the crack jumps takes most of the time.
  analysis = { type = "quasistatic", steps = 8 },

  -- The crack is a band of damage. Its `length` is in metres, and should span two nodes or more.
  materials = {
    {
      on = "plate", model = "linear", young = 210e9, poisson = 0.3,
      damage = { model = param("damage", "AT2"), toughness = 2700, length = param("length", 3e-5) },
    },
  },

  -- A force could not be held once the plate breaks, so the grip is moved.
  boundaries = {
    { on = "bottom", type = "clamp", name = "base" },
    { on = "top", type = "clamp", name = "grip", value = function(_, _, _, t) return { 0, pull * t, 0 } end },
    { on = "flats", type = "slip", name = "flats" },
  },

  monitors = {
    -- Three points on the crack's line, and then two beside it.
    {
      type = "points", name = "probes",
      at = { { 0.6, 0, 0 }, { 0.8, 0, 0 }, { 1, 0, 0 }, { 0.8, 0.15, 0 }, { 0.8, -0.15, 0 } },
    },
    { type = "fields", name = "plate", every = 0.125 }, -- colour plate.pvd by damage
  },
}
