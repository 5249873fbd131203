-- What a solid's material file may hold, and its stress. docs/solid_materials.md describes the file.
local material = {}

local LISTS = { "parameters", "lists", "directions", "history", "tensors", "positive", "not_negative" }
local FLAGS = { "symmetric", "small_strain", "linear" }
local KEYS = { "energy", "update", "defaults", "volumetric", table.unpack(LISTS) }
for _, flag in ipairs(FLAGS) do
  table.insert(KEYS, flag)
end

-- Names that a case's entry, an update's result or a VTU file has already.
local CASE_KEYS = { "on", "inside", "model", "body_force", "mixed", "damage", "skeleton" }
local TAKEN = {
  parameters = CASE_KEYS, lists = { "density", table.unpack(CASE_KEYS) },
  directions = { "density", table.unpack(CASE_KEYS) }, tensors = { "stress", "kirchhoff", "energy" },
  history = {
    "stress", "kirchhoff", "energy", "displacement", "velocity", "von_mises", "energy_density", "material", "damage",
    "pressure", "pore_pressure", "id", "initial_position", "initial_volume",
  },
}

-- The entries of a symmetric tensor, in VTK's order.
material.PAIRS = { { 1, 1 }, { 2, 2 }, { 3, 3 }, { 1, 2 }, { 2, 3 }, { 1, 3 } }

---@param H Tensor3
---@param flow Tensor3 the inverse of the inelastic right Cauchy-Green tensor, less the identity
---@return Tensor3 strain the elastic logarithmic one, in the deformed body
function material.elastic_strain(H, flow)
  local F = identity + H
  return spectral(2 * green_strain(transpose(H)) + F * flow * transpose(F), math.log1p) / 2
end

---@param H Tensor3
---@param strain Tensor3
---@return Tensor3 flow for which elastic_strain gives that
function material.flow(H, strain)
  ---@param x any
  ---@return Value growth exp(2 x) - 1, with its digits
  local function grown(x)
    local tanh = math.tanh(x) ---@diagnostic disable-line: deprecated
    return 2 * tanh / (1 - tanh)
  end
  local back = inverse(identity + H)
  return back * (spectral(strain, grown) - 2 * green_strain(transpose(H))) * transpose(back)
end

---@param list any[]
---@param wanted any
---@return boolean
local function has(list, wanted)
  local found = false
  for _, item in ipairs(list) do
    found = found or item == wanted
  end
  return found
end

---@param name string
---@param law table
local function check_names(name, law)
  local seen = {}
  for i, key in ipairs(LISTS) do
    law[key] = law[key] or {}
    if type(law[key]) ~= "table" or #table.keys(law[key]) ~= #law[key] then
      refuse(name .. ": " .. key .. ' must be a list of names, such as { "a", "b" }')
    end
    for k, own in ipairs(law[key]) do
      local is_new = type(own) == "string" and own:match("^[%a_][%w_]*$") and #own < 40 and not seen[own]
      if i <= 5 and not is_new or i > 5 and not seen[own] then
        refuse(("%s: %s[%d] must be %s"):format(name, key, k, i > 5 and "the name of a constant" or "a new name"))
      end
      if has(TAKEN[key] or {}, own) then
        refuse(('%s: %s[%d] is "%s", which kerf uses itself; choose another name'):format(name, key, k, own))
      end
      seen[own] = true
    end
  end
end

