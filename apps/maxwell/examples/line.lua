-- A 7 mm coaxial air line of 50 ohm, between ports of 100 and 50 ohm. line.geo draws it.
--
--   kerf run line.lua                      S11 = -1/3 and |S21| = 0.943 at every frequency
--   kerf run line.lua --set source=50      a matched line
--
-- ports.csv has the voltages and currents in time, and ports.s2p the S-parameters.

return {
  problem = "maxwell",
  mesh = { file = "line.geo", unit = "mm" },
  order = 3,
  materials = { { on = "air" } },
  boundaries = { { on = "rest", type = "pec" } },
  ports = {
    { on = "in", type = "lumped", resistance = param("source", 100), direction = "radial" },
    { on = "out", type = "coax" }, -- with no resistance, it has the line's own
  },
  frequencies = { from = 1e9, to = 10e9, count = 10 },
  time = { decay = 1e-10, stop = 5e-9 },
}
