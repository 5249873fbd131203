-- How far a material misses each property at one point. It runs in the generator's own state, and traces the material
-- as a kernel does.
local calculus = require("calculus")
local code = require("code")
local sandbox = require("sandbox")
local tensor = require("tensor")
local tensors = dofile("tests/generator/tensors.lua")

local flat, identity, miss, noise = tensors.flat, tensor.identity, tensors.miss, tensors.noise
local material, STEP = sandbox.include("material"), 0.25

local Point = {}
Point.__index = Point

local function unflat(list)
  return tensor.tensor(function(i, j) return list[3 * i + j - 3] end)
end

local function dot(a, b)
  local sum = 0
  for i, value in ipairs(a) do
    sum = sum + value * b[i]
  end
  return sum
end

-- A history of zeros, and for a material that has any, what two large steps leave.
function Point:histories()
  local zeros = code.range(self.law.history_count, function() return 0 end)
  local used = zeros[1] and self.advance(flat(noise(0.2)), self.advance(flat(noise(0.2)), zeros))
  for _, value in ipairs(used or {}) do
    assert(math.abs(value) > 1e-4, "the steps leave some history unused")
  end
  return { zeros, used }
end

-- The worst of a measure over those, and over gradients whose principal stretches meet or nearly do.
function Point:worst(measure)
  local worst = 0
  for _, history in ipairs(self:histories()) do
    for i, strains in ipairs(tensors.spectra()) do
      local stretches = code.range(3, function(d) return math.sqrt(1 + 2 * strains[d + 1]) end)
      local F = tensors.turned(tensors.diagonal(stretches), tensors.rotation(i % 3 == 1 and 0 or 1))
      worst = math.max(worst, measure(tensors.rotation(i % 2 == 1 and 0 or 0.3) * F - identity, history))
    end
    for _ = 1, 10 do
      worst = math.max(worst, measure(noise(0.2), history))
    end
  end
  return worst
end

-- Against differences of second order. They are taken on one side and then on the other, since the tangent of a
-- fibre jumps at rest.
local function miss_of_slope(slope, f, h)
  local here, best = f(0), math.huge
  for _, step in ipairs({ h, -h }) do
    local near, far = f(step), f(2 * step)
    best = math.min(best, miss(slope, code.range(#here, function(i)
      return (4 * near[i + 1] - 3 * here[i + 1] - far[i + 1]) / (2 * step)
    end)))
  end
  return best
end

function Point:tangent_against_differences()
  return self:worst(function(H, history)
    local D = noise(1)
    return miss_of_slope(self.tangent(flat(H), history, flat(D)),
      function(h) return self.stress(flat(H + h * D), history) end, 1e-6)
  end)
end

function Point:asymmetry()
  return self:worst(function(H, history)
    local a, b = flat(noise(1)), flat(noise(1))
    return self.law.symmetric
      and miss({ dot(a, self.tangent(flat(H), history, b)) }, { dot(b, self.tangent(flat(H), history, a)) }) or 0
  end)
end

function Point:at_rest()
  local H, history = flat(0 * identity), self:histories()[1]
  return miss(code.joined(self.stress(H, history), self.energy(H, history), self.advance(H, history)))
end

-- A turn of the deformed body turns the stress, and changes nothing else. Under small strain, a skew gradient is added.
function Point:frame_dependence()
  return self:worst(function(H, history)
    local R, skew = self.law.small_strain and identity or tensors.rotation(1), noise(1)
    local turned = flat(self.law.small_strain and H + skew - tensor.transpose(skew) or R * (identity + H) - identity)
    return math.max(miss(self.stress(turned, history), flat(R * unflat(self.stress(flat(H), history)))),
      miss(self.energy(turned, history), self.energy(flat(H), history)),
      miss(self.advance(turned, history), self.advance(flat(H), history)))
  end)
end

-- With no time to relax, a step to the same gradient changes nothing.
function Point:drift()
  return self:worst(function(H, history)
    local after = self.advance(flat(H), history)
    return math.max(miss(self.stress(flat(H), after, { 0 }), self.stress(flat(H), history)),
      miss(self.advance(flat(H), after, { 0 }), after))
  end)
end

-- Relative, at strains of 1e-8. The tangent loses no digits there, and so is the reference. The energy is taken with
-- no time to relax.
function Point:lost_at_small_strain()
  local history, worst = self:histories()[1], 0
  for _ = 1, 20 do
    local H = noise(1e-8)
    local stress = self.tangent(flat(H / 2), history, flat(H), { 0 })
    local energy = dot(self.tangent(flat(H / 3), history, flat(H), { 0 }), flat(H)) / 2
    worst = math.max(worst, miss(self.stress(flat(H), history, { 0 }), stress) / miss(stress),
      miss(self.energy(flat(H), history, { 0 }), { energy }) / energy)
  end
  return worst
end

return function(name, constants)
  local law = material.read(name, sandbox.include(name))
  local H, D = tensors.symbols("H"), tensors.symbols("D")
  local history, step = calculus.symbols("history", law.history_count), calculus.symbols("step", 1)
  local response = material.respond(law, H, constants, history, step[1])
  -- The last argument is the step, and may be left out.
  local function evaluator(roots, ...)
    local evaluate, count = tensors.evaluator(roots, code.joined(code.joined(...), step)), select("#", ...)
    return function(...)
      local given = { ... }
      given[count + 1] = given[count + 1] or { STEP }
      return evaluate(table.unpack(given))
    end
  end
  return setmetatable({
    law = law, stress = evaluator(flat(response.stress), flat(H), history),
    energy = evaluator({ response.energy }, flat(H), history), advance = evaluator(response.history, flat(H), history),
    tangent = evaluator(tensors.along(flat(response.stress), H, D), flat(H), history, flat(D)),
  }, Point)
end
