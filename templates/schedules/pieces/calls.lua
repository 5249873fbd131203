-- The functions that expressions call, for plain numbers and for vectors of them, and the tables that they read.
local code = require("code")

local calls = {}

local ON_LANES = [[
static inline vec call_%s(vec x) {
  for (int lane = 0; lane < WIDTH; lane++)
    x[lane] = %s(x[lane]);
  return x;
}]]

---@param name string
---@param config Configuration
---@param on_lanes boolean
---@return string
local function define(name, config, on_lanes)
  local own = (config.target.api and "" or "__builtin_") .. name .. (config.single and "f" or "")
  if name ~= "when" and name ~= "unless" then
    return (on_lanes and ON_LANES or "#define call_%s %s"):format(name, own)
  elseif on_lanes then
    return ("#define call_%s(c, x) ((vec)(%s((c) > 0) & (__typeof__((c) > 0))SPLAT(x)))"):format(name,
      name == "when" and "" or "~")
  end
  return ("#define call_%s(c, x) (%s((c) > 0) ? (x) : (real)0)"):format(name, name == "when" and "" or "!")
end

---@param loops Loop[]
---@param config Configuration
---@param on_lanes boolean whether values are of the type vec
---@return string[] definitions of those that the loops call
function calls.definitions(loops, config, on_lanes)
  local definitions, seen = {}, {}
  for _, loop in ipairs(loops) do
    for name in (table.concat(loop.before) .. table.concat(loop.body)):gmatch("call_(%w+)") do
      definitions[#definitions + 1] = not seen[name] and define(name, config, on_lanes) or nil
      seen[name] = true
    end
  end
  return definitions
end

---@param loops Loop[]
---@param config Configuration
---@param lists table<string, number[]>
---@return string[] definitions of those that the loops read
function calls.tables(loops, config, lists)
  local definitions, seen = {}, {}
  for _, loop in ipairs(loops) do
    for word in table.concat(loop.body, " "):gmatch("[%a_][%w_]*") do
      if lists[word] and not seen[word] then
        table.insert(definitions, code.numbers(config.target.constant .. " real " .. word, lists[word], config.single))
      end
      seen[word] = true
    end
  end
  return definitions
end

return calls
