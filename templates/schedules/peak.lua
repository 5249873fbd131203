-- Independent chains of the target's fastest multiply-add, with nothing else in the loop.
local gpu = require("schedules.pieces.gpu")
local template = require("template")

local TURNS = 2048

local on_gpu = template [[
${uses_matrix and target.matrix_instruction .. "\n" or ""}
static __global__ void ${prefix}(${parameters}, int64_t first, int64_t last) {
  const int64_t i = (first + blockIdx.x) * blockDim.x + threadIdx.x;
  const real factor = u[i] / 4;
  ${uses_matrix and "double" or "real"} sums[${32 // size}][${size}], total = 0;
  for (int chain = 0; chain < 32; chain++)
    sums[chain / ${size}][chain % ${size}] = chain;
  for (int turn = 0; turn < ${turns}; turn++)
    #pragma unroll
    for (int n = 0; n < ${32 // size}; n++)
      % if uses_matrix then
      multiply(sums[n], factor, factor, factor);
      % else
      for (int q = 0; q < 4; q++)
        sums[n][q] = sums[n][q] * factor + factor;
      % end
  for (int chain = 0; chain < 32; chain++)
    total += sums[chain / ${size}][chain % ${size}];
  u[i] = 1 / (1 + total * total);
}

${launch}
]]

local on_cpu = template [[
typedef real vec __attribute__((vector_size(${target.vector_bytes})));

${launcher} {
  (void)stream;
  ${target.parallel_for("1")}
  for (int64_t i = begin / ${width}; i < (end + ${width - 1}) / ${width}; i++) {
    const vec factor = ((vec *)u)[i] / 4;
    % for chain = 1, chains do
    vec s${chain} = factor + ${chain};
    % end
    for (int turn = 0; turn < ${turns}; turn++) {
      % for chain = 1, chains do
      s${chain} = s${chain} * factor + factor;
      % end
    }
    % for chain = 2, chains do
    s1 += s${chain};
    % end
    ((vec *)u)[i] = 1 / (1 + s1 * s1);
  }
  return 0;
}
]]

---@type Schedule
return {
  knobs = function(config)
    local usual = config.target.schedules[1] == "tensor" and "matrix" or "plain"
    return { { name = "units", values = { "plain", usual == "matrix" and usual or nil }, default = usual } }
  end,

  emit = function(config)
    local target, plan = config.target, { bytes = 2 * config.real_bytes }
    if target.api then
      local uses_matrix = config.knobs.units == "matrix"
      plan.width, plan.threads, plan.per_block, plan.shared_bytes, plan.resident = 256, 256, 1, 0, false
      plan.useful_flops = TURNS * 32 * (uses_matrix and 8 or 2)
      plan.text = on_gpu({
        turns = TURNS, uses_matrix = uses_matrix, size = uses_matrix and target.matrix_shape.cells // 2 or 4,
        launch = gpu.launcher(config, plan),
      }, config)
    else
      local chains = target.vector_registers * 3 // 4
      plan.width, plan.useful_flops = target.vector_bytes // config.real_bytes, 2 * TURNS * chains
      plan.text = on_cpu({ turns = TURNS, chains = chains }, plan, config)
    end
    plan.executed_flops = plan.useful_flops
    return plan
  end,
}
