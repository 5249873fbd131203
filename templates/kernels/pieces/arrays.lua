-- What the kernels over plain arrays share.
local arrays = {}

---@param name string
---@param access "read"|"write"|"update"
---@param purpose string
---@param scalar? string
---@return Slot
function arrays.slot(name, access, purpose, scalar)
  return { name = name, access = access, scalar = scalar or "real", purpose = purpose }
end

---@param parts Value[] a power of two of them
---@return Value sum in pairs, then pairs of pairs
function arrays.add_up(parts)
  for i = 1, #parts * 2 - 3, 2 do
    parts[#parts + 1] = parts[i] + parts[i + 1]
  end
  return parts[#parts]
end

---A kernel over many vectors side by side. Its range is all the entries of the block that it writes.
---@param slots Slot[]
---@param each fun(entry: Entry)
---@return Kernel
function arrays.block(slots, each)
  local size = arrays.slot("size", "read", "the columns and rows of what is written, and then any more sizes", "i64")
  return { slots = { size, table.unpack(slots) }, each = each --[[@as any]], block = true }
end

return arrays
