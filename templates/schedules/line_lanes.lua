-- Sweeps on a CPU: each lane is a cell, and loops go over the lines.
local SweepLine = require("schedules.pieces.line")
local code = require("code")
local continuous = require("schedules.pieces.continuous")
local lanes = require("schedules.pieces.lanes")
local template = require("template")

local body = template [[
% if kernel.buffers > 0 then
vec buffers[${kernel.buffers * strides.buffer}];
% end
% if ahead > 0 then
uintptr_t ahead = (uintptr_t)(factors_tile + ${layouts.factors.tile_size // layouts.factors.width});
% end
for (int copy = 0; copy < ${kernel.copies}; copy++) {
  % for _, sweep in ipairs(sweeps) do
  /* ${sweep.title}. */
  for (int b = 0; b < ${sweep.counts[2]}; b++)
    for (int a = 0; a < ${sweep.counts[1]}; a++) {
      % if kernel.buffers > 0 then
      vec *const at = buffers + b * ${sweep.steps[2]} + a * ${sweep.steps[1]};
      % end
      % for _ = 1, (ahead + 63) // 64 do
      __builtin_prefetch((const void *)(ahead += ${math.ceil(ahead / ((ahead + 63) // 64))}), 0, 2);
      % end
      ${sweep.loop.before}
      ${sweep.loop.body}
    }
  % end
}
]]

---@class LaneLine: SweepLine
local LaneLine = SweepLine:derive()

function LaneLine:entry(slot, index, component)
  local first = slot.at_points
    and ("(b * %d + a) * %d + "):format(self.counts[1], self.counts[2] * slot.components) or ""
  return ("%s_tile[%s%d]"):format(slot.name, first, index * slot.components + component)
end

---@param k integer along z
---@param component integer
---@return string
function LaneLine:node(k, component)
  self.scope:declare(false, "vec *const own = field + (b * %d + a) * EACH + copy;", self.counts[1])
  return ("own[%d * EACH + %d]"):format(k * self.counts[1] * self.counts[2], component)
end

function LaneLine:gather(component)
  return code.range(self.counts[1], function(k)
    return self.scope:load(true, ("u%d_%d"):format(k, component), "%s", self:node(k, component))
  end)
end

function LaneLine:scatter(component, values)
  for i, value in ipairs(values) do
    self.scope:assign(self:node(i - 1, component), value)
  end
end

---@type Schedule
return {
  knobs = function(config)
    return continuous.knobs(config, { { name = "prefetch", values = { "yes", "no" }, default = "yes" } })
  end,

  emit = function(config)
    lanes.lay_out(config)
    local x, y, z = SweepLine.buffer_size(config.kernel)
    local strides = { x = 1, y = x, z = x * y | 1, buffer = (x * y | 1) * z | 1 }
    local traced, turns = LaneLine:trace(config, "vec", strides), 0
    for _, sweep in ipairs(traced.sweeps) do
      turns = turns + sweep.counts[1] * sweep.counts[2] * config.kernel.copies
    end
    local fetched = config.layouts.factors and config.knobs.prefetch == "yes" and config.layouts.factors.tile_size or 0
    local ahead = code.round_up(fetched * config.real_bytes, turns) // turns
    return lanes.plan(config, {
      body = body({ strides = strides, ahead = ahead }, traced, config), result = "field", tables = traced.tables,
      functions = traced.functions, flops = traced.flops,
    })
  end,
}
