-- What all schedules over cells share: layouts, counts, and the tables that find a neighbour.
local Scope = require("schedules.pieces.scope")
local code = require("code")
local expr = require("expr")

local cells = {}

---As kerf_layout in the kernel ABI.
---@class Layout
---@field nodes integer
---@field components integer
---@field width integer
---@field tile_size integer
---@field lane_stride integer
---@field node_offsets integer[]
---@field component_offsets integer[]

---@param config Configuration
---@param pass? Pass
---@return integer points of the pass, or the cell's nodes
function cells.points(config, pass)
  return pass and pass.face and #config.element.face_nodes[1][1] or #config.element.nodes
end

---Values lie [tile][node][component][lane].
---@param nodes integer
---@param components integer
---@param width integer
---@return Layout
function cells.lanes(nodes, components, width)
  return {
    nodes = nodes, components = components, width = width, lane_stride = 1,
    tile_size = nodes * components * width,
    node_offsets = code.range(nodes, function(node) return node * components * width end),
    component_offsets = code.range(components, function(component) return component * width end),
  }
end

---Sets config.layouts.
---@param config Configuration
---@param width integer
---@param partials integer partial sums a cell
---@param nodal? fun(slot: Slot, nodes: integer): Layout for slots over nodes and faces
function cells.lay_out(config, width, partials, nodal)
  local faces = config.element.face_nodes
  local nodes = { nodes = cells.points(config), faces = #faces * #faces[1][1], cells = 1 }
  nodes.partials = partials
  for _, slot in ipairs(config.kernel.slots) do
    if nodal and (slot.over == "nodes" or slot.over == "faces") then
      config.layouts[slot.name] = nodal(slot, nodes[slot.over])
    elseif slot.over then
      config.layouts[slot.name] = cells.lanes(nodes[slot.over], slot.components, width)
    end
  end
end

---@param config Configuration
---@param type fun(slot: Slot): string? what each pointer points at; nil for no pointer
---@param shift fun(slot: Slot): string added to it, in C
---@return string[] declarations of NAME_tile for each slot with a layout
function cells.tile_pointers(config, type, shift)
  local lines = {}
  local spare = config.kernel.frame and "__attribute__((unused)) " or "" -- a user's physics may not read a slot
  for _, slot in ipairs(config.kernel.slots) do
    local layout = config.layouts[slot.name]
    if layout and type(slot) then
      local pointee = (slot.access == "read" and "const " or "") .. type(slot)
      local address = ("%s + tile * %d%s"):format(slot.name, layout.tile_size, shift(slot))
      if type(slot) ~= code.scalar(slot) then
        address = ("(%s *)(%s)"):format(pointee, address)
      end
      lines[#lines + 1] = ("%s%s *const %s_tile = %s;"):format(spare, pointee, slot.name, address)
    end
  end
  return lines
end

---@param config Configuration
---@return Layout? layout of the fields that are read across faces, if any are
function cells.linked_layout(config)
  for _, slot in ipairs(config.kernel.slots) do
    if slot.over == "nodes" and config.layouts.links then
      return config.layouts[slot.name]
    end
  end
end

---A view is a neighbour's face under a twist: 6 * face + twist + 1, or 0 for no neighbour.
---@param config Configuration
---@param layout Layout
---@param columns integer face nodes a view; the last node fills those that are spare
---@return integer[][] nodes, integer[][] corners offsets by view; -1 for a corner with no component
function cells.views(config, layout, columns)
  local nodes, corners = { code.range(columns, function() return 0 end) }, { { -1, -1, -1 } }
  for _, twists in ipairs(config.element.face_nodes) do
    for _, list in ipairs(twists) do
      nodes[#nodes + 1] = code.range(columns, function(j)
        return layout.node_offsets[list[math.min(j + 1, #list)] + 1]
      end)
      corners[#corners + 1] = code.range(3, function(corner)
        return layout.component_offsets[list[corner + 1]] or -1
      end)
    end
  end
  return nodes, corners
end

---@param config Configuration
---@param corner_table? string a definition in place of view_corners
---@return string[] definitions of the tables that Point reads
function cells.tables(config, corner_table)
  local layout = cells.linked_layout(config)
  if not layout then
    return {}
  end
  local faces, prefix = config.element.face_nodes, config.target.constant .. " int32_t "
  local nodes, corners = cells.views(config, layout, #faces[1][1])
  return {
    "/* A view is 6 * face + twist + 1: the offsets of its nodes, and of its corners' components. */",
    code.rows(prefix .. "view_nodes", nodes),
    corner_table or code.rows(prefix .. "view_corners", corners),
    code.rows(prefix .. "face_nodes", code.range(#faces, function(f) return faces[f + 1][1] end)),
  }
end

---@param pass Pass
---@return integer operands in each channel
function cells.operand_count(pass)
  local count = 0
  for _, product in ipairs(pass.products) do
    for _, term in ipairs(product.terms) do
      count = math.max(count, term.operand)
    end
  end
  return count
end

---Runs a pass's pointwise function.
---@param point Point
---@param pass Pass
---@param keep fun(channel: integer, operand: integer): string where an operand goes, in C; from 0
function cells.evaluate(point, pass, keep)
  for channel, operands in ipairs(pass.at(point)) do
    for i, operand in ipairs(operands) do
      point.scope:emit(keep(channel - 1, i - 1) .. " = @;", operand)
    end
  end
end

---Runs the kernel's last pointwise function.
---@param point Point
---@param sum fun(channel: integer, i: integer): string where a sum is, in C; from 0
function cells.finish(point, sum)
  local kernel = point.config.kernel
  kernel.finish(point, code.range(kernel.channels, function(channel)
    return code.range(cells.SUMS, function(i) return expr.symbol(sum(channel, i), true) end)
  end))
end

---@param class Point
---@param config Configuration
---@param type string
---@param pass? Pass
---@return any point in a scope of its own
function cells.new_point(class, config, type, pass)
  local scope = Scope.new(type, config.single)
  return class:derive({ config = config, scope = scope, face = pass and pass.face })
end

-- Sums in each channel: the components of a vector.
cells.SUMS = 3

---@param config Configuration
---@param loops Loop[] of the passes, and then of the finish if there is one
---@param rows integer computed, for the cell's nodes
---@param pad? fun(points: integer): integer the points computed, for so many
---@return integer products, integer pointwise the flops of a cell
function cells.flops(config, loops, rows, pad)
  local kernel, products, pointwise = config.kernel, 0, 0
  for i, loop in ipairs(loops) do
    local points = cells.points(config, kernel.passes[i])
    points = pad and pad(points) or points
    pointwise = pointwise + loop.flops(points)
    for _, product in ipairs(kernel.passes[i] and kernel.passes[i].products or {}) do
      products = products + 2 * kernel.channels * #product.terms * rows * points
    end
  end
  return products, pointwise
end

---Those of the slots with layouts, and for each of a cell's own nodes: u, and out when it is
---zeroed, read and written, or only written.
---@param config Configuration
---@return integer
function cells.continuous_bytes(config)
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

return cells
