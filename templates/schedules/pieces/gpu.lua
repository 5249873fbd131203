-- What the GPU schedules share: the launcher that each ends with, and the meaning of two knobs.
local code = require("code")
local host = require("host")
local template = require("template")

local gpu = {}

local launcher = template [[
${launcher} {
  int64_t first = begin / ${width}, last = (end + ${width - 1}) / ${width};
  int64_t blocks = (last - first + ${per_block - 1}) / ${per_block};
  if (blocks <= 0)
    return 0;
  % local api = target.api
  % if resident then
  int device = 0, processors = 0;
  if (const int code = ${api}GetDevice(&device))
    return code;
  if (const int code = ${api}DeviceGetAttribute(&processors, ${target.processor_count}, device))
    return code;
  if (blocks > ${resident} * processors)
    blocks = ${resident} * processors;
  % end
  % if shared_bytes > target.unasked_shared_bytes then
  if (const int code = ${api}FuncSetAttribute(${prefix}, ${api}FuncAttributeMaxDynamicSharedMemorySize,
                                              ${shared_bytes}))
    return code;
  % end
  void *arguments[] = {${addresses}, &first, &last};
  return ${api}LaunchKernel(${prefix}, dim3(blocks), dim3(${threads}), arguments, ${shared_bytes},
                          (${api}Stream_t)stream);
}
]]

---@class Launch
---@field width integer items in a tile
---@field per_block integer tiles that a block works on at a time
---@field threads integer
---@field shared_bytes integer
---@field resident integer|false blocks a multiprocessor, if they stay and stride over the tiles

---The kernel is named config.prefix, and takes the slots and then its tiles `first` and `last`.
---@param config Configuration
---@param launch Launch
---@return string
function gpu.launcher(config, launch)
  if launch.shared_bytes > config.target.shared_bytes or launch.threads > 1024 then
    host.refuse(("%s needs %d threads and %d bytes of shared memory, and a block has 1024 and %d; use fewer "
      .. "cells, components or points"):format(config.prefix, launch.threads, launch.shared_bytes,
      config.target.shared_bytes))
  end
  return launcher(launch, { addresses = config.arguments:gsub("[%w_]+", "&%0") }, config)
end

---@param config Configuration with the knob `registers`
---@param threads integer of a block
---@return integer blocks that a multiprocessor must hold, for its threads to have about so many each
function gpu.resident_blocks(config, threads)
  local target = config.target
  local whole = code.round_up(threads, target.wave_width)
  return math.max(1, math.min(16, target.registers // (whole * config.knobs.registers),
    target.wave_width * target.resident_waves // whole))
end

---@param config Configuration
---@param helps boolean whether it is the default, on a target that can
---@return Knob
function gpu.prefetch_knob(config, helps)
  local can = config.target.fetch_line
  return {
    name = "prefetch", values = can and { "yes", "no" } or { "no" }, default = can and helps and "yes" or "no",
  }
end

return gpu
