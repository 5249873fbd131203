-- The buffers that the Maxwell kernels share, and how a point reads them.
local slots = {}

---@class Slot
---@field name string
---@field access "read"|"write"|"update"
---@field scalar "real"|"i32"|"i64"
---@field purpose string
---@field over? "nodes"|"faces"|"cells"|"partials"|"lattice" what it has values for; nil for a plain array
---@field count? integer along an edge of a lattice
---@field components? integer at each of those, or in a row of a table
---@field once? boolean each value is touched once, so caches need not keep it

---Three components of a slot, from `first` on.
---@alias Field { slot: Slot, first: integer }

---@param name string
---@param access "read"|"write"
---@param components integer
---@param purpose string
---@param once? boolean
---@return Slot
function slots.nodal(name, access, components, purpose, once)
  return {
    name = name, access = access, scalar = "real", over = "nodes", components = components,
    purpose = purpose, once = once,
  }
end

---@param access "read"|"write"
---@return Slot
function slots.fluxes(access)
  return {
    name = "fluxes", access = access, scalar = "real", over = "faces", components = 4,
    purpose = "n x (E* - E), then n x (H* - H), times twice the face's area, as multiples of the\n"
      .. "edges from its first corner; node = face * face_nodes + j",
  }
end

---@type Slot
slots.u = slots.nodal("u", "read", 6, "E, then H: component i is the product with v[i + 1] - v[0]")

---@type Slot
slots.metric = {
  name = "metric", access = "read", scalar = "real", over = "cells", components = 10,
  purpose = "J'J / det J as 11, 22, 33, 12, 13, 23; then det J over twice each face's area",
}

---@type Slot
slots.links = {
  name = "links", access = "read", scalar = "i32", over = "cells", components = 4,
  purpose = "for each face, 32 * neighbour + 6 * its face + twist + 1; or 0 for a zero field outside",
}

---@type Slot
slots.kinds = {
  name = "kinds", access = "read", scalar = "i32", over = "cells", components = 1,
  purpose = "the cell's row of `coefficients`",
}

---@type Slot
slots.step = { name = "step", access = "read", scalar = "real", purpose = "one number" }

local COLUMNS = { scale = 0, decay = 1, capacity = 2, weight = 3, penalty = 7 }
local COLUMN_COUNT = 11

---@param updates integer how many fields have their coefficients in a row
---@return Slot
function slots.coefficients(updates)
  return {
    name = "coefficients", access = "read", scalar = "real", components = updates * COLUMN_COUNT,
    purpose = "rows with, for each field that is updated: scale, decay, capacity, four faces'\n"
      .. "weights and four faces' penalties",
  }
end

---@param point Point
---@param slot Slot from slots.coefficients
---@param update integer the field being updated, from 1
---@param name "scale"|"decay"|"capacity"|"weight"|"penalty"
---@param face? integer from 0
---@return Value
function slots.coefficient(point, slot, update, name, face)
  return point:coefficient(slot, (update - 1) * COLUMN_COUNT + COLUMNS[name] + (face or 0))
end

---@param point Point
---@param i integer a vertex of the cell
---@param j integer another
---@return Value entry of J'J / det J; 0 for vertex 0, from which the edges start
function slots.metric_entry(point, i, j)
  if i == 0 or j == 0 then
    return 0
  end
  return point:value(slots.metric, i == j and i - 1 or i + j)
end

---@param point Point
---@return Value[][]
function slots.cell_metric(point)
  local G = { {}, {}, {} }
  for i = 1, 3 do
    for j = 1, 3 do
      G[i][j] = slots.metric_entry(point, i, j)
    end
  end
  return G
end

---@param point Point
---@param field Field
---@return Value[]
function slots.vector(point, field)
  local vector = {}
  for i = 1, 3 do
    vector[i] = point:value(field.slot, field.first + i - 1)
  end
  return vector
end

---@param slot Slot
---@return Field[] fields one for every three components
function slots.fields(slot)
  local fields = {}
  for first = 0, slot.components - 1, 3 do
    fields[#fields + 1] = { slot = slot, first = first }
  end
  return fields
end

return slots
