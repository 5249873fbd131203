-- What a kernel over blocks sees: one entry, which is lane `l` of a pack.
local Scope = require("schedules.pieces.scope")
local code = require("code")
local expr = require("expr")

local TO_TF32 = [[
/* Keeps 11 significant bits. */
%s float to_tf32(float x) {
  uint32_t bits;
  __builtin_memcpy(&bits, &x, 4);
  bits = (bits + 0x1000) & 0xffffe000;
  __builtin_memcpy(&x, &bits, 4);
  return x;
}]]

local TO_F16 = [[
/* The nearest number of fp16, whose least is 2^-24, for a size under 2^15. */
%s float to_f16(float x) {
  return __builtin_fabsf(x) < 0x1p-14f ? __builtin_rintf(x * 0x1p24f) * 0x1p-24f : to_tf32(x);
}

%s uint16_t bits_of_f16(float x) {
  uint32_t bits;
  __builtin_memcpy(&bits, &x, 4);
  const float size = __builtin_fabsf(x);
  return (bits >> 16 & 0x8000) | (size < 0x1p-14f ? (uint32_t)(size * 0x1p24f) : (bits >> 13) - (112 << 10)) %% 0x8000;
}]]

---@class Entry
---@field scope Scope
---@field config Configuration
---@field lanes integer
---@field each_lane string the head of a loop over them
---@field types string[] of which there are packs
---@field bytes integer moved for one entry
---@field rounds? string
local Entry = {}
Entry.__index = Entry

---@param config Configuration
---@param lanes integer
---@return Entry
function Entry.new(config, lanes)
  local pragma = lanes == 1 and "" or config.target.api and "#pragma unroll\n" or "#pragma omp simd\n"
  local wide = config.kernel.wide
  return setmetatable({
    scope = Scope.new(wide and "double" or "real", config.single and not wide), config = config, lanes = lanes,
    each_lane = ("%sfor (int l = 0; l < %d; l++)"):format(pragma, lanes), types = {}, bytes = 0,
  }, Entry)
end

