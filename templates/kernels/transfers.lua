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

---@type KernelEntry[]
return {
  {
    name = "prolong", purpose = "adds up each cell's interpolation from a lower order", shape = "continuous",
    build = transfer(true), knobs = knobs,
  },
  { name = "restrict", purpose = "its transpose", shape = "continuous", build = transfer(false), knobs = knobs },
}
