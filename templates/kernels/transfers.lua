-- Interpolation in each cell from a lower order to a higher, and its transpose, for multigrid.
local frames = require("kernels.pieces.frames")

---@param upward boolean
---@return fun(element: Element, options: table): Kernel
local function transfer(upward)
  return function(element, options)
    local orders = upward and { options.coarse, element.order } or { element.order, options.coarse }
    local frame = frames.create(element.shape, orders, { order = element.order })
    local slots, values = frames.field_slots(frame, options.components), { { component = 0, axes = { 0 } } }
    local targets = frames.slot("targets", "i32", frames.node_count(element.shape, orders[2]), 1,
      "the same as indices, for out")
    local kernel = {
      slots = { slots.u, slots.indices, targets, slots.out }, frame = frame, components = 1,
      copies = options.components, parameter_count = 0,
    }
    frame.build(kernel, values, values, function(_, _, given) return given end)
    return kernel
  end
end

---@param element Element
---@return Knob[]
local function knobs(element)
  return {
    { name = "coarse", from = 1, to = element.order, default = math.max(1, element.order // 2) },
    { name = "components", from = 1, to = 8, default = 1 },
  }
end

---NAME_2 to NAME_8 are the same kernel, so that a program can have one for each count of components.
---@param name string
---@param purpose string
---@param upward boolean
---@return KernelEntry
local function entry(name, purpose, upward)
  return {
    name = name, purpose = purpose, shape = "continuous", build = transfer(upward), knobs = knobs,
    derive = function(other) return other:match("^" .. name .. "_[2-8]$") and entry(other, purpose, upward) end,
  }
end

return {
  entry("prolong", "adds up each cell's interpolation from a lower order", true),
  entry("restrict", "its transpose", false),
}
