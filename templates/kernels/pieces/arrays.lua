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

---@alias SparseMatrix { starts: Slot, columns: Slot, values: Slot }

---@param index "i32"|"i64" of its columns
---@param about? string more about those
---@return SparseMatrix matrix in compressed rows
function arrays.matrix(index, about)
  return {
    starts = arrays.slot("starts", "read", "where each row's entries start, and the last row's end", "i64"),
    columns = arrays.slot("columns", "read", "of each entry" .. (about or ""), index),
    values = arrays.slot("values", "read", "of each entry"),
  }
end

---@param entries KernelEntry[]
---@return KernelEntry[] entries marked as the same for every element
function arrays.entries(entries)
  for _, entry in ipairs(entries) do
    entry.shape = "any"
  end
  return entries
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
