-- The kernels of one physics on continuous hexahedra: gather, basis, physics, transposed basis and
-- scatter, fused.
local WeakForm = require("kernels.pieces.weak_form")
local code = require("code")
local element_module = require("element")
local hex_geometry = require("kernels.pieces.hex_geometry")
local host = require("host")
local lines = require("kernels.pieces.lines")
local physics = require("physics")

---What the four kernels share.
---@class Operator
---@field form WeakForm
---@field basis Basis
---@field shape { nodes: integer, points: integer, components: integer }
---@field slots table<string, Slot>
---@field geometry fun(line: Line, q: integer): Geometry

---@param traced Traced
---@param counts { nodes: integer, points: integer, factors: integer, coordinates: integer }
---@return table<string, Slot>
local function make_slots(traced, counts)
  local each = ("%d for each node, side by side"):format(traced.components * traced.copies)
  local function by_cell(name, scalar, count, components, purpose)
    return {
      name = name, access = "read", scalar = scalar, over = "lattice", count = count, components = components,
      purpose = purpose,
    }
  end
  return {
    u = { name = "u", access = "read", scalar = "real", purpose = "the field: " .. each },
    out = { name = "out", access = "update", scalar = "real", purpose = "the result: " .. each },
    indices = by_cell("indices", "i32", counts.nodes, 1, "the number of each node of a cell"),
    factors = by_cell("factors", "real", counts.points, counts.factors, "at each point, from the _factors kernel"),
    coordinates = by_cell("coordinates", "real", counts.coordinates, 3, "of the nodes of the cell's own map"),
    parameters = traced.parameters[1] and {
      name = "parameters", access = "read", scalar = "real", purpose = table.concat(traced.parameter_names, ", "),
    } or nil,
  }
end

---@param traced Traced
---@param order integer
---@param options table
---@return Operator
local function make_operator(traced, order, options)
  local form, points = WeakForm.new(traced), order + traced.extra_points
  local kind = (options.geometry == "affine" or options.geometry == "cartesian") and options.geometry or "nodes"
  local degree = options.degree or 1
  if kind ~= "nodes" and degree > 1 then
    host.refuse(("knob degree: a map of degree %d is not %s; use geometry=nodes"):format(degree, kind))
  end
  local slots = make_slots(traced, {
    nodes = order + 1, points = points, factors = #form.factors, coordinates = degree + 1,
  })
  return {
    form = form, slots = slots, basis = element_module.line(order, points, traced.lobatto),
    shape = { nodes = order + 1, points = points, components = traced.components },
    geometry = hex_geometry(kind, slots.coordinates, element_module.line(degree, points, traced.lobatto)),
  }
end

