local operators = require("kernels.pieces.operators")
local slots = require("kernels.pieces.slots")

---@param element Element
---@return Kernel
local function lift(element)
  local fluxes = slots.fluxes("read")
  local out = slots.nodal("out", "write", 6, "the lifted fluxes, in covariant components", true)
  local function read(point)
    return {
      { point:value(fluxes, 0), point:value(fluxes, 1) },
      { point:value(fluxes, 2), point:value(fluxes, 3) },
    }
  end
  local passes = {}
  for face = 0, 3 do
    passes[face + 1] = operators.lift(element, face, read)
  end
  return {
    slots = { fluxes, slots.metric, out },
    channels = 2,
    passes = passes,
    finish = operators.store_covariant(out),
  }
end

---@type KernelEntry[]
return { { name = "lift", purpose = "face fluxes lifted into each cell", build = lift } }
