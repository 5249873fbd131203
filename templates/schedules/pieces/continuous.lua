-- What the schedules of continuous elements share, on any target: knobs, layouts, counts, and the way to a node.
local cells = require("schedules.pieces.cells")
local code = require("code")

local continuous = {}

---@param config Configuration
---@param own? Knob[] the schedule's
---@return Knob[] knobs those of the scatter, and then its own
function continuous.knobs(config, own)
  local inside = config.kernel.sweeps and not config.kernel.fields and { "store", "add" } or { "add" }
  return code.joined({
    { name = "scatter", values = { "atomic", "colored" }, default = config.target.api and "atomic" or "colored" },
    { name = "inside", values = inside, default = inside[1] },
  }, own or {})
end

---@param kernel Kernel
---@return boolean whether it adds to the nodes that cells share
function continuous.scatters(kernel)
  return kernel.slots[#kernel.slots].name == "out"
end

---Sets config.layouts.
---@param config Configuration
---@param width integer
function continuous.lay_out(config, width)
  for _, slot in ipairs(config.kernel.slots) do
    config.layouts[slot.name] = slot.count and cells.lanes(slot.count, slot.components, width)
  end
end

---ENTRY is that of a component at a node, from its field's first there. A node that the field lacks reads any.
---@param config Configuration
---@return string[] definitions for a kernel with several fields
function continuous.field_tables(config)
  local fields, field_of, within = config.kernel.fields, {}, {}
  for i, field in ipairs(fields or {}) do
    for c = 0, field.components - 1 do
      field_of[#field_of + 1], within[#within + 1] = i - 1, c
    end
  end
  local prefix = "__attribute__((unused)) " .. config.target.constant .. " int "
  return fields and {
    ("enum { FIELDS = %d };"):format(#fields), code.numbers(prefix .. "field_of", field_of),
    code.numbers(prefix .. "within", within), "#define ENTRY(first, c) (((first) < 0 ? 0 : (first)) + within[c])",
  } or {}
end

---For a thread at `node`, `copy` and component `c`, in a loop over the last.
---@param config Configuration
---@return { tables: string[], gathered: string, target: string } the entry of u, and statements that declare `to`
function continuous.thread_entries(config)
  local first = "indices_tile[node * FIELDS + field_of[c]]"
  local plain = "(int64_t)%s_tile[node] * EACH + copy + c"
  return config.kernel.fields and {
    tables = continuous.field_tables(config), gathered = ("ENTRY(%s, c)"):format(first),
    target = ("if (%s < 0)\n  continue;\nreal *const to = out + ENTRY(%s, c);"):format(first, first),
  } or {
    tables = {}, gathered = plain:format("indices"),
    target = ("real *const to = out + %s;"):format(plain:format(config.layouts.targets and "targets" or "indices")),
  }
end

---Those of the slots with layouts, and for each of a cell's own nodes: u, and out when it is
---zeroed, read and written, or only written.
---@param config Configuration
---@return integer
function continuous.bytes(config)
  local kernel, bytes = config.kernel, 0
  local frame = kernel.frame --[[@as Frame]]
  local dimension = frame.shape.dimension
  local share = not frame.shape.simplex and 1 or dimension == 2 and 1 / 2 or 1 / 6
  local inside = config.knobs.inside == "store" and (frame.scattered - 1) ^ dimension or 0
  local own = { u = share * frame.gathered ^ dimension, out = 3 * share * frame.scattered ^ dimension - 2 * inside }
  for _, slot in ipairs(kernel.slots) do
    local layout = config.layouts[slot.name]
    local scalars = layout and layout.nodes * layout.components
      or (own[slot.name] or 0) * kernel.components * kernel.copies
    bytes = bytes + math.floor(scalars) * code.scalar_bytes(config, slot)
  end
  return bytes
end

---@param config Configuration with the knob `cells`
---@param block { threads: integer, shared_bytes: integer }
---@param flops integer of a cell
---@return any plan for a GPU, with no text yet; it is a Launch too
function continuous.block_plan(config, block, flops)
  return {
    width = 1, per_block = config.knobs.cells, threads = block.threads, shared_bytes = block.shared_bytes,
    resident = false, bytes = continuous.bytes(config), scatters = continuous.scatters(config.kernel),
    useful_flops = flops, executed_flops = flops,
  }
end

return continuous
