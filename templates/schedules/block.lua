-- Kernels over blocks: many vectors side by side, stored by rows. An item is one entry. Neighbouring
-- columns are the lanes of a pack, which is loaded whole and shares its row's part of any matrix.
local Entry = require("schedules.pieces.entry")
local calls = require("schedules.pieces.calls")
local gpu = require("schedules.pieces.gpu")
local template = require("template")

local GPU_LANES, CPU_LANES, CPU_CHUNK = 4, 8, 256

local on_packs = template [[
% for _, type in ipairs(entry.types) do
typedef struct ${target.api and lanes > 1 and ("alignas(%d) "):format(type == "uint16_t" and 8 or 16) or ""}{
  ${type} at[${lanes}];
} ${type}_${lanes};
% end

${qualifier} void on_${lanes}(${parameters}, int64_t row, int64_t column) {
  const int64_t width = size[0], i = row * width + column;
  ${loop.before}
  ${entry.each_lane} {
    ${loop.body}
  }
  ${loop.after}
}
]]

local on_gpu = template [[
static __global__ void ${prefix}(${parameters}, int64_t first, int64_t last) {
  const int64_t i = ${lanes} * (first + (int64_t)blockIdx.x * blockDim.x + threadIdx.x), width = size[0];
  if (i >= ${lanes} * last)
    return;
  if (width % ${lanes} == 0)
    on_${lanes}(${arguments}, i / width, i % width);
  else
    for (int64_t j = i; j < i + ${lanes} && j < size[1] * width; j++)
      on_1(${arguments}, j / width, j % width);
}

${launch}
]]

local on_cpu = template [[
${launcher} {
  (void)stream;
  const int64_t width = size[0], chunks = (width + ${chunk - 1}) / ${chunk};
  ${target.parallel_for("end - begin >= 4096")}
  for (int64_t i = begin / width * chunks; i < end / width * chunks; i++) {
    const int64_t row = chunks > 1 ? i / chunks : i;
    int64_t column = (i - row * chunks) * ${chunk};
    const int64_t stop = column + ${chunk} < width ? column + ${chunk} : width;
    for (; column + ${lanes} <= stop; column += ${lanes})
      on_${lanes}(${arguments}, row, column);
    for (; column < stop; column++)
      on_1(${arguments}, row, column);
  }
  return 0;
}
]]

---@type Schedule
return {
  knobs = function() return {} end,

  emit = function(config)
    local lanes = config.target.api and GPU_LANES or CPU_LANES
    local qualifier = config.target.api and "static __device__ __forceinline__"
      or "static inline __attribute__((always_inline))"
    local plan, parts = { width = config.target.api and lanes or 1 }, {}
    for _, count in ipairs({ lanes, 1 }) do
      local entry = Entry.new(config, count)
      config.kernel.each(entry --[[@as any]])
      local loop = entry.scope:close()
      if count > 1 then
        parts = calls.definitions({ loop }, config, false)
        parts[#parts + 1] = entry:helpers(qualifier)
        plan.bytes, plan.useful_flops, plan.executed_flops = entry.bytes, loop.flops(1), loop.flops(1)
      end
      parts[#parts + 1] = on_packs({ entry = entry, loop = loop, lanes = count, qualifier = qualifier }, config)
    end
    if config.target.api then
      plan.threads, plan.per_block, plan.shared_bytes, plan.resident = 256, 256, 0, false
      parts[#parts + 1] = on_gpu({ lanes = lanes, launch = gpu.launcher(config, plan) }, config)
    else
      parts[#parts + 1] = on_cpu({ lanes = lanes, chunk = CPU_CHUNK }, config)
    end
    plan.text = table.concat(parts, "\n\n")
    return plan
  end,
}
