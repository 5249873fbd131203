-- A plate with cold edges, heated at 64 places in turn. All are solved at once, by prehandling.
return {
  problem = "poisson",
  -- 16 x 16 coarse cells of 32 x 32 fine ones each.
  mesh = { box = { cells = { 16, 16 }, size = { 100, 100 } }, unit = "mm", refine = 5 },
  order = 1,
  coefficient = 200,
  -- The centre of spot k. This is plain Lua, and its results follow x, y and z in the source.
  right_sides = {
    count = 64,
    arguments = function(k) return 15 + 10 * ((k - 1) % 8), 15 + 10 * ((k - 1) // 8) end,
  },
  source = function(x, y, _, a, b) return 1e8 * math.exp(-((x - a) ^ 2 + (y - b) ^ 2) / 8) end,
  boundaries = { { on = "rest", type = "dirichlet" } },
  solver = { type = "prehandled" },
  monitors = { { type = "points", name = "centre", at = { { 50, 50 } } } },
}
