-- Knobs: the choices that a schedule declares, and the values that a request gives them.
local host = require("host")

local knobs = {}

---@class Knob
---@field name string
---@field default string|integer
---@field values? (string|integer)[] the legal ones; without it, the integers `from` to `to`
---@field from? integer
---@field to? integer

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
  local unknown = {}
  for name in pairs(given) do
    unknown[#unknown + 1] = values[name] == nil and name or nil
  end
  table.sort(unknown)
  if unknown[1] then
    host.refuse(('the %s schedule has no knob "%s"; it has %s'):format(schedule, unknown[1],
      table.concat(names, ", ")))
  end
  return values, table.concat(words, " ")
end

return knobs
