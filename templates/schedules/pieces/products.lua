-- Matrix products as multiply-adds, a block of rows at a time.
local cells = require("schedules.pieces.cells")
local code = require("code")

local products = {}

---@param config Configuration
---@param most integer rows whose sums fit in registers
---@return integer rows a block that leaves the least padding, preferring large blocks
function products.best_rows(config, most)
  local nodes, best = cells.points(config), most
  for rows = most, most // 2 + 1, -1 do
    if code.round_up(nodes, rows) < code.round_up(nodes, best) then
      best = rows
    end
  end
  return best
end

---Every entry in the order that the blocked form reads them: [block][pass][product][point][row].
---@param config Configuration
---@param rows integer
---@return number[] entries, integer[] starts of each pass in a block, and then the block's size
function products.pack(config, rows)
  local entries, starts = {}, {}
  for first = 0, cells.points(config) - 1, rows do
    local start = #entries
    for p, pass in ipairs(config.kernel.passes) do
      starts[p] = #entries - start
      for _, product in ipairs(pass.products) do
        for point = 1, cells.points(config, pass) do
          for row = first + 1, first + rows do
            entries[#entries + 1] = product.matrix[row] and product.matrix[row][point] or 0
          end
        end
      end
      starts[p + 1] = #entries - start
    end
  end
  return entries, starts
end

---The same by whole columns, so that some points' entries are a run: [pass][point][product][row].
---@param config Configuration
---@param rows integer a column is padded to a multiple of them
---@return number[] entries, integer[] starts of each pass, and then their count
function products.pack_columns(config, rows)
  local entries, starts = {}, { 0 }
  for p, pass in ipairs(config.kernel.passes) do
    for point = 1, cells.points(config, pass) do
      for _, product in ipairs(pass.products) do
        for row = 1, code.round_up(cells.points(config), rows) do
          entries[#entries + 1] = product.matrix[row] and product.matrix[row][point] or 0
        end
      end
    end
    starts[p + 1] = #entries
  end
  return entries, starts
end

---How a schedule names a product's sums and operands in C.
---@class Spelling
---@field sum fun(row: integer, i: integer): string
---@field operand fun(point: integer|string, i: integer): string

---@param lines string[]
---@param spell Spelling
---@param product Product
---@param place { row: integer, point: integer|string, entry: string, sign: integer }
local function add_terms(lines, spell, product, place)
  for _, term in ipairs(product.terms) do
    lines[#lines + 1] = ("%s %s= %s * %s;"):format(spell.sum(place.row, term.sum - 1),
      term.sign * place.sign > 0 and "+" or "-", place.entry,
      spell.operand(place.point, term.operand - 1))
  end
end

---The statements for point `j` of a product, whose packed entries start at m[start].
---@param product Product
---@param rows integer
---@param start integer
---@param spell Spelling
---@return string[]
function products.blocked(product, rows, start, spell)
  local lines = {}
  for row = 0, rows - 1 do
    local entry = ("m[%d]"):format(start + row)
    add_terms(lines, spell, product, { row = row, point = "j", entry = entry, sign = 1 })
  end
  return lines
end

---The statements for some points of a pass, with literal entries and no zeros.
---@param config Configuration
---@param pass Pass
---@param block { row: integer, rows: integer, point: integer, points: integer } from 0
---@param spell Spelling
---@return string[]
function products.unrolled(config, pass, block, spell)
  local lines = {}
  for point = block.point, block.point + block.points - 1 do
    for _, product in ipairs(pass.products) do
      for row = 0, math.min(block.rows, #product.matrix - block.row) - 1 do
        local entry = product.matrix[block.row + row + 1][point + 1]
        if entry ~= 0 then
          add_terms(lines, spell, product, {
            row = row, point = point, sign = entry > 0 and 1 or -1,
            entry = code.literal(math.abs(entry), config.single),
          })
        end
      end
    end
  end
  return lines
end

---@param config Configuration
---@param loops Loop[]
---@return integer useful, integer executed the flops of a cell
function products.flops(config, loops)
  local nodes = cells.points(config)
  local dense, pointwise = cells.flops(config, loops, nodes)
  if config.knobs.form ~= "unrolled" then
    return dense + pointwise, dense // nodes * code.round_up(nodes, config.knobs.rows) + pointwise
  end
  local sparse, silent = 0, { sum = function() return "" end, operand = function() return "" end }
  for _, pass in ipairs(config.kernel.passes) do
    local all = { row = 0, rows = nodes, point = 0, points = cells.points(config, pass) }
    sparse = sparse + 2 * config.kernel.channels * #products.unrolled(config, pass, all, silent)
  end
  return dense + pointwise, sparse + pointwise
end

return products
