-- The weak form of a Helmholtz case, for the scattered field u. `round` is written before this text.
-- The incident wave solves the equation in the background, so it is a source only where the medium differs
-- from that, and on walls.
-- luacheck: read globals round complex dot

---@diagnostic disable: undefined-global

---The incident wave, and its derivative along its own direction.
---@param at table
---@return Value wave
---@return Value slope
local function incident(at)
  local wave = math.exp(complex(0, -at.k * (at.dx * at.x[1] + at.dy * at.x[2])))
  return wave, complex(0, -at.k) * wave
end

---The gradient times the layer's tensor, and the layer's volume factor, around a box.
---@param at table
---@return Value[]
---@return Value
local function stretch_box(at)
  local s = {}
  for d, axis in ipairs { "x", "y" } do
    local below = math.max(at["low_" .. axis] - at.x[d], 0)
    local above = math.max(at.x[d] - at["high_" .. axis], 0)
    s[d] = complex(1, -(at["below_" .. axis] * below ^ 2 + at["above_" .. axis] * above ^ 2))
  end
  return { s[2] / s[1] * at.gradient[1], s[1] / s[2] * at.gradient[2] }, s[1] * s[2]
end

---The same around the circle that fits in the box. A circumference grows by the integral of the radial factor.
---@param at table
---@return Value[]
---@return Value
local function stretch_ring(at)
  local offset = { at.x[1] - (at.low_x + at.high_x) / 2, at.x[2] - (at.low_y + at.high_y) / 2 }
  local radius = (at.high_x - at.low_x) / 2
  local r = math.max(math.sqrt(dot(offset, offset)), radius)
  local radial = complex(1, -at.above_x * (r - radius) ^ 2)
  local around = complex(1, -at.above_x * (r - radius) ^ 3 / (3 * r))
  local across = radial / around
  local outward = (around / radial - across) * (offset[1] * at.gradient[1] + offset[2] * at.gradient[2]) / r ^ 2
  return { across * at.gradient[1] + outward * offset[1], across * at.gradient[2] + outward * offset[2] },
    radial * around
end

---@param at table
---@return table
local function volume(at)
  local a, b = complex(at.a_re, at.a_im), complex(at.b_re, at.b_im)
  local gradient, factor = (round and stretch_ring or stretch_box)(at)
  local wave, slope = incident(at)
  local current = (a - at.a0) * slope
  return {
    gradient = { a * gradient[1] + current * at.dx, a * gradient[2] + current * at.dy },
    value = -(b * factor * at.u + (b - at.b0) * wave),
  }
end

---On an edge, a_re is 1 where it absorbs, and b_re is 1 on a wall that is lit.
---@param at table
---@return table
local function boundary(at)
  local _, slope = incident(at)
  local cosine = at.dx * at.normal[1] + at.dy * at.normal[2]
  return { value = at.a0 * (complex(0, at.a_re * at.k) * at.u + at.b_re * cosine * slope) }
end

-- b and b0 include the square of the wave number in vacuum, and the layer's strengths are over k.
return {
  complex = true,
  parameters = {
    "k", "dx", "dy", "a0", "b0", "low_x", "low_y", "high_x", "high_y", "below_x", "below_y", "above_x", "above_y",
  },
  properties = { "a_re", "a_im", "b_re", "b_im" },
  volume = volume,
  boundary = boundary,
}
