std = "lua54"
max_line_length = 120 -- templates hold lines of C with their substitutions

-- Case files declare their parameters with the one global that kerf gives them.
for _, cases in ipairs({ "apps/*/examples", "perf", "tests" }) do
  files[cases] = { read_globals = { "param" } }
end

-- What a physics file has beside Lua's own.
local of_physics = {
  "cofactor", "complex", "derivative", "determinant", "deviator", "dot", "frozen", "green_strain", "identity",
  "include", "inverse", "math.log1p", "math.tanh", "refuse", "root", "slope", "spectral", "spectral_sum", "table.keys",
  "math.expm1", "param", "tabulate", "tensor", "trace", "transpose", "volume_change",
}
for _, physics in ipairs({
  "apps/solid/examples", "perf", "runtime/examples", "templates/physics", "tests/apps/solid", "tests/runtime/operator",
}) do
  files[physics] = { read_globals = of_physics }
end
