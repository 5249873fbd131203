-- The buffers that the Maxwell kernels share, and how a point reads them.
-- In 2D one vector holds both fields: two components of the one that lies in the plane, and then the
-- z component of the other. Its curl is what updates it.
local code = require("code")

---@class Slot
---@field name string
---@field access "read"|"write"|"update"
---@field scalar "real"|"f64"|"f32"|"f16"|"i32"|"i64"
---@field purpose string
---@field over? "nodes"|"points"|"faces"|"cells"|"partials"|"lattice" what it has values for; nil for a plain array
---@field count? integer of a lattice's nodes
---@field components? integer at each of those, or in a row of a table
---@field at_points? boolean its lattice is the points of a frame
---@field once? boolean each value is touched once, so caches need not keep it
---@field linked? boolean it is read through links alone

---@class Variant
---@field leapfrog? boolean in 3D it takes one field at a time
---@field curved? boolean
---@field anisotropic? boolean
---@field ranged? boolean its arrays start at its own first cell, so it reads neighbours from `all`

---@class Slots
---@field element Element
---@field flat boolean
---@field channels integer vectors at a node
---@field updates integer fields with their coefficients in a row
---@field curved? boolean
---@field u Slot
---@field all? Slot
---@field links Slot
---@field kinds Slot
---@field coefficients Slot
---@field step Slot
---@field metric Slot of a face, and of the cell unless there is `media`
---@field media? Slot
local Slots = {}
Slots.__index = Slots

-- Where a symmetric matrix keeps its entries.
local PLACES = { { 0, 3, 4 }, { 3, 1, 5 }, { 4, 5, 2 } }

---@param name string
---@param over string?
---@param components integer?
---@param purpose string
---@return Slot
local function input(name, over, components, purpose)
  return { name = name, access = "read", scalar = "real", over = over, components = components, purpose = purpose }
end

---@return integer
function Slots:entry_count()
  return self.flat and 4 or 6
end

---@param variant Variant
function Slots:add_geometry(variant)
  local entries = self.flat and "11, 22, 33, 12" or "11, 22, 33, 12, 13, 23"
  self.metric = variant.curved
    and input("face_metric", "faces", self.flat and 1 or 2,
      "the first edge's products with both, over their cross product's length")
    or input("metric", "cells", self:entry_count() + #self.element.faces,
      ("J'J / det J as %s; then det J over each face's edges' cross product"):format(entries))
  if variant.curved or variant.anisotropic then
    local count = variant.anisotropic and self.channels or 1
    self.media = input("media", variant.curved and "points" or "cells", count * self:entry_count(), variant.anisotropic
      and ("for each field, J' A J / det J as %s, where A is capacity over its tensor"):format(entries)
      or "J'J / det J as " .. entries)
    self.media.once, self.metric.once = variant.curved, variant.curved
  end
end

---@param element Element
---@param variant Variant
---@return Slots
function Slots.of(element, variant)
  local flat, faces = element.shape.dimension == 2, #element.faces
  local self = setmetatable({ element = element, flat = flat, curved = variant.curved }, Slots)
  self.channels = (flat or variant.leapfrog) and 1 or 2
  self.updates = flat and 2 or self.channels
  self.u = self:nodal("u", "read", (flat and "x and y of one field, and z of the other"
    or variant.leapfrog and "one field" or "E, then H") .. ": component i is the product with column i of J")
  if variant.ranged then
    self.all = self:nodal("all", "read", "u, from the cell that links count from")
    self.all.linked = true
  end
  self.links = input("links", "cells", faces,
    ("for each face, %d * neighbour + %d * its face + twist + 1; or 0 for a zero field outside"):format(
      element.link_views, #element.faces[1]))
  self.kinds = input("kinds", "cells", 1, "the cell's row of `coefficients`")
  self.links.scalar, self.kinds.scalar = "i32", "i32"
  self.coefficients = input("coefficients", nil, self.updates * (3 + 2 * faces),
    "rows with, for each field that is updated: scale, decay, capacity, the faces'\nweights and the faces' penalties")
  self.step = input("step", nil, nil, "one number")
  self:add_geometry(variant)
  return self
end

---@param name string
---@param access "read"|"write"
---@param purpose string
---@param once? boolean
---@return Slot
function Slots:nodal(name, access, purpose, once)
  local slot = input(name, "nodes", 3 * self.channels, purpose)
  slot.access, slot.once = access, once
  return slot
end

---@param name string
---@param access "read"|"write"
---@param purpose string
---@return Slot
function Slots:at_points(name, access, purpose)
  local slot = self:nodal(name, access, purpose, true)
  slot.over = "points"
  return slot
end

---@param access "read"|"write"
---@return Slot
function Slots:fluxes(access)
  local slot = input("fluxes", "faces", 2 * self.channels,
    "n x (X* - X) for each field, times the length of the edges' cross product, as multiples of\n"
    .. "the edges from the face's first corner; node = face * face_nodes + j")
  slot.access = access
  return slot
end

---@return Slot
function Slots:losses()
  local slot = input("losses", self.curved and "nodes" or "cells", 10,
    "by rows, what turns the conducting field into its loss over decay; then a spare")
  slot.once = self.curved
  return slot
end

---@param channel integer
---@param i integer a component of that channel of u
---@return integer update the place of its field in a row of coefficients, from 1
function Slots:update_of(channel, i)
  return self.flat and (i < 3 and 1 or 2) or channel
end

---@param channel integer
---@return integer channel the one that its curl updates
function Slots:partner(channel)
  return self.channels + 1 - channel
end

---@param point Point
---@param update integer
---@param name "scale"|"decay"|"capacity"|"weight"|"penalty"
---@param face? integer from 0
---@return Value
function Slots:coefficient(point, update, name, face)
  local faces = #self.element.faces
  local column = ({ scale = 0, decay = 1, capacity = 2, weight = 3, penalty = 3 + faces })[name]
  return point:coefficient(self.coefficients, (update - 1) * (3 + 2 * faces) + column + (face or 0))
end

---@param point Point
---@param slot Slot that holds symmetric matrices
---@param i integer
---@param j integer
---@param first? integer where the matrix starts
---@return Value
function Slots:entry(point, slot, i, j, first)
  return PLACES[i][j] < self:entry_count() and point:value(slot, (first or 0) + PLACES[i][j]) or 0
end

---@param point Point
---@param channel integer
---@return Value[][] G what turns a curl into the rate of that channel, but for its scale
function Slots:medium(point, channel)
  local slot, count = self.media or self.metric, self:entry_count()
  local first = self.media and slot.components > count and (channel - 1) * count or 0
  return code.range(3, function(i)
    return code.range(3, function(j) return self:entry(point, slot, i + 1, j + 1, first) end)
  end)
end

---@param point Point
---@param slot Slot
---@return Value[][] vectors by channel
function Slots:vectors(point, slot)
  return code.range(self.channels, function(channel)
    return code.range(3, function(i) return point:value(slot, 3 * channel + i) end)
  end)
end

---@param point Point
---@param slot Slot
---@param vectors Value[][] by channel
function Slots.store(point, slot, vectors)
  for channel, vector in ipairs(vectors) do
    for i, value in ipairs(vector) do
      point:store(slot, 3 * channel + i - 4, value)
    end
  end
end

---@param ... Slot|false|nil
---@return Slot[] those that are given
function Slots.list(...)
  local list = {}
  for i = 1, select("#", ...) do
    list[#list + 1] = select(i, ...) or nil
  end
  return list
end

return Slots
