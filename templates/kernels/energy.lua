-- Each cell's energy, capacity / 2 times the integral of a product of two fields.
local maxwell = require("physics.maxwell")
local operators = require("kernels.pieces.operators")
local slots = require("kernels.pieces.slots")

---@param element Element
---@param left Slot
---@param right Slot
---@param names string[] of the result for each of their fields
---@return Kernel
local function energy(element, left, right, names)
  local coefficients = slots.coefficients(#names)
  local list, results = { slots.metric, slots.kinds, coefficients }, {}
  table.insert(list, 1, right)
  if left ~= right then
    table.insert(list, 1, left)
  end
  for channel, name in ipairs(names) do
    results[channel] = {
      name = name, access = "write", scalar = "real", over = "partials", components = 1,
      purpose = "a cell's energy is the sum over this layout's nodes",
    }
    list[#list + 1] = results[channel]
  end

  local function finish(point, weighted)
    local G = slots.cell_metric(point)
    for i = 1, 3 do
      G[i][i] = G[i][i] + 1e-30 -- lost in rounding, but a tile's spare cells then give 0, not NaN
    end
    for channel, field in ipairs(slots.fields(left)) do
      local half = slots.coefficient(point, coefficients, channel, "capacity") / 2
      local product = maxwell.inner(G, slots.vector(point, field), weighted[channel])
      point:add(results[channel], half * product)
    end
  end

  return {
    slots = list,
    channels = #names,
    passes = { operators.mass(element, slots.fields(right)) },
    finish = finish,
  }
end

---@type KernelEntry[]
return {
  {
    name = "energy",
    purpose = "the electric and magnetic energy of each cell",
    build = function(element)
      return energy(element, slots.u, slots.u, { "electric", "magnetic" })
    end,
  },
  {
    name = "leapfrog_energy",
    purpose = "the energy of each cell in one field, from its values at two times",
    build = function(element)
      local before = slots.nodal("before", "read", 3, "a field, in covariant components")
      return energy(element, before, slots.nodal("u", "read", 3, "the same, later"), { "energy" })
    end,
  },
}
