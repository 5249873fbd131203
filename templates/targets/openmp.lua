-- What all CPU targets share: C with the compiler's vector types, and OpenMP threads.

---@param vector_bytes integer
---@param vector_registers integer
---@param machine_flags string
---@return Target
return function(vector_bytes, vector_registers, machine_flags)
  return {
    extension = "c",
    flags = "-std=gnu11 -O2 -ffp-contract=fast -fopenmp " .. machine_flags,
    includes = "#include <omp.h>\n#include <stddef.h>",
    constant = "static const",
    restrict = "restrict",
    vector_bytes = vector_bytes,
    vector_registers = vector_registers,
    schedules = { "simd" },
    parallel_for = function(condition)
      return ("#pragma omp parallel for schedule(static) if (%s)"):format(condition)
    end,
  }
end
