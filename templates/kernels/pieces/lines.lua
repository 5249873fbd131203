-- Sum factorization on a hexahedron: a product of three small matrices, applied one axis at a time.
-- Five sweeps go along z, y, x, y and z. The middle one has whole lines of points in hand, so the
-- physics sits there, and only what is between the sweeps needs memory. A quadrilateral has the
-- axes x and z, and so three sweeps.
local code = require("code")
local contract = require("kernels.pieces.contract")

local lines = {}

---@param matrix Matrix
---@return Matrix
local function transpose(matrix)
  return code.range(#matrix[1], function(j) return code.range(#matrix, function(i) return matrix[i + 1][j + 1] end) end)
end

---One component through one matrix [point][node] along each axis.
---@alias Route { component: integer, x: Matrix, y: Matrix, z: Matrix }

---A component after its matrix along z, or after those along z and y.
---@alias Branch { matrix: Matrix, parent: Branch?, component: integer, buffer: integer }

---Routes share the products that they start with. A branch's first child takes over its buffer.
---@param routes Route[]
---@return { z: Branch[], y: Branch[], of: Branch[] }
local function branch_out(routes)
  local tree = { z = {}, y = {}, of = {} }
  local function find(list, matrix, component, parent)
    for _, branch in ipairs(list) do
      if branch.matrix == matrix and branch.component == component and branch.parent == parent then
        return branch
      end
    end
    list[#list + 1] = { matrix = matrix, component = component, parent = parent, buffer = #list }
    return list[#list]
  end
  for i, route in ipairs(routes) do
    tree.of[i] = find(tree.y, route.y, route.component, find(tree.z, route.z, route.component))
  end
  local taken, count = {}, #tree.z
  for _, branch in ipairs(tree.y) do
    branch.buffer, count = taken[branch.parent] and count or branch.parent.buffer, count + (taken[branch.parent] or 0)
    taken[branch.parent] = 1
  end
  return tree
end

---What one thread, or one turn of a loop, sees of a sweep. Positions along it count from 0.
---@class Line
---@field read fun(self: Line, buffer: integer, count: integer): Value[]
---@field write fun(self: Line, buffer: integer, values: Value[])
---@field gather fun(self: Line, component: integer): Value[] u at its nodes
---@field scatter fun(self: Line, component: integer, values: Value[]) into out
---@field value fun(self: Line, slot: Slot, index: integer, component: integer): Value
---@field store fun(self: Line, slot: Slot, point: integer, component: integer, value: Value)
---@field across fun(self: Line, axis: "y"|"z"|"q", name: string, list: number[]): Value this line's entry
---@field parameter fun(self: Line, index: integer): Value
---@field evaluate fun(self: Line, roots: Value[], symbols: Expr[], values: Value[]): Value[] as expr.substitute does

---@class Sweep
---@field axis "x"|"y"|"z"
---@field title string
---@field counts integer[] of its lines, along the lower and the higher of the other axes
---@field at? fun(line: Line)

---The counts along an edge: of the nodes that are gathered, of the points, and of the nodes that are scattered to.
---@alias Extents { gathered: integer, points: integer, scattered: integer, components: integer, flat: boolean }

---@param tree table
---@return boolean whether its sweep along y would change anything
local function needs_y(tree)
  for _, branch in ipairs(tree.y) do
    if not contract.is_identity(branch.matrix) then
      return true
    end
  end
  return false
end

---@param tree table
---@param extents Extents
---@return Sweep[]
local function towards_points(tree, extents)
  local nodes = extents.gathered
  local function along_z(line)
    for _, branch in ipairs(tree.z) do
      line:write(branch.buffer, contract.sum({ { matrix = branch.matrix, x = line:gather(branch.component) } }))
    end
  end
  local function along_y(line)
    for _, branch in ipairs(tree.y) do
      local x = line:read(branch.parent.buffer, nodes)
      line:write(branch.buffer, contract.sum({ { matrix = branch.matrix, x = x } }))
    end
  end
  return {
    {
      axis = "z", title = "Gather, and to the points along z", at = along_z,
      counts = { nodes, extents.flat and 1 or nodes },
    },
    needs_y(tree) and { axis = "y", title = "To the points along y", at = along_y, counts = { nodes, extents.points } }
      or nil,
  }
end

---@param line Line
---@param branches Branch[]
---@param belongs fun(branch: Branch): boolean
---@return Value[]? sum of their transposed products
local function collect(line, branches, belongs)
  local terms = {}
  for _, branch in ipairs(branches) do
    if belongs(branch) then
      terms[#terms + 1] = { matrix = transpose(branch.matrix), x = line:read(branch.buffer, #branch.matrix) }
    end
  end
  return terms[1] and contract.sum(terms)
end

---@param tree table
---@param extents Extents
---@param sweeps Sweep[] takes them
local function towards_nodes(tree, extents, sweeps)
  local nodes = extents.scattered
  local function along_y(line)
    for _, parent in ipairs(tree.z) do
      line:write(parent.buffer, collect(line, tree.y, function(branch) return branch.parent == parent end))
    end
  end
  local function along_z(line)
    for component = 0, extents.components - 1 do
      local sums = collect(line, tree.z, function(branch) return branch.component == component end)
      line:scatter(component, sums or code.range(nodes, function() return 0 end))
    end
  end
  sweeps[#sweeps + 1] = needs_y(tree)
    and { axis = "y", title = "To the nodes along y", at = along_y, counts = { nodes, extents.points } } or nil
  sweeps[#sweeps + 1] = {
    axis = "z", title = "To the nodes along z, and scatter", at = along_z,
    counts = { nodes, extents.flat and 1 or nodes },
  }
end

---`at` takes the inputs' values at one point of a line along x, and gives the outputs'.
---@param extents Extents
---@param inputs Route[]
---@param outputs Route[]
---@param at fun(line: Line, point: integer, values: Value[]): Value[]
---@return Sweep[] sweeps
---@return integer buffers
function lines.sweeps(extents, inputs, outputs, at)
  local before, after = branch_out(inputs), branch_out(outputs)
  local function along_x(line)
    local values = code.range(#inputs, function(i)
      return contract.sum({ { matrix = inputs[i + 1].x, x = line:read(before.of[i + 1].buffer, extents.gathered) } })
    end)
    local results = code.range(extents.points, function(q)
      return at(line, q, code.range(#inputs, function(i) return values[i + 1][q + 1] end))
    end)
    for _, branch in ipairs(after.y) do
      local terms = {}
      for i, route in ipairs(outputs) do
        local x = code.range(extents.points, function(q) return results[q + 1][i] end)
        terms[#terms + 1] = after.of[i] == branch and { matrix = transpose(route.x), x = x } or nil
      end
      line:write(branch.buffer, contract.sum(terms))
    end
  end
  local sweeps = #inputs > 0 and towards_points(before, extents) or {}
  sweeps[#sweeps + 1] = {
    axis = "x", title = "Along x, with the physics", at = along_x,
    counts = { extents.flat and 1 or extents.points, extents.points },
  }
  if #outputs > 0 then
    towards_nodes(after, extents, sweeps)
  end
  return sweeps, math.max(#before.y, #after.y)
end

return lines
