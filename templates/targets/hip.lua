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

-- The instruction takes lane 16 t + g's entry as A[g][t] and its operand as B[t][g], and gives it
-- rows t, t + 4, t + 8 and t + 12 of column g. So the columns are cells, and each half is a product.
local MFMA = [[
static __device__ __forceinline__ void multiply_half(double *c, double x, double entry) {
#ifdef KERF_EMULATED
  kerf_emulate_mfma_f64_16x16x4(c, entry, x);
#else
  typedef double four __attribute__((ext_vector_type(4)));
  const four sums = __builtin_amdgcn_mfma_f64_16x16x4f64(entry, x, four{c[0], c[1], c[2], c[3]}, 0, 0, 0);
  for (int i = 0; i < 4; i++)
    c[i] = sums[i];
#endif
}

/* C += A B over a wave, for A of 16 x 4 and B of 4 x 32. */
static __device__ __forceinline__ void multiply(double (&c)[8], double x0, double x1, double entry) {
  multiply_half(c, x0, entry);
  multiply_half(c + 4, x1, entry);
}]]

---@type MatrixShape
local MATRIX_SHAPE = {
  cells = 16, cell = "lane % 16", node = "lane / 16", entry = function(lane) return lane % 16, lane // 16 end,
}

local STREAMING = [[
/* For values that are touched once. These cards get no hint, as none could be measured. */
#define load_once *
#define store_once(to, ...) (*(to) = __VA_ARGS__)]]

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
    matrix_instruction = MFMA,
    matrix_shape = MATRIX_SHAPE,
    streaming = STREAMING,
    schedules = { "tensor", "thread" },
  }
end
