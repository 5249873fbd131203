-- The kernels of one term of a physics, on continuous elements: gather, basis, physics, transposed basis and
-- scatter, fused.
local WeakForm = require("kernels.pieces.weak_form")
local arrays = require("kernels.pieces.arrays")
local code = require("code")
local element_module = require("element")
local expr = require("expr")
local frames = require("kernels.pieces.frames")
local host = require("host")
local loose_frame = require("kernels.pieces.loose")
local matrix_of = require("kernels.pieces.matrix")

local term = {}

---What the kernels of a term share.
---@class Operator
---@field form WeakForm
---@field kept? Kept what it stores, if not the form's factors
---@field frame Frame
---@field slots table<string, Slot>
---@field geometry fun(line: Line, q: integer): Geometry

---@param traced Traced
---@param key "parameters"|"properties"
---@return Slot? a plain array
local function list_slot(traced, key)
  return traced[key][1] and arrays.slot(key, "read", table.concat(traced.names[key], ", "))
end

---@param traced Traced
---@param frame Frame
---@param factors integer at a point
---@param degree integer
---@return table<string, Slot?>
local function make_slots(traced, frame, factors, degree)
  local slots = frames.field_slots(frame, traced.components * traced.copies, traced.fields or nil)
  slots.places = frame.places_slot
  slots.factors = frames.point_slot(frame, "factors", math.max(1, factors), "at each point, from the _factors kernel")
  slots.history = traced.history[1] and frames.point_slot(frame, "history", #traced.history, "of each point")
  slots.coordinates = frames.slot("coordinates", "real", frames.node_count(frame.shape, degree), traced.dimension,
    "of the nodes of the cell's own map")
  slots.parameters = list_slot(traced, "parameters")
  slots.properties = traced.properties[1]
    and frames.slot("properties", "real", 1, #traced.properties, table.concat(traced.names.properties, ", "))
  return slots
end

---A simplex takes a point fewer, since its rule loses no degree to the map of a straight cell.
---@param form WeakForm
---@param element Element
---@param options table
---@return Operator
function term.operator(form, element, options)
  local traced = form.traced
  local is_face, degree = traced.term == "boundary", options.degree or 1
  local shape = is_face and not form.deep and element_module.shapes[element.shape.face] or element.shape
  local kind = (options.geometry == "affine" or options.geometry == "cartesian") and options.geometry or "nodes"
  if kind ~= "nodes" and degree > 1 then
    host.refuse(("knob degree: a map of degree %d is not %s; use geometry=nodes"):format(degree, kind))
  end
  local count = traced.points or element.order + traced.extra_points - (shape.simplex and not is_face and 1 or 0)
  local points = { count = count, lobatto = traced.lobatto, face = form.deep }
  local frame = frames.create(shape, { element.order, element.order }, points, is_face)
  if not is_face and (traced.basis == "points" or traced.basis == "boxes") then
    frame = loose_frame(shape, element.order, traced.packet, traced.basis == "boxes")
  elseif (options.densely or traced.basis == "dense" and not is_face) and not form.deep then
    frame = frames.densely(frame, points)
  end
  for _, field in ipairs(traced.fields or {}) do
    if element.order - field.lower < 1 then
      host.refuse(("a field is %d lower than the order %d; use --order %d or more"):format(field.lower, element.order,
        field.lower + 1))
    end
  end
  local kept = not options.densely and form.kept or nil
  local slots = make_slots(traced, frame, #(kept and kept.values or form.factors), degree)
  return {
    form = form, kept = kept, frame = frame, slots = slots, geometry = frame.geometry(kind, slots.coordinates, degree),
  }
end

---@param wanted boolean[] over the state
---@return Channel[] channels
---@return integer[] places of those in the state
local function channels_of(wanted)
  local channels, places = {}, {}
  for k, is_wanted in ipairs(wanted) do
    if is_wanted then
      channels[#channels + 1], places[#places + 1] = { component = (k - 1) // 4, axes = { (k - 1) % 4 } }, k
    end
  end
  return channels, places
end

---@param op Operator
---@param names string[] of the slots
---@param reads boolean[] over the state
---@param outputs Channel[]
---@param at Pointwise which is given the whole state
---@return Kernel
local function make_kernel(op, names, reads, outputs, at)
  local traced, inputs, places = op.form.traced, channels_of(reads)
  local kernel = {
    slots = {}, frame = op.frame, components = traced.components, copies = traced.copies,
    parameter_count = #traced.parameters, linear = op.form.linear, complex = traced.complex,
    fixed_points = traced.points ~= nil or op.slots.places ~= nil, fields = traced.fields or nil,
  }
  for _, name in ipairs(names) do
    kernel.slots[#kernel.slots + 1] = op.slots[name]
  end
  if op.slots.places then
    table.insert(kernel.slots, names[1] == "u" and 2 or 1, op.slots.places)
  end
  op.frame.build(kernel, inputs, outputs, function(line, q, values)
    local state = code.range(#reads, function() return 0 end) ---@type Value[]
    for i, k in ipairs(places) do
      state[k] = values[i]
    end
    return at(line, q, state)
  end)
  return kernel
end

---@param op Operator
---@param line Line
---@return Value[] the parameters, and then the properties
local function parameters_of(op, line)
  local count = #op.form.traced.parameters
  return code.range(count + #op.form.traced.properties, function(i)
    return i < count and line:parameter(i) or line:value(op.slots.properties, 0, i - count)
  end)
end

---@param op Operator
---@param line Line
---@param q integer
---@param slot string
---@return Value[] the point's values in it
local function at_point(op, line, q, slot)
  local own = op.slots[slot]
  return code.range(own and own.components or 0, function(i) return line:value(own, q, i) end)
end

---@param op Operator
---@param line Line
---@param q integer
---@param values Value[] of the form's inputs
---@param state Value[]
---@return Value[]
local function computed(op, line, q, values, state)
  local geometry = op.geometry(line, q)
  geometry.weight = geometry.weight * op.frame.weight(q)
  local given = code.joined(parameters_of(op, line), at_point(op, line, q, "history"))
  return line:evaluate(values, op.form.inputs, WeakForm.arguments(state, geometry, given))
end

---@param op Operator
---@param line Line
---@param q integer
---@param values Value[] of the kept state's inputs
---@param direction Value[]
---@return Value[]
local function recomputed(op, line, q, values, direction)
  return line:evaluate(values, op.kept.inputs,
    code.joined(direction, at_point(op, line, q, "factors"), parameters_of(op, line)))
end

---On an affine cell the points of a line, or all of a dense frame, share their factors, but for the weight.
---@param op Operator
---@param line Line
---@param q integer
---@param state Value[]
---@return Value[]
local function shared(op, line, q, state)
  local geometry, weight = op.geometry(line, q), op.frame.weight(q) ---@type Geometry, Value
  if not op.frame.edge_points then
    geometry.weight, weight = 1, geometry.weight
  end
  local form = op.form
  local factors = expr.substitute(form.factors, form.inputs,
    WeakForm.arguments(state, geometry, parameters_of(op, line)))
  local results = form:multiply(factors, state)
  return code.range(#results, function(k) return weight * results[k + 1] end)
end

---@param op Operator
---@return string[] the slots between the indices and the result, of a kernel that reads what is stored
local function stored_slots(op)
  return op.kept and { "factors", "parameters", "properties" } or { "factors" }
end

local COMPUTING = { "coordinates", "parameters", "properties", "history" }

---@param op Operator
---@param geometry string
---@return Kernel
function term.apply(op, geometry)
  local form, is_stored = op.form, geometry == "stored"
  local writes, reads = form:pattern()
  if not is_stored or #form.factors == 0 then
    writes = code.range(#form.results, function(k) return expr.number(form.results[k + 1]) ~= 0 end)
    reads = form:reads(form.results)
  end
  local outputs, places = channels_of(writes)
  local names = code.joined({ "u", "indices" }, is_stored and stored_slots(op) or COMPUTING, { "out" })
  local is_shared = geometry ~= "nodes" and form.linear and not form.uses_position
  return make_kernel(op, names, reads, outputs, function(line, q, state)
    local results = is_stored and op.kept and recomputed(op, line, q, op.kept.action, state)
      or is_stored and form:multiply(at_point(op, line, q, "factors"), state)
      or is_shared and shared(op, line, q, state) or computed(op, line, q, form.results, state)
    return code.range(#places, function(i) return results[places[i + 1]] end)
  end)
end

---A kernel that scatters nothing, and stores at each point.
---@param op Operator
---@param values Value[] of the form's inputs
---@param slots Slot[] which take them in turn
---@return Kernel
local function store(op, values, slots)
  local reads = op.form:reads(values)
  local gathers = #channels_of(reads) > 0
  local kernel = make_kernel(op, code.joined(gathers and { "u", "indices" } or {}, COMPUTING), reads, {},
    function(line, q, state)
      local results, first = computed(op, line, q, values, state), 0
      for _, slot in ipairs(slots) do
        for i = 1, math.min(slot.components, #results - first) do
          line:store(slot, q, i - 1, results[first + i])
        end
        first = first + slot.components
      end
      return {}
    end)
  kernel.slots[#kernel.slots + 1], kernel.copies = slots[#slots], 1
  return kernel
end

---@param op Operator
---@return Kernel
function term.set_up(op)
  op.slots.factors.access, op.slots.factors.purpose = "write", "the derivatives of the physics at each point"
  return store(op, op.kept and op.kept.values or op.form.factors, { op.slots.factors })
end

---@param op Operator
---@return Kernel
function term.advance(op)
  local history, records = op.slots.history, op.form.records
  local outputs = frames.point_slot(op.frame, "outputs", #records - #op.form.traced.history,
    "at each point: those of the physics, and then the volume or area that it stands for")
  outputs.access = "write"
  if history then
    history.access, history.purpose = "update", "of each point, which is replaced by the next"
  end
  return store(op, records, history and { history, outputs } or { outputs })
end

---The factors stay in the kernel, which multiplies them out.
---@param op Operator
---@param source string
---@return Kernel
function term.matrices(op, source)
  if op.form.traced.fields or op.slots.places then
    host.refuse(source .. ": there are no element matrices for several fields, or at points that the program gives")
  end
  local kernel, traced = term.set_up(op), op.form.traced
  kernel.matrix, kernel.nodes = matrix_of(op.form, op.frame, source), op.slots.indices.count
  local own = frames.slot("matrices", "real", kernel.nodes * (traced.complex and 1 or traced.components),
    kernel.nodes * traced.components, traced.complex and "a row for each node, of real and imaginary parts in turn"
    or "a row for each component of each node")
  own.access, kernel.slots[#kernel.slots] = "write", own
  return kernel
end

---Each pair of a component's value and derivatives adds its factor times two basis functions.
---@param op Operator
---@param geometry string
---@return Kernel
function term.diagonal(op, geometry)
  local outputs, couples = {}, {}
  for row = 1, #op.form.results do
    for column = row, (row + 3) // 4 * 4 do
      if op.form.entries[row][column] ~= 0 or op.form.entries[column][row] ~= 0 then
        couples[#couples + 1] = { row, column }
      end
    end
  end
  couples[1] = couples[1] or { 1, 1 } -- a diagonal of zeros is written too
  for i, couple in ipairs(couples) do
    outputs[i] = { component = (couple[1] - 1) // 4, axes = { (couple[1] - 1) % 4, (couple[2] - 1) % 4 } }
  end
  local function sums(entry)
    return code.range(#couples, function(i)
      local row, column = table.unpack(couples[i + 1])
      return entry(row, column) + (row == column and 0 or entry(column, row))
    end)
  end
  local is_stored, zeros = geometry == "stored", code.range(#op.form.results, function() return 0 end)
  local names = code.joined({ "indices" }, is_stored and stored_slots(op) or COMPUTING, { "out" })
  local of_kept = is_stored and op.kept and sums(op.kept.entry)
  return make_kernel(op, names, {}, outputs, function(line, q)
    if of_kept then
      return recomputed(op, line, q, of_kept, zeros)
    end
    local factors = is_stored and at_point(op, line, q, "factors") or computed(op, line, q, op.form.factors, zeros)
    return sums(function(row, column) return op.form:entry(factors, row, column) end)
  end)
end

---@param traced Traced
---@return Kernel over nodes
function term.prescribe(traced)
  local positions = arrays.slot("positions", "read", traced.dimension .. " coordinates for each node")
  local out = arrays.slot("out", "write", traced.components .. " for each node")
  local slots, parameters, properties = { positions }, list_slot(traced, "parameters"), list_slot(traced, "properties")
  slots[#slots + 1] = parameters
  slots[#slots + 1] = properties
  slots[#slots + 1] = out
  local function each(item)
    local results = expr.substitute(expr.thaw(traced.results), { table.unpack(traced.position, 1, traced.dimension) },
      item:record(positions, traced.dimension))
    results = expr.substitute(results, traced.properties, item:record(properties, #traced.properties))
    results = expr.substitute(results, traced.parameters,
      code.range(#traced.parameters, function(i) return item:scalar(parameters, i) end))
    item:store_record(out, code.range(traced.components, function(c) return results[4 * c + 1] end))
  end
  return { slots = slots, each = each }
end

return term
