-- The matrix products of the SIMD schedule, from one channel's staged operands to its sums.
local cells = require("schedules.pieces.cells")
local code = require("code")
local prefetch = require("schedules.pieces.simd_prefetch")
local products = require("schedules.pieces.products")
local row_blocks = require("schedules.pieces.row_blocks")
local template = require("template")

local blocked = template [[
/* [block of rows][matrix][column that has an entry][row] */
${matrices}

/* For each block: each matrix's count of columns and the byte offsets of their operands; its rows. */
${plans}

% for _, size in ipairs(sizes) do
/* The products take so long that memory would idle, so they fetch what comes after them. */
NOINLINE void contract${size.rows}(const vec *restrict operands, vec (*restrict sums)[${sum_count}],
    const real *m, const int32_t *plan, uintptr_t *restrict ahead${faces.parameter}) {
  ${size.start}
  % for i, statements in ipairs(size.sweeps) do
  ${faces.before[i] or {}}
  for (const int32_t *const end = plan + *plan; plan++ != end; m += ${size.rows}) {
    const vec *const x = (const vec *)((const char *)operands + *plan);
    % if streams[i] then
    FETCH(ahead[${i - 1}] += ${streams[i].advance});
    % end
    ${faces.inside[i] or {}}
    ${statements}
  }
  % end
  ${size.keep}
}

% end
]]

local blocked_call = template [[
${faces.list}
for (int channel = 0; channel < ${kernel.channels}; channel++) {
  uintptr_t ahead[] = {
    % for _, stream in ipairs(streams) do
    (uintptr_t)${stream.name} + (tile + ${stream.lead}) * ${stream.bytes} + channel * ${stream.share},
    % end
  };
  % for i, call in ipairs(calls) do
  contract${call.rows}(operands[channel], sums[channel], matrices + ${call.entry}, plans + ${call.plan},
    ahead${faces.argument(i)});
  % end
}
]]

local unrolled = template [[
% for i, block in ipairs(blocks) do
NOINLINE void contract${i - 1}(const vec *restrict x, vec (*restrict sums)[${sum_count}]) {
  ${block.start}
  ${block.statements}
  ${block.keep}
}

% end
]]

local unrolled_call = template [[
for (int channel = 0; channel < ${kernel.channels}; channel++) {
  % for i = 0, #blocks - 1 do
  contract${i}(operands[channel], sums[channel]);
  % end
}
]]

---@param row integer
---@param i integer
---@return string
local function sum(row, i)
  return ("s%d_%d"):format(row, i)
end