---@param op Operator
---@param wanted boolean[] over the state
---@return Channel[] channels
---@return integer[] places of those in the state
local function channels_of(op, wanted)
  local channels, places = {}, {}
  for k, is_wanted in ipairs(wanted) do
    local function along(axis)
      return (k - 1) % 4 == axis and op.basis.slopes or op.basis.values
    end
    if is_wanted then
      channels[#channels + 1] = { component = (k - 1) // 4, x = along(1), y = along(2), z = along(3) }
      places[#places + 1] = k
    end
  end
  return channels, places
end

---@param op Operator
---@param names string[] of the slots
---@param reads boolean[] over the state
---@param outputs Channel[]
---@param at fun(line: Line, q: integer, state: Value[]): Value[] by output
---@return Kernel
local function make_kernel(op, names, reads, outputs, at)
  local inputs, places = channels_of(op, reads)
  local sweeps, buffers = lines.sweeps(op.shape, inputs, outputs, function(line, q, values)
    local state = code.range(#reads, function() return 0 end) ---@type Value[]
    for i, k in ipairs(places) do
      state[k] = values[i]
    end
    return at(line, q, state)
  end)
  local slots = {}
  for _, name in ipairs(names) do
    slots[#slots + 1] = op.slots[name]
  end
  return {
    slots = slots, sweeps = sweeps, buffers = buffers, basis = op.basis, components = op.shape.components,
    copies = op.form.traced.copies, parameter_count = #op.form.traced.parameters,
  }
end

---@param op Operator
---@param line Line
---@return Value[]
local function parameters_of(op, line)
  return code.range(#op.form.traced.parameters, function(i) return line:parameter(i) end)
end

---@param op Operator
---@param line Line
---@param q integer
---@param what "results"|"factors"
---@param state Value[]
---@return Value[]
local function computed(op, line, q, what, state)
  local geometry = op.geometry(line, q)
  geometry.weight = geometry.weight * op.basis.weights[q + 1]
  return op.form:at(what, state, geometry, parameters_of(op, line))
end

---@param op Operator
---@param line Line
---@param q integer
---@return Value[]
local function stored(op, line, q)
  return code.range(#op.form.factors, function(f) return line:value(op.slots.factors, q, f) end)
end

---On an affine cell the points of a line share their factors, but for the weight.
---@param op Operator
---@param line Line
---@param q integer
---@param state Value[]
---@return Value[]
local function shared(op, line, q, state)
  local results = op.form:multiply(op.form:at("factors", state, op.geometry(line, q), parameters_of(op, line)), state)
  return code.range(#results, function(k) return op.basis.weights[q + 1] * results[k + 1] end)
end

---@param op Operator
---@param geometry string
---@return Kernel
local function apply(op, geometry)
  local form, is_stored = op.form, geometry == "stored"
  local outputs, places = channels_of(op, code.range(#form.results, function(k)
    return not lines.is_zero(form.results[k + 1])
  end))
  local names = is_stored and { "u", "indices", "factors", "out" }
    or { "u", "indices", "coordinates", "parameters", "out" }
  local is_shared = geometry ~= "nodes" and form.linear and not form.uses_position
  return make_kernel(op, names, form:reads("results"), outputs, function(line, q, state)
    local results = is_stored and form:multiply(stored(op, line, q), state)
      or is_shared and shared(op, line, q, state) or computed(op, line, q, "results", state)
    return code.range(#places, function(i) return results[places[i + 1]] end)
  end)
end

---@param op Operator
---@return Kernel
local function set_up(op)
  local names = op.form.factors_need_state and { "u", "indices", "coordinates", "parameters", "factors" }
    or { "coordinates", "parameters", "factors" }
  op.slots.factors.access, op.slots.factors.purpose = "write", "the derivatives of the physics at each point"
  local kernel = make_kernel(op, names, op.form:reads("factors"), {}, function(line, q, state)
    for f, factor in ipairs(computed(op, line, q, "factors", state)) do
      line:store(op.slots.factors, q, f - 1, factor)
    end
    return {}
  end)
  kernel.copies = 1
  return kernel
end

---Each pair of a component's value and derivatives adds its factor times two basis functions.
---@param op Operator
---@return Kernel
local function diagonal(op)
  local outputs, couples, basis = {}, {}, op.basis
  local squares = code.range(3, function(slopes)
    local a, b = slopes > 0 and basis.slopes or basis.values, slopes > 1 and basis.slopes or basis.values
    return code.range(#a, function(q)
      return code.range(#a[1], function(n) return a[q + 1][n + 1] * b[q + 1][n + 1] end)
    end)
  end)
  for row = 1, #op.form.results do
    for column = row, (row + 3) // 4 * 4 do
      local function along(axis)
        return squares[((row - 1) % 4 == axis and 2 or 1) + ((column - 1) % 4 == axis and 1 or 0)]
      end
      local is_last = row == #op.form.results and #outputs == 0 -- a diagonal of zeros is written too
      if op.form.entries[row][column] ~= 0 or op.form.entries[column][row] ~= 0 or is_last then
        outputs[#outputs + 1] = { component = (row - 1) // 4, x = along(1), y = along(2), z = along(3) }
        couples[#couples + 1] = { row, column }
      end
    end
  end
  return make_kernel(op, { "indices", "factors", "out" }, {}, outputs, function(line, q)
    local factors = stored(op, line, q)
    return code.range(#couples, function(i)
      local row, column = table.unpack(couples[i + 1])
      return op.form:entry(factors, row, column) + (row == column and 0 or op.form:entry(factors, column, row))
    end)
  end)
end

---@param name string of the kernel
---@param purpose string
---@param source string where the physics comes from, for messages
---@param definition Physics
---@return KernelEntry[]
return function(name, purpose, source, definition)
  local function entry(suffix, about, build, knobs)
    return {
      name = name .. suffix, purpose = about, shape = "hex", companion = suffix ~= "", knobs = knobs,
      build = function(element, options)
        local op = make_operator(physics.trace(source, definition, options.single), element.order, options)
        if #op.form.factors == 0 then
          host.refuse(source .. ": what volume returns does not depend on the field; use at.u or at.gradient")
        elseif op.form.traced.copies > 1 and op.form.factors_need_state then
          host.refuse(source .. ": copies share their factors, so the physics must be linear; use components")
        end
        local kernel = build(op, options.geometry)
        kernel.geometry = options.geometry or options.degree and "nodes" or "stored"
        return kernel
      end,
    }
  end
  local degree = { name = "degree", from = 1, to = 3, default = 1 }
  local function geometry()
    local linear = WeakForm.new(physics.trace(source, definition)).linear
    local values = { "nodes", "affine", "cartesian", linear and "stored" or nil }
    return { { name = "geometry", values = values, default = linear and "stored" or "nodes" }, degree }
  end
  return {
    entry("", purpose, apply, geometry),
    entry("_factors", "the stored factors of " .. name, set_up, function() return { degree } end),
    entry("_jacobian", "the derivative of " .. name .. " times a field", function(op) return apply(op, "stored") end),
    entry("_diagonal", "the diagonal of the derivative of " .. name, diagonal),
  }
end
