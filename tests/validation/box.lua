-- A uniform source in a grounded box, which has every mode in it.
local element, n = param("element", "hex"), param("n", 4)
return {
  problem = "poisson",
  mesh = { box = { cells = { n, n, (element == "hex" or element == "tet") and n or nil }, element = element } },
  order = 2,
  source = 1,
  boundaries = { { on = "rest", type = "dirichlet" } },
}
