-- A hexahedron's map at the points of a line along x, from the coordinates of its nodes.
local code = require("code")

---@param a Value[]
---@param b Value[]
---@return Value[]
local function cross(a, b)
  return { a[2] * b[3] - a[3] * b[2], a[3] * b[1] - a[1] * b[3], a[1] * b[2] - a[2] * b[1] }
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
---@param basis Basis
---@param along_x Interpolation
---@param d integer the coordinate, from 0
---@return Value[] its value, and its three derivatives
local function curved(line, slot, basis, along_x, d)
  local n = #basis.nodes
  local along_y = interpolation(basis, function(name, list) return line:across("y", name, list) end)
  local along_z = interpolation(basis, function(name, list) return line:across("z", name, list) end)
  local origin, values, by_y, by_z = line:value(slot, 0, d), {}, {}, {}
  for i = 1, n do
    local plane, plane_by_z = {}, {}
    for j = 1, n do
      plane[j], plane_by_z[j] = along_z(code.range(n, function(k)
        local node = (k * n + j - 1) * n + i - 1
        return n == 2 and line:value(slot, node, d) or line:value(slot, node, d) - origin
      end))
    end
    values[i], by_y[i] = along_y(plane)
    by_z[i] = along_y(plane_by_z)
  end
  local value, by_x = along_x(values)
  return { n == 2 and value or value + origin, by_x, (along_x(by_y)), (along_x(by_z)) }
end

---An affine cell is known by vertex 0 and its three neighbours.
---@param line Line
---@param slot Slot
---@param reference Value[]
---@param d integer
---@param cartesian boolean
---@return Value[]
local function flat(line, slot, reference, d, cartesian)
  local origin = line:value(slot, 0, d)
  local map = { origin }
  for axis = 1, 3 do
    map[axis + 1] = cartesian and axis ~= d + 1 and 0 or line:value(slot, 1 << axis - 1, d) - origin
    map[1] = map[1] + reference[axis] * map[axis + 1]
  end
  return map
end

---@param kind "nodes"|"affine"|"cartesian"
---@param slot Slot the coordinates
---@param basis Basis of the geometry, at the field's points
---@return fun(line: Line, q: integer): Geometry whose weight leaves out that along x
return function(kind, slot, basis)
  return function(line, q)
    local along_x = interpolation(basis, function(_, list) return list[q + 1] end)
    local maps = code.range(3, function(d)
      if kind == "nodes" then
        return curved(line, slot, basis, along_x, d)
      end
      local y, z = line:across("y", "points", basis.points), line:across("z", "points", basis.points)
      return flat(line, slot, { basis.points[q + 1], y, z }, d, kind == "cartesian")
    end)
    local columns = code.range(4, function(k) return { maps[1][k + 1], maps[2][k + 1], maps[3][k + 1] } end)
    local position, a, b, c = table.unpack(columns)
    local first = cross(b, c)
    return {
      adjugate = { first, cross(c, a), cross(a, b) }, position = position,
      determinant = a[1] * first[1] + a[2] * first[2] + a[3] * first[3],
      weight = line:across("y", "weights", basis.weights) * line:across("z", "weights", basis.weights),
    }
  end
end
