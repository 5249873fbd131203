-- What the schedules of sweeps share. A line's place across the sweep is (a, b), the lower axis first,
-- and `at` is where it starts in each buffer. The buffers are [z][y][x], and x never leaves the nodes.
local Scope = require("schedules.pieces.scope")
local calls = require("schedules.pieces.calls")
local code = require("code")
local expr = require("expr")

---@class SweepLine: Line
---@field config Configuration
---@field scope Scope
---@field axis "x"|"y"|"z"
---@field strides { x: integer, y: integer, z: integer, buffer: integer }
---@field tables table<string, number[]> the lists that `across` was given
---@field loaded table<string, Expr>
---@field splat string a format that makes a scalar into a value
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
      self:assign(self:place(buffer, i - 1), value)
    end
  end
end

---@param place string
---@param value Value
function SweepLine:assign(place, value)
  self.scope:emit(("%s = %s;"):format(place, expr.number(value) and self.splat:format("@") or "@"), value)
end

function SweepLine:value(slot, index, component)
  local name = ("%s%d_%d"):format(slot.name, index, component)
  return self.scope:load(true, name, "%s", self:entry(slot, index, component))
end

function SweepLine:store(slot, point, component, value)
  self:assign(self:entry(slot, point, component), value)
end

function SweepLine:across(axis, name, list)
  self.tables[name] = list
  return self.scope:load(true, name .. "_" .. axis, self.splat, ("%s[%s]"):format(name, axis == "y" and "a" or "b"))
end

function SweepLine:parameter(index)
  return self.scope:load(true, "parameter" .. index, self.splat, ("parameters[%d]"):format(index))
end

---@class TracedSweep: Sweep
---@field loop Loop
---@field counts integer[] of a and of b
---@field steps integer[] in the buffers, for a and for b

---@param config Configuration
---@param axis string
---@param strides table
---@return integer[] counts
---@return integer[] steps
function SweepLine.extents(config, axis, strides)
  local nodes, points = #config.kernel.basis.nodes, #config.kernel.basis.points
  return { axis == "x" and points or nodes, axis == "z" and nodes or points },
    { axis == "x" and strides.y or strides.x, axis == "z" and strides.y or strides.z }
end

---Runs every sweep with a line of this class.
---@param config Configuration
---@param type string of values
---@param strides table
---@return { sweeps: TracedSweep[], tables: string[], functions: string[], flops: integer } with a cell's flops
function SweepLine:trace(config, type, strides)
  local traced, tables, seen = { sweeps = {}, tables = {}, flops = 0 }, {}, {}
  for i, sweep in ipairs(config.kernel.sweeps) do
    local line = self:derive({
      config = config, scope = Scope.new(type, config.single), axis = sweep.axis, strides = strides,
      tables = tables, loaded = {},
    })
    sweep.at(line)
    local loop, counts, steps = line.scope:close(true), SweepLine.extents(config, sweep.axis, strides)
    traced.sweeps[i] = { axis = sweep.axis, title = sweep.title, loop = loop, counts = counts, steps = steps }
    traced.flops = traced.flops + loop.flops(1) * counts[1] * counts[2] * config.kernel.copies
    for word in table.concat(loop.body, " "):gmatch("[%a_][%w_]*") do
      if tables[word] and not seen[word] then
        local declaration = config.target.constant .. " real " .. word
        table.insert(traced.tables, code.numbers(declaration, tables[word], config.single))
      end
      seen[word] = true
    end
  end
  local loops = code.range(#traced.sweeps, function(i) return traced.sweeps[i + 1].loop end)
  traced.functions = calls.definitions(loops, config, type == "vec")
  return traced
end

---Those of the slots with layouts, and for each of a cell's own nodes: u, and out when it is
---zeroed, read and written, or only written.
---@param config Configuration
---@return integer
function SweepLine.bytes(config)
  local kernel, order, bytes = config.kernel, config.order, 0
  local inside = config.knobs.inside == "store" and (order - 1) ^ 3 or 0
  for _, slot in ipairs(kernel.slots) do
    local layout = config.layouts[slot.name]
    local nodes = slot.name == "u" and order ^ 3 or slot.name == "out" and 3 * order ^ 3 - 2 * inside or 0
    local scalars = layout and layout.nodes * layout.components or nodes * kernel.components * kernel.copies
    bytes = bytes + math.floor(scalars) * code.scalar_bytes(config, slot)
  end
  return bytes
end

return SweepLine
