local Slots = require("kernels.pieces.slots")
local operators = require("kernels.pieces.operators")

---@param element Element
---@return Kernel
local function curl(element)
  local s = Slots.of(element, {})
  local out = s:nodal("out", "write", "the curl of each field, in the components of u", true)
  return {
    slots = { s.u, s.metric, out },
    channels = s.channels,
    passes = { operators.curl(s) },
    finish = operators.store_covariant(s, out),
  }
end

---@type KernelEntry[]
return { { name = "curl", purpose = "the curls of E and H inside each cell", build = curl } }
