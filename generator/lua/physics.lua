-- Physics files: loading a user's, and tracing any into expressions of one point's inputs.
local code = require("code")
local expr = require("expr")
local host = require("host")

local physics = {}

---The weak form is the integral of v value + grad v . gradient, for the two that `volume` returns.
---@class Physics
---@field volume fun(at: table): table
---@field components? integer of the field; 1 by default
---@field copies? integer so many fields of one component obey it, each by itself
---@field parameters? string[] numbers that are given when the kernel runs
---@field extra_points? integer along an edge, beyond the order; 2 by default
---@field rule? "gauss"|"lobatto"

---Lists over the state go by component, each with its value and then its three derivatives.
---@class Traced
---@field components integer
---@field copies integer
---@field extra_points integer
---@field lobatto boolean
---@field parameter_names string[]
---@field state Expr[]
---@field position Expr[]
---@field parameters Expr[]
---@field results Value[] over the state

-- Lua shortens a long file name in its messages, so the text is loaded under this one.
local CHUNK = "physics file"

-- Whether any `select` has been left for a kernel to make.
local branches = false

---@param condition Value
---@param positive Value
---@param otherwise Value
---@return Value
local function choose(condition, positive, otherwise)
  branches = branches or not expr.number(condition)
  return expr.call("when", condition, positive) + expr.call("unless", condition, otherwise)
end

---@param a any
---@param b any
---@return Value sum of the products of two numbers, lists, or lists of lists
local function dot(a, b)
  if type(a) ~= "table" and type(b) ~= "table" then
    return a * b
  elseif type(a) ~= type(b) or #a ~= #b then
    error("dot takes two numbers, or two lists of one shape", 0)
  end
  local sum = 0 ---@type Value
  for i = 1, #a do
    sum = sum + dot(a[i], b[i])
  end
  return sum
end

