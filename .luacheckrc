std = "lua54"
max_line_length = 120 -- templates hold lines of C with their substitutions

-- Case files declare their parameters with the one global that kerf gives them.
for _, cases in ipairs({ "apps/*/examples", "perf", "tests" }) do
  files[cases] = { read_globals = { "param" } }
end

-- What a physics file has beside Lua's own.
for _, physics in ipairs({ "perf/robin.lua", "runtime/examples", "tests/runtime/operator" }) do
  files[physics] = { read_globals = { "complex", "derivative", "dot", "math.log1p", "math.tanh" } }
end
