-- A traced physics pulled back to the reference cell, and its linearisation.
local calculus = require("calculus")
local code = require("code")
local expr = require("expr")
local keep_state = require("kernels.pieces.kept")

---A cell's map at one point: adjugate[i][d] / determinant is d(reference i) / d(x d). On a face, adjugate[1] is
---the outward unit normal, and the determinant the ratio of the areas. But a deep face has its cell's map, and lies
---where the last reference coordinate is 0.
---@alias Geometry { adjugate: Value[][], determinant: Value, weight: Value, position: Value[] }

---@class WeakForm
---@field traced Traced
---@field inputs Expr[] the state by reference derivatives, and then the rest
---@field results Value[] over the state, times the point's weight
---@field records Value[] the next history, the outputs, and the measure of the point
---@field factors Value[] the distinct entries of d results / d state
---@field entries integer[][] [result][state]: a factor, negated if negative, or 0
---@field shifted table<integer, integer> by component: the factor that its block has for its value
---@field kept? Kept what is stored in place of those
---@field deep boolean it is on faces, and looks into their cells
---@field linear boolean results = entries * state
---@field factors_need_state boolean
---@field uses_position boolean
local WeakForm = {}
WeakForm.__index = WeakForm

---@param state Value[]
---@param g Geometry
---@param parameters Value[] and then the properties and the history
---@return Value[] in the order of a form's inputs
function WeakForm.arguments(state, g, parameters)
  local A = g.adjugate
  return code.joined(state, A[1], A[2], A[3], { g.determinant, g.weight }, g.position, parameters)
end

---How values at a point of the cell follow from the reference state.
---@class Mapping
---@field adjugate Value[][] with zeros beyond the dimension
---@field measure Value of the point
---@field place fun(values: Value[]): Value[] puts them in terms of a form's inputs

---@param traced Traced
---@param state Value[]
---@param g Geometry
---@param deep boolean
---@return Mapping
local function mapping(traced, state, g, deep)
  local inverse, A = 1 / g.determinant, code.range(3, function(i)
    return code.range(3, function(d) return math.max(i, d) < traced.dimension and g.adjugate[i + 1][d + 1] or 0 end)
  end)
  local physical = code.range(#state, function(k)
    local first, d = k - k % 4 + 1, k % 4
    return d == 0 and state[first]
      or (A[1][d] * state[first + 1] + A[2][d] * state[first + 2] + A[3][d] * state[first + 3]) * inverse
  end)
  local normal, size, inward = A[1], g.determinant, A[traced.dimension]
  if deep then
    size = expr.call("sqrt", inward[1] * inward[1] + inward[2] * inward[2] + inward[3] * inward[3])
    normal = code.range(3, function(d) return -inward[d + 1] * (1 / size) end)
    normal[4] = g.determinant / size
  end
  local function place(values)
    local face = { traced.normal[1], traced.normal[2], traced.normal[3], normal[4] and traced.depth }
    return expr.substitute(expr.substitute(values, face, normal), traced.state, physical)
  end
  return { adjugate = A, measure = g.weight * size, place = place }
end

---@param traced Traced
---@param map Mapping
---@param g Geometry
---@return Value[]
local function pull_back(traced, map, g)
  local f, A = map.place(traced.results), map.adjugate
  return code.range(#f, function(k)
    local first, i = k - k % 4 + 1, k % 4
    return i == 0 and f[first] * map.measure
      or (A[i][1] * f[first + 1] + A[i][2] * f[first + 2] + A[i][3] * f[first + 3]) * g.weight
  end)
end

