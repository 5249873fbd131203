-- One long computation for several sets of values, as a loop. Its arguments and results lie in small arrays.
local calculus = require("calculus")
local code = require("code")
local expr = require("expr")
local template = require("template")

local source = template [[
${type} given[${count}][${math.max(1, #used)}], made[${count}][${#results}];
{
  ${before}
}
#pragma ${type == "vec" and "GCC " or ""}unroll 1
for (int turn = 0; turn < ${count}; turn++) {
  ${body}
}
]]

---@class Turns
---@field scope Scope
---@field roots Value[]
---@field used integer[] the symbols that they read
---@field results Expr[] those of them that are no constant, in terms of `given`
---@field places table<integer, integer> of each root among those, from 0
---@field arguments Value[] by turn, and then as `used`
---@field count integer of turns
local Turns = {}
Turns.__index = Turns

---@param roots Value[]
---@param symbols Expr[]
---@param scope Scope
---@return Turns
function Turns.new(roots, symbols, scope)
  local self = { scope = scope, roots = roots, used = {}, places = {}, arguments = {}, count = 0 }
  local varying, names = {}, {}
  for i, root in ipairs(roots) do
    if not expr.number(root) then
      self.places[i], varying[#varying + 1] = #varying, root
    end
  end
  local read = calculus.nodes_of(varying)
  for i, symbol in ipairs(symbols) do
    names[i] = expr.symbol(("given[turn][%d]"):format(#self.used), true)
    self.used[#self.used + 1] = read[expr.parts(symbol)] and i or nil
  end
  self.results = expr.substitute(varying, symbols, names)
  return setmetatable(self, Turns)
end

---@param values Value[] by symbol
---@return Value[] by root
function Turns:add(values)
  for _, i in ipairs(self.used) do
    table.insert(self.arguments, values[i])
  end
  self.count = self.count + 1
  return code.range(#self.roots, function(i)
    local place = self.places[i + 1]
    return place and expr.symbol(("made[%d][%d]"):format(self.count - 1, place), true) or self.roots[i + 1]
  end)
end

---@param values Value[]
---@param place fun(i: integer): string where each goes, from 0
---@return string[] statements
---@return integer flops
function Turns:assign(values, place)
  local listing = expr.print(values, self.scope.type, self.scope.single)
  return code.joined(listing.fixed, listing.varying, code.range(#values, function(i)
    local text = listing.results[i + 1]
    return ("%s = %s;"):format(place(i), expr.number(values[i + 1]) and self.scope:splat(text) or text)
  end)), listing.fixed_flops + listing.varying_flops
end

---@return string[] statements
---@return integer flops
function Turns:close()
  local before, once = self:assign(self.arguments, function(i)
    return ("given[%d][%d]"):format(i // #self.used, i % #self.used)
  end)
  local body, each = self:assign(self.results, function(i) return ("made[turn][%d]"):format(i) end)
  return { source({ type = self.scope.type, before = before, body = body }, self) }, once + self.count * each
end

return Turns
