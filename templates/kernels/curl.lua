local operators = require("kernels.pieces.operators")
local slots = require("kernels.pieces.slots")

---@param element Element
---@return Kernel
local function curl(element)
  local out = slots.nodal("out", "write", 6, "curl E, then curl H, in the components of u", true)
  return {
    slots = { slots.u, slots.metric, out },
    channels = 2,
    passes = { operators.curl(element, slots.fields(slots.u)) },
    finish = operators.store_covariant(out),
  }
end

---@type KernelEntry[]
return { { name = "curl", purpose = "the curls of E and H inside each cell", build = curl } }
