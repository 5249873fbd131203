-- A frame whose points the program gives, a packet at a time, in hexahedra. Along each axis the basis is kept as
-- its Chebyshev coefficients, and a point runs Chebyshev's recurrence. A box has the basis' mean over its extent.
local code = require("code")
local element = require("element")
local frames = require("kernels.pieces.frames")
local geometry = require("kernels.pieces.geometry")
local host = require("host")

---What the schedules of such a frame are given.
---@class Loose
---@field inputs Channel[]
---@field outputs Channel[]
---@field at Pointwise
---@field along fun(line: Line, order: integer, axis: integer): { values: Value[], slopes: Value[] }

---@param nodes number[] in [0, 1]
---@param i integer
---@param x number
---@return number
local function lagrange(nodes, i, x)
  local product = 1.0
  for j, node in ipairs(nodes) do
    product = product * (j == i and 1 or (x - node) / (nodes[i] - node))
  end
  return product
end

---@param order integer
---@return Matrix coefficients [node][degree], by the cosine transform
local function coefficients(order)
  local n, nodes = order + 1, element.line(order, order + 1, true).nodes
  return code.range(n, function(i)
    return code.range(n, function(k)
      local sum = 0.0
      for j = 1, n do
        local angle = math.pi * (j - 0.5) / n
        sum = sum + lagrange(nodes, i + 1, (1 + math.cos(angle)) / 2) * math.cos(k * angle)
      end
      return math.abs(sum) < 1e-14 and 0 or sum * (k == 0 and 1 or 2) / n
    end)
  end)
end

---@param order integer
---@param x Value in [0, 1]
---@return Value[] polynomials
---@return Value[] slopes by x
local function chebyshev(order, x)
  local t = 2 * x - 1
  local values, slopes = { 1, t }, { 0, 2 } ---@type Value[], Value[]
  for k = 3, order + 1 do
    values[k] = 2 * t * values[k - 1] - values[k - 2]
    slopes[k] = 2 * t * slopes[k - 1] + (4 * values[k - 1] - slopes[k - 2])
  end
  return values, slopes
end

---Mirrored nodes share the even degrees' sum, and negate the odd ones'.
---@param matrix Matrix
---@param polynomials Value[]
---@return Value[]
local function nodal(matrix, polynomials)
  local n, made = #matrix, {}
  for i = 1, (n + 1) // 2 do
    local halves = { 0, 0 } ---@type Value[]
    for k = 1, n do
      halves[2 - k % 2] = halves[2 - k % 2] + matrix[i][k] * polynomials[k]
    end
    made[n + 1 - i], made[i] = halves[1] - halves[2], halves[1] + halves[2]
  end
  return made
end

---@param order integer
---@param centre Value
---@param width Value? of a box
---@return { values: Value[], slopes: Value[] }
local function basis_at(order, centre, width)
  local rule = width and order > 1 and element.line(1, order // 2 + 1, false) or { points = { 0.5 }, weights = { 1 } }
  local values, slopes = {}, {}
  for q, weight in ipairs(rule.weights) do
    local own, own_slopes = chebyshev(order, centre + (width and (rule.points[q] - 0.5) * width or 0))
    for k = 1, order + 1 do
      values[k], slopes[k] = (values[k] or 0) + weight * own[k], (slopes[k] or 0) + weight * own_slopes[k]
    end
  end
  local matrix = coefficients(order)
  return { values = nodal(matrix, values), slopes = nodal(matrix, slopes) }
end

---@param shape Shape
---@param order integer
---@param packet integer
---@param boxes boolean
---@return Frame
return function(shape, order, packet, boxes)
  if shape.name ~= "hex" then
    host.refuse(("points that the program gives need --element hex, and not %s"):format(shape.name))
  end
  local frame = { shape = shape, gathered = order, scattered = order, point_count = packet } ---@type any
  local places = frames.point_slot(frame, "places", boxes and 7 or 4, "of each point: its three reference "
    .. "coordinates, and its weight in the reference cell" .. (boxes and "; then its box's three widths there" or ""))
  frame.places_slot = places
  local function along(line, own_order, axis)
    return basis_at(own_order, line:value(places, 0, axis - 1), boxes and line:value(places, 0, 3 + axis) or nil)
  end
  function frame.build(kernel, inputs, outputs, at)
    kernel.loose = { inputs = inputs, outputs = outputs, at = at, along = along }
  end
  function frame.geometry(kind, slot, degree)
    return function(line)
      local reference = code.range(3, function(d) return line:value(places, 0, d) end)
      local bases = code.range(3, function(d) return basis_at(degree, reference[d + 1]) end)
      return geometry.anywhere(kind, line, slot, reference, bases, line:value(places, 0, 3))
    end
  end
  function frame.weight()
    return 1
  end
  return frame
end
