-- What a user's physics file may call, and errors that point at its lines.
local code = require("code")
local complex = require("complex")
local expr = require("expr")
local host = require("host")

local sandbox = {}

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

---@param value any
---@return boolean
local function is_list(value)
  return type(value) == "table" and not complex.is(value)
end

---@param a any
---@param b any
---@return Value sum of the products of two numbers, lists, or lists of lists
local function dot(a, b)
  if not is_list(a) and not is_list(b) then
    return a * b
  elseif is_list(a) ~= is_list(b) or #a ~= #b then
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
  if complex.is(of) or complex.is(by) then
    error("derivative takes no complex value", 0)
  end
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
    for i = 1, count do
      if complex.is((select(i, ...))) then
        error(name .. " takes no complex value here; take it apart with re and im", 0)
      end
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
function sandbox.strict(known, format)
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
  local exp, pick = functions.exp, checked("select", 3, choose)
  function functions.exp(...)
    return complex.is((...)) and complex.exp(...) or exp(...)
  end
  local function pick_either(...)
    local condition, a, b = ...
    if not (complex.is(a) or complex.is(b)) then
      return pick(...)
    end
    a, b = complex.of(a), complex.of(b)
    return complex.new(pick(condition, a.re, b.re), pick(condition, a.im, b.im))
  end
  return sandbox.strict({
    math = sandbox.strict(functions, "there is no math.%s in a physics file"),
    select = pick_either, dot = dot, derivative = derivative, complex = complex.new,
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
function sandbox.blame(name, action, ...)
  local good, result = xpcall(action, function(message) return at_author(name, message) end, ...)
  if not good then
    host.refuse(result)
  end
  return result
end

---@param name string of the file, for messages
---@param text string
---@return Physics
function sandbox.load(name, text)
  local chunk, fault = load(text:gsub("^\xEF\xBB\xBF", ""), "@" .. CHUNK, "t", library())
  return sandbox.blame(name, chunk or host.refuse(at_author(name, fault)))
end

return sandbox
