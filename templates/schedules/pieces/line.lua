-- What the schedules of sweeps share. A line's place across the sweep is (a, b), the lower axis first,
-- and `at` is where it starts in each buffer. The buffers are [z][y][x], and x never leaves the nodes.
local Scope = require("schedules.pieces.scope")
local Turns = require("schedules.pieces.turns")
local calls = require("schedules.pieces.calls")
local code = require("code")
local expr = require("expr")

---@class SweepLine: Line
---@field config Configuration
---@field scope Scope
---@field axis "x"|"y"|"z"
---@field counts integer[] of the lines, as in its sweep
---@field strides { x: integer, y: integer, z: integer, buffer: integer }
---@field tables table<string, number[]> the lists that `across` was given
---@field loaded table<string, Expr>
---@field entry fun(self: SweepLine, slot: Slot, index: integer, component: integer): string
local SweepLine = {}

---@param fields? table
---@return any
function SweepLine:derive(fields)
  self.__index = self ---@diagnostic disable-line: inject-field
  return setmetatable(fields or {}, self)
end

---@param buffer integer
---@param i integer
---@return string
function SweepLine:place(buffer, i)
  return ("at[%d]"):format(buffer * self.strides.buffer + i * self.strides[self.axis])
end

function SweepLine:read(buffer, count)
  return code.range(count, function(i)
    local place = self:place(buffer, i)
    self.loaded[place] = self.scope:load(true, ("b%d_%d"):format(buffer, i), "%s", place)
    return self.loaded[place]
  end)
end

function SweepLine:write(buffer, values)
  for i, value in ipairs(values) do
    if self.loaded[self:place(buffer, i - 1)] ~= value then
      self.scope:assign(self:place(buffer, i - 1), value)
    end
  end
end

function SweepLine:value(slot, index, component)
  local name = ("%s%d_%d"):format(slot.name, index, component)
  return self.scope:load(true, name, "%s", self:entry(slot, index, component))
end

function SweepLine:store(slot, point, component, value)
  self.scope:assign(self:entry(slot, point, component), value)
end

function SweepLine:across(axis, name, list)
  self.tables[name] = list
  return self.scope:load(true, name .. "_" .. axis, self.scope:splat("%s[%s]"), name, axis == "y" and "a" or "b")
end

function SweepLine:parameter(index)
  return self.scope:load(true, "parameter" .. index, self.scope:splat("parameters[%d]"), index)
end

-- Beyond so many operations at a point, a line's points take turns: unrolled, they would take minutes to compile.
local UNROLLED_LIMIT = 600

function SweepLine:evaluate(roots, symbols, values)
  if expr.print(roots, "real", false).varying_flops <= UNROLLED_LIMIT then
    return expr.substitute(roots, symbols, values)
  end
  self.scope.turns = self.scope.turns or Turns.new(roots, symbols, self.scope)
  return self.scope.turns:add(values)
end

---@class TracedSweep: Sweep
---@field loop Loop
---@field steps integer[] in the buffers, for a and for b

---Along y a buffer holds nodes and then points, and either may be the more.
---@param kernel Kernel
---@return integer x, integer y, integer z
function SweepLine.buffer_size(kernel)
  local extents = kernel.extents --[[@as Extents]]
  local nodes = math.max(extents.gathered, extents.scattered)
  return nodes, extents.flat and 1 or math.max(nodes, extents.points), extents.points
end

---@param axis string
---@param strides table
---@return integer[]
function SweepLine.steps(axis, strides)
  return { axis == "x" and strides.y or strides.x, axis == "z" and strides.y or strides.z }
end

---Runs every sweep with a line of this class.
---@param config Configuration
---@param type string of values
---@param strides table
---@return { sweeps: TracedSweep[], tables: string[], functions: string[], flops: integer } with a cell's flops
function SweepLine:trace(config, type, strides)
  local traced, tables, loops = { sweeps = {}, flops = 0 }, {}, {}
  for i, sweep in ipairs(config.kernel.sweeps) do
    local line = self:derive({
      config = config, scope = Scope.new(type, config.single), axis = sweep.axis, counts = sweep.counts,
      strides = strides, tables = tables, loaded = {},
    })
    sweep.at(line)
    loops[i] = line.scope:close(true)
    traced.sweeps[i] = {
      axis = sweep.axis, title = sweep.title, loop = loops[i], counts = sweep.counts,
      steps = SweepLine.steps(sweep.axis, strides),
    }
    traced.flops = traced.flops + loops[i].flops(1) * sweep.counts[1] * sweep.counts[2] * config.kernel.copies
  end
  traced.tables, traced.functions = calls.tables(loops, config, tables), calls.definitions(loops, config, type == "vec")
  return traced
end

return SweepLine
