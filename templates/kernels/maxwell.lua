-- One Runge-Kutta stage in Horner form, or half a leapfrog step: curl, flux, lift and update.
-- In leapfrog one field advances by the curl of the other. In 3D, E and H then have a buffer each and
-- take turns with the same kernel; their signs are in the coefficients.
--
-- A curved cell differs only in its mass, whose inverse is weight-adjusted: the metric is applied at
-- the element's points, and the result projected back. A factored element does that in the same
-- kernel. Any other leaves its curls at the points for a second.
local Memory = require("kernels.pieces.memory")
local Slots = require("kernels.pieces.slots")
local operators = require("kernels.pieces.operators")

---@class StageVariant: Variant
---@field name string
---@field purpose string
---@field lossy? boolean
---@field centred? boolean no jump is penalised
---@field layer? integer as in Memory
---@field pairs? integer of poles

---@param s Slots
---@param variant StageVariant
---@return table slots base, out and losses, the one whose jumps are penalised, and any memory
local function own_slots(s, variant)
  local apart = variant.leapfrog and not s.flat
  local own = {
    base = s:nodal("base", "read", "what the update is added to; it may be u", not apart or variant.centred),
    out = s:nodal("out", "write", variant.leapfrog and "(1 - decay) base + step * scale * curl u"
      or "base + step * du/dt", true),
    losses = variant.anisotropic and s:losses() or nil,
    memory = Memory.of(s, variant),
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
    local step, losses = point:scalar(s.step), own.memory and own.memory:losses(point)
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
        point:store(own.out, c, losses and value - step * losses[target][i] or value)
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
  local slots = Slots.list(s.u, s.all, own.base, metric, s.media, own.losses, s.links, s.kinds, s.coefficients, s.step,
    own.out)
  return {
    slots = own.memory and own.memory:extend(slots) or slots,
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
    slots = Slots.list(s.u, s.all, damped ~= s.u and damped, damped and s.metric, s.links, s.kinds, s.coefficients,
      curls),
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
  local slots = Slots.list((variant.lossy or own.memory) and s.u, own.base, curls, s.media, own.losses, s.kinds,
    s.coefficients, s.step, own.out)
  return {
    slots = own.memory and own.memory:extend(slots) or slots,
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

---@param variant StageVariant
---@param changes table
---@return StageVariant
local function changed(variant, changes)
  return setmetatable(changes, { __index = variant })
end

---@param variant StageVariant
---@return KernelEntry
local function entry_of(variant)
  return {
    name = variant.name, purpose = variant.purpose,
    build = function(element)
      return (variant.curved and not element.factored and curls_at_points or fused)(element, variant)
    end,
    second = variant.curved and {
      purpose = "the update that follows " .. variant.name,
      build = function(element) return update_from_points(element, variant) end,
    } or nil,
  }
end

---A stage also comes as NAME[_layer|_edge][_polesN][_curved], for cells with a matched layer or N pairs of poles.
---@param variant StageVariant
---@param name string
---@return KernelEntry?
local function entry_with_memory(variant, name)
  local word, rest = name:match("^" .. variant.name .. "_(%l+)(.*)$")
  local layer = ({ layer = 1, edge = 2 })[word]
  rest = layer and rest or word == "poles" and "_poles" .. rest or "?"
  local pairs, last = rest:match("^_poles([1-9]%d?)(.*)$")
  rest = last or rest
  return (rest == "" or rest == "_curved") and entry_of(changed(variant, {
    name = name, purpose = variant.purpose .. ", on cells with a matched layer or poles", ranged = true,
    layer = layer, pairs = math.tointeger(tonumber(pairs)), curved = rest ~= "",
  })) or nil
end

local entries = {} ---@type KernelEntry[]
for _, variant in ipairs(VARIANTS) do
  local entry = entry_of(variant)
  entry.derive = not variant.leapfrog and function(name) return entry_with_memory(variant, name) end or nil
  entries[#entries + 1] = entry
  entries[#entries + 1] = entry_of(changed(variant, {
    name = variant.name .. "_curved", purpose = variant.name .. " on curved cells", curved = true,
  }))
end
return entries
