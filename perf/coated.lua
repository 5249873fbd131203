-- For helmholtz.py: three materials, a Dirichlet wall and an absorbing one, 17 wavelengths across.
return {
  problem = "helmholtz",
  mesh = { file = "coated.geo", unit = "um", cell_size = 0.0438 },
  order = 5,
  field = "Ez",
  wavelength = 0.35,
  incident = { angles = { 0, 20, 40, 60, 80 } },
  materials = {
    { on = "wire", model = "pec" },
    { on = "coat", eps_r = { re = 3, im = -0.01 } },
    { on = "air", eps_r = 1 },
    { on = "layer", pml = true },
  },
  boundaries = { { on = "rest", type = "absorbing" } },
  monitors = { { type = "far_field", name = "width", phi = { 0, 90, 180 } } },
}