---Checks what a material file returned.
---@param name string of the file
---@param law any
---@return table law with every list and flag
function material.read(name, law)
  if type(law) ~= "table" or (type(law.energy) == "function") == (type(law.update) == "function") then
    refuse(name .. ": a material file returns a table with either energy = function(H, p) or "
      .. "update = function(H, p, old, step)")
  end
  for _, key in ipairs(table.keys(law)) do
    if not has(KEYS, key) then
      refuse(('%s: the material has the unknown key "%s"; use %s'):format(name, key, table.concat(KEYS, ", ")))
    end
  end
  check_names(name, law)
  for _, flag in ipairs(FLAGS) do
    if law[flag] ~= nil and type(law[flag]) ~= "boolean" then
      refuse(("%s: %s must be true or false"):format(name, flag))
    end
  end
  if #law.history > 16 or #law.tensors > 7 then -- friction adds 6 values, and a physics keeps 64
    refuse(name .. ": a material keeps up to 16 numbers in history, and up to 7 tensors")
  end
  law.defaults = law.defaults or {}
  for _, key in ipairs(type(law.defaults) == "table" and table.keys(law.defaults) or { "" }) do
    if not has(law.parameters, key) or type(law.defaults[key]) ~= "number" then
      refuse(name .. ": defaults must give numbers to parameters, such as { hardening = 0 }")
    end
  end
  local split = law.volumetric
  if split ~= nil and (type(split) ~= "table" or not has(law.parameters, split.modulus)
    or not has({ "trace", "log", "balanced" }, split.measure)) then
    refuse(name .. ': volumetric names a parameter and "trace", "log" or "balanced", as in '
      .. '{ modulus = "lambda", measure = "log" }')
  end
  if law.energy and #law.history + #law.tensors > 0 then
    refuse(name .. ": a material with history needs update in place of energy")
  end
  law.name, law.symmetric, law.history_count = name, law.energy ~= nil or law.symmetric == true,
    #law.history + 6 * #law.tensors
  return law
end

---@param law table
---@param length integer of each of its lists
---@param take fun(): Value gives the next constant
---@return table constants by name
function material.constants(law, length, take)
  local p = {}
  for _, name in ipairs(law.parameters) do
    p[name] = take()
  end
  for i, names in ipairs({ law.lists, law.directions }) do
    for _, name in ipairs(names) do
      p[name] = {}
      for k = 1, i == 1 and length or 3 do
        p[name][k] = take()
      end
    end
  end
  return p
end

