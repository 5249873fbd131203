-- The statements of one loop: what is loaded, computed and stored before, inside and after it.
local expr = require("expr")

---@class Scope
---@field type string of values, in C
---@field single boolean
---@field private declared table<string, boolean>
---@field private loads table<boolean, string[]> by whether they vary
---@field private statements string[]
---@field private roots Value[]
---@field after string[]
---@field turns? Turns which come between the loads and the rest
local Scope = {}
Scope.__index = Scope

---@param type string
---@param single boolean
---@return Scope
function Scope.new(type, single)
  return setmetatable({
    type = type, single = single, declared = {}, loads = { [false] = {}, [true] = {} },
    statements = {}, roots = {}, after = {},
  }, Scope)
end

---Adds a statement ahead of the arithmetic, unless it is there already.
---@param varies boolean inside the loop, or else before it
---@param format string
---@param ... any
---@return boolean is_new
function Scope:declare(varies, format, ...)
  local statement = format:format(...)
  if self.declared[statement] then
    return false
  end
  self.declared[statement] = true
  table.insert(self.loads[varies], statement)
  return true
end

---@param varies boolean
---@param name string
---@param format string of the value, in C
---@param ... any
---@return Expr
function Scope:load(varies, name, format, ...)
  self:declare(varies, "const %s %s = %s;", self.type, name, format:format(...))
  return expr.symbol(name, varies)
end

---Adds a statement at the end of the loop's body.
---@param statement string with an @ for each value
---@param ... Value
function Scope:emit(statement, ...)
  table.insert(self.statements, statement)
  table.move({ ... }, 1, select("#", ...), #self.roots + 1, self.roots)
end

---@param scalar string in C
---@return string value of the scope's type. Vectors need the schedule to define SPLAT.
function Scope:splat(scalar)
  return self.type == "vec" and ("SPLAT(%s)"):format(scalar) or scalar
end

---@param place string in C
---@param value Value
function Scope:assign(place, value)
  self:emit(("%s = %s;"):format(place, expr.number(value) and self:splat("@") or "@"), value)
end

---@class Loop
---@field before string[]
---@field body string[]
---@field after string[]
---@field flops fun(turns: integer): integer

---@param list string[]
---@param more string[]
---@return string[]
local function extend(list, more)
  return table.move(more, 1, #more, #list + 1, list)
end

---Drops the declarations that nothing after them uses.
---@param lines string[]
---@param used table<string, boolean> the words of all that follows
---@return string[]
local function prune(lines, used)
  for i = #lines, 1, -1 do
    local name = lines[i]:match("^const [%w_]+ ([%w_]+) = [^\n]*$") or lines[i]:match("%*const ([%w_]+) = ")
    for word in (name and not used[name] and table.remove(lines, i) and "" or lines[i]):gmatch("[%a_][%w_]*") do
      used[word] = true
    end
  end
  return lines
end

---@param tidy? boolean whether to drop the loads that are not used
---@return Loop
function Scope:close(tidy)
  local listing = expr.print(self.roots, self.type, self.single)
  local turns, turn_flops = {}, 0
  if self.turns then
    turns, turn_flops = self.turns:close()
  end
  local body, used = extend(extend(self.loads[true], turns), listing.varying), 0
  for _, statement in ipairs(self.statements) do
    body[#body + 1] = statement:gsub("@", function()
      used = used + 1
      return listing.results[used]
    end)
  end
  local before, words = extend(self.loads[false], listing.fixed), {}
  return {
    body = tidy and prune(body, words) or body,
    before = tidy and prune(before, words) or before,
    after = self.after,
    flops = function(count)
      return listing.fixed_flops + count * (listing.varying_flops + turn_flops)
    end,
  }
end

return Scope
