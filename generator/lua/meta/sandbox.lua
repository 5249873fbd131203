---@meta sandbox_globals
-- What sandbox.lua gives the files of templates/physics that run as physics files.
-- luacheck: ignore

---@type Tensor3
identity = {}

---@type fun(A: Tensor3): Tensor3
cofactor, deviator, green_strain, inverse, transpose = nil, nil, nil, nil, nil

---@type fun(A: Tensor3): Value
determinant, trace, volume_change = nil, nil, nil

---@param entries any
---@return Tensor3
function tensor(entries) end

---@param a any
---@param b any
---@return any
function dot(a, b) end

---@param of Value
---@param by any
---@return any
function derivative(of, by) end

---@param value any
---@return any
function frozen(value) end

---@param f function
---@param x Value
---@return any
function slope(f, x) end

---@param f function
---@param guess Value
---@return Value
function root(f, guess) end

---@param f fun(x: Value[]): Value[]
---@param rows number[][]
---@return number[][]
function tabulate(f, rows) end

---@param A Tensor3
---@param f function
---@return Tensor3
function spectral(A, f) end

---@param A Tensor3
---@param f function
---@return Value
function spectral_sum(A, f) end

---@param name string
---@param text? string
---@return any
function include(name, text) end

---@param message string
function refuse(message) end

---@param condition Value
---@param positive Value
---@param otherwise Value
---@return any
function select(condition, positive, otherwise) end

---@param given table
---@return string[]
function table.keys(given) end

---@param x any
---@return any
function math.log1p(x) end

---@param x any
---@return any
function math.expm1(x) end
