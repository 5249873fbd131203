-- The padding of buffers in shared memory that threads go through by lines, along each axis in turn.
local SweepLine = require("schedules.pieces.line")

---The extents along x, y and z, and the copies that lie side by side.
---@alias BufferSize { [integer]: integer, copies: integer }

---The passes that shared memory needs for one access of every line, in each sweep.
---@param config Configuration
---@param size BufferSize
---@param strides table
---@return integer
local function bank_passes(config, size, strides)
  local banks, copies, total = 128 // config.real_bytes, size.copies, 0
  local nodes, rows, points = table.unpack(size)
  for axis, weight in pairs({ z = 2, y = rows > 1 and 5 or 0, x = 3 }) do
    local counts = { axis == "x" and rows or nodes, axis == "z" and math.min(nodes, rows) or points }
    local steps = SweepLine.steps(axis, strides)
    local lines, seen, most = counts[1] * counts[2], {}, 0
    for thread = 0, math.min(config.knobs.cells * lines * copies, 256) - 1 do
      local line = thread // copies % lines
      local at = thread // (lines * copies) * strides.cell + line // counts[1] * steps[2] + line % counts[1] * steps[1]
      local bank = (at + thread % copies) % banks
      if thread % banks == 0 then
        seen, most = {}, 0
      end
      seen[bank] = (seen[bank] or 0) + 1
      total, most = total + (seen[bank] > most and weight or 0), math.max(most, seen[bank])
    end
  end
  return total
end

---Pads rows, planes and cells for the fewest bank conflicts, by a quarter at most.
---@param config Configuration
---@param size BufferSize
---@return table strides
return function(config, size)
  local best, least = nil, math.huge
  local x, nodes, rows, points = size.copies, table.unpack(size)
  for row = nodes * x, nodes * x + 2 do
    for plane = row * rows, row * rows + 8 do
      for cell = plane * points, plane * points + (config.knobs.cells > 1 and 8 or 0) do
        local strides = { x = x, y = row, z = plane, cell = cell, buffer = cell * config.knobs.cells }
        local growth = cell / (nodes * x * rows * points)
        local cost = growth <= 1.25 and bank_passes(config, size, strides) * (1 + growth) or math.huge
        best, least = cost < least and strides or best, math.min(cost, least)
      end
    end
  end
  return assert(best)
end
