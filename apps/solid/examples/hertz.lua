-- Hertz's contact: a rigid sphere of radius R = 0.5 is pressed d = 0.02 into a block that is deep enough to stand for
-- a half-space. Symmetry leaves a quarter, so multiply the force by four.
--
--   kerf run hertz.lua
--   kerf run hertz.lua --set method=penalty
--
-- With E' = E / (1 - nu^2), the force is 4/3 E' sqrt(R d^3) = 0.029304, and the peak pressure 2/pi E' sqrt(d / R)
-- = 1.39916. kerf's are nearly 3% more, as it follows the face that the dent draws inwards, and Hertz does not. With
-- --set dent=2e-4 they agree to 0.8%.
local radius, dent = param("radius", 0.5), param("dent", 0.02)
local spot = math.sqrt(radius * dent) -- the radius of the contact

return {
  problem = "solid",
  mesh = {
    file = "hertz.geo", unit = "m",
    parameters = { core = 1.2 * spot, depth = 1000 * spot, cells = param("cells", 4) },
  },
  order = 2,
  materials = { { on = "block", model = "linear", young = 10, poisson = 0.3 } },

  boundaries = {
    {
      on = "spot", type = "contact", name = "ball", method = param("method", "nitsche"),
      penalty = 10, -- a much stiffer one makes the pressure ripple between points
      shape = "sphere", radius = radius, centre = { 0, 0, radius }, -- where it just touches
      value = { 0, 0, -dent }, -- and how far it moves from there
    },
    { on = "base", type = "clamp", name = "base" },
    { on = "cut_x", type = "slip", name = "cut_x" },
    { on = "cut_y", type = "slip", name = "cut_y" },
  },

  monitors = {
    { type = "points", name = "centre", at = { { 0, 0, 0 } } },
    { type = "fields", name = "block" },
  },
}
