-- Each cell's energy, capacity / 2 times the integral of a product of two fields.
--
-- The scheme's mass on a curved cell is known only by its inverse. A factored element has as many
-- points as nodes, so its rule gives that mass exactly, and on any other it gives it to the order of
-- the scheme. Leapfrog promises more: there these kernels are the parts of a solve with the inverse.
local Slots = require("kernels.pieces.slots")
local code = require("code")
local element_module = require("element")
local maxwell = require("physics.maxwell")
local operators = require("kernels.pieces.operators")

---@param s Slots
---@param point Point
---@param channel integer
---@return Value[][]
local function regular_medium(s, point, channel)
  local G = s:medium(point, channel)
  for i = 1, 3 do
    G[i][i] = G[i][i] + operators.TINY
  end
  return G
end

---@param rows integer
---@param columns integer
---@param entry fun(i: integer, j: integer): number from 1
---@return Matrix
local function matrix_of(rows, columns, entry)
  return code.range(rows, function(i) return code.range(columns, function(j) return entry(i + 1, j + 1) end) end)
end

---@param element Element
---@return Matrix to_points with each row times the root of its weight
local function sampling(element)
  return matrix_of(#element.weights, #element.mass, function(q, n)
    return math.sqrt(element.weights[q]) * element.to_points[q][n]
  end)
end

---Adds each field's energy at a point to its result, or all to the only one.
---@param s Slots
---@param point Point
---@param results Slot[]
---@param product fun(channel: integer, part: fun(vector: Value[]): Value[]): Value
local function add_energies(s, point, results, product)
  local totals = { 0, 0 } ---@type Value[]
  for update = 1, s.updates do
    local channel, result = math.min(update, s.channels), math.min(update, #results)
    local function part(vector)
      return code.range(3, function(i) return s:update_of(channel, i + 1) == update and vector[i + 1] or 0 end)
    end
    totals[result] = totals[result] + s:coefficient(point, update, "capacity") / 2 * product(channel, part)
  end
  for i, result in ipairs(results) do
    point:add(result, totals[i])
  end
end

---@param s Slots
---@param kernel Kernel
local function weigh_at_points(s, kernel)
  local element, n = s.element, #s.element.mass
  kernel.passes[1].products[1].matrix = matrix_of(n, n, function(i, j) return i == j and 1 or 0 end)
  kernel.weighing = {
    forward = element.to_points,
    at = function(point, fields)
      return code.range(s.channels, function(c)
        return maxwell.contravariant(regular_medium(s, point, c + 1), fields[c + 1])
      end)
    end,
    backward = matrix_of(n, n, function(i, q) return element.weights[q] * element.to_points[q][i] end),
  }
end

---@param element Element
---@param variant Variant
---@return Kernel
local function energy(element, variant)
  local s = Slots.of(element, variant)
  local before = variant.leapfrog and s:nodal("before", "read", "the same as u, at an earlier time")
  local results = code.range(before and 1 or 2, function(i)
    return {
      name = before and "energy" or i == 0 and "electric" or "magnetic", access = "write", scalar = "real",
      over = "partials", components = 1, purpose = "a cell's energy is the sum over this layout's nodes",
    }
  end)
  local sampled = variant.curved and not element.factored
  local kernel = {
    slots = Slots.list(before, s.u, s.media or s.metric, s.kinds, s.coefficients, table.unpack(results)),
    channels = s.channels,
    over = sampled and "points" or nil,
    passes = {
      operators.each_component(s, sampled and sampling(element) or element.mass, function(point)
        return s:vectors(point, s.u)
      end),
    },
    finish = function(point, sums)
      local left = sampled and sums or s:vectors(point, before or s.u)
      add_energies(s, point, results, function(channel, part)
        local a, b = part(left[channel]), part(sums[channel])
        return element.factored and a[1] * b[1] + a[2] * b[2] + a[3] * b[3]
          or maxwell.inner(regular_medium(s, point, channel), a, b)
      end)
    end,
  }
  if element.factored then
    weigh_at_points(s, kernel)
  end
  return kernel
end

---@param element Element
---@param variant Variant
---@return Kernel
local function sample(element, variant)
  local s = Slots.of(element, variant)
  local out = s:at_points("out", "write", "u times the root of the point's weight, and times that power of capacity")
  local power = { name = "power", access = "read", scalar = "real", purpose = "one number, 0 or 1" }
  local function finish(point, sums)
    for i = 1, 3 do
      local capacity, share = s:coefficient(point, s:update_of(1, i), "capacity"), point:scalar(power)
      point:store(out, i - 1, (1 - share + share * capacity) * sums[1][i])
    end
  end
  return {
    slots = { s.u, s.kinds, s.coefficients, power, out }, channels = 1, over = "points", finish = finish,
    passes = { operators.each_component(s, sampling(element), function(point) return s:vectors(point, s.u) end) },
  }
end

---Among such samples the inverse mass is symmetric, and so is the mass of the rule, which is near its inverse.
---@param element Element
---@param variant Variant
---@return Kernel
local function weigh_samples(element, variant)
  local s = Slots.of(element, variant)
  local u, out = s:at_points("u", "read", "samples"), s:at_points("out", "write", "G or its inverse times u, projected")
  local inverse = { name = "inverse", access = "read", scalar = "real", purpose = "one number: 1 to invert, or 0" }
  local function weigh(point)
    local G, x, share = regular_medium(s, point, 1), s:vectors(point, u)[1], point:scalar(inverse)
    local up, down = maxwell.covariant(G, x), maxwell.contravariant(G, x)
    return { code.range(3, function(i) return (1 - share) * up[i + 1] + share * down[i + 1] end) }
  end
  local from_points = matrix_of(#element.mass, #element.weights, function(n, q)
    return element.from_points[n][q] / math.sqrt(element.weights[q])
  end)
  local projection = element_module.multiply(sampling(element), from_points)
  return {
    slots = { u, s.media, inverse, out }, channels = 1, over = "points",
    passes = { operators.each_component(s, projection, weigh, "points") },
    finish = function(point, sums) Slots.store(point, out, sums) end,
  }
end

local entries = {} ---@type KernelEntry[]
for bits = 0, 7 do
  local variant = { leapfrog = bits & 1 > 0, anisotropic = bits & 2 > 0, curved = bits & 4 > 0 }
  local solves = variant.leapfrog and variant.curved
  entries[#entries + 1] = {
    name = (variant.leapfrog and "leapfrog_energy" or "energy") .. (variant.anisotropic and "_anisotropic" or "")
      .. (variant.curved and "_curved" or ""),
    purpose = variant.leapfrog and "the energy of each cell in one field, from its values at two times"
      or "the electric and magnetic energy of each cell",
    companion = bits > 1,
    build = function(element) return (solves and not element.factored and sample or energy)(element, variant) end,
    second = solves and {
      purpose = "the inverse mass of curved cells, or nearly the mass, on samples of a field",
      build = function(element) return weigh_samples(element, variant) end,
    } or nil,
  }
end
return entries
