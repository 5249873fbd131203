-- The physics of a Poisson case. `given` is written before this text, with the case's traced functions.
-- Kernels see the mesh moved to the origin and scaled to size 1, and the equation divided by a typical
-- coefficient, so that single precision holds any units.
-- luacheck: read globals given dot select

---@diagnostic disable: undefined-global

---A key's value in one cell or face.
---@param at table
---@param functions table[] each an item of the case's list and its function; item -1 is all of them
---@param number Value the property, for the items that have no function
---@return Value
local function field(at, functions, number)
  local x, y = at.x0 + at.length * at.x[1], at.y0 + at.length * at.x[2]
  local z = at.z0 + at.length * (at.x[3] or 0)
  for _, own in ipairs(functions) do
    local value = own[2](x, y, z, { at.a1, at.a2, at.a3, at.a4, at.a5, at.a6, at.a7, at.a8 })
    number = own[1] < 0 and value or select(0.5 - math.abs(at.item - own[1]), value, number)
  end
  return number
end

---@param at table
---@return table
local function volume(at)
  local coefficient, flux = at.stiffness * field(at, given.coefficient, at.factor), {}
  for d, slope in ipairs(at.gradient) do
    flux[d] = coefficient * slope
  end
  local value = given.has_mass and at.volume * field(at, given.mass, at.mass) * at.u or nil
  for d, functions in ipairs(given.velocity) do
    value = (value or 0) + at.surface * field(at, functions, at["v" .. d]) * at.gradient[d]
  end
  return { gradient = flux, value = value }
end

---@param at table
---@return table
local function boundary(at)
  return { value = at.surface * field(at, given.alpha, at.factor) * at.u }
end

---@param at table
---@param integrands Value[] in the order of poisson_integrand
---@return table
local function choose(at, integrands)
  local sum = 0 ---@type Value
  for i, integrand in ipairs(integrands) do
    sum = sum + select(0.5 - math.abs(at.integrand + 1 - i), integrand, 0)
  end
  return { value = sum }
end

---@param at table
---@return table
local function volume_terms(at)
  local coefficient, mass = field(at, given.coefficient, at.factor), field(at, given.mass, at.mass)
  local source = field(at, given.source, at.source)
  return choose(at, {
    at.volume * source,
    at.volume * (source + at.u),
    select(mass, 1, 0),
    select(coefficient, 0, 1),
    select(1e-30 + mass, 0, 1),
    0,
    1,
    coefficient,
    (at.u - field(at, given.exact, at.exact) / at.amplitude) ^ 2,
    at.stiffness * coefficient * dot(at.gradient, at.gradient) + at.volume * mass * at.u ^ 2,
  })
end

---@param at table
---@return table
local function boundary_terms(at)
  local alpha = field(at, given.alpha, at.factor)
  local flux = at.surface * field(at, given.flux, at.source)
  return choose(at, { flux, flux, select(alpha, 1, 0), 0, 0, select(1e-30 + alpha, 0, 1) })
end

-- The operator, or else what is integrated before and after solving.
return {
  parameters = {
    "x0", "y0", "z0", "length", "stiffness", "volume", "surface", "integrand", "exact", "amplitude", "v1", "v2", "v3",
    "a1", "a2", "a3", "a4", "a5", "a6", "a7", "a8",
  },
  properties = { "item", "factor", "mass", given.terms and "source" or nil },
  extra_points = given.extra_points,
  volume = given.terms and volume_terms or volume,
  boundary = given.terms and boundary_terms or boundary,
  prescribed = function(at) return { value = field(at, given.value, at.source) } end,
}
