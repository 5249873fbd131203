-- For perf/stepping.py: a pulse beside Palace's two coplanar waveguides, whose gaps have thin cells.
return {
  problem = "maxwell",
  mesh = { file = param("file", "../../shared/data/meshes/palace_cpw_wave_0.msh"), unit = "um" },
  order = 3,
  materials = { { on = "air" }, { on = "si", eps_r = { 9.3, 9.3, 11.5 } } },
  boundaries = { { on = { "trace", "end1", "end2" }, type = "pec" }, { on = "rest", type = "absorbing" } },
  sources = { { type = "dipole", at = { 1000, 800, 100 }, direction = { 0, 1, 0 }, band = { 0, 3e10 } } },
  time = { stop = 2e-12 },
}