---@param values Value[]
---@param symbols Expr[]
---@return boolean
local function depend_on(values, symbols)
  local others = code.range(#symbols, function(i) return expr.symbol("other" .. i, true) end)
  for i, changed in ipairs(expr.substitute(values, symbols, others)) do
    if not expr.number(changed) and changed ~= values[i] then
      return true
    end
  end
  return false
end

---@param traced Traced
---@param k integer a place in the state
---@return Field? that has it
local function field_of(traced, k)
  local found
  for _, field in ipairs(traced.fields or {}) do
    found = k > 4 * field.first and field or found
  end
  return found
end

---Symmetry makes entries equal that were reached by different routes, which their fingerprints show.
---Those are taken along a symbol, since constants would round as they fold.
---@param form WeakForm
---@param results Value[] with their frozen values
local function linearise(form, results)
  local count, seen = #results, { [0] = 0 }
  form.entries = code.range(count, function() return {} end)
  for column = 1, count do
    local by = { form.inputs[column] }
    local slopes = calculus.along(results, by, { 1 })
    for row, mark in ipairs(expr.fingerprints(calculus.along(results, by, { expr.symbol("unit", true) }))) do
      local is_mirrored = form.traced.symmetric and row < column
        and field_of(form.traced, row) == field_of(form.traced, column)
      if not seen[mark] and not is_mirrored then
        table.insert(form.factors, slopes[row])
        seen[mark], seen[-mark] = #form.factors, -#form.factors
      end
      form.entries[row][column] = is_mirrored and form.entries[column][row] or seen[mark]
    end
  end
end

---@param results Value[] with their frozen values
---@param state Expr[]
---@return boolean whether they are their derivative times the state, with no source and no jump
local function is_homogeneous(results, state)
  return table.concat(expr.fingerprints(expr.thaw(results)), " ")
    == table.concat(expr.fingerprints(calculus.along(results, state, state)), " ")
end

---@param traced Traced
---@return boolean
local function is_deep(traced)
  local inner = { traced.depth }
  for k, symbol in ipairs(traced.state) do
    inner[#inner + 1] = k % 4 ~= 1 and symbol or nil
  end
  return traced.term == "boundary" and (depend_on(traced.results, inner) or depend_on(traced.records, inner))
end

---@param traced Traced
---@return WeakForm
function WeakForm.new(traced)
  local state, g = calculus.symbols("reference", #traced.state), {
    adjugate = code.range(3, function(i) return calculus.symbols("adjugate" .. i, 3) end),
    determinant = expr.symbol("determinant", true), weight = expr.symbol("weight", true), position = traced.position,
  }
  local deep, given = is_deep(traced), code.joined(traced.parameters, traced.properties, traced.history)
  local map = mapping(traced, state, g, deep)
  local results = pull_back(traced, map, g)
  local form = setmetatable({
    traced = traced, inputs = WeakForm.arguments(state, g, given), results = expr.thaw(results), factors = {},
    deep = deep, records = code.joined(expr.thaw(map.place(traced.records)), { map.measure }),
  }, WeakForm) ---@type any
  linearise(form, results)
  form.shifted = {}
  for c, shift in ipairs(expr.thaw(map.place(traced.shifts))) do
    if expr.number(shift) ~= 0 then
      table.insert(form.factors, form:entry(form.factors, 4 * c - 3, 4 * c - 3) + shift * map.measure)
      form.shifted[c] = #form.factors
    end
  end
  form.factors_need_state = depend_on(form.factors, state)
  form.uses_position = depend_on(form.results, traced.position)
  form.linear = not form.factors_need_state and not traced.history[1] and is_homogeneous(results, state)
  local kept = traced.keep ~= "tangent" and traced.term == "volume" and not traced.fields
    and keep_state(traced, map, g.determinant)
  form.kept = kept and (traced.keep == "state" or #kept.values < #form.factors) and kept or nil
  return form
end

---@param field Field
---@return WeakForm block its derivative by itself, with any shift, which reads the same factors
function WeakForm:block(field)
  local count, first = 4 * field.components, 4 * field.first
  local traced = setmetatable({ components = field.components, fields = false }, { __index = self.traced })
  local entries = code.range(count, function(row)
    return code.range(count, function(column)
      return row == column and row % 4 == 0 and self.shifted[field.first + row // 4 + 1]
        or self.entries[first + row + 1][first + column + 1]
    end)
  end)
  local results = code.range(count, function() return 0 end)
  return setmetatable({ traced = traced, entries = entries, results = results, linear = false }, { __index = self })
end

---@param values Value[] of its inputs
---@return boolean[] over the state: whether they read it
function WeakForm:reads(values)
  return code.range(#self.results, function(k) return depend_on(values, { self.inputs[k + 1] }) end)
end

---@return boolean[] rows over the state: whether the derivative has an entry there
---@return boolean[] columns
function WeakForm:pattern()
  local rows, columns = {}, {}
  for row, entries in ipairs(self.entries) do
    for column, entry in ipairs(entries) do
      rows[row], columns[column] = rows[row] or entry ~= 0, columns[column] or entry ~= 0
    end
  end
  return rows, columns
end

---@param factors Value[]
---@param row integer
---@param column integer
---@return Value
function WeakForm:entry(factors, row, column)
  local f = self.entries[row][column]
  return f == 0 and 0 or f > 0 and factors[f] or -factors[-f]
end

---@param factors Value[]
---@param state Value[]
---@return Value[]
function WeakForm:multiply(factors, state)
  return code.range(#state, function(row)
    local sum = 0 ---@type Value
    for column, value in ipairs(state) do
      sum = sum + self:entry(factors, row + 1, column) * value
    end
    return sum
  end)
end

return WeakForm
