-- The two conductors of this mesh share a group, so the voltage goes by the radius.
return {
  problem = "poisson",
  mesh = { file = "../../../shared/data/meshes/palace_coaxial.msh", unit = "mm" },
  order = 3,
  coefficient = 2.08 * 8.8541878188e-12,
  boundaries = {
    { on = 2, type = "dirichlet", value = function(x, y) return select(3 - x * x - y * y, 1, 0) end },
    { on = "rest", type = "neumann" },
  },
}
