-- What a user's physics file may call, and errors that point at its lines.
local calculus = require("calculus")
local code = require("code")
local complex = require("complex")
local expr = require("expr")
local host = require("host")
local spectral = require("spectral")
local tensor = require("tensor")

local sandbox, choose = {}, calculus.choose

-- Lua shortens a long file name in its messages, so a text is loaded as "physics file N". These are the real names.
local files = {} ---@type string[]

local limited = false -- whether a user's file is running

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

---@param of Value
---@param by any an input, or lists of them
---@return any derivatives in the same shape
local function derivative(of, by)
  if complex.is(of) or complex.is(by) then
    error("derivative takes no complex value", 0)
  end
  return calculus.derivative(of, by)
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
    abs = checked("math.abs", 1, calculus.abs),
    max = checked("math.max", 2, function(a, b) return choose(a - b, a, b) end),
    min = checked("math.min", 2, function(a, b) return choose(a - b, b, a) end),
  }
  for _, name in ipairs({ "sqrt", "exp", "log", "log1p", "sin", "cos", "tanh", "expm1" }) do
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
  local known = {
    math = sandbox.strict(functions, "there is no math.%s in a physics file"),
    select = pick_either, dot = dot, derivative = derivative, complex = complex.new,
    frozen = calculus.frozen, slope = calculus.slope, root = calculus.root, include = sandbox.include,
    spectral = spectral.map, spectral_sum = spectral.sum, refuse = host.refuse, tabulate = calculus.tabulate,
    assert = assert, error = error, ipairs = ipairs, type = type,
    table = { insert = table.insert, unpack = table.unpack, concat = table.concat, keys = code.keys },
  }
  for name, own in pairs(tensor) do
    if name == "tensor" then
      known[name] = own
    elseif name ~= "has_rows" and name ~= "identity" then
      known[name] = function(A) return own(tensor.has_rows(A) and A or error(name .. " takes a tensor", 0)) end
    end
  end
  -- Each mention of identity is a new tensor, so that setting an entry of one changes no other.
  local undefined = sandbox.strict({}, "%s is not defined in a physics file")
  return setmetatable(known, {
    __index = function(_, name) return name == "identity" and tensor.tensor(tensor.identity) or undefined[name] end,
  })
end

---@param name string of the file
---@param message any
---@return string message that starts with the innermost file on the stack and its line, or else with this one
local function at_author(name, message)
  if type(message) == "table" and type(message[1]) == "string" then
    return message[1] -- a refusal, which is complete
  end
  local number, rest = tostring(message):match("^physics file (%d+)(:.*)")
  if number then
    return files[tonumber(number)] .. rest
  end
  local text = tostring(message):gsub("^[%w/_.]+%.lua:%d+: ", "")
  for level = 2, 60 do
    for i, file in ipairs(files) do
      local line = host.line_in("physics file " .. i, level)
      if line then
        return ("%s:%d: %s"):format(file, line, text)
      end
    end
  end
  return ("%s: %s"):format(name, text)
end

---@param name string of the file
---@param action function
---@param ... any
---@return any
function sandbox.blame(name, action, ...)
  local outermost = not limited
  if outermost then
    limited = true
    host.limit(name)
  end
  local good, result = xpcall(action, function(message) return at_author(name, message) end, ...)
  if outermost then
    limited = false
    host.limit()
  end
  if not good then
    host.refuse(result)
  end
  return result
end

---@param name string of the file, for messages
---@param text string
---@return any what it returns
function sandbox.load(name, text)
  files[#files + 1] = name
  local chunk, fault = load(text:gsub("^\xEF\xBB\xBF", ""), "@physics file " .. #files, "t", library())
  return sandbox.blame(name, chunk or host.refuse(at_author(name, fault)))
end

---@param name string of a file in templates/physics, or for messages about the text
---@param text? string
---@return any what it returns
function sandbox.include(name, text)
  for _, file in ipairs(text and {} or host.files) do
    if file.module == "physics." .. tostring(name) then
      return assert(load(file.text, "@" .. file.path, "t", library()))()
    end
  end
  return sandbox.load(name, text or error(("kerf has no physics file named %s"):format(name), 0))
end

return sandbox