---@param type string
---@return string pack
function Entry:pack(type)
  if not table.concat(self.types, " "):find(type) then
    self.types[#self.types + 1] = type
  end
  return ("%s_%d"):format(type, self.lanes)
end

---@param slot Slot
---@param name string
---@param offset string
---@return string statement
function Entry:fetch(slot, name, offset)
  local pack = self:pack(code.scalar(slot))
  return ("const %s %s = *(const %s *)(%s + %s);"):format(pack, name, pack, slot.name, offset)
end

---@param slot Slot
---@return Expr
function Entry:value(slot)
  if self.scope:declare(false, "%s", self:fetch(slot, slot.name .. "_i", "i")) then
    self.bytes = self.bytes + code.scalar_bytes(self.config, slot)
  end
  return expr.symbol(slot.name .. "_i.at[l]", true)
end

---@param slot Slot with a number for each column
---@return Expr
function Entry:scalar(slot)
  self.scope:declare(false, "%s", self:fetch(slot, slot.name .. "_c", "column"))
  return expr.symbol(slot.name .. "_c.at[l]", true)
end

---Gives a value for the entry's lane of `total`, after a loop that updates it from packs.
---@param head string of the loop
---@param loads string[]
---@param update string
---@return Expr
function Entry:gather(head, loads, update)
  local body = table.concat(loads, "\n") .. "\n" .. self.each_lane .. "\n  " .. update
  self.scope:declare(false, "%s total = {{0}};\n%s {\n  %s\n}", self:pack(self.scope.type), head,
    (body:gsub("\n", "\n  ")))
  return expr.symbol("total.at[l]", true)
end

---The entry of a sparse matrix times the block u. The terms are added in their order.
---@param matrix SparseMatrix
---@param u Slot
---@return Expr
function Entry:row(matrix, u)
  self.bytes = self.bytes + code.scalar_bytes(self.config, u)
  return self:gather(("for (int64_t k = %s[row]; k < %s[row + 1]; k++)"):format(matrix.starts.name, matrix.starts.name),
    { self:fetch(u, "term", matrix.columns.name .. "[k] * width + column") },
    ("total.at[l] += %s[k] * term.at[l];"):format(matrix.values.name))
end

---Combines every size[1]-th of the size[2] rows of some blocks, from the entry's own on.
---@param how "sum"|"largest" of their products, or of the sizes of those; a NaN is the largest
---@param factors Slot[]
---@param mask? Slot a number for each row, which is left out if that is 0
---@return Expr
function Entry:reduce(how, factors, mask)
  local loads, names = { mask and ("if (%s[k] == 0)\n  continue;"):format(mask.name) }, {}
  for j, slot in ipairs(factors) do
    loads[#loads + 1], names[j] = self:fetch(slot, slot.name .. "_k", "k * width + column"), slot.name .. "_k.at[l]"
  end
  local term = table.concat(names, " * ")
  local update = how == "sum" and "total.at[l] += T;"
    or "total.at[l] = T > total.at[l] || T != T ? T : -T > total.at[l] ? -T : total.at[l];"
  return self:gather((self.config.target.api and "#pragma unroll 8\n" or "")
    .. "for (int64_t k = row; k < size[2]; k += size[1])", loads, (update:gsub("T", term)))
end

---@param slot Slot
---@param value Value
function Entry:store(slot, value)
  local pack = self:pack(code.scalar(slot))
  self.bytes = self.bytes + code.scalar_bytes(self.config, slot)
  self.scope:declare(false, "%s %s_new;", pack, slot.name)
  self.scope:emit(slot.name .. "_new.at[l] = @;", value)
  table.insert(self.scope.after, ("*(%s *)(%s + i) = %s_new;"):format(pack, slot.name, slot.name))
end

---@param slot Slot with size[2] rows, which are taken last to first if size[3] is 2
---@return Expr value which is 0 in later rows
function Entry:padded(slot)
  local pack = self:pack(code.scalar(slot))
  self.bytes = self.bytes + code.scalar_bytes(self.config, slot)
  self.scope:declare(false, "const int64_t from = size[3] == 2 ? size[2] - 1 - row : row;")
  self.scope:declare(false, "%s %s_i = {{0}};\nif (row < size[2])\n  %s_i = *(const %s *)(%s + from * width + column);",
    pack, slot.name, slot.name, pack, slot.name)
  return expr.symbol(slot.name .. "_i.at[l]", true)
end

---Stores a value rounded to 11 bits. If size[3] is 2, what that loses is rounded too, into a second block.
---@param slot Slot of fp16, or else of fp32
---@param value Value
function Entry:store_split(slot, value)
  local pack, half = self:pack(code.scalar(slot)), slot.scalar == "f16"
  local encode = half and "bits_of_f16(%s)" or "%s"
  self.rounds = half and "to_f16" or "to_tf32"
  self.bytes = self.bytes + code.scalar_bytes(self.config, slot)
  self.scope:declare(false, "%s high, low;", pack)
  self.scope:emit(("const float whole = @, rounded = %s(whole);"):format(self.rounds), value)
  self.scope:emit("high.at[l] = " .. encode:format("rounded") .. ";")
  self.scope:emit("low.at[l] = " .. encode:format(self.rounds .. "(whole - rounded)") .. ";")
  local target = ("*(%s *)(%s + "):format(pack, slot.name)
  table.insert(self.scope.after, target .. "i) = high;")
  table.insert(self.scope.after, "if (size[3] == 2)\n  " .. target .. "size[1] * width + i) = low;")
end

---@param qualifier string
---@return string? definitions of the functions that the kernel rounds by
function Entry:helpers(qualifier)
  local to_f16 = self.rounds == "to_f16" and "\n\n" .. TO_F16:format(qualifier, qualifier) or ""
  return self.rounds and TO_TF32:format(qualifier) .. to_f16
end

return Entry
