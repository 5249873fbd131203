local Slots = require("kernels.pieces.slots")
local code = require("code")
local operators = require("kernels.pieces.operators")

---@param element Element
---@return Kernel
local function flux(element)
  local s = Slots.of(element, {})
  local out = s:fluxes("write")
  local passes = code.range(#element.faces, function(face)
    local fluxes_at = operators.flux(s, face, s.u)
    local function at(point)
      for channel, fluxes in ipairs(fluxes_at(point)) do
        point:store(out, 2 * channel - 2, fluxes[1])
        point:store(out, 2 * channel - 1, fluxes[2])
      end
      return {}
    end
    return { face = face, at = at, products = {} }
  end)
  return { slots = { s.u, s.metric, s.links, s.kinds, s.coefficients, out }, channels = s.channels, passes = passes }
end

---@type KernelEntry[]
return { { name = "flux", purpose = "the numerical flux at every face node", build = flux } }
