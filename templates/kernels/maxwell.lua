-- One Runge-Kutta stage in Horner form, or half a leapfrog step: curl, flux, lift and update.
-- In leapfrog one field advances by the curl of the other. In 3D, E and H then have a buffer each and
-- take turns with the same kernel; their signs are in the coefficients.
--
-- A curved cell differs only in its mass, whose inverse is weight-adjusted: the metric is applied at
-- the element's points, and the result projected back. A factored element does that in the same
-- kernel. Any other leaves its curls at the points for a second.
local Slots = require("kernels.pieces.slots")
local operators = require("kernels.pieces.operators")

---@class StageVariant: Variant
---@field name string
---@field purpose string
---@field lossy? boolean
---@field centred? boolean no jump is penalised

---@param s Slots
---@param variant StageVariant
---@return table slots base, out and losses, and the one whose jumps are penalised
local function own_slots(s, variant)
  local apart = variant.leapfrog and not s.flat
  local own = {
    base = s:nodal("base", "read", "what the update is added to; it may be u", not apart or variant.centred),
    out = s:nodal("out", "write", variant.leapfrog and "(1 - decay) base + step * scale * curl u"
      or "base + step * du/dt", true),
    losses = variant.anisotropic and s:losses() or nil,
  }
  own.damped = not variant.centred and (apart and own.base or s.u) or nil
  return own
end

---@param s Slots
---@param point Point
---@param losses Slot?
---@param slot Slot whose first channel conducts
---@param i integer
---@return Value
local function conducting(s, point, losses, slot, i)
  local sum = losses and 0 or point:value(slot, i - 1) ---@type Value
  for j = 1, losses and 3 or 0 do
    if not s.flat or (i == 3) == (j == 3) then
      sum = sum + point:value(losses --[[@as Slot]], 3 * i + j - 4) * point:value(slot, j - 1)
    end
  end
  return sum
end

---@param s Slots
---@param variant StageVariant
---@param own table
---@return fun(point: Point, rates: Value[][]) update from each channel's curl, in covariant components
local function updater(s, variant, own)
  return function(point, rates)
    local step = point:scalar(s.step)
    for channel, rate in ipairs(rates) do
      local target = s:partner(channel)
      for i = 1, 3 do
        local c, update = 3 * target + i - 4, s:update_of(target, i)
        local value = point:value(own.base, c)
        if variant.leapfrog and not own.losses then
          value = (1 - s:coefficient(point, update, "decay")) * value
        elseif variant.leapfrog then
          value = value - s:coefficient(point, update, "decay") * conducting(s, point, own.losses, own.base, i)
        end
        value = value + step * s:coefficient(point, update, "scale") * rate[i]
        if variant.lossy and target == 1 then
          value = value - step * s:coefficient(point, update, "decay") * conducting(s, point, own.losses, s.u, i)
        end
        point:store(own.out, c, value)
      end
    end
  end
end

---@param element Element
---@param variant StageVariant
---@return Kernel
local function fused(element, variant)
  local s = Slots.of(element, variant)
  local own = own_slots(s, variant)
  local update = updater(s, variant, own)
  local function weigh(point, curls) return operators.covariant(s, point, curls) end
  local metric = (own.damped or not s.media) and s.metric
  return {
    slots = Slots.list(s.u, own.base, metric, s.media, own.losses, s.links, s.kinds, s.coefficients, s.step, own.out),
    channels = s.channels,
    passes = operators.galerkin_curl(s, own.damped),
    weighing = variant.curved and { forward = element.to_points, at = weigh, backward = element.from_points } or nil,
    finish = variant.curved and update or function(point, curls) update(point, weigh(point, curls)) end,
  }
end

---@param element Element
---@param variant StageVariant
---@return Kernel
local function curls_at_points(element, variant)
  local s = Slots.of(element, variant)
  local damped = own_slots(s, variant).damped
  local curls = s:at_points("curls", "write", "the curl of each field with its lifted flux, in the reference cell")
  return {
    slots = Slots.list(s.u, damped ~= s.u and damped, damped and s.metric, s.links, s.kinds, s.coefficients, curls),
    channels = s.channels,
    over = "points",
    passes = operators.at_points(element, operators.galerkin_curl(s, damped)),
    finish = function(point, sums) Slots.store(point, curls, sums) end,
  }
end

---@param element Element
---@param variant StageVariant
---@return Kernel
local function update_from_points(element, variant)
  local s = Slots.of(element, variant)
  local own, curls = own_slots(s, variant), s:at_points("curls", "read", "as the first kernel left them")
  local function weigh(point) return operators.covariant(s, point, s:vectors(point, curls)) end
  own.base.once = true
  return {
    slots = Slots.list(variant.lossy and s.u, own.base, curls, s.media, own.losses, s.kinds, s.coefficients, s.step,
      own.out),
    channels = s.channels,
    passes = { operators.each_component(s, element.from_points, weigh, "points") },
    finish = updater(s, variant, own),
  }
end

---@type StageVariant[]
local VARIANTS = {
  { name = "maxwell", purpose = "a Runge-Kutta stage: curl, flux, lift and update, fused" },
  { name = "maxwell_lossy", purpose = "a Runge-Kutta stage with conductivity", lossy = true },
  { name = "maxwell_anisotropic", purpose = "a Runge-Kutta stage with tensors", lossy = true, anisotropic = true },
  { name = "leapfrog", purpose = "half a leapfrog step with centred flux", leapfrog = true, centred = true },
  { name = "leapfrog_damped", purpose = "half a leapfrog step with upwind flux or absorbing faces", leapfrog = true },
  { name = "leapfrog_anisotropic", purpose = "half a leapfrog step with tensors", leapfrog = true, anisotropic = true },
}

local entries = {} ---@type KernelEntry[]
for _, variant in ipairs(VARIANTS) do
  local curved = setmetatable({ curved = true }, { __index = variant }) --[[@as StageVariant]]
  entries[#entries + 1] = {
    name = variant.name, purpose = variant.purpose, build = function(element) return fused(element, variant) end,
  }
  entries[#entries + 1] = {
    name = variant.name .. "_curved", purpose = variant.name .. " on curved cells",
    build = function(element) return (element.factored and fused or curls_at_points)(element, curved) end,
    second = {
      purpose = "the update that follows " .. variant.name .. "_curved",
      build = function(element) return update_from_points(element, curved) end,
    },
  }
end
return entries
