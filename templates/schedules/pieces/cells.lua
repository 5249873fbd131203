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
---@return integer points of the pass; or those that the kernel has sums for
function cells.points(config, pass)
  local element = config.element
  if pass and pass.face then
    return #element.faces[pass.face + 1][1].nodes
  end
  return (pass or config.kernel).over == "points" and #element.points or #element.nodes
end

---@param config Configuration
---@return integer nodes of the largest face
function cells.face_nodes(config)
  local most = 0
  for _, views in ipairs(config.element.faces) do
    most = math.max(most, #views[1].nodes)
  end
  return most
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
---@param nodal? fun(slot: Slot, nodes: integer): Layout for slots over nodes, points and faces
function cells.lay_out(config, width, partials, nodal)
  local element = config.element
  local nodes = { nodes = #element.nodes, points = #element.points, cells = 1, partials = partials }
  nodes.faces = #element.faces * cells.face_nodes(config)
  for _, slot in ipairs(config.kernel.slots) do
    if nodal and slot.over and slot.over ~= "cells" and slot.over ~= "partials" then
      config.layouts[slot.name] = nodal(slot, nodes[slot.over])
    elseif slot.over then
      config.layouts[slot.name] = cells.lanes(nodes[slot.over], slot.components, width)
    end
  end
end

---@param config Configuration
---@param type fun(slot: Slot): string? what each pointer points at; nil for no pointer
---@param shift? fun(slot: Slot): string added to it, in C
---@return string[] declarations of NAME_tile for each slot with a layout
function cells.tile_pointers(config, type, shift)
  local lines = {}
  local spare = config.kernel.frame and "__attribute__((unused)) " or "" -- a user's physics may not read a slot
  for _, slot in ipairs(config.kernel.slots) do
    local layout = config.layouts[slot.name]
    if layout and type(slot) and not slot.linked then
      local pointee = (slot.access == "read" and "const " or "") .. type(slot)
      local address = ("%s + tile * %d%s"):format(slot.name, layout.tile_size, shift and shift(slot) or "")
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

---A view is a neighbour's face under a twist: twists * face + twist + 1, or 0 for no neighbour.
---@param config Configuration
---@param columns integer
---@param none integer the entries of view 0
---@param entry fun(view: View, column: integer): integer from 1
---@return integer[][] rows by view
function cells.by_view(config, columns, none, entry)
  local rows = { code.range(columns, function() return none end) }
  for _, views in ipairs(config.element.faces) do
    for _, view in ipairs(views) do
      rows[#rows + 1] = code.range(columns, function(i) return entry(view, i + 1) end)
    end
  end
  return rows
end

---A tetrahedron's edges start or end at vertices, each of which has a component or, for vertex 0, none.
---@param config Configuration
---@return boolean
function cells.has_corners(config)
  return config.element.shape.name == "tet"
end

---@param config Configuration
---@param layout Layout
---@param columns integer face nodes a view; the last node fills those that are spare
---@return integer[][] nodes, integer[][] corners offsets by view; -1 for a corner with no component
function cells.views(config, layout, columns)
  local nodes = cells.by_view(config, columns, 0, function(view, j)
    return layout.node_offsets[view.nodes[math.min(j, #view.nodes)] + 1]
  end)
  return nodes, cells.has_corners(config) and cells.by_view(config, 3, -1, function(view, corner)
    return layout.component_offsets[view.nodes[corner]] or -1
  end) or {}
end

---@param config Configuration
---@return string definition of view_edges
function cells.edge_table(config)
  return code.rows(config.target.constant .. " real view_edges", cells.by_view(config, 6, 0, function(view, i)
    return view.edges[(i + 2) // 3][(i - 1) % 3 + 1]
  end))
end

---@param config Configuration
---@param by_edges? boolean even where there are corners
---@return string[] definitions of the tables that Point reads
function cells.tables(config, by_edges)
  local layout = cells.linked_layout(config)
  if not layout then
    return {}
  end
  local faces, prefix = config.element.faces, config.target.constant .. " int32_t "
  local nodes, corners = cells.views(config, layout, cells.face_nodes(config))
  return {
    ("/* A view is %d * face + twist + 1: the offsets of its nodes, and its edges or corners. */"):format(#faces[1]),
    code.rows(prefix .. "view_nodes", nodes),
    (by_edges or not corners[1]) and cells.edge_table(config) or code.rows(prefix .. "view_corners", corners),
    code.rows(prefix .. "face_nodes", cells.face_rows(config)),
  }
end

---@param config Configuration
---@return integer[][] nodes by face; the last fills the entries that are spare
function cells.face_rows(config)
  return code.range(#config.element.faces, function(face)
    local nodes = config.element.faces[face + 1][1].nodes
    return code.range(cells.face_nodes(config), function(j) return nodes[math.min(j + 1, #nodes)] end)
  end)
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

---@param point Point
---@param sum fun(channel: integer, i: integer): string
---@param copy? string a name under which to load them first
---@return Value[][]
local function sums_at(point, sum, copy)
  return code.range(point.config.kernel.channels, function(channel)
    return code.range(cells.SUMS, function(i)
      return copy and point.scope:load(true, ("%s%d_%d"):format(copy, channel, i), "%s", sum(channel, i))
        or expr.symbol(sum(channel, i), true)
    end)
  end)
end

---Runs the kernel's last pointwise function.
---@param point Point
---@param sum fun(channel: integer, i: integer): string where a sum is, in C; from 0
function cells.finish(point, sum)
  point.config.kernel.finish(point, sums_at(point, sum))
end

---Runs the pointwise function of the kernel's weighing, which replaces the sums.
---@param point Point
---@param sum fun(channel: integer, i: integer): string as for cells.finish
function cells.weigh(point, sum)
  for channel, values in ipairs(point.config.kernel.weighing.at(point, sums_at(point, sum, "sum"))) do
    for i, value in ipairs(values) do
      point.scope:emit(sum(channel - 1, i - 1) .. " = @;", value)
    end
  end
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

return cells
