-- Half a leapfrog step: one field advances by the curl of the other. E and H have a buffer each,
-- and take turns with the same kernel; their signs are in the coefficients.
local maxwell = require("physics.maxwell")
local operators = require("kernels.pieces.operators")
local slots = require("kernels.pieces.slots")

---@param element Element
---@param damped boolean whether the flux penalises the jumps of the field that advances
---@return Kernel
local function half_step(element, damped)
  local coefficients = slots.coefficients(1)
  local u = slots.nodal("u", "read", 3, "the field whose curl is taken, in covariant components")
  local base = slots.nodal("base", "read", 3, "the field that advances", not damped)
  local out = slots.nodal("out", "write", 3, "(1 - decay) base + step * scale * curl u", true)
  local coupling = {
    field = slots.fields(u)[1],
    partner = damped and slots.fields(base)[1] or nil,
    coefficients = coefficients,
    update = 1,
  }

  local function finish(point, curls)
    local G = slots.cell_metric(point)
    local scale = point:scalar(slots.step) * slots.coefficient(point, coefficients, 1, "scale")
    local kept = 1 - slots.coefficient(point, coefficients, 1, "decay")
    for i = 1, 3 do
      local value = kept * point:value(base, i - 1) + scale * maxwell.covariant(G, curls[1], i)
      point:store(out, i - 1, value)
    end
  end

  return {
    slots = { u, base, slots.metric, slots.links, slots.kinds, coefficients, slots.step, out },
    channels = 1,
    passes = operators.galerkin_curl(element, { coupling }),
    finish = finish,
  }
end

---@type KernelEntry[]
return {
  {
    name = "leapfrog",
    purpose = "half a leapfrog step with centred flux",
    build = function(element) return half_step(element, false) end,
  },
  {
    name = "leapfrog_damped",
    purpose = "half a leapfrog step with upwind flux or absorbing faces",
    build = function(element) return half_step(element, true) end,
  },
}
