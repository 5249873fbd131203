-- What a Runge-Kutta stage adds on cells with poles or a matched layer. Their variables advance as the
-- fields do, in buffers that only such cells have. Those of poles are covariant, and the layer's Cartesian.
local code = require("code")
local dispersion = require("physics.dispersion")
local operators = require("kernels.pieces.operators")

---@class Memory
---@field s Slots
---@field layer integer its vectors for each field: 0, 1, or 2 along the edges of the box
---@field pairs integer
---@field now Slot
---@field base Slot
---@field out Slot
---@field poles? Slot
---@field profile? Slot
---@field jacobian? Slot
local Memory = {}
Memory.__index = Memory

---@param s Slots
---@param variant StageVariant
---@return Memory? memory nil for a variant that has none
function Memory.of(s, variant)
  local self = setmetatable({ s = s, layer = variant.layer or 0, pairs = variant.pairs or 0 }, Memory)
  local count = 3 * s.channels * self.layer + 6 * self.pairs
  local function slot(name, over, components, purpose, access)
    return {
      name = name, access = access or "read", scalar = "real", over = over, components = components, purpose = purpose,
      once = over == "nodes",
    }
  end
  self.now = slot("memory", "nodes", count, "beside u: the layer's vectors, and then two for each pair of poles;\n"
    .. "in 3D, every first vector and then every second")
  self.base = slot("memory_base", "nodes", count, "the same beside base")
  self.out = slot("memory_out", "nodes", count, "the same beside out", "write")
  self.poles = self.pairs > 0 and slot("poles", nil, 2 + #dispersion.PAIR_COLUMNS * self.pairs,
    "rows by kind: 1 or 0 for whether each field is E; then for each pair "
      .. table.concat(dispersion.PAIR_COLUMNS, ", ")) or nil
  self.profile = self.layer > 0
    and slot("profile", "nodes", 4, "the layer's sigma along x, y and z, and its shift") or nil
  self.jacobian = self.layer > 0
    and slot("jacobian", s.curved and "nodes" or "cells", 10, "its columns, and a spare") or nil
  return count > 0 and self or nil
end

---@param group integer from 1: the layer's, and then the pairs
---@param half integer 1 or 2: the layer's channel, or a or b
---@param i integer
---@return integer component
function Memory:component(group, half, i)
  if self.s.flat then
    return 3 * (group - 1 + math.max(0, group - 1 - self.layer) + half - 1) + i - 1
  end
  return (half - 1) * self.now.components // 2 + 3 * (group - 1) + i - 1
end

---@param point Point
---@param component integer
---@param rate Value
function Memory:advance(point, component, rate)
  point:store(self.out, component, point:value(self.base, component) + point:scalar(self.s.step) * rate)
end

---@param point Point
---@param i integer
---@param E Value
---@return Value polarisation
---@return Value matched its part that edges take
---@return Value rate
function Memory:advance_poles(point, i, E)
  local total, matched, total_rate = 0, 0, 0 ---@type Value, Value, Value
  for p = 1, self.pairs do
    local pair, first, second = {}, self:component(self.layer + p, 1, i), self:component(self.layer + p, 2, i)
    for column, name in ipairs(dispersion.PAIR_COLUMNS) do
      pair[name] = point:coefficient(self.poles, 1 + (p - 1) * #dispersion.PAIR_COLUMNS + column)
    end
    local drive = self.s.flat and point:coefficient(self.poles, self.s:update_of(1, i) - 1) * E or E
    local a, b = point:value(self.now, first), point:value(self.now, second)
    local a_rate, b_rate = dispersion.poles(pair, drive, a, b)
    self:advance(point, first, a_rate)
    self:advance(point, second, b_rate)
    local own = a + pair.share * b
    total, matched, total_rate = total + own, matched + pair.matched * own, total_rate + a_rate + pair.share * b_rate
  end
  return total, matched, total_rate
end

---@param a Value[]
---@param b Value[]
---@return Value
local function dot(a, b)
  return a[1] * b[1] + a[2] * b[2] + a[3] * b[3]
end

---@param point Point
---@return Value[][] columns of the Jacobian
---@return Value[][] duals the columns of its inverse
function Memory:frame(point)
  local columns = code.range(3, function(i)
    return code.range(3, function(x)
      return self.s.flat and math.max(i, x) == 2 and (i == x and 1 or 0) or point:value(self.jacobian, 3 * i + x)
    end)
  end)
  local cofactors = code.range(3, function(x)
    return code.range(3, function(i)
      local a, b, y, z = columns[(i + 1) % 3 + 1], columns[(i + 2) % 3 + 1], (x + 1) % 3 + 1, (x + 2) % 3 + 1
      return a[y] * b[z] - a[z] * b[y]
    end)
  end)
  local inverse = 1 / (dot(cofactors[1], { columns[1][1], columns[2][1], columns[3][1] }) + operators.TINY)
  return columns, code.range(3, function(x)
    return code.range(3, function(i) return inverse * cofactors[x + 1][i + 1] end)
  end)
end

---@param point Point
---@param channel integer
---@param D Value[] covariant
---@param F Value[] likewise
---@return Value[] losses covariant
function Memory:advance_layer(point, channel, D, F)
  local columns, duals = self:frame(point)
  local sigma = code.range(3, function(x) return self.s.flat and x == 2 and 0 or point:value(self.profile, x) end)
  local losses = code.range(3, function(x)
    local Q, W = self:component(1, channel, x + 1), self:component(2, channel, x + 1)
    local state = { D = dot(duals[x + 1], D), F = 0, Q = point:value(self.now, Q), W = 0 } ---@type table
    if self.layer > 1 then
      state.F, state.W = dot(duals[x + 1], F), point:value(self.now, W)
    end
    local rates = dispersion.layer(sigma, point:value(self.profile, 3), x + 1, state)
    self:advance(point, Q, rates.Q)
    if self.layer > 1 then
      self:advance(point, W, rates.W)
    end
    return rates.loss
  end)
  return code.range(3, function(i) return dot(columns[i + 1], losses) end)
end

---Advances the variables at a node.
---@param point Point
---@return Value[][] losses what they take from the rate of each channel of u
function Memory:losses(point)
  local fields = self.s:vectors(point, self.s.u)
  return code.range(self.s.channels, function(c)
    local D, F, losses = fields[c + 1], { table.unpack(fields[c + 1]) }, { 0, 0, 0 } ---@type Value[], Value[], Value[]
    for i = 1, c == 0 and 3 or 0 do
      local polarisation, matched, rate = self:advance_poles(point, i, D[i])
      D[i], F[i], losses[i] = D[i] + polarisation, F[i] + matched, rate
    end
    for i, loss in ipairs(self.layer > 0 and self:advance_layer(point, c + 1, D, F) or {}) do
      losses[i] = losses[i] + loss
    end
    return losses
  end)
end

---@param slots Slot[]
---@return Slot[] slots with those of the memory after them
function Memory:extend(slots)
  for _, name in ipairs({ "now", "base", "poles", "profile", "jacobian", "out" }) do
    slots[#slots + 1] = self[name]
  end
  return slots
end

return Memory
