-- A rubber bar, clamped at one end, while the other is stretched and twisted by half a turn.
-- Positions are in mesh units. All else is SI, so displacements are in metres.
local turn = param("turn", 180)

return {
  problem = "solid",

  -- Or a file of hexahedra or of tetrahedra: mesh = { file = "part.msh", unit = "mm" }.
  mesh = { box = { cells = { 8, 2, 2 }, size = { 40, 10, 10 }, element = "hex" }, unit = "mm" },
  order = 2,

  -- "static" applies the loads at once, and "dynamic" adds inertia. A step that fails is cut.
  analysis = { type = "quasistatic", stop = 1, steps = 10 },

  -- Other models: linear, neo_hookean_split, mooney_rivlin, ogden, hencky, fibre, plastic and viscoelastic,
  -- or a file of your own, such as "gel.lua".
  materials = { { on = "rest", model = "neo_hookean", young = 2e6, poisson = 0.4 } },

  -- Faces that are not named are free. Other types: slip, traction, pressure and contact.
  boundaries = {
    { on = "xmin", type = "clamp", name = "wall" },
    {
      on = "xmax", type = "clamp", name = "grip",
      value = function(_, _, _, t) return { 0.01 * t, 0, 0 } end,
      rotation = { axis = { 1, 0, 0 }, centre = { 0, 5, 5 }, angle = function(_, _, _, t) return turn * t end },
    },
  },

  monitors = {
    { type = "points", name = "middle", at = { { 20, 10, 10 } } },
    { type = "fields", name = "bar", every = 0.2 }, -- bar.pvd, for ParaView
  },
}
