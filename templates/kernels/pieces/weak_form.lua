-- A traced physics pulled back to the reference cell, and its linearisation.
local code = require("code")
local expr = require("expr")

---A cell's map at one point: adjugate[i][d] / determinant is d(reference i) / d(x d). On a face, adjugate[1] is
---the outward unit normal, and the determinant the ratio of the areas.
---@alias Geometry { adjugate: Value[][], determinant: Value, weight: Value, position: Value[] }

---@class WeakForm
---@field traced Traced
---@field inputs Expr[] the state by reference derivatives, and then the rest
---@field results Value[] over the state, times the point's weight
---@field factors Value[] the distinct entries of d results / d state
---@field entries integer[][] [result][state]: a factor, negated if negative, or 0
---@field linear boolean results = entries * state
---@field factors_need_state boolean
---@field uses_position boolean
local WeakForm = {}
WeakForm.__index = WeakForm

---@param state Value[]
---@param g Geometry
---@param parameters Value[] and then the properties
---@return Value[] in the order of a form's inputs
local function join(state, g, parameters)
  local list = { table.unpack(state) }
  local A = g.adjugate
  for _, more in ipairs({ A[1], A[2], A[3], { g.determinant, g.weight }, g.position, parameters }) do
    table.move(more, 1, #more, #list + 1, list)
  end
  return list
end

---@param traced Traced
---@param state Value[]
---@param g Geometry
---@return Value[]
local function pull_back(traced, state, g)
  local inverse, A = 1 / g.determinant, code.range(3, function(i)
    return code.range(3, function(d) return math.max(i, d) < traced.dimension and g.adjugate[i + 1][d + 1] or 0 end)
  end)
  local physical = code.range(#state, function(k)
    local first, d = k - k % 4 + 1, k % 4
    return d == 0 and state[first]
      or (A[1][d] * state[first + 1] + A[2][d] * state[first + 2] + A[3][d] * state[first + 3]) * inverse
  end)
  local f = expr.substitute(expr.substitute(traced.results, traced.normal, A[1]), traced.state, physical)
  return code.range(#state, function(k)
    local first, i = k - k % 4 + 1, k % 4
    return i == 0 and f[first] * (g.weight * g.determinant)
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

---Symmetry makes entries equal that were reached by different routes, which their fingerprints show.
---Those are taken along a symbol, since constants would round as they fold.
---@param form WeakForm
local function linearise(form)
  local count, seen = #form.results, { [0] = 0 }
  form.entries = code.range(count, function() return {} end)
  for column = 1, count do
    local by = { form.inputs[column] }
    local slopes = expr.forward(form.results, by, { 1 })
    for row, mark in ipairs(expr.fingerprints(expr.forward(form.results, by, { expr.symbol("unit", true) }))) do
      if not seen[mark] then
        table.insert(form.factors, slopes[row])
        seen[mark], seen[-mark] = #form.factors, -#form.factors
      end
      form.entries[row][column] = seen[mark]
    end
  end
end

---@param results Value[]
---@param state Expr[]
---@return boolean whether they are their derivative times the state, with no source and no jump
local function is_homogeneous(results, state)
  return table.concat(expr.fingerprints(results), " ")
    == table.concat(expr.fingerprints(expr.forward(results, state, state)), " ")
end

---@param traced Traced
---@return WeakForm
function WeakForm.new(traced)
  local function symbols(name, count)
    return code.range(count, function(i) return expr.symbol(name .. i, true) end)
  end
  local state, g = symbols("reference", #traced.state), {
    adjugate = code.range(3, function(i) return symbols("adjugate" .. i, 3) end),
    determinant = expr.symbol("determinant", true), weight = expr.symbol("weight", true), position = traced.position,
  }
  local given = table.move(traced.properties, 1, #traced.properties, #traced.parameters + 1,
    { table.unpack(traced.parameters) })
  local form = setmetatable({
    traced = traced, inputs = join(state, g, given), results = pull_back(traced, state, g), factors = {},
  }, WeakForm) ---@type any
  linearise(form)
  form.factors_need_state = depend_on(form.factors, state)
  form.uses_position = depend_on(form.results, traced.position)
  form.linear = not form.factors_need_state and is_homogeneous(form.results, state)
  return form
end

---@param what "results"|"factors"
---@param state Value[]
---@param geometry Geometry
---@param parameters Value[]
---@return Value[]
function WeakForm:at(what, state, geometry, parameters)
  return expr.substitute(self[what], self.inputs, join(state, geometry, parameters))
end

---@param what "results"|"factors"
---@return boolean[] over the state: whether they read it
function WeakForm:reads(what)
  return code.range(#self.results, function(k) return depend_on(self[what], { self.inputs[k + 1] }) end)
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
