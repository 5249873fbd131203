-- The family of kernels that one physics gives on continuous elements: their names, knobs and refusals.
local WeakForm = require("kernels.pieces.weak_form")
local code = require("code")
local host = require("host")
local physics = require("physics")
local term = require("kernels.pieces.term")

local DEGREE = { name = "degree", from = 1, to = 3, default = 1 }

---@return Knob[]
local function degree_alone()
  return { DEGREE }
end

---@param element Element
---@param can_compute boolean
---@param can_store boolean
---@param default string
---@return Knob[]
local function geometry_knobs(element, can_compute, can_store, default)
  local values = can_compute and { "nodes", "affine", not element.shape.simplex and "cartesian" or nil } or {}
  values[#values + 1] = can_store and "stored" or nil
  return { { name = "geometry", values = values, default = default }, DEGREE }
end

---@param op Operator
---@param form WeakForm of all fields
---@param field? integer whose block the operator is
---@param source string
local function check(op, form, field, source)
  if field and not table.concat(code.joined(table.unpack(op.form.entries))):find("[1-9]") then
    host.refuse(("%s: the equation of field %d does not depend on that field; return a shift"):format(source, field))
  elseif field and form.traced.fields[field].lower > 0 and not form.traced.points and not op.slots.places then
    host.refuse(("%s: field %d has a lower order, and reads the same factors; give `points`"):format(source, field))
  end
  if #op.form.factors == 0 and op.form.traced.term == "volume" then
    host.refuse(source .. ": what volume returns does not depend on the field; use at.u or at.gradient")
  elseif op.form.traced.copies > 1 and op.form.factors_need_state then
    host.refuse(source .. ": copies share their factors, so the physics must be linear; use components")
  end
end

---@param entries KernelEntry[] takes those of a term
---@param names { kernel: string, purpose: string, source: string, fields: integer }
---@param trace fun(element: Element, single: boolean?): Traced
local function add_term(entries, names, trace)
  local forms = {} ---@type table<string, WeakForm>
  local function form_of(element, single)
    local key = element.shape.name .. tostring(single or false)
    forms[key] = forms[key] or WeakForm.new(trace(element, single))
    return forms[key]
  end
  local function add(suffix, purpose, build, knobs, field)
    entries[#entries + 1] = {
      name = names.kernel .. suffix, purpose = purpose, shape = "continuous", companion = #entries > 0, knobs = knobs,
      build = function(element, options)
        options.densely = suffix == "_matrix"
        local form = form_of(element, options.single)
        local op = term.operator(field and form:block(form.traced.fields[field]) or form, element, options)
        check(op, form, field, names.source)
        local geometry = options.geometry or options.degree and "nodes" or "stored"
        local kernel = build(op, geometry)
        kernel.geometry = geometry
        return kernel
      end,
    }
  end
  add("", names.purpose, term.apply, function(element)
    local form = form_of(element)
    return form.traced.term == "boundary" and { DEGREE }
      or geometry_knobs(element, true, form.linear, form.linear and "stored" or "nodes")
  end)
  add("_factors", "the stored factors of " .. names.kernel, term.set_up, degree_alone)
  add("_jacobian", "the derivative of " .. names.kernel .. " times a field", term.apply)
  add("_diagonal", "the diagonal of the derivative of " .. names.kernel, term.diagonal, function(element)
    return geometry_knobs(element, form_of(element).linear, true, "stored")
  end)
  add("_matrix", "the element matrices of the derivative of " .. names.kernel,
    function(op) return term.matrices(op, names.source) end, degree_alone)
  entries[#entries].assembles = true
  add("_advance", "the history and outputs of " .. names.kernel, term.advance, degree_alone)
  entries[#entries].is_idle = function(element) return #form_of(element).records == 1 end
  for field = 1, names.fields do
    local about = ("field %d of the derivative of %s"):format(field, names.kernel)
    add(("_field%d_jacobian"):format(field), about .. " by itself, times a field", term.apply, nil, field)
    entries[#entries].is_idle = function() return true end
    add(("_field%d_diagonal"):format(field), "the diagonal of " .. about, term.diagonal, nil, field)
    entries[#entries].is_idle = entries[#entries - 1].is_idle
  end
end

---@param name string of the kernel
---@param purpose string
---@param source string where the physics comes from, for messages
---@param definition Physics
---@return KernelEntry[]
return function(name, purpose, source, definition)
  local entries, has = {}, type(definition) == "table" and definition or {}
  local fields = type(has.fields) == "table" and #has.fields or 0
  local function tracer(part)
    return function(element, single)
      if has.rule == "lobatto" and element.shape.simplex then
        host.refuse(('%s: there is no Lobatto rule on --element %s; use rule = "gauss"'):format(source,
          element.shape.name))
      end
      return physics.trace(source, definition, { term = part, dimension = element.shape.dimension, single = single })
    end
  end
  if has.volume or not has.boundary then
    add_term(entries, { kernel = name, purpose = purpose, source = source, fields = fields }, tracer("volume"))
  end
  if has.boundary then
    add_term(entries, { kernel = name .. "_boundary", purpose = purpose .. ", on faces", source = source,
      fields = fields }, tracer("boundary"))
  end
  entries[#entries + 1] = has.prescribed and {
    name = name .. "_prescribed", purpose = "the prescribed values of " .. name, shape = "continuous",
    companion = true, plain = true,
    build = function(element, options) return term.prescribe(tracer("prescribed")(element, options.single)) end,
  } or nil
  entries[1].family = entries
  -- With no volume term, the name stands for the boundary term.
  entries[1].derive = function(other) return other == name and entries[1] or nil end
  return entries
end
