-- The case that perf/multigrid.py solves: a uniform source, with u = 0 on the walls of the unit cube.
local file, n = param("file", ""), param("n", 8)
local box = { cells = { n, n, n }, element = param("element", "hex") }

return {
  problem = "poisson",
  mesh = file ~= "" and { file = file, unit = "m" } or { box = box },
  order = 4,
  source = 1,
  boundaries = { { on = "rest", type = "dirichlet" } },
}
