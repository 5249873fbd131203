-- Kernels over plain arrays: a thread an item on a GPU, and a parallel loop on a CPU.
local Scope = require("schedules.pieces.scope")
local calls = require("schedules.pieces.calls")
local code = require("code")
local expr = require("expr")
local gpu = require("schedules.pieces.gpu")
local template = require("template")

local FETCH_AHEAD = 128

---What such a kernel sees: item `i`.
---@class Item
---@field scope Scope
---@field bytes integer moved for one item
---@field config Configuration
---@field fetched? boolean a later item's entry is asked for
local Item = {}
Item.__index = Item

---@param slot Slot
---@param offsets? Slot
---@return string
function Item:entry(slot, offsets)
  self.bytes = self.bytes + code.scalar_bytes(self.config, slot)
  if not offsets then
    return slot.name .. "[i]"
  end
  if not self.config.target.api and not self.fetched then -- a processor looks too few items ahead
    self.fetched = true
    self.scope:declare(true, "__builtin_prefetch(%s + %s[i + %d < end ? i + %d : i]);", slot.name, offsets.name,
      FETCH_AHEAD, FETCH_AHEAD)
  end
  if self.scope:declare(true, "const int64_t %s_i = %s[i];", offsets.name, offsets.name) then
    self.bytes = self.bytes + code.scalar_bytes(self.config, offsets)
  end
  return ("%s[%s_i]"):format(slot.name, offsets.name)
end

---@param slot Slot
---@param offsets? Slot gives the entry, in place of the item's own
---@return Expr
function Item:value(slot, offsets)
  local name = slot.name .. (offsets and "_at_" .. offsets.name or "_i")
  return self.scope:load(true, name, "%s", self:entry(slot, offsets))
end

---@param slot Slot
---@param value Value
---@param offsets? Slot
function Item:store(slot, value, offsets)
  self.scope:emit(self:entry(slot, offsets) .. " = @;", value)
end

---@param slot Slot
---@param index? integer 0 by default
---@return Expr
function Item:scalar(slot, index)
  return self.scope:load(false, slot.name .. "_" .. (index or 0), "%s[%d]", slot.name, index or 0)
end

---The entries that fall to this item, of an array that has `count` for each. They interleave with
---those of 31 other items, so that neighbouring threads read neighbouring addresses.
---@param slot Slot
---@param count integer
---@return Value[]
function Item:share(slot, count)
  local name = slot.name
  self.bytes = self.bytes + count * code.scalar_bytes(self.config, slot)
  self.scope:declare(true, "const real *const %s_i = %s + i / 32 * %d + i %% 32;", name, name, 32 * count)
  return code.range(count, function(j)
    return self.scope:load(true, name .. "_" .. j, "%s_i[%d]", name, 32 * j)
  end)
end

---@param slot Slot
---@param count integer entries for each item, side by side
---@return Value[] this item's
function Item:record(slot, count)
  return code.range(count, function(j)
    self.bytes = self.bytes + code.scalar_bytes(self.config, slot)
    return self.scope:load(true, slot.name .. "_" .. j, "%s[i * %d + %d]", slot.name, count, j)
  end)
end

---@param slot Slot
---@param values Value[]
function Item:store_record(slot, values)
  for j, value in ipairs(values) do
    self.bytes = self.bytes + code.scalar_bytes(self.config, slot)
    self.scope:emit(("%s[i * %d + %d] = @;"):format(slot.name, #values, j - 1), value)
  end
end

---The item's row of a sparse matrix, times u. The terms are added in their order.
---@param matrix SparseMatrix
---@param u Slot
---@return Expr
function Item:row(matrix, u)
  local starts = matrix.starts.name
  self.scope:declare(true, "real row = 0;\nfor (int64_t k = %s[i]; k < %s[i + 1]; k++)\n  row += %s[k] * %s[%s[k]];",
    starts, starts, matrix.values.name, u.name, matrix.columns.name)
  return expr.symbol("row", true)
end

---The sums of the entries that the item lists, in each of some arrays. They are added in their order.
---@param starts Slot
---@param sources Slot
---@param arrays Slot[]
---@return Expr[]
function Item:collect(starts, sources, arrays)
  local additions = code.range(#arrays, function(j)
    self.scope:declare(true, "real sum%d = 0;", j)
    self.bytes = self.bytes + code.scalar_bytes(self.config, arrays[j + 1])
    return ("  sum%d += %s[%s[k]];\n"):format(j, arrays[j + 1].name, sources.name)
  end)
  self.scope:declare(true, "for (int32_t k = %s[i]; k < %s[i + 1]; k++) {\n%s}", starts.name, starts.name,
    table.concat(additions))
  self.bytes = self.bytes + code.scalar_bytes(self.config, starts) + code.scalar_bytes(self.config, sources)
  return code.range(#arrays, function(j) return expr.symbol("sum" .. j, true) end)
end

---Adds a value times each factor to the item's sums. They interleave as for `share`.
---@param sums Slot
---@param value Expr a symbol
---@param factors Slot
---@param size Slot holds the number of factors
function Item:accumulate(sums, value, factors, size)
  self.scope:emit(("for (int64_t k = 0, n = %s[0]; k < n; k++)\n  %s[(i / 32 * n + k) * 32 + i %% 32] += @ * %s[k];")
    :format(size.name, sums.name, factors.name), value)
end

local on_gpu = template [[
static __global__ void ${prefix}(${parameters}, int64_t first, int64_t last) {
  const int64_t i = first + (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= last)
    return;
  ${loop.before}
  ${loop.body}
}

${launch}
]]

local on_cpu = template [[
${launcher} {
  (void)stream;
  ${loop.before}
  ${target.parallel_for("end - begin >= 4096")}
  for (int64_t i = begin; i < end; i++) {
    ${loop.body}
  }
  return 0;
}
]]

---@type Schedule
return {
  knobs = function() return {} end,

  emit = function(config)
    local item = setmetatable({ scope = Scope.new("real", config.single), config = config, bytes = 0 }, Item)
    config.kernel.each(item)
    local loop = item.scope:close(true)
    local plan = { width = 1, bytes = item.bytes, useful_flops = loop.flops(1), executed_flops = loop.flops(1) }
    if config.target.api then
      plan.threads, plan.per_block, plan.shared_bytes, plan.resident = 256, 256, 0, false
      plan.text = on_gpu({ loop = loop, launch = gpu.launcher(config, plan) }, config)
    else
      plan.text = on_cpu({ loop = loop }, config)
    end
    plan.text = table.concat({ table.concat(calls.definitions({ loop }, config, false), "\n"), plan.text }, "\n")
      :gsub("^\n", "")
    return plan
  end,
}
