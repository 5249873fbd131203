local Slots = require("kernels.pieces.slots")
local code = require("code")
local operators = require("kernels.pieces.operators")

---@param element Element
---@return Kernel
local function lift(element)
  local s = Slots.of(element, {})
  local fluxes, out = s:fluxes("read"), s:nodal("out", "write", "the lifted fluxes, in covariant components", true)
  local function read(point)
    return code.range(s.channels, function(c) return { point:value(fluxes, 2 * c), point:value(fluxes, 2 * c + 1) } end)
  end
  return {
    slots = { fluxes, s.metric, out },
    channels = s.channels,
    passes = code.range(#element.faces, function(face) return operators.lift(s, face, read) end),
    finish = operators.store_covariant(s, out),
  }
end

---@type KernelEntry[]
return { { name = "lift", purpose = "face fluxes lifted into each cell", build = lift } }
