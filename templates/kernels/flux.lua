local operators = require("kernels.pieces.operators")
local slots = require("kernels.pieces.slots")

---@param element Element
---@return Kernel
local function flux(element)
  local coefficients, out = slots.coefficients(2), slots.fluxes("write")
  local passes = {}
  for face = 0, 3 do
    local fluxes_at = operators.flux(element, face, operators.coupled(coefficients))
    local function at(point)
      for channel, fluxes in ipairs(fluxes_at(point)) do
        point:store(out, 2 * channel - 2, fluxes[1])
        point:store(out, 2 * channel - 1, fluxes[2])
      end
      return {}
    end
    passes[face + 1] = { face = face, at = at, products = {} }
  end
  return {
    slots = { slots.u, slots.metric, slots.links, slots.kinds, coefficients, out },
    channels = 2,
    passes = passes,
  }
end

---@type KernelEntry[]
return { { name = "flux", purpose = "the numerical flux at every face node", build = flux } }