---@param rows integer
---@param row_of fun(row: integer): string which node a row of the block is, in C
---@return { rows: integer, start: string[], keep: string[] } lines that zero and store its sums
local function ends(rows, row_of)
  local start, keep = {}, {}
  for row = 0, rows - 1 do
    local zeros = code.range(cells.SUMS, function(i) return sum(row, i) .. " = {0}" end)
    start[#start + 1] = ("vec %s;"):format(table.concat(zeros, ", "))
    for i = 0, cells.SUMS - 1 do
      keep[#keep + 1] = ("sums[%s][%d] = %s;"):format(row_of(row), i, sum(row, i))
    end
  end
  return { rows = rows, start = start, keep = keep }
end

---This tile's part of the fields that only the finish touches, and the next tile's of the others.
---@param config Configuration
---@param turns integer[] of each product's loops
---@return table[]
local function streams_of(config, turns)
  local streams = {}
  for _, slot in ipairs(config.kernel.slots) do
    if (slot.over == "nodes" or slot.over == "points" or slot.over == "faces") and turns[#streams + 1]
      and not slot.linked then
      local bytes, count = config.layouts[slot.name].tile_size * config.real_bytes, turns[#streams + 1]
      local share = bytes // config.kernel.channels
      streams[#streams + 1] = {
        name = slot.name, lead = slot.once and 0 or 1, bytes = bytes, share = share,
        advance = math.min(64, code.round_up(share, count) // count),
      }
    end
  end
  return streams
end

---@alias Stretch { product: Product, start: integer, count: integer } its operands start there, so many a point

---@param sweeps Stretch[]
---@param rows integer
---@return table
local function size_of(sweeps, rows)
  local size = ends(rows, function(row) return ("plan[%d]"):format(row) end) ---@type table
  local spelling = { sum = sum, operand = function(_, i) return ("x[%d]"):format(i) end }
  size.sweeps = code.range(#sweeps, function(i) return products.blocked(sweeps[i + 1].product, rows, 0, spelling) end)
  return size
end

---@param config Configuration
---@param sweeps Stretch[]
---@return table names for the blocked templates
---@return integer multiply_adds
local function blocked_names(config, sweeps)
  local entries, plans, calls, sizes, seen, turns, multiply_adds = {}, {}, {}, {}, {}, {}, 0
  for b, block in ipairs(row_blocks(config, config.knobs.rows)) do
    local rows = #block.rows
    calls[b] = { rows = rows, entry = #entries, plan = #plans }
    if not seen[rows] then
      seen[rows], sizes[#sizes + 1] = true, size_of(sweeps, rows)
    end
    for i, sweep in ipairs(sweeps) do
      local columns = block.columns[i]
      plans[#plans + 1], turns[i] = #columns, (turns[i] or 0) + #columns
      multiply_adds = multiply_adds + #columns * rows * #sweep.product.terms
      for _, column in ipairs(columns) do
        plans[#plans + 1] = (sweep.start + column * sweep.count) * config.target.vector_bytes
        for _, row in ipairs(block.rows) do
          entries[#entries + 1] = sweep.product.matrix[row + 1][column + 1]
        end
      end
    end
    table.move(block.rows, 1, rows, #plans + 1, plans)
  end
  return {
    matrices = code.numbers("static const real matrices", entries, config.single),
    plans = code.numbers("static const int32_t plans", plans),
    sizes = sizes, calls = calls, streams = streams_of(config, turns),
    faces = prefetch.faces(config, sweeps, #calls),
  }, multiply_adds
end

---@param config Configuration
---@param starts integer[]
---@return table names for the unrolled templates
---@return integer multiply_adds
local function unrolled_names(config, starts)
  local blocks, multiply_adds = {}, 0
  for first = 0, cells.points(config) - 1, config.knobs.rows do
    local rows = math.min(config.knobs.rows, cells.points(config) - first)
    local block = ends(rows, function(row) return tostring(first + row) end) ---@type table
    block.statements = {}
    for i, pass in ipairs(config.kernel.passes) do
      local count = cells.operand_count(pass)
      local function operand(point, k)
        return ("x[%d]"):format(starts[i] + point * count + k)
      end
      local part = { row = first, rows = rows, point = 0, points = cells.points(config, pass) }
      local lines = products.unrolled(config, pass, part, { sum = sum, operand = operand })
      block.statements[i], multiply_adds = table.concat(lines, "\n"), multiply_adds + #lines
    end
    blocks[#blocks + 1] = block
  end
  return { blocks = blocks }, multiply_adds
end

---@param config Configuration
---@param starts integer[] of each pass's operands
---@return { definition: string, call: string, flops: integer } with the flops executed for a cell
return function(config, starts)
  local sweeps = {}
  for i, pass in ipairs(config.kernel.passes) do
    for _, product in ipairs(pass.products) do
      sweeps[#sweeps + 1] = { product = product, start = starts[i], count = cells.operand_count(pass) }
    end
  end
  local definition, call, names, multiply_adds
  if config.knobs.form == "blocked" then
    definition, call, names, multiply_adds = blocked, blocked_call, blocked_names(config, sweeps)
  else
    definition, call, names, multiply_adds = unrolled, unrolled_call, unrolled_names(config, starts)
  end
  names.sum_count = cells.SUMS
  return {
    definition = definition(names, config), call = call(names, config),
    flops = 2 * config.kernel.channels * multiply_adds,
  }
end
