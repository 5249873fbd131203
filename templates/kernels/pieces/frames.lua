-- The two ways from a cell's nodes to its points and back: sweeps along the axes of a hexahedron or a
-- quadrilateral, and dense matrices for a simplex or a face. Kernels see both as a frame.
local code = require("code")
local element = require("element")
local geometry = require("kernels.pieces.geometry")
local lines = require("kernels.pieces.lines")

local frames = {}

---One component's basis functions, for axis 0, or their derivatives along an axis. With two axes it
---is the product of both.
---@alias Channel { component: integer, axes: integer[] }

---Takes the inputs' values at a point, and gives the outputs'. A dense frame's point is always 0.
---@alias Pointwise fun(line: Line, q: integer, values: Value[]): Value[]

---@class Frame
---@field shape Shape
---@field gathered integer the order of the inputs
---@field scattered integer that of the outputs
---@field point_count integer
---@field edge_points? integer
---@field places? number[][] of a dense frame's points
---@field line? Basis whose products are the basis at those, on a hexahedron or quadrilateral
---@field places_slot? Slot of a frame whose points the program gives
---@field build fun(kernel: table, inputs: Channel[], outputs: Channel[], at: Pointwise) fills the kernel
---@field geometry fun(kind: string, slot: Slot, degree: integer): fun(line: Line, q: integer): Geometry
---@field weight fun(q: integer): number the part of a point's weight that its geometry leaves out

---The points: a rule of `count` along an edge, or else the nodes of an order. With `face`, the rule is that of
---the face where the last coordinate is 0.
---@alias Points { count: integer?, lobatto: boolean?, order: integer?, face: boolean? }

---@param shape Shape
---@param order integer
---@return integer
function frames.node_count(shape, order)
  local count = 1
  for d = 1, shape.dimension do
    count = shape.simplex and count * (order + d) // d or count * (order + 1)
  end
  return count
end

---@param kernel table
---@param component integer
---@return integer field from 0
---@return integer lower how far its order is under the kernel's
function frames.field_of(kernel, component)
  local found = 0
  for i, field in ipairs(kernel.fields or {}) do
    found = component >= field.first and i - 1 or found
  end
  return found, kernel.fields and kernel.fields[found + 1].lower or 0
end

