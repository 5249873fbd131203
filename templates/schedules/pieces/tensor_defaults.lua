-- The default knobs of the tensor schedule: split, waves, blocks, unroll, face_unroll, fetch_base and
-- fetch_next. The tables are for tetrahedra, by channels and order.
local cells = require("schedules.pieces.cells")
local code = require("code")

-- The fastest on an H100. Loads in flight matter more than occupancy, so few waves unroll far.
local FOR_8_CELLS = {
  {
    { 1, 8, 2, 1, 1, 0, 0 }, { 1, 12, 1, 3, 2, 0, 0 }, { 1, 8, 1, 5, 3, 0, 0 }, { 1, 8, 1, 9, 4, 0, 0 },
    { 1, 8, 1, 2, 2, 0, 0 }, { 3, 12, 1, 3, 2, 0, 0 }, { 3, 9, 1, 3, 1, 0, 0 }, { 4, 8, 1, 3, 1, 0, 0 },
  },
  {
    { 1, 8, 2, 1, 1, 0, 0 }, { 1, 12, 1, 3, 2, 0, 0 }, { 1, 8, 1, 5, 3, 2, 0 }, { 1, 8, 1, 9, 4, 2, 0 },
    { 1, 8, 1, 2, 2, 0, 1 }, { 2, 8, 1, 3, 7, 2, 1 }, { 3, 9, 1, 3, 1, 2, 1 }, { 4, 8, 1, 3, 1, 2, 1 },
  },
}

-- Where two channels in single precision differ: their loads take half the registers.
local SINGLE = { [3] = { 1, 12, 1, 5, 3, 2, 0 }, [5] = { 1, 8, 1, 4, 6, 0, 1 }, [6] = { 3, 12, 1, 3, 7, 2, 1 } }

-- The same for panels of 16, chosen by the compiler's report to need no scratch memory.
local FOR_16_CELLS = {
  {
    { 1, 4, 2, 1, 1, 0, 0 }, { 1, 8, 1, 1, 1, 0, 0 }, { 1, 4, 1, 1, 1, 0, 0 }, { 1, 4, 1, 1, 1, 0, 0 },
    { 2, 8, 1, 1, 1, 0, 0 }, { 3, 6, 1, 1, 1, 0, 0 }, { 2, 4, 1, 1, 1, 0, 0 }, { 4, 4, 1, 1, 1, 0, 0 },
  },
  {
    { 1, 4, 2, 1, 1, 0, 0 }, { 1, 8, 1, 1, 1, 0, 0 }, { 1, 8, 1, 1, 1, 0, 0 }, { 1, 8, 1, 1, 1, 0, 0 },
    { 2, 8, 1, 1, 1, 0, 0 }, { 3, 6, 1, 1, 1, 0, 0 }, { 2, 4, 1, 1, 1, 0, 0 }, { 4, 4, 1, 1, 1, 0, 0 },
  },
}

-- Where a curved tetrahedron's sums at its points differ, with the KB that they stage.
local AT_POINTS = {
  [3] = { 1, 12, 1, 3, 2, 2, 0 }, [5] = { 2, 8, 1, 3, 6, 2, 1, 200 }, [6] = { 4, 12, 1, 3, 2, 2, 1, 200 },
}

-- With a layer or poles, whose finish needs the registers.
local WITH_MEMORY = {
  [2] = { 1, 8, 1, 3, 2, 2, 0 }, [3] = { 3, 12, 1, 5, 3, 2, 0 }, [4] = { 2, 8, 1, 9, 4, 2, 0 },
  [5] = { 2, 8, 1, 7, 6, 0, 1 }, [6] = { 4, 8, 1, 3, 7, 2, 1 },
}

---@param config Configuration
---@param rows integer rounded up to whole panels
---@return integer[]? knobs for a kernel that was timed by itself
local function special(config, rows)
  local kernel, remembers = config.kernel, config.kernel.slots[#config.kernel.slots].name == "memory_out"
  if kernel.passes[1].over and not kernel.over and rows <= 168 then -- from the points: few products for its bytes
    return { rows <= (remembers and 24 or 56) and 1 or rows <= 88 and 2 or 4, 8, 1, 4, 1, 0, 0 }
  end
  return cells.has_corners(config)
    and (kernel.over and AT_POINTS or remembers and WITH_MEMORY or {})[config.order] or nil
end

---Any other kernel takes the knobs of the first tetrahedron that has as many panels of sums. Beyond
---the last, more waves share a tile.
---@param config Configuration
---@return integer[]
return function(config)
  local size, channels, order = config.target.matrix_shape.cells, config.kernel.channels, 1
  local rows = code.round_up(cells.points(config), size)
  while order < 8 and code.round_up((order + 1) * (order + 2) * (order + 3) // 6, size) < rows do
    order = order + 1
  end
  order = cells.has_corners(config) and not config.kernel.over and config.order or order
  local row = size == 16 and FOR_16_CELLS[channels][order] or special(config, rows)
    or config.single and channels == 2 and SINGLE[order] or FOR_8_CELLS[channels][order]
  local split = math.min(config.target.wave_width == 32 and 16 or 8, code.round_up(rows, 48) // 48)
  return split > row[1] and order == 8 and { split, split, 1, 1, 1, 0, 0 } or row
end
