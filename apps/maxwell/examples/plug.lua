-- The S-parameters of a dielectric plug in a WR-90 waveguide, over the X band. plug.geo draws it.
--
--   kerf run plug.lua                  writes ports.s2p
--   kerf run plug.lua --set eps_r=1    the empty guide, whose S11 shows how well the ports match
--
-- With beta = sqrt(eps_r k^2 - (pi / a)^2) in the air (0) and the plug (1), G = (beta0 - beta1) / (beta0 + beta1)
-- and P = exp(-j beta1 d), the plug's faces have S11 = G (1 - P^2) / (1 - G^2 P^2) and
-- S21 = P (1 - G^2) / (1 - G^2 P^2). At 8.2 GHz those are -0.5054 + 0.2233j and -0.3368 - 0.7624j.

local lead = 5 -- millimetres from each port to the plug

return {
  problem = "maxwell",
  mesh = { file = "plug.geo", unit = "mm", cell_size = 10, parameters = { lead = lead } },
  order = 3,
  materials = { { on = "air" }, { on = "plug", eps_r = param("eps_r", 2.1) } },
  boundaries = { { on = "rest", type = "pec" } },
  -- The shifts put the reference planes on the plug's faces.
  ports = {
    { on = "in", type = "waveguide", mode = "TE10", shift = lead },
    { on = "out", type = "waveguide", mode = "TE10", shift = lead },
  },
  frequencies = { from = 8.2e9, to = 12.4e9, count = 43 },
  time = { decay = 1e-6, stop = 10e-9 },
}
