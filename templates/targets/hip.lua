-- AMD's CDNA 2 and 3. A compute unit has 64 KB of LDS and four SIMDs, each of which holds up to
-- eight waves and has 512 registers for each of 64 lanes.
local WAVE_WIDTH, SIMDS, SIMD_WAVES = 64, 4, 8

local INCLUDES = [[
#include <hip/hip_runtime.h>

#ifndef KERF_EMULATED
template <class... Parameters>
static hipError_t hipLaunchKernel(void (*kernel)(Parameters...), dim3 grid, dim3 block, void **arguments,
                                  size_t shared_bytes, hipStream_t stream) {
  return hipLaunchKernel((const void *)kernel, grid, block, arguments, shared_bytes, stream);
}
#endif]]

---@param architecture string gfx90a or gfx942
---@return Target
return function(architecture)
  return {
    extension = "hip",
    -- The hardware's atomic sums are "unsafe" only on fine-grained memory, which hipMalloc never gives.
    flags = "-std=c++17 -O3 -munsafe-fp-atomics --offload-arch=" .. architecture,
    includes = INCLUDES,
    constant = "static __device__ const",
    restrict = "__restrict__",
    api = "hip",
    processor_count = "hipDeviceAttributeMultiprocessorCount",
    wave_width = WAVE_WIDTH,
    shared_bytes = 64 * 1024,
    unasked_shared_bytes = 64 * 1024,
    small_cache = true,
    resident_waves = SIMDS * SIMD_WAVES,
    registers = SIMDS * WAVE_WIDTH * 512,
    occupancy_bound = function(threads, blocks)
      return math.min(SIMD_WAVES, math.ceil(blocks * math.ceil(threads / WAVE_WIDTH) / SIMDS))
    end,
    schedules = function() return { "thread" } end,
  }
end
