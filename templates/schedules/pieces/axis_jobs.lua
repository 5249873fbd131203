-- Sum factorization of a kernel's passes, on a quadrilateral or hexahedron. Each matrix acts along one
-- axis, and a face's nodes are the ends of the lines along its axis. So the products fall into jobs:
-- what one line of one axis adds to one sum.
local Scope = require("schedules.pieces.scope")
local code = require("code")
local contract = require("kernels.pieces.contract")

local jobs = {}

---@alias JobInput { pass: integer, operand: integer, sign: integer, matrix: Matrix } operand is from 0

---@class Job
---@field sum integer from 0
---@field line? JobInput of the volume
---@field ends JobInput[] of both faces, or neither

---@param config Configuration
---@return Job[][] jobs by axis
function jobs.of(config)
  local by_axis, found = code.range(config.element.shape.dimension, function() return {} end), {}
  for p, pass in ipairs(config.kernel.passes) do
    for _, product in ipairs(pass.products) do
      for _, term in ipairs(product.terms) do
        local key = 4 * product.axis + term.sum
        if not found[key] then
          found[key] = { sum = term.sum - 1, ends = {} }
          table.insert(by_axis[product.axis], found[key])
        end
        local input = { pass = p, operand = term.operand - 1, sign = term.sign, matrix = product.matrix }
        if pass.face then
          found[key].ends[pass.face % 2 + 1] = input
        else
          found[key].line = input
        end
      end
    end
  end
  return by_axis
end

---How a schedule names what the jobs of one line read and write, in C.
---@class JobSpelling
---@field operand fun(input: JobInput, k: integer): string at node k of the line; k is 0 on a face
---@field result fun(job: Job, k: integer): string a statement with an @ for the value

---@param config Configuration
---@param type string
---@param list Job[] of one axis
---@param spell JobSpelling
---@return Loop
function jobs.trace(config, type, list, spell)
  local scope, n = Scope.new(type, config.single), config.order + 1
  local function load(input, k)
    local name = ("x%d_%d_%d"):format(input.pass, input.operand, k)
    return input.sign * scope:load(true, name, "%s", spell.operand(input, k))
  end
  for _, job in ipairs(list) do
    local terms, first, last = {}, table.unpack(job.ends)
    terms[1] = job.line and { matrix = job.line.matrix, x = code.range(n, function(k) return load(job.line, k) end) }
    terms[#terms + 1] = first and {
      matrix = code.range(n, function(k) return { first.matrix[k + 1][1], last.matrix[k + 1][1] } end),
      x = { load(first, 0), load(last, 0) },
    }
    for k, value in ipairs(contract.sum(terms)) do
      scope:emit(spell.result(job, k - 1), value)
    end
  end
  return scope:close()
end

---@param config Configuration
---@param type string
---@param matrix Matrix
---@return string definition the body of a function that multiplies the line from[k * in] into to[k * out]
---@return integer flops
function jobs.transform(config, type, matrix)
  local scope = Scope.new(type, config.single)
  local x = code.range(#matrix, function(k) return scope:load(true, "x" .. k, "from[%d * in]", k) end)
  for k, value in ipairs(contract.sum({ { matrix = matrix, x = x } })) do
    scope:emit(("to[%d * out] = @;"):format(k - 1), value)
  end
  local loop = scope:close()
  return table.concat(loop.body, "\n"), loop.flops(1)
end

return jobs
