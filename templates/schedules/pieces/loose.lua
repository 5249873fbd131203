-- What the schedules of given points share. A point fills the rows of `line` with the basis along each axis, and
-- contracts the cell's nodes with those, one axis at a time. The transpose runs the other way.
local DensePoint = require("schedules.pieces.dense_point")
local calls = require("schedules.pieces.calls")
local code = require("code")
local expr = require("expr")
local frames = require("kernels.pieces.frames")
local template = require("template")

local contraction = template [[
${type} in${c}_0 = {0}, in${c}_1 = {0}, in${c}_2 = {0}, in${c}_3 = {0};
${unroll}
for (int k = 0; k < ${count}; k++) {
  ${type} plane = {0}, plane_x = {0}, plane_y = {0};
  ${unroll}
  for (int j = 0; j < ${count}; j++) {
    ${type} row = {0}, row_x = {0};
    ${unroll}
    for (int i = 0; i < ${count}; i++) {
      const ${type} value = field[((k * N + j) * N + i) * EACH + copy + ${c}];
      row += line[${rows[1][1]}][i] * value;
      row_x += line[${rows[1][2]}][i] * value;
    }
    plane += line[${rows[2][1]}][j] * row;
    plane_x += line[${rows[2][1]}][j] * row_x;
    plane_y += line[${rows[2][2]}][j] * row;
  }
  in${c}_0 += line[${rows[3][1]}][k] * plane;
  in${c}_1 += line[${rows[3][1]}][k] * plane_x;
  in${c}_2 += line[${rows[3][1]}][k] * plane_y;
  in${c}_3 += line[${rows[3][2]}][k] * plane;
}
]]

---The outputs of one component, by the row along x that they share.
---@class Spread
---@field component integer
---@field count integer of its nodes along an edge
---@field groups { row: integer, terms: { output: integer, y: integer, z: integer }[] }[]

---@class TracedLoose
---@field basis Loop fills `line`
---@field rows integer of that
---@field spread_rows integer the first so many serve the transpose
---@field contractions string[]
---@field loop Loop the physics
---@field spreads Spread[]
---@field tables string[]
---@field functions string[]
---@field flops integer of a packet

---@param config Configuration
---@param point DensePoint
---@return fun(component: integer, axis: integer, slopes: integer, factors: integer): integer the row with the product
---of so many basis functions, of which so many are differentiated
---@return table<string, integer> rows by a key, and their count
local function row_finder(config, point)
  local rows = { count = 0 }
  return function(component, axis, slopes, factors)
    local order = config.order - select(2, frames.field_of(config.kernel, component))
    local key = table.concat({ order, axis, slopes, factors }, " ")
    if not rows[key] then
      local own = config.kernel.loose.along(point, order, axis)
      rows[key], rows.count = rows.count, rows.count + 1
      for i = 1, config.order + 1 do
        local first, second = (slopes > 0 and own.slopes or own.values)[i], (slopes > 1 and own.slopes or own.values)[i]
        local product = first and first * (factors > 1 and second or 1) or 0
        point.scope:assign(("line[%d][%d]"):format(rows[key], i - 1), product)
      end
    end
    return rows[key]
  end, rows
end

---@param config Configuration
---@param row_of function
---@return Spread[]
local function spreads_of(config, row_of)
  local spreads, known = {}, {}
  for i, channel in ipairs(config.kernel.loose.outputs) do
    local c, axes = channel.component, channel.axes
    local x, y, z = table.unpack(code.range(3, function(d)
      return row_of(c, d + 1, (axes[1] == d + 1 and 1 or 0) + (axes[2] == d + 1 and 1 or 0), #axes)
    end))
    if not known[c] then
      known[c] = { component = c, count = config.order + 1 - select(2, frames.field_of(config.kernel, c)), groups = {} }
      table.insert(spreads, known[c])
    end
    local key = c .. " " .. x
    if not known[key] then
      known[key] = { row = x, terms = {} }
      table.insert(known[c].groups, known[key])
    end
    table.insert(known[key].terms, { output = i, y = y, z = z })
  end
  return spreads
end

---@param config Configuration
---@param spelling { type: string, unroll: string, by_component: boolean?, output: fun(i: integer): string }
---@return TracedLoose
return function(config, spelling)
  local kernel, basis, point = config.kernel, DensePoint.new(config, spelling), DensePoint.new(config, spelling)
  local loose, row_of, rows = assert(kernel.loose), row_finder(config, basis)
  local traced, products, wants = { spreads = spreads_of(config, row_of), contractions = {} }, 0, {}
  traced.spread_rows = rows.count
  for _, spread in ipairs(traced.spreads) do
    for _, group in ipairs(spread.groups) do
      products = products + 2 * spread.count ^ 2 * (spread.count + #group.terms)
    end
  end
  for _, channel in ipairs(loose.inputs) do
    wants[channel.component] = math.max(wants[channel.component] or 0, math.min(channel.axes[1], 1))
  end
  for c = 0, kernel.components - 1 do
    local count = config.order + 1 - select(2, frames.field_of(kernel, c))
    traced.contractions[#traced.contractions + 1] = wants[c] and contraction(spelling, {
      c = c, count = count,
      rows = code.range(3, function(d) return { row_of(c, d + 1, 0, 1), row_of(c, d + 1, wants[c], 1) } end),
    })
    products = products + (wants[c] and 2 * count ^ 2 * ((1 + wants[c]) * count + 1 + 2 * wants[c]) or 0)
  end
  local values = loose.at(point, 0, code.range(#loose.inputs, function(i)
    return expr.symbol(("in%d_%d"):format(loose.inputs[i + 1].component, loose.inputs[i + 1].axes[1]), true)
  end))
  for i = 1, #loose.outputs do
    point.scope:assign(spelling.output(i), values[i])
  end
  traced.basis, traced.loop, traced.rows = basis.scope:close(true), point.scope:close(true), math.max(1, rows.count)
  traced.tables, traced.functions = {}, calls.definitions({ traced.loop }, config, spelling.type == "vec")
  local points = kernel.frame.point_count
  local each = traced.loop.flops(points) + points * math.floor(products)
  traced.flops = traced.basis.flops(points) + kernel.copies * each
  return traced
end
