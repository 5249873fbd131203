-- Tracing a physics into expressions of one point's inputs.
local code = require("code")
local complex = require("complex")
local expr = require("expr")
local host = require("host")
local sandbox = require("sandbox")

local physics = {}

---The weak form is the integral of v value + grad v . gradient, for the two that `volume` returns.
---@class Physics
---@field volume? fun(at: table): table
---@field boundary? fun(at: table): table its value is integrated against v over chosen faces
---@field prescribed? fun(at: table): table its value is that of u at a node
---@field components? integer of the field; 1 by default
---@field fields? Field[] in place of that: several, whose components follow one another
---@field complex? boolean the field is one complex value, whose parts are its two components
---@field copies? integer so many fields of one component obey it, each by itself
---@field parameters? string[] numbers that are given when the kernel runs
---@field properties? string[] the same, but each cell or face has its own
---@field extra_points? integer along an edge, beyond the order; 2 by default
---@field points? integer along an edge, whatever the order
---@field rule? "gauss"|"lobatto"
---@field basis? "tensor"|"dense"|"points"|"boxes" the last two are evaluated at places that the program gives
---@field packet? integer so many of those places at a time
---@field history? integer values that each point keeps
---@field symmetric? boolean a promise that the derivative is, so that half of it is stored
---@field keep? "tangent"|"state"|"fewest" what is stored for the derivative

---@class Field
---@field components integer
---@field lower integer its order is so much under the kernel's
---@field first integer its first component among all, from 0

---@alias FormPart "volume"|"boundary"|"prescribed"

---Lists over the state go by component, each with its value and then three derivatives, in 2D too.
---@class Traced
---@field term FormPart
---@field dimension integer
---@field components integer
---@field fields? Field[]
---@field basis string
---@field packet integer
---@field shifts Value[] by component
---@field copies integer
---@field complex boolean
---@field extra_points integer
---@field points? integer
---@field lobatto boolean
---@field symmetric boolean
---@field keep string
---@field names table<"parameters"|"properties", string[]>
---@field state Expr[]
---@field position Expr[]
---@field normal Expr[]
---@field depth Expr
---@field history Expr[]
---@field parameters Expr[]
---@field properties Expr[]
---@field results Value[] over the state
---@field records Value[] the next history, and then the outputs

local KEYS = {
  "volume", "boundary", "prescribed", "components", "copies", "parameters", "properties", "extra_points", "rule",
  "complex", "points", "history", "symmetric", "keep", "fields", "basis", "packet",
}
local BASES = { tensor = true, dense = true, points = true, boxes = true }
local INPUTS = { volume = "u, gradient, x", boundary = "u, normal, gradient, depth, x", prescribed = "x" }

---@param name string
---@param what string
---@param given any
---@param known string[]
local function check_keys(name, what, given, known)
  local listed = {}
  for _, key in ipairs(known) do
    listed[key] = true
  end
  if type(given) ~= "table" then
    host.refuse(("%s: %s must be a table with the keys %s"):format(name, what, table.concat(known, ", ")))
  end
  for _, key in ipairs(code.keys(given)) do
    if not listed[key] then
      host.refuse(('%s: %s has the unknown key "%s"; use %s'):format(name, what, key, table.concat(known, ", ")))
    end
  end
end

---@param value any
---@return boolean whether its keys are 1, 2 and so on
local function is_list(value)
  local count = 0
  for _ in pairs(type(value) == "table" and value or {}) do
    count = count + 1
    if value[count] == nil then
      return false
    end
  end
  return type(value) == "table"
end

---@param name string
---@param given table
---@param key string
---@param range integer[] the least, the default and the most
---@return integer
local function integer(name, given, key, range)
  local value = given[key] == nil and range[2] or type(given[key]) == "number" and math.tointeger(given[key])
  if not value or value < range[1] or value > range[3] then
    host.refuse(("%s: %s is %s; use %d to %d"):format(name, key, tostring(given[key]), range[1], range[3]))
  end
  return value --[[@as integer]]
end

