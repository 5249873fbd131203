-- Groups a kernel's rows into blocks that share their zeros. A derivative along a face reads only
-- that face's nodes, so a block of such rows skips the other columns.
local cells = require("schedules.pieces.cells")

---@class RowBlock
---@field rows integer[] from 0
---@field columns integer[][] by product, in the order of the passes: those with an entry, from 0

---@param products Product[]
---@param rows integer[]
---@return RowBlock
local function block_of(products, rows)
  local columns = {}
  for i, product in ipairs(products) do
    columns[i] = {}
    for column = 1, #product.matrix[1] do
      for _, row in ipairs(rows) do
        if product.matrix[row + 1][column] ~= 0 then
          table.insert(columns[i], column - 1)
          break
        end
      end
    end
  end
  return { rows = rows, columns = columns }
end

-- In multiply-adds: the least that a column costs, for their latency; and what a loop costs.
local COLUMN_COST, LOOP_COST = 8, 16

---@param products Product[]
---@param block RowBlock
---@return integer
local function cost(products, block)
  local total = 0
  for i, product in ipairs(products) do
    total = total + LOOP_COST + #block.columns[i] * math.max(COLUMN_COST, #block.rows * #product.terms + 1)
  end
  return total
end

---Rows with about as many entries in each product lie on the same faces.
---@param products Product[]
---@param count integer of rows
---@return integer[][]
local function classes(products, count)
  local list, by_key = {}, {}
  for row = 0, count - 1 do
    local key = ""
    for i, columns in ipairs(block_of(products, { row }).columns) do
      key = key .. (#columns > 0.6 * #products[i].matrix[1] and "dense " or "sparse ")
    end
    if not by_key[key] then
      by_key[key] = {}
      list[#list + 1] = by_key[key]
    end
    table.insert(by_key[key], row)
  end
  return list
end

---Cuts rows into even blocks.
---@param products Product[]
---@param rows integer[]
---@param most integer
---@return RowBlock[] blocks, integer cost
local function cut(products, rows, most)
  local blocks, total, count = {}, 0, (#rows + most - 1) // most
  for i = 1, count do
    blocks[i] = block_of(products, table.move(rows, (i - 1) * #rows // count + 1, i * #rows // count, 1, {}))
    total = total + cost(products, blocks[i])
  end
  return blocks, total
end

---Joins the two classes that save most by it.
---@param products Product[]
---@param list integer[][]
---@param most integer
---@return boolean whether any did
local function join_best(products, list, most)
  local costs, best = {}, { saving = 0 }
  for i, rows in ipairs(list) do
    costs[i] = select(2, cut(products, rows, most))
    for j = 1, i - 1 do
      local both = table.move(rows, 1, #rows, #list[j] + 1, { table.unpack(list[j]) })
      local saving = costs[i] + costs[j] - select(2, cut(products, both, most))
      best = saving > best.saving and { saving = saving, first = j, second = i, rows = both } or best
    end
  end
  if best.rows then
    list[best.first] = best.rows
    table.remove(list, best.second)
  end
  return best.rows ~= nil
end

---@param config Configuration
---@param most integer rows a block
---@return RowBlock[]
return function(config, most)
  local products, blocks = {}, {}
  for _, pass in ipairs(config.kernel.passes) do
    table.move(pass.products, 1, #pass.products, #products + 1, products)
  end
  local list = classes(products, cells.points(config))
  repeat
  until not join_best(products, list, most)
  for _, rows in ipairs(list) do
    local more = cut(products, rows, most)
    table.move(more, 1, #more, #blocks + 1, blocks)
  end
  return blocks
end
