-- The matrix products of the SIMD schedule, from one channel's staged operands to its sums.
local cells = require("schedules.pieces.cells")
local code = require("code")
local products = require("schedules.pieces.products")
local template = require("template")

local blocked = template [[
/* [block of rows][pass][matrix][point][row] */
${matrices}

/* The products take so long that memory would idle, so they fetch what comes after them. */
__attribute__((noinline)) static void contract(const vec *restrict x, vec (*restrict sums)[${sum_count}], const char *const *ahead) {
  const real *m = matrices;
  for (int row = 0; row < NODES; row += ${knobs.rows}) {
    ${start}
    % for i, sweep in ipairs(sweeps) do
    for (int j = 0; j < ${sweep.points}; j++, m += ${knobs.rows}) {
      % if sweep.points == "NODES" and streams[i] then
      __builtin_prefetch(ahead[${i - 1}] + (row / ${knobs.rows} * NODES + j) * ${fetch_bytes}, 0, 2);
      % end
      ${sweep.statements}
    }
    % end
    ${keep}
  }
}
]]

local blocked_call = template [[
for (int channel = 0; channel < ${kernel.channels}; channel++) {
  const char *const ahead[] = {
    % for _, stream in ipairs(streams) do
    (const char *)((uintptr_t)${stream.name}_tile + ${stream.start} + channel * ${stream.share}),
    % end
  };
  contract(operands[channel], sums[channel], ahead);
}
]]

local unrolled = template [[
% for i, statements in ipairs(blocks) do
__attribute__((noinline)) static void contract${i - 1}(const vec *restrict x, vec (*restrict sums)[${sum_count}]) {
  const int row = ${(i - 1) * knobs.rows};
  ${start}
  ${statements}
  ${keep}
}
${i < #blocks and "\n" or ""}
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

---@param pass Pass
---@param start integer of its operands
---@return Spelling
local function spelling(pass, start)
  local count = cells.operand_count(pass)
  local function operand(point, i)
    if point == "j" then
      return ("x[j * %d + %d]"):format(count, start + i)
    end
    return ("x[%d]"):format(point * count + start + i)
  end
  return { sum = sum, operand = operand }
end

---This tile's part of the fields that only the finish touches, and the next tile's of the others.
---@param config Configuration
---@return { name: string, start: integer, share: integer }[]
local function streams_of(config)
  local streams = {}
  for _, slot in ipairs(config.kernel.slots) do
    if slot.over == "nodes" or slot.over == "faces" then
      local bytes = config.layouts[slot.name].tile_size * config.real_bytes
      local share = bytes // config.kernel.channels
      streams[#streams + 1] = { name = slot.name, start = slot.once and 0 or bytes, share = share }
    end
  end
  return streams
end

---@param config Configuration
---@param starts integer[]
---@return table names for the blocked templates
local function blocked_names(config, starts)
  local rows, passes = config.knobs.rows, config.kernel.passes
  local streams, sweeps = streams_of(config), {}
  for i, pass in ipairs(passes) do
    for _, product in ipairs(pass.products) do
      sweeps[#sweeps + 1] = {
        points = pass.face and "FACE_NODES" or "NODES",
        statements = products.blocked(product, rows, 0, spelling(pass, starts[i])),
      }
    end
  end
  local turns = code.round_up(cells.points(config), rows) // rows * cells.points(config, passes[1])
  return {
    matrices = code.numbers("static const real matrices", products.pack(config, rows), config.single),
    sweeps = sweeps, streams = streams,
    fetch_bytes = math.min(64, code.round_up(streams[1].share, turns) // turns),
  }
end

---@param config Configuration
---@param starts integer[]
---@return table names for the unrolled templates
local function unrolled_names(config, starts)
  local rows, blocks = config.knobs.rows, {}
  for row = 0, cells.points(config) - 1, rows do
    local lines = {}
    for i, pass in ipairs(config.kernel.passes) do
      local block = { row = row, rows = rows, point = 0, points = cells.points(config, pass) }
      lines[i] = table.concat(products.unrolled(config, pass, block, spelling(pass, starts[i])), "\n")
    end
    blocks[#blocks + 1] = lines
  end
  return { blocks = blocks }
end

---@param config Configuration
---@param starts integer[] of each pass's operands
---@return { definition: string, call: string }
return function(config, starts)
  local ends = { start = {}, keep = {}, sum_count = cells.SUMS }
  for row = 0, config.knobs.rows - 1 do
    local zeros = code.range(cells.SUMS, function(i) return sum(row, i) .. " = {0}" end)
    table.insert(ends.start, ("vec %s;"):format(table.concat(zeros, ", ")))
    for i = 0, cells.SUMS - 1 do
      table.insert(ends.keep, ("sums[row + %d][%d] = %s;"):format(row, i, sum(row, i)))
    end
  end
  if config.knobs.form == "blocked" then
    local names = blocked_names(config, starts)
    return { definition = blocked(names, ends, config), call = blocked_call(names, config) }
  end
  local names = unrolled_names(config, starts)
  return { definition = unrolled(names, ends, config), call = unrolled_call(names, config) }
end