---@param name string
---@param given Physics
---@return Field[] fields
---@return integer components
local function read_fields(name, given)
  local fields, count = {}, 0
  if not is_list(given.fields) or #given.fields < 2 or #given.fields > 4 or given.components or given.complex then
    host.refuse(name .. ": fields lists 2 to 4 real ones, such as { { components = 3 }, { lower = 1 } }, and stands "
      .. "for components")
  end
  for i, own in ipairs(given.fields) do
    local place = ("%s: fields[%d]"):format(name, i)
    check_keys(name, ("fields[%d]"):format(i), own, { "components", "lower" })
    if i == 1 and (own.lower or 0) ~= 0 then
      host.refuse(place .. ": the first field has the kernel's order; list the highest first")
    end
    fields[i] = {
      components = integer(place, own, "components", { 1, 1, 8 - count - (#given.fields - i) }), first = count,
      lower = integer(place, own, "lower", { 0, 0, 7 }),
    }
    count = count + fields[i].components
  end
  return fields, count
end

---@param name string
---@param given Physics
---@return Traced with no expressions yet
local function read_options(name, given)
  check_keys(name, "the physics", given, KEYS)
  if type(given.volume) ~= "function" and (given.volume or not given.boundary) then
    host.refuse(name .. ": volume must be a function(at) that returns { value = ..., gradient = ... }")
  elseif given.rule ~= nil and given.rule ~= "gauss" and given.rule ~= "lobatto" then
    host.refuse(('%s: rule is %s; use "gauss" or "lobatto"'):format(name, tostring(given.rule)))
  elseif given.keep ~= nil and given.keep ~= "tangent" and given.keep ~= "state" and given.keep ~= "fewest" then
    host.refuse(('%s: keep is %s; use "tangent", "state" or "fewest"'):format(name, tostring(given.keep)))
  elseif given.basis ~= nil and not BASES[given.basis] then
    host.refuse(('%s: basis is %s; use "tensor", "dense", "points" or "boxes"'):format(name, tostring(given.basis)))
  elseif given.packet ~= nil and given.basis ~= "points" and given.basis ~= "boxes" then
    host.refuse(name .. ': packet needs basis = "points" or "boxes"')
  elseif given.symmetric ~= nil and type(given.symmetric) ~= "boolean" then
    host.refuse(name .. ": symmetric is true or false")
  elseif given.points and given.extra_points then
    host.refuse(name .. ": give points or extra_points, and not both")
  end
  for _, key in ipairs({ "boundary", "prescribed" }) do
    if given[key] ~= nil and type(given[key]) ~= "function" then
      host.refuse(("%s: %s must be a function(at) that returns { value = ... }"):format(name, key))
    end
  end
  for _, key in ipairs({ "parameters", "properties" }) do
    if given[key] ~= nil and not is_list(given[key]) then
      host.refuse(('%s: %s must be a list of names, such as { "k" }'):format(name, key))
    end
  end
  if given.complex ~= nil and type(given.complex) ~= "boolean" or given.complex and given.components then
    host.refuse(name .. ": complex is true or false, and a complex field has no components")
  end
  local fields, components = nil, given.complex and 2 or integer(name, given, "components", { 1, 1, 8 })
  if given.fields ~= nil then
    fields, components = read_fields(name, given)
  end
  return { ---@type any
    components = components, copies = integer(name, given, "copies", { 1, 1, components == 1 and 8 or 1 }),
    extra_points = integer(name, given, "extra_points", { 1, 2, 4 }), lobatto = given.rule == "lobatto",
    names = { parameters = given.parameters or {}, properties = given.properties or {} },
    complex = given.complex or false, state = {}, parameters = {}, properties = {},
    points = given.points ~= nil and integer(name, given, "points", { given.rule == "lobatto" and 2 or 1, 2, 12 })
      or nil, symmetric = given.symmetric or false,
    fields = fields, basis = given.basis or "tensor", packet = integer(name, given, "packet", { 1, 32, 216 }),
    keep = given.keep or "tangent", depth = expr.symbol("depth", true),
    history = code.range(integer(name, given, "history", { 0, 0, 64 }), function(i)
      return expr.symbol("history" .. i, true)
    end),
  }
end

---@param name string
---@param traced Traced
---@return table at
local function inputs(name, traced)
  local count = traced.dimension
  local at = { ---@type table<string, any>
    u = {}, gradient = {}, x = { table.unpack(traced.position, 1, count) },
    normal = { table.unpack(traced.normal, 1, count) },
  }
  for c = 1, traced.components do
    local own = code.range(4, function(k) return expr.symbol(("state%d_%d"):format(c, k), true) end)
    table.move(own, 1, 4, 4 * c - 3, traced.state)
    at.u[c], at.gradient[c] = own[1], { table.unpack(own, 2, count + 1) }
  end
  if traced.components == 1 then
    at.u, at.gradient = at.u[1], at.gradient[1]
  elseif traced.complex then
    local parts = at.gradient
    at.u = complex.new(at.u[1], at.u[2])
    at.gradient = code.range(count, function(d) return complex.new(parts[1][d + 1], parts[2][d + 1]) end)
  end
  for _, key in ipairs({ "parameters", "properties" }) do
    for i, own in ipairs(traced.names[key]) do
      if type(own) ~= "string" or not own:match("^[%a_][%w_]*$") or at[own] then
        host.refuse(("%s: %s[%d] must be a new name, and not u, gradient, normal or x"):format(name, key, i))
      elseif own == "history" and traced.history[1] then
        host.refuse(("%s: %s[%d] would hide at.history; use another name"):format(name, key, i))
      end
      traced[key][i] = expr.symbol("parameter_" .. own, true)
      at[own] = traced[key][i]
    end
  end
  for _, key in ipairs({ "u", "gradient", "normal" }) do
    at[key] = INPUTS[traced.term]:find(key .. ",") and at[key] or nil
  end
  at.depth = at.depth or traced.term == "boundary" and traced.depth or nil
  at.history = at.history or traced.term ~= "prescribed" and traced.history[1] and { table.unpack(traced.history) }
    or nil
  return sandbox.strict(at,
    ("there is no at.%%s; use %s, or a name that is listed in parameters or properties"):format(INPUTS[traced.term]))
end

---@param fault string a message, with a place for the key and one for what it must be
---@param key string
---@param value any
---@param shape integer[] the lengths of its lists, from the outside
---@param flat Value[] takes its entries
local function flatten(fault, key, value, shape, flat)
  if #shape == 0 and (type(value) == "number" or type(value) == "userdata" or complex.is(value)) then
    flat[#flat + 1] = value
  elseif #shape == 0 or not is_list(value) or #value ~= shape[1] then
    host.refuse(fault:format(key, #shape == 0 and "one value" or "a list of " .. shape[1]))
  else
    for i = 1, shape[1] do
      flatten(fault, ("%s[%d]"):format(key, i), value[i], { table.unpack(shape, 2) }, flat)
    end
  end
end

---@param name string
---@param traced Traced
---@param values any[]
---@return Value[] those of a real field; or their real parts, and then their imaginary ones
local function parts_of(name, traced, values)
  local parts = {}
  for i, value in ipairs(values) do
    if complex.is(value) and not traced.complex then
      host.refuse(("%s: %s returns a complex value; %s"):format(name, traced.term,
        traced.fields and "several fields are real" or "add complex = true"))
    end
    parts[i], parts[#values + i] = complex.of(value).re, traced.complex and complex.of(value).im or nil
  end
  return parts
end

---@param name string
---@param traced Traced
---@param returned table by its term
local function check_records(name, traced, returned)
  if not traced.history[1] and type(returned.history) == "table" and returned.history[1] then
    host.refuse(("%s: %s returns a history; give the count of its values, as in history = 1"):format(name, traced.term))
  elseif returned.outputs ~= nil and not is_list(returned.outputs) then
    host.refuse(("%s: the outputs that %s returns must be a list"):format(name, traced.term))
  elseif traced.copies > 1 and (traced.history[1] or returned.outputs) then
    host.refuse(name .. ": copies share their points, so they have no history or outputs; use components")
  end
end

---@param name string for messages
---@param given Physics
---@param how { term: FormPart, dimension: integer, single: boolean? } the last if its constants must fit that precision
---@return Traced
function physics.trace(name, given, how)
  local traced, term, dimension = read_options(name, given), how.term, how.dimension
  local count, values, gradients = traced.complex and 1 or traced.components, {}, {}
  traced.term, traced.dimension = term, dimension
  traced.position = code.range(3, function(d) return expr.symbol("position" .. d, true) end)
  traced.normal = code.range(3, function(d) return expr.symbol("normal" .. d, true) end)
  local returned = sandbox.blame(name, given[term], inputs(name, traced))
  check_keys(name, ("what %s returns"):format(term), returned,
    term == "prescribed" and { "value" } or term == "boundary" and { "value", "history", "outputs" }
    or { "value", "gradient", "history", "outputs", traced.fields and "shift" })
  local fault = ("%s: the %%s that %s returns must be %%s"):format(name:gsub("%%", "%%%%"), term)
  if returned.value ~= nil then
    flatten(fault, "value", returned.value, count > 1 and { count } or {}, values)
  end
  if returned.gradient ~= nil then
    flatten(fault, "gradient", returned.gradient, count > 1 and { count, dimension } or { dimension }, gradients)
  end
  values, gradients = parts_of(name, traced, values), parts_of(name, traced, gradients)
  traced.results = code.range(4 * traced.components, function(k)
    local c, d = k // 4, k % 4
    return (d == 0 and values[c + 1] or d > 0 and d <= dimension and gradients[c * dimension + d]) or 0
  end)
  traced.records, traced.shifts = {}, {}
  if returned.shift ~= nil then
    flatten(fault, "shift", returned.shift, { count }, traced.shifts)
    sandbox.blame(name, expr.print, parts_of(name, traced, traced.shifts), "real", how.single)
  end
  if term ~= "prescribed" then
    check_records(name, traced, returned)
    flatten(fault, "history", returned.history or {}, { #traced.history }, traced.records)
    flatten(fault, "outputs", returned.outputs or {}, { #(returned.outputs or {}) }, traced.records)
  end
  for _, value in ipairs(traced.records) do
    if complex.is(value) then
      host.refuse(name .. ": history and outputs are real; take a complex value apart with re and im")
    end
  end
  sandbox.blame(name, expr.print, traced.results, "real", how.single) -- which refuses a constant that is not finite
  sandbox.blame(name, expr.print, traced.records, "real", how.single)
  return traced
end

return physics
