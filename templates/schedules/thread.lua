-- GPU threads for any card. A block takes a tile of cells, and a thread one block of rows of one
-- cell. The threads of a cell share out its points, and pass the operands through shared memory.
-- In the tiled form so do the columns of the matrices that those points meet.
local Point = require("schedules.pieces.point")
local cells = require("schedules.pieces.cells")
local code = require("code")
local gpu = require("schedules.pieces.gpu")
local host = require("host")
local products = require("schedules.pieces.products")
local template = require("template")

-- Small enough for several blocks on a multiprocessor of any card, and for two in 64 KB with tiles.
local STAGE_BYTES, TILED_STAGE_BYTES = 24 * 1024, 32 * 1024

local source = template [[
enum { NODES = ${nodes}, FACE_NODES = ${face_nodes}, WIDTH = ${knobs.width}, ROWS = ${knobs.rows}, GROUPS = ${groups} };

${tables}
% if matrices then

/* ${knobs.form == "tiled" and "[pass][point][matrix][row]" or "[block of rows][pass][matrix][point][row]"} */
${matrices}
% end

static __global__ void __launch_bounds__(WIDTH * GROUPS, 1) ${prefix}(${parameters}, int64_t first, int64_t) {
  const int lane = threadIdx.x % WIDTH, group = threadIdx.x / WIDTH;
  const int64_t tile = first + blockIdx.x;
  ${pointers}
  % if kernel.finish then
  extern __shared__ __align__(16) unsigned char kerf_shared[];
  real *const staged = (real *)kerf_shared + lane;
  real sums[${kernel.channels}][ROWS][${sum_count}] = {};
  % end
  % for i, pass in ipairs(kernel.passes) do

  { /* ${pass.face and "Face " .. pass.face or "The volume"}. */
    ${loops[i].before}
    % for _, chunk in ipairs(chunks[i]) do
    % local j = pass.face and "j" or "node"
    for (int ${j} = ${chunk.point} + group, k = group; k < ${chunk.points}; ${j} += GROUPS, k += GROUPS) {
      ${loops[i].body}
    }
    % if kernel.finish then
    % local tile = chunk.tile
    % if tile then
    for (int i = threadIdx.x; i < ${tile.count}; i += WIDTH * GROUPS)
      ((real *)kerf_shared)[${tile.place} + i] = matrices[${tile.start} + i];
    % end
    __syncthreads();
    ${chunk.products}
    __syncthreads();
    % end
    % end
  }
  % end
  % if kernel.finish then

  ${loops[#loops].before}
  #pragma unroll
  for (int row = 0; row < ROWS; row++) {
    const int node = group * ROWS + row;
    if (node < NODES) {
      ${loops[#loops].body}
    }
  }
  ${loops[#loops].after}
  % end
}

${launch}
]]

local blocked = template [[
#pragma unroll 2
for (int j = 0; j < ${points}; j++) {
  const real *const m = ${entries};
  #pragma unroll
  for (int channel = 0; channel < ${channels}; channel++) {
    ${statements}
  }
}
]]

local unrolled = template [[
switch (group) {
% for group, statements in ipairs(cases) do
case ${group - 1}:
  #pragma unroll
  for (int channel = 0; channel < ${channels}; channel++) {
    ${statements}
  }
  break;
% end
}
]]

---@param config Configuration
---@return integer
local function group_count(config)
  return code.round_up(cells.points(config), config.knobs.rows) // config.knobs.rows
end

---Some points of a pass, whose operands are in shared memory together.
---@class Chunk
---@field point integer the first
---@field points integer
---@field tile? { start: integer, count: integer, place: integer } in the matrices, and in shared memory
---@field products string

---@param config Configuration
---@param pass Pass
---@param chunk Chunk
---@param starts integer[] this pass's start in a packed block, and the block's size
---@return string
local function multiply(config, pass, chunk, starts)
  local rows, channels, count = config.knobs.rows, config.kernel.channels, cells.operand_count(pass)
  local spell = {
    sum = function(row, i) return ("sums[channel][%d][%d]"):format(row, i) end,
    operand = function(point, i)
      local k = point == "j" and point or point - chunk.point
      return ("staged[((%s * %d + channel) * %d + %d) * WIDTH]"):format(k, channels, count, i)
    end,
  }
  if config.knobs.form == "unrolled" then
    local cases = code.range(group_count(config), function(group)
      local block = { row = group * rows, rows = rows, point = chunk.point, points = chunk.points }
      return products.unrolled(config, pass, block, spell)
    end)
    return unrolled({ channels = channels, cases = cases })
  end
  local tile, stride = chunk.tile, rows * (chunk.tile and group_count(config) or cells.points(config, pass))
  local entries = tile
    and ("(const real *)kerf_shared + %d + j * %d + group * ROWS"):format(tile.place, #pass.products * stride)
    or ("matrices + group * %d + %d + (%d + j) * ROWS"):format(starts[2], starts[1], chunk.point)
  local statements = code.range(#pass.products, function(p)
    return table.concat(products.blocked(pass.products[p + 1], rows, p * stride, spell), "\n")
  end)
  return blocked(chunk, { channels = channels, entries = entries, statements = statements })
end

---Cuts each pass into even chunks whose operands, and then their tile, fit in shared memory.
---@param config Configuration
---@param starts integer[] from products.pack or products.pack_columns
---@return Chunk[][] chunks, integer shared_bytes
local function cut(config, starts)
  local chunks, shared_bytes, tiled = {}, 0, config.knobs.form == "tiled"
  for i, pass in ipairs(config.kernel.passes) do
    local points = cells.points(config, pass)
    local operands = cells.operand_count(pass) * config.kernel.channels * config.knobs.width
    local entries = tiled and (starts[i + 1] - starts[i]) // points or 0
    local bytes, room = (operands + entries) * config.real_bytes, tiled and TILED_STAGE_BYTES or STAGE_BYTES
    local count = bytes == 0 and 1 or math.ceil(points / math.max(1, room // bytes))
    chunks[i] = code.range(count, function(c)
      local chunk = { point = c * points // count }
      chunk.points = (c + 1) * points // count - chunk.point
      chunk.tile = entries > 0 and {
        start = starts[i] + chunk.point * entries, count = chunk.points * entries, place = chunk.points * operands,
      } or nil
      chunk.products = multiply(config, pass, chunk, { starts[i], starts[#starts] })
      shared_bytes = math.max(shared_bytes, chunk.points * bytes)
      return chunk
    end)
  end
  return chunks, shared_bytes
end

---@param config Configuration
---@return Loop[]
local function trace(config)
  local class = Point:derive({ stride = config.knobs.width, partial = "group" })
  local loops, channels = {}, config.kernel.channels
  for i, pass in ipairs(config.kernel.passes) do
    local point, count = cells.new_point(class, config, "real", pass), cells.operand_count(pass)
    cells.evaluate(point, pass, function(channel, operand)
      return ("staged[(k * %d + %d) * WIDTH]"):format(channels * count, channel * count + operand)
    end)
    loops[i] = point.scope:close()
  end
  if config.kernel.finish then
    local point = cells.new_point(class, config, "real")
    cells.finish(point, function(channel, i) return ("sums[%d][row][%d]"):format(channel, i) end)
    loops[#loops + 1] = point.scope:close()
  end
  return loops
end

---The rows, of 4 to 8, that waste least on padding and on idle lanes; the most, of those that tie.
---@param nodes integer
---@param width integer
---@param wave integer its width
---@return integer
local function fullest_rows(nodes, width, wave)
  local best, least = 4, math.huge
  for rows = 4, 8 do
    local work = rows * code.round_up(width * code.round_up(nodes, rows) // rows, wave)
    best, least = work <= least and rows or best, math.min(work, least)
  end
  return best
end

---@type Schedule
return {
  knobs = function(config)
    local nodes = #config.element.nodes -- which all kernels of an element agree on, and so on the layout
    local width = nodes <= 10 and 64 or nodes <= 56 and 32 or nodes <= 120 and 16 or 8
    local form, rows = "blocked", config.single and nodes > 20 and 8 or 4
    if config.target.small_cache then
      form, rows = "tiled", fullest_rows(cells.points(config), width, config.target.wave_width)
    end
    rows = math.max(rows, code.round_up(cells.points(config), 512 // width) * width // 512)
    return {
      { name = "form", values = { "blocked", "tiled", "unrolled" }, default = nodes <= 4 and "unrolled" or form },
      { name = "rows", from = 1, to = 16, default = rows },
      { name = "width", values = { 8, 16, 32, 64, 128 }, default = width },
    }
  end,

  emit = function(config)
    local knobs, groups = config.knobs, group_count(config)
    if knobs.width * groups > 1024 then
      host.refuse(("width=%d and rows=%d make blocks of %d threads, and the limit is 1024"):format(
        knobs.width, knobs.rows, knobs.width * groups))
    end
    cells.lay_out(config, knobs.width, groups)
    local pack = knobs.form == "tiled" and products.pack_columns or products.pack
    local entries, starts = pack(config, knobs.rows)
    local loops, chunks, shared_bytes = trace(config), cut(config, starts)
    local plan = { width = knobs.width, threads = knobs.width * groups, shared_bytes = shared_bytes }
    plan.useful_flops, plan.executed_flops = products.flops(config, loops)
    plan.per_block, plan.resident = 1, false
    plan.text = source({
      nodes = cells.points(config), face_nodes = cells.face_nodes(config), groups = groups,
      sum_count = cells.SUMS, loops = loops, chunks = chunks, tables = cells.tables(config),
      matrices = knobs.form ~= "unrolled" and #entries > 0 and code.numbers(
        config.target.constant .. " __align__(16) real matrices", entries, config.single),
      pointers = cells.tile_pointers(config, code.scalar, function() return " + lane" end),
      launch = gpu.launcher(config, plan),
    }, config)
    return plan
  end,
}