---The reverse mode shares its work between the inputs, but would multiply by the slope of a branch
---that is not taken, which need not be finite there.
---@param of Value
---@param by any an input, or lists of them
---@return any derivatives in the same shape
local function derivative(of, by)
  if type(by) ~= "table" then
    return (branches and expr.forward or expr.reverse)({ of }, { by }, { 1 })[1]
  end
  return code.range(#by, function(i) return derivative(of, by[i + 1]) end)
end

---@param name string
---@param count integer of its arguments
---@param action fun(...: Value): Value
---@return function that gives a plain number for plain numbers
local function checked(name, count, action)
  return function(...)
    if select("#", ...) ~= count then
      error(("%s takes %d argument%s here"):format(name, count, count > 1 and "s" or ""), 0)
    end
    local result = action(...)
    local number = expr.number(result)
    if number and number - number ~= 0 then
      error(name .. " has no finite value here", 0)
    end
    return number or result
  end
end

---@param known table
---@param format string of the message, for a name that it lacks
---@return table
local function strict(known, format)
  return setmetatable(known, { __index = function(_, key) error(format:format(tostring(key)), 0) end })
end

---@return table what a user's file may call
local function library()
  local functions = { ---@type table<string, any>
    pi = math.pi,
    abs = checked("math.abs", 1, function(x) return choose(x, x, -x) end),
    max = checked("math.max", 2, function(a, b) return choose(a - b, a, b) end),
    min = checked("math.min", 2, function(a, b) return choose(a - b, b, a) end),
  }
  for _, name in ipairs({ "sqrt", "exp", "log", "log1p", "sin", "cos", "tanh" }) do
    functions[name] = checked("math." .. name, 1, function(x) return expr.call(name, x) end)
  end
  return strict({
    math = strict(functions, "there is no math.%s in a physics file"),
    select = checked("select", 3, choose), dot = dot, derivative = derivative,
    assert = assert, error = error, ipairs = ipairs, type = type,
    table = { insert = table.insert, unpack = table.unpack },
  }, "%s is not defined in a physics file")
end

---@param name string of the file
---@param message any
---@return string message that starts with the file, and with its line if the stack has one
local function at_author(name, message)
  local text = tostring(message)
  if text:sub(1, #CHUNK + 1) == CHUNK .. ":" then
    return name .. text:sub(#CHUNK + 1)
  end
  local line ---@type integer?
  for level = 2, 40 do
    line = line or host.line_in(CHUNK, level)
  end
  return ("%s%s: %s"):format(name, line and ":" .. line or "", (text:gsub("^[%w/_.]+%.lua:%d+: ", "")))
end

---@param name string of the file
---@param action function
---@param ... any
---@return any
local function blame(name, action, ...)
  local good, result = xpcall(action, function(message) return at_author(name, message) end, ...)
  if not good then
    host.refuse(result)
  end
  return result
end

---@param name string of the file, for messages
---@param text string
---@return Physics
function physics.load(name, text)
  local chunk, fault = load(text:gsub("^\xEF\xBB\xBF", ""), "@" .. CHUNK, "t", library())
  return blame(name, chunk or host.refuse(at_author(name, fault)))
end

local KEYS = { "volume", "components", "copies", "parameters", "extra_points", "rule" }

---@param name string
---@param what string
---@param given any
---@param known string[]
local function check_keys(name, what, given, known)
  local listed, unknown = {}, {}
  for _, key in ipairs(known) do
    listed[key] = true
  end
  if type(given) ~= "table" then
    host.refuse(("%s: %s must be a table with the keys %s"):format(name, what, table.concat(known, ", ")))
  end
  for key in pairs(given) do
    unknown[#unknown + 1] = not listed[key] and tostring(key) or nil
  end
  table.sort(unknown)
  if unknown[1] then
    host.refuse(('%s: %s has the unknown key "%s"; use %s'):format(name, what, unknown[1], table.concat(known, ", ")))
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
---@return Traced with no expressions yet
local function read_options(name, given)
  check_keys(name, "the physics", given, KEYS)
  if type(given.volume) ~= "function" then
    host.refuse(name .. ": volume must be a function(at) that returns { value = ..., gradient = ... }")
  elseif given.rule ~= nil and given.rule ~= "gauss" and given.rule ~= "lobatto" then
    host.refuse(('%s: rule is %s; use "gauss" or "lobatto"'):format(name, tostring(given.rule)))
  elseif given.parameters ~= nil and not is_list(given.parameters) then
    host.refuse(name .. ': parameters must be a list of names, such as { "k" }')
  end
  local components = integer(name, given, "components", { 1, 1, 8 })
  return { ---@type any
    components = components, copies = integer(name, given, "copies", { 1, 1, components == 1 and 8 or 1 }),
    extra_points = integer(name, given, "extra_points", { 1, 2, 4 }), lobatto = given.rule == "lobatto",
    parameter_names = given.parameters or {}, state = {}, parameters = {},
  }
end

---@param name string
---@param traced Traced
---@return table at
local function inputs(name, traced)
  local at = { u = {}, gradient = {}, x = { table.unpack(traced.position) } }
  for c = 1, traced.components do
    local own = code.range(4, function(k) return expr.symbol(("state%d_%d"):format(c, k), true) end)
    table.move(own, 1, 4, 4 * c - 3, traced.state)
    at.u[c], at.gradient[c] = own[1], { table.unpack(own, 2) }
  end
  if traced.components == 1 then
    at.u, at.gradient = at.u[1], at.gradient[1]
  end
  for i, parameter in ipairs(traced.parameter_names) do
    if type(parameter) ~= "string" or not parameter:match("^[%a_][%w_]*$") or at[parameter] then
      host.refuse(("%s: parameters[%d] must be a new name, and not u, gradient or x"):format(name, i))
    end
    traced.parameters[i] = expr.symbol("parameter_" .. parameter, true)
    at[parameter] = traced.parameters[i]
  end
  return strict(at, "there is no at.%s; use u, gradient, x, or a name that is listed in parameters")
end

---@param name string
---@param key string
---@param value any
---@param shape integer[] the lengths of its lists, from the outside
---@param flat Value[] takes its entries
local function flatten(name, key, value, shape, flat)
  if #shape == 0 and (type(value) == "number" or type(value) == "userdata") then
    flat[#flat + 1] = value
  elseif #shape == 0 or not is_list(value) or #value ~= shape[1] then
    local wanted = #shape == 0 and "one value" or "a list of " .. shape[1]
    host.refuse(("%s: the %s that volume returns must be %s"):format(name, key, wanted))
  else
    for i = 1, shape[1] do
      flatten(name, ("%s[%d]"):format(key, i), value[i], { table.unpack(shape, 2) }, flat)
    end
  end
end

---@param name string for messages
---@param given Physics
---@param single? boolean whether its constants must fit single precision
---@return Traced
function physics.trace(name, given, single)
  local traced = read_options(name, given)
  local count = traced.components
  traced.position = code.range(3, function(d) return expr.symbol("position" .. d, true) end)
  local returned, values, gradients = blame(name, given.volume, inputs(name, traced)), {}, {}
  check_keys(name, "what volume returns", returned, { "value", "gradient" })
  if returned.value ~= nil then
    flatten(name, "value", returned.value, count > 1 and { count } or {}, values)
  end
  if returned.gradient ~= nil then
    flatten(name, "gradient", returned.gradient, count > 1 and { count, 3 } or { 3 }, gradients)
  end
  traced.results = code.range(4 * count, function(k)
    return (k % 4 == 0 and values[k // 4 + 1] or k % 4 > 0 and gradients[k // 4 * 3 + k % 4]) or 0
  end)
  blame(name, expr.print, traced.results, "real", single) -- which refuses a constant that is not finite
  return traced
end

return physics
