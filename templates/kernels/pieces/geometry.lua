-- A cell's map at its points, from the coordinates of its nodes.
local code = require("code")
local expr = require("expr")

local geometry = {}

---@param a Value[]
---@param b Value[]
---@return Value[]
local function cross(a, b)
  return { a[2] * b[3] - a[3] * b[2], a[3] * b[1] - a[1] * b[3], a[1] * b[2] - a[2] * b[1] }
end

---A cell in the plane is taken as one of unit depth.
---@param maps Value[][] by coordinate: its value, and its derivative along each of the cell's axes
---@param weight Value
---@param is_face boolean? it has an axis fewer, and they turn about its outward normal
---@return Geometry
local function from_maps(maps, weight, is_face)
  local position, a, b, c = table.unpack(code.range(4, function(k)
    return code.range(3, function(d) return maps[d + 1] and maps[d + 1][k + 1] or d == 2 and k == 3 and 1 or 0 end)
  end))
  if is_face then
    local normal = cross(a, #maps == 2 and c or b)
    local area = expr.call("sqrt", normal[1] * normal[1] + normal[2] * normal[2] + normal[3] * normal[3])
    local unit = code.range(3, function(d) return normal[d + 1] * (1 / area) end)
    return { adjugate = { unit, { 0, 0, 0 }, { 0, 0, 0 } }, position = position, determinant = area, weight = weight }
  end
  local first = cross(b, c)
  return {
    adjugate = { first, cross(c, a), cross(a, b) }, position = position,
    determinant = a[1] * first[1] + a[2] * first[2] + a[3] * first[3], weight = weight,
  }
end

---Gives the value and the slope of the polynomial through some values, at one point.
---@alias Interpolation fun(x: Value[]): Value, Value

---@param basis Basis of the geometry
---@param entry fun(name: string, list: number[]): Value picks the point's entry of a list over points
---@return Interpolation
local function interpolation(basis, entry)
  local function weigh(name, x)
    local sum = 0 ---@type Value
    for n = 2, #x do -- differences keep their digits far from the origin
      local column = code.range(#basis.points, function(q) return basis[name][q + 1][n] end)
      local is_one = name == "slopes" and #x == 2
      sum = sum + (is_one and 1 or entry(("%s%d"):format(name, n - 1), column)) * (x[n] - x[1])
    end
    return sum
  end
  return function(x) return x[1] + weigh("values", x), weigh("slopes", x) end
end

---@param line Line
---@param slot Slot
---@param n integer nodes along an edge
---@param along Interpolation[] x, y and z
---@param d integer the coordinate, from 0
---@return Value[] its value, and its derivatives
local function curved(line, slot, n, along, d)
  local rows = slot.components == 2 and 1 or n
  local along_x, along_y, along_z = table.unpack(along)
  local origin, values, by_y, by_z = line:value(slot, 0, d), {}, {}, {}
  for i = 1, n do
    local plane, plane_by_z = {}, {}
    for j = 1, rows do
      plane[j], plane_by_z[j] = along_z(code.range(n, function(k)
        local node = (k * rows + j - 1) * n + i - 1
        return n == 2 and line:value(slot, node, d) or line:value(slot, node, d) - origin
      end))
    end
    values[i], by_y[i] = along_y(plane)
    by_z[i] = along_y(plane_by_z)
  end
  local value, by_x = along_x(values)
  value = n == 2 and value or value + origin
  return rows == 1 and { value, by_x, (along_x(by_z)) } or { value, by_x, (along_x(by_y)), (along_x(by_z)) }
end

---An affine cell is known by vertex 0 and its neighbours.
---@param line Line
---@param slot Slot
---@param reference Value[]
---@param d integer
---@param cartesian boolean
---@return Value[]
local function flat(line, slot, reference, d, cartesian)
  local origin = line:value(slot, 0, d)
  local map = { origin }
  for axis = 1, #reference do
    map[axis + 1] = cartesian and axis ~= d + 1 and 0 or line:value(slot, 1 << axis - 1, d) - origin
    map[1] = map[1] + reference[axis] * map[axis + 1]
  end
  return map
end

---At point q of a line along x. The weight leaves out that along x.
---@param kind "nodes"|"affine"|"cartesian"
---@param slot Slot the coordinates
---@param basis Basis of the geometry, at the field's points
---@return fun(line: Line, q: integer): Geometry
function geometry.by_lines(kind, slot, basis)
  local is_solid = slot.components == 3
  return function(line, q)
    local along = {
      interpolation(basis, function(_, list) return list[q + 1] end),
      interpolation(basis, function(name, list) return line:across("y", name, list) end),
      interpolation(basis, function(name, list) return line:across("z", name, list) end),
    }
    local maps = code.range(slot.components, function(d)
      if kind == "nodes" then
        return curved(line, slot, #basis.nodes, along, d)
      end
      local reference = { basis.points[q + 1], is_solid and line:across("y", "points", basis.points) or nil }
      reference[#reference + 1] = line:across("z", "points", basis.points)
      return flat(line, slot, reference, d, kind == "cartesian")
    end)
    local weight = is_solid and line:across("y", "weights", basis.weights) or 1
    return from_maps(maps, weight * line:across("z", "weights", basis.weights))
  end
end

---@param line Line
---@param name string
---@param matrix Matrix
---@param node integer
---@return Value the point's entry of that column, which is a whole number if all of them are that one
local function entry_of(line, name, matrix, node)
  local column, is_constant = {}, true
  local whole = math.floor(matrix[1][node + 1] + 0.5)
  for q, row in ipairs(matrix) do
    column[q], is_constant = row[node + 1], is_constant and math.abs(row[node + 1] - whole) < 1e-14
  end
  return is_constant and whole or line:across("q", ("%s_%d"):format(name, node), column)
end

---@param slot Slot the coordinates
---@param tables Matrix[] the basis of the geometry at the points, as from element.tabulate
---@param weights number[]
---@return fun(line: Line): Geometry
function geometry.dense(slot, tables, weights)
  return function(line)
    local maps = code.range(slot.components, function(d)
      local origin = line:value(slot, 0, d)
      return code.range(#tables, function(axis)
        local sum = axis == 0 and origin or 0 ---@type Value
        for node = 1, slot.count - 1 do
          sum = sum + entry_of(line, "map" .. axis, tables[axis + 1], node) * (line:value(slot, node, d) - origin)
        end
        return sum
      end)
    end)
    return from_maps(maps, line:across("q", "weights", weights), #tables == slot.components)
  end
end

---At a point that is given when the kernel runs.
---@param kind "nodes"|"affine"|"cartesian"
---@param line Line
---@param slot Slot the coordinates of a hexahedron
---@param reference Value[]
---@param along { values: Value[], slopes: Value[] }[] the basis of the geometry there, by axis
---@param weight Value
---@return Geometry
function geometry.anywhere(kind, line, slot, reference, along, weight)
  local function by(axis)
    return function(x)
      local value, slope = x[1], 0 ---@type Value, Value
      for n = 2, #x do
        value, slope = value + along[axis].values[n] * (x[n] - x[1]), slope + along[axis].slopes[n] * (x[n] - x[1])
      end
      return value, slope
    end
  end
  return from_maps(code.range(3, function(d)
    return kind == "nodes" and curved(line, slot, #along[1].values, { by(1), by(2), by(3) }, d)
      or flat(line, slot, reference, d, kind == "cartesian")
  end), weight)
end

return geometry
