-- Knobs: the choices that a schedule declares, and the values that a request gives them.
local code = require("code")
local host = require("host")

local knobs = {}

---@class Knob
---@field name string
---@field default string|integer
---@field values? (string|integer)[] the legal ones; without it, the integers `from` to `to`
---@field from? integer
---@field to? integer

---As kerf_knob.
---@class KnobState
---@field name string
---@field setting string
---@field trials string
---@field fixed boolean
---@field given boolean

-- A schedule's knobs that callers can tell from the result: the order of sums, and what needs zeroing.
local PROMISES = { scatter = true, inside = true }

-- Multiples of a knob's value, the likeliest to help first.
local LADDER = { 1.5, 0.75, 2, 0.5, 3, 0.25 }

---@param settings string[] "KEY=VALUE"; a later one overrides an earlier
---@return table<string, string>
function knobs.parse(settings)
  local given = {}
  for _, setting in ipairs(settings) do
    local name, value = setting:match("^([^=]+)=(.*)$")
    if not name then
      host.refuse(('knob "%s": write it as KEY=VALUE, such as form=unrolled'):format(setting))
    end
    given[name] = value
  end
  return given
end

---@param knob Knob
---@param text? string
---@return string|integer
function knobs.choose(knob, text)
  if not text then
    return knob.default
  end
  local value = math.tointeger(tonumber(text)) or text
  for _, legal in ipairs(knob.values or {}) do
    if value == legal then
      return value
    end
  end
  if knob.values or value == text or value < knob.from or value > knob.to then
    local legal = knob.values and table.concat(knob.values, ", ") or knob.from .. " to " .. knob.to
    host.refuse(('knob %s: "%s" is not possible for this target, order and precision; use %s'):format(
      knob.name, text, legal))
  end
  return value
end

---@param declared Knob[]
---@param given table<string, string>
---@param schedule string
---@return table<string, any> values, string summary in the order declared
function knobs.resolve(declared, given, schedule)
  local values = { schedule = schedule } ---@type table<string, string|integer>
  local names, words = { "schedule" }, { "schedule=" .. schedule }
  for _, knob in ipairs(declared) do
    values[knob.name] = knobs.choose(knob, given[knob.name])
    names[#names + 1] = knob.name
    words[#words + 1] = knob.name .. "=" .. values[knob.name]
  end
  for _, name in ipairs(code.keys(given)) do
    if values[name] == nil then
      host.refuse(('the %s schedule has no knob "%s"; it has %s'):format(schedule, name, table.concat(names, ", ")))
    end
  end
  return values, table.concat(words, " ")
end

---All of a short range, nearest first. Of a long one, a ladder around the value.
---@param knob Knob
---@param value integer
---@return integer[] some may repeat, or lie beyond the range
local function steps_from(knob, value)
  local steps, short = {}, knob.to - knob.from < 8
  for _, factor in ipairs(short and {} or LADDER) do
    steps[#steps + 1] = math.max(knob.from, math.min(knob.to, math.floor(math.max(1, value) * factor + 0.5)))
  end
  for distance = 1, short and 7 or value <= 16 and 1 or 0 do
    table.move({ value + distance, value - distance }, 1, 2, #steps + 1, steps)
  end
  return steps
end

---@param knob Knob
---@param value any
---@return string the other values that are worth trying, separated by spaces
local function trials(knob, value)
  local list, seen = {}, { [value] = true }
  for _, trial in ipairs(knob.values or steps_from(knob, value)) do
    if not seen[trial] and (knob.values or trial >= knob.from and trial <= knob.to) then
      list[#list + 1], seen[trial] = trial, true
    end
  end
  return table.concat(list, " ")
end

---@param knob Knob
---@param given table<string, string>
---@param is_own boolean it is the kernel's, and so changes what is computed
---@return KnobState
function knobs.state(knob, given, is_own)
  local value, fixed = knobs.choose(knob, given[knob.name]), is_own or PROMISES[knob.name] == true
  return {
    name = knob.name, setting = knob.name .. "=" .. value, trials = fixed and "" or trials(knob, value),
    fixed = fixed, given = given[knob.name] ~= nil,
  }
end

return knobs
