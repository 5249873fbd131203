-- Terzaghi's consolidation. A saturated column takes a sudden load on its drained top. At first the water bears much
-- of it; then the water seeps out, and the column settles. By the series solution:
--   time, s                  1          2          5
--   base pressure, Pa        0.616239   0.445585   0.158836
--   settlement, m            0.947276   1.036865   1.174161
-- The settlement is a tenth of the height, so a skeleton of large strain differs:
--   kerf run terzaghi.lua --set skeleton=neo_hookean
local height, load = 10, param("load", 1)

return {
  problem = "solid",
  mesh = { box = { cells = { 1, 1, 20 }, size = { 1, 1, height }, element = param("element", "hex") } },
  order = 2, -- of the displacement; the pore pressure's is one less

  -- The steps are backward Euler's, so their error is in proportion to their length.
  analysis = { type = "quasistatic", stop = 5, steps = 250 },

  -- lambda and mu are those of the drained skeleton.
  materials = {
    {
      on = "rest", model = "poroelastic", skeleton = param("skeleton", "linear"), lambda = 2, mu = 3,
      biot = 0.6, storativity = 0.0625, mobility = 1.5,
    },
  },

  -- A face is sealed unless it is drained.
  boundaries = {
    { on = "zmax", type = "traction", name = "top", value = { 0, 0, -load } },
    { on = { "xmin", "xmax", "ymin", "ymax", "zmin" }, type = "slip", name = "walls" },
    { on = "zmax", type = "drained" },
  },

  monitors = {
    { type = "points", name = "ends", at = { { 0.5, 0.5, 0 }, { 0.5, 0.5, height } } }, -- p1 and uz2 in ends.csv
    { type = "fields", name = "column", every = 1 },
  },
}
