-- One Runge-Kutta stage in Horner form: curl, flux, lift and update, with no buffer between them.
local maxwell = require("physics.maxwell")
local operators = require("kernels.pieces.operators")
local slots = require("kernels.pieces.slots")

---@param element Element
---@param lossy boolean whether E decays by conduction
---@return Kernel
local function stage(element, lossy)
  local u, coefficients = slots.u, slots.coefficients(2)
  local base = slots.nodal("base", "read", 6, "what the update is added to; it may be u", true)
  local out = slots.nodal("out", "write", 6, "base + step * du/dt", true)
  local couplings = operators.coupled(coefficients)

  local function finish(point, curls)
    local G, step = slots.cell_metric(point), point:scalar(slots.step)
    for channel, coupling in ipairs(couplings) do
      local update, first = coupling.update, coupling.partner.first
      local scale = step * slots.coefficient(point, coefficients, update, "scale")
      for i = 1, 3 do
        local c = first + i - 1
        local value = point:value(base, c) + scale * maxwell.covariant(G, curls[channel], i)
        if lossy and first == 0 then
          local decay = step * slots.coefficient(point, coefficients, update, "decay")
          value = value - decay * point:value(u, c)
        end
        point:store(out, c, value)
      end
    end
  end

  return {
    slots = { u, base, slots.metric, slots.links, slots.kinds, coefficients, slots.step, out },
    channels = 2,
    passes = operators.galerkin_curl(element, couplings),
    finish = finish,
  }
end

---@type KernelEntry[]
return {
  {
    name = "maxwell",
    purpose = "a Runge-Kutta stage: curl, flux, lift and update, fused",
    build = function(element) return stage(element, false) end,
  },
  {
    name = "maxwell_lossy",
    purpose = "a Runge-Kutta stage with conductivity",
    build = function(element) return stage(element, true) end,
  },
}
