-- The CEED benchmark problems.
local continuous = require("kernels.pieces.continuous")

local PROBLEMS = {
  { "mass", "the mass operator, with order + 2 Gauss points" },
  { "laplace", "the Laplacian, with order + 2 Gauss points" },
  { "laplace", "the Laplacian, with its nodes as points", rule = "lobatto", extra_points = 1 },
}

local entries = {} ---@type KernelEntry[]
for number = 1, 6 do
  local problem, copies = PROBLEMS[(number + 1) // 2], number % 2 == 1 and 1 or 3
  local family = continuous("bp" .. number, problem[2] .. (copies > 1 and ", on three components" or ""),
    "templates/physics/" .. problem[1] .. ".lua", {
      volume = require("physics." .. problem[1]).volume, copies = copies, rule = problem.rule,
      extra_points = problem.extra_points,
    })
  table.move(family, 1, #family, #entries + 1, entries)
end
return entries