---@param basis Basis
---@param is_flat boolean
---@return fun(channels: Channel[]): Route[]
local function router(basis, is_flat)
  local unit, single, squares = { { 1 } }, { basis.values, basis.slopes }, code.range(3, function(slopes)
    local a, b = slopes > 0 and basis.slopes or basis.values, slopes > 1 and basis.slopes or basis.values
    return code.range(#a, function(q)
      return code.range(#a[1], function(n) return a[q + 1][n + 1] * b[q + 1][n + 1] end)
    end)
  end)
  return function(channels)
    return code.range(#channels, function(i)
      local axes = channels[i + 1].axes
      local function along(axis)
        return (axes[2] and squares or single)[(axes[1] == axis and 2 or 1) + (axes[2] == axis and 1 or 0)]
      end
      return {
        component = channels[i + 1].component, x = along(1), y = is_flat and unit or along(2),
        z = along(is_flat and 2 or 3),
      }
    end)
  end
end

---@param frame Frame
---@param points Points
local function by_lines(frame, points)
  local count, lobatto = points.count or points.order + 1, points.lobatto or points.order ~= nil
  local from, to = element.line(frame.gathered, count, lobatto), element.line(frame.scattered, count, lobatto)
  local is_flat = frame.shape.dimension == 2
  frame.edge_points, frame.point_count = count, frames.node_count(frame.shape, count - 1)
  function frame.build(kernel, inputs, outputs, at)
    kernel.basis, kernel.extents = to, {
      gathered = #from.nodes, points = count, scattered = #to.nodes, components = kernel.components, flat = is_flat,
    }
    local function routes(basis, channels)
      local routers = { [0] = router(basis, is_flat) }
      return code.range(#channels, function(i)
        local _, lower = frames.field_of(kernel, channels[i + 1].component)
        routers[lower] = routers[lower] or router(element.line(frame.gathered - lower, count, lobatto), is_flat)
        return routers[lower]({ channels[i + 1] })[1]
      end)
    end
    kernel.sweeps, kernel.buffers = lines.sweeps(kernel.extents, routes(from, inputs), routes(to, outputs), at)
  end
  function frame.geometry(kind, slot, degree)
    return geometry.by_lines(kind, slot, element.line(degree, count, lobatto))
  end
  function frame.weight(q)
    return to.weights[q + 1]
  end
end

---What a dense schedule is given. The tables are as from element.tabulate.
---@class Dense
---@field from Matrix[]
---@field to Matrix[] the very same list if the orders are equal
---@field nodes number[][] of `to`
---@field inputs Channel[]
---@field outputs Channel[]
---@field at Pointwise

---@param line Basis
---@param dimension integer
---@return number[][] places with x fastest
---@return number[] weights
local function product_rule(line, dimension)
  local places, weights, count = {}, {}, #line.points
  for q = 1, math.tointeger(count ^ dimension) do
    local rest = q - 1
    places[q], weights[q] = { 0, 0, 0 }, 1
    for d = 1, dimension do
      places[q][d], weights[q] = line.points[rest % count + 1], weights[q] * line.weights[rest % count + 1]
      rest = rest // count
    end
  end
  return places, weights
end

---A lower order's nodes are those of the frame's lattice that have the same coordinates. The others get zeros.
---@param frame Frame
---@param lower integer
---@param tables Matrix[] takes its four
local function add_lower_tables(frame, lower, tables)
  local n, dimension, own = frame.gathered + 1, frame.shape.dimension, {}
  local count = 0
  for place = 0, math.tointeger(n ^ dimension) - 1 do
    local i, j, k = place % n, place // n % n, place // (n * n)
    local reach = frame.shape.simplex and i + j + k or math.max(i, j, k)
    count = count + (reach < n - lower and 1 or 0)
    own[#own + 1] = reach < n and (reach < n - lower and count or 0) or nil
  end
  local found = element.tabulate(frame.shape.name, frame.gathered - lower, frame.places)
  for axis = 1, 4 do
    tables[#tables + 1] = code.range(#frame.places, function(q)
      return code.range(#own, function(node) return found[axis] and found[axis][q + 1][own[node + 1]] or 0 end)
    end)
  end
end

---@param kernel table
---@param channels Channel[]
---@return Channel[] channels whose axes are among the tables of all fields
local function in_tables(kernel, channels)
  return code.range(#channels, function(i)
    local own = channels[i + 1]
    local first = 4 * frames.field_of(kernel, own.component)
    return { component = own.component, axes = { first + own.axes[1], own.axes[2] and first + own.axes[2] } }
  end)
end

---@param frame Frame
---@param points Points
local function by_matrices(frame, points)
  local name, weights = frame.shape.name, {}
  local places ---@type number[][]
  if points.order then
    places = select(2, element.tabulate(name, points.order, {}))
  elseif frame.line then
    places, weights = product_rule(frame.line, frame.shape.dimension)
  else
    places, weights = element.rule(points.face and frame.shape.face or name, points.count, points.lobatto)
  end
  frame.point_count, frame.places = #places, places
  function frame.build(kernel, inputs, outputs, at)
    local to, nodes = element.tabulate(name, frame.scattered, #inputs + #outputs > 0 and places or {})
    local from = frame.gathered == frame.scattered and to or element.tabulate(name, frame.gathered, places)
    if kernel.fields and #inputs + #outputs > 0 then
      from = {}
      for _, field in ipairs(kernel.fields) do
        add_lower_tables(frame, field.lower, from)
      end
      to, inputs, outputs = from, in_tables(kernel, inputs), in_tables(kernel, outputs)
    end
    kernel.dense = { from = from, to = to, nodes = nodes, inputs = inputs, outputs = outputs, at = at }
  end
  function frame.geometry(_, slot, degree)
    return geometry.dense(slot, (element.tabulate(name, degree, places)), weights)
  end
  function frame.weight()
    return 1
  end
end

---@param shape Shape
---@param orders integer[] of the inputs, and of the outputs
---@param points Points
---@param is_face? boolean
---@return Frame
function frames.create(shape, orders, points, is_face)
  local frame = { shape = shape, gathered = orders[1], scattered = orders[2] } ---@type any
  local fill = (shape.simplex or is_face) and by_matrices or by_lines
  fill(frame, points)
  return frame
end

---A dense frame with the points of another, for a kernel that takes them one by one on every shape.
---@param other Frame
---@param points Points
---@return Frame
function frames.densely(other, points)
  local frame = { shape = other.shape, gathered = other.gathered, scattered = other.scattered } ---@type any
  frame.line = other.edge_points and element.line(other.scattered, points.count, points.lobatto)
  by_matrices(frame, points)
  return frame
end

---@param name string
---@param scalar string
---@param count integer of its nodes
---@param components integer
---@param purpose string
---@return Slot that has values for each cell
function frames.slot(name, scalar, count, components, purpose)
  return {
    name = name, access = "read", scalar = scalar, over = "lattice", count = count, components = components,
    purpose = purpose,
  }
end

---@param frame Frame
---@param name string
---@param components integer
---@param purpose string
---@return Slot that has values at each point of each cell
function frames.point_slot(frame, name, components, purpose)
  local slot = frames.slot(name, "real", frame.point_count, components, purpose)
  slot.at_points = true
  return slot
end

---@param frame Frame
---@param each integer values at a node
---@param fields? Field[]
---@return table<string, Slot?> slots named u and out, and their indices
function frames.field_slots(frame, each, fields)
  local about = fields and "the entries of all fields" or ("%d for each node, side by side"):format(each)
  return {
    u = { name = "u", access = "read", scalar = "real", purpose = "the field: " .. about },
    out = { name = "out", access = "update", scalar = "real", purpose = "the result: " .. about },
    indices = frames.slot("indices", "i32", frames.node_count(frame.shape, frame.gathered), fields and #fields or 1,
      fields and "each field's first entry at each node of a cell. A lower order has the nodes of this lattice with\n"
      .. "its own coordinates, and -1 at the others" or "the number of each node of a cell"),
  }
end

return frames
