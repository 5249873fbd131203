-- NVIDIA cards. Under KERF_EMULATED the same text calls the emulator in place of inline PTX.

-- Shared memory that a block may ask for, in KB, on the cards with fast fp64 matrix cores.
local MATRIX_CARDS = { [80] = 163, [90] = 227, [100] = 227 }

-- Lane 4 g + t gives a0 = A[g][t], a1 = A[g + 8][t] and b = B[t][g], and keeps columns 2 t and
-- 2 t + 1 of rows g and g + 8.
local M16N8K4 = [[
/* C += A B over a wave, for A of 16 x 4 and B of 4 x 8. */
static __device__ __forceinline__ void multiply(double (&c)[4], double a0, double a1, double b) {
#ifdef KERF_EMULATED
  kerf_emulate_mma_m16n8k4(c, a0, a1, b);
#else
  asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
               : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3]) : "d"(a0), "d"(a1), "d"(b));
#endif
}]]

local M8N8K4 = [[
static __device__ __forceinline__ void multiply_half(double *c, double a, double b) {
#ifdef KERF_EMULATED
  kerf_emulate_mma_m8n8k4(c, a, b);
#else
  asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
               : "+d"(c[0]), "+d"(c[1]) : "d"(a), "d"(b));
#endif
}

/* C += A B over a wave, for A of 16 x 4 and B of 4 x 8. */
static __device__ __forceinline__ void multiply(double (&c)[4], double a0, double a1, double b) {
  multiply_half(c, a0, b);
  multiply_half(c + 2, a1, b);
}]]

-- Columns are dealt so that a lane gets back node t of each of the panel's two groups.
---@type MatrixShape
local MATRIX_SHAPE = {
  cells = 8, cell = "lane / 4", node = "lane % 4",
  entry = function(lane) return lane // 8 + lane // 4 % 2 * 4, lane % 4 end,
}

local STREAMING = [=[
/* For values that are touched once, and should be the first to leave the caches. */
#ifdef KERF_EMULATED
#define load_once *
#else
[[maybe_unused]] static __device__ __forceinline__ double load_once(const double *from) {
  double value;
  asm("ld.global.cs.nc.f64 %0, [%1];" : "=d"(value) : "l"(from));
  return value;
}
[[maybe_unused]] static __device__ __forceinline__ double2 load_once(const double2 *from) {
  double2 value;
  asm("ld.global.cs.nc.v2.f64 {%0,%1}, [%2];" : "=d"(value.x), "=d"(value.y) : "l"(from));
  return value;
}
[[maybe_unused]] static __device__ __forceinline__ float load_once(const float *from) {
  float value;
  asm("ld.global.cs.nc.f32 %0, [%1];" : "=f"(value) : "l"(from));
  return value;
}
[[maybe_unused]] static __device__ __forceinline__ float2 load_once(const float2 *from) {
  float2 value;
  asm("ld.global.cs.nc.v2.f32 {%0,%1}, [%2];" : "=f"(value.x), "=f"(value.y) : "l"(from));
  return value;
}
#endif
#define store_once __stcs

/* A whole wave asks for these bytes in the last cache. */
[[maybe_unused]] static __device__ __forceinline__ void prefetch(const void *from, int bytes, int lane) {
#if __CUDA_ARCH__ >= 900
  if (lane == 0)
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" : : "l"(from), "r"(bytes));
#elif defined __CUDA_ARCH__
  for (int at = 128 * lane; at < bytes; at += 128 * 32)
    asm volatile("prefetch.global.L2 [%0];" : : "l"((const char *)from + at));
#endif
}]=]

local FETCH_LINE = [=[
/* Asks for the line of this address in the last cache. */
[[maybe_unused]] static __device__ __forceinline__ void fetch_line(const void *from) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" : : "l"(from));
#endif
}]=]

---@param architecture string such as sm_90
---@return Target
return function(architecture)
  local capability = tonumber(architecture:match("%d+"))
  return {
    extension = "cu",
    flags = "-std=c++17 -O3 -lineinfo -arch=" .. architecture,
    includes = "#include <cuda_runtime.h>",
    constant = "static __device__ const",
    restrict = "__restrict__",
    api = "cuda",
    processor_count = "cudaDevAttrMultiProcessorCount",
    wave_width = 32,
    shared_bytes = 1024 * (MATRIX_CARDS[capability] or capability >= 80 and 99 or 48),
    unasked_shared_bytes = 48 * 1024,
    resident_waves = MATRIX_CARDS[capability] and 64 or capability == 75 and 32 or 48,
    registers = 65536,
    occupancy_bound = function(_, blocks) return blocks end,
    matrix_instruction = capability >= 90 and M16N8K4 or M8N8K4,
    matrix_shape = MATRIX_SHAPE,
    streaming = STREAMING,
    fetch_line = FETCH_LINE,
    schedules = MATRIX_CARDS[capability] and { "tensor", "thread" }
      or { "thread", capability >= 80 and "tensor" or nil },
  }
end