---@param law table
---@param history Value[]
---@return table old by name
local function unpack_history(law, history)
  local old = {}
  for i, name in ipairs(law.history) do
    old[name] = history[i] or 0
  end
  for i, name in ipairs(law.tensors) do
    old[name] = 0 * identity
    for k, pair in ipairs(material.PAIRS) do
      local value = history[#law.history + 6 * (i - 1) + k] or 0
      old[name][pair[1]][pair[2]], old[name][pair[2]][pair[1]] = value, value
    end
  end
  return old
end

---@param law table
---@param result table
---@param key string
---@param is_tensor boolean
---@return any
local function member(law, result, key, is_tensor)
  local value = type(result) == "table" and result[key] or nil
  if is_tensor and (type(value) ~= "table" or type(value[3]) ~= "table")
    or not is_tensor and type(value) ~= "number" and type(value) ~= "userdata" then
    refuse(("%s: the %s that the material returns must be %s"):format(law.name, key,
      is_tensor and "a tensor" or "one value"))
  end
  return is_tensor and tensor(value) or value
end

---@class Response
---@field stress Tensor3 the first Piola-Kirchhoff one
---@field energy Value for each undeformed volume
---@field history Value[]
---@field H? Tensor3 the whole displacement gradient
---@field source? Value the second field's equation has this value,
---@field flux? Value[] this gradient,
---@field shift? Value and this more in its preconditioner
---@field fracture? Value the crack's energy

---@param law table
---@param H Tensor3 whose entries are inputs, unless there is an increment
---@param p table
---@param history Value[]
---@param step Value
---@param increment? { gradient: Tensor3, before: Tensor3 } I + H is (I + gradient) before, and the stress is on the
---body as it was before
---@return Response
function material.respond(law, H, p, history, step, increment)
  if law.energy then
    local energy = member(law, { energy = law.energy(H, p) }, "energy", false)
    return { stress = derivative(energy, increment and increment.gradient or H), energy = energy, history = {} }
  end
  local result, next_history = law.update(H, p, unpack_history(law, history), step), {}
  for _, name in ipairs(law.history) do
    table.insert(next_history, member(law, result, name, false))
  end
  for _, name in ipairs(law.tensors) do
    for _, pair in ipairs(material.PAIRS) do
      table.insert(next_history, member(law, result, name, true)[pair[1]][pair[2]])
    end
  end
  local stress = member(law, result, type(result) == "table" and result.kirchhoff and "kirchhoff" or "stress", true)
  if result.kirchhoff and not law.small_strain then
    stress = stress * transpose(inverse(identity + H))
  end
  stress = increment and stress * transpose(increment.before) or stress
  return { stress = stress, energy = member(law, result, "energy", false), history = next_history }
end

---@param law table
---@return string lines for the reader of a case: its flags, and then a kind, name, range and default in each
function material.describe(law)
  local volumetric = 0
  for i, name in ipairs(law.parameters) do
    volumetric = law.volumetric and name == law.volumetric.modulus and i or volumetric
  end
  local lines = { ("%d %d %d %d %d"):format(law.symmetric and 1 or 0, law.small_strain and 1 or 0,
    law.linear and law.history_count == 0 and 1 or 0, law.history_count, volumetric) }
  for _, kind in ipairs({ "parameters", "lists", "directions", "history" }) do
    for _, name in ipairs(law[kind]) do
      local range = has(law.positive, name) and 1 or has(law.not_negative, name) and 2 or 0
      table.insert(lines, ("%s %s %d %s"):format(kind, name, range,
        law.defaults[name] and ("%.17g"):format(law.defaults[name]) or "nan"))
    end
  end
  return table.concat(lines, "\n")
end

---@param law table
---@param p table of numbers
---@param strain Tensor3
---@return Tensor3 stress for each unit of that strain, at rest
local function stiffness(law, p, strain)
  return slope(function(size)
    if law.update then
      return material.respond(law, size * strain, p, {}, 0).stress
    end
    return tensor(function(i, j)
      local unit = tensor(function(k, l) return k == i and l == j and 1 or 0 end)
      return slope(function(more)
        return member(law, { energy = law.energy(size * strain + more * unit, p) }, "energy", false)
      end, 0)
    end)
  end, 0)
end

---@param law table
---@param length integer
---@param values Value[] its constants
---@return Value[] entries of its stiffness at rest, six by six
local function stiffnesses(law, length, values)
  local count, entries = 0, {}
  local p = material.constants(law, length, function()
    count = count + 1
    return values[count]
  end)
  for _, pair in ipairs(material.PAIRS) do
    local stress = stiffness(law, p, tensor(function(i, j)
      return (i == pair[1] and j == pair[2] or i == pair[2] and j == pair[1]) and (i == j and 1 or 0.5) or 0
    end))
    for _, other in ipairs(material.PAIRS) do
      table.insert(entries, stress[other[1]][other[2]])
    end
  end
  return entries
end

---@param entries any[] numbers, six by six
---@return string text as of material.examine
local function moduli(entries)
  local matrix, largest = {}, 0
  for k = 1, 6 do
    matrix[k] = { table.unpack(entries, 6 * k - 5, 6 * k) }
    largest = matrix[k][k] > largest and matrix[k][k] or largest
  end
  local bulk, shear = 0, matrix[4][4]
  for k = 1, 3 do
    bulk = bulk + (matrix[k][1] + matrix[k][2] + matrix[k][3]) / 9
  end
  for k, pivot in ipairs(matrix) do -- by elimination
    if not (pivot[k] > 1e-12 * largest and largest < 1e300) then
      return "0"
    end
    for i = k + 1, 6 do
      for j = k + 1, 6 do
        matrix[i][j] = matrix[i][j] - matrix[i][k] * pivot[j] / pivot[k]
      end
    end
  end
  return ("%.17g %.17g %.17g"):format(largest, bulk, shear)
end

---@param law table
---@param length integer
---@param values number[] its constants
---@return string text its largest stiffness along an axis, and its bulk and shear moduli, all at rest; or 0 if some
---strain meets no resistance
function material.examine(law, length, values)
  return moduli(stiffnesses(law, length, values))
end

---Differentiates the law once for all of them.
---@param law table
---@param length integer
---@param rows number[][] the constants of several materials
---@return string lines as of material.examine, one for each
function material.examine_all(law, length, rows)
  local lines = {}
  for k, entries in ipairs(tabulate(function(values) return stiffnesses(law, length, values) end, rows)) do
    lines[k] = moduli(entries)
  end
  return table.concat(lines, "\n")
end

return material
