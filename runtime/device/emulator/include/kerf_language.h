/* What the languages of CUDA and HIP share, for a C++ compiler. Grids and blocks have one
 * dimension, and shared memory is the one dynamic array kerf_shared. Define
 * KERF_EMULATED_WAVE_WIDTH first. */
#ifndef KERF_EMULATOR_LANGUAGE_H
#define KERF_EMULATOR_LANGUAGE_H

#include "kerf_emulator.h"

#define KERF_EMULATED 1

#ifdef __cplusplus

#include <math.h>
#include <string.h>
#include <type_traits>
#include <utility>

#define __global__
#define __host__
#define __device__
#define __constant__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))

/* These turn the declaration of kerf_shared into that of a pointer to an array, so that each launch
 * can put its end against a guard page. */
#define __shared__ __thread
#define kerf_shared (*kerf_emulator_shared)

static const int warpSize = KERF_EMULATED_WAVE_WIDTH;

struct dim3 {
  unsigned x, y, z;
  dim3(unsigned nx = 1, unsigned ny = 1, unsigned nz = 1) : x(nx), y(ny), z(nz) {}
};

namespace kerf_emulator {

template <class T> struct [[gnu::may_alias, gnu::aligned(2 * sizeof(T))]] pair {
  T x, y;
};
template <class T> struct [[gnu::may_alias, gnu::aligned(4 * sizeof(T))]] quad {
  T x, y, z, w;
};

template <class T> static inline T *aligned(T *address, int line) {
  uintptr_t bits = reinterpret_cast<uintptr_t>(address);
  __asm__("" : "+r"(bits)); /* or the compiler would take the alignment from the type */
  if (bits % alignof(T) != 0)
    kerf_emulator_trap(cudaErrorMisalignedAddress, line, "uses a misaligned address");
  return address;
}

template <class T> static inline T from_word(uint64_t word) {
  T value;
  memcpy(&value, &word, sizeof value);
  return value;
}

template <class T> static inline uint64_t to_word(const void *value) {
  static_assert(sizeof(T) <= sizeof(uint64_t), "the emulator passes values of up to 8 bytes");
  uint64_t word = 0;
  memcpy(&word, value, sizeof(T));
  return word;
}

template <class T> static inline T shuffle(T value, unsigned source, int line) {
  kerf_shuffle_operands operands = {to_word<T>(&value), 0, source};
  kerf_emulator_meet(KERF_MEET_SHUFFLE, line, &operands);
  return from_word<T>(operands.received);
}

static inline unsigned lane_in_group(int source, int width) {
  return threadIdx.x % warpSize / width * width + (source & (width - 1));
}

/* A lane reads from its own group of `width` lanes or an earlier one; else it keeps its value. */
static inline unsigned flipped_lane(int flips, int width) {
  const unsigned lane = threadIdx.x % warpSize, source = (lane ^ flips) % warpSize;
  return source / width > lane / width ? lane : source;
}

template <class... Parameters, size_t... I>
static kerf_emulator_launch bind(void (*kernel)(Parameters...), void **arguments,
                                 std::index_sequence<I...>) {
  kerf_emulator_launch launch = {};
  launch.kernel = reinterpret_cast<kerf_emulator_kernel>(kernel);
  launch.call = [](kerf_emulator_kernel erased, [[maybe_unused]] const uint64_t *words) {
    reinterpret_cast<void (*)(Parameters...)>(erased)(from_word<Parameters>(words[I])...);
  };
  ((launch.arguments[I] = to_word<Parameters>(arguments[I])), ...);
  launch.pointers = (0 | ... | (uint64_t{std::is_pointer_v<Parameters>} << I));
  (void)arguments;
  return launch;
}

template <class... Parameters>
static kerf_emulator_launch describe(void (*kernel)(Parameters...), dim3 grid, dim3 block,
                                     void **arguments, size_t shared_bytes) {
  static_assert(sizeof...(Parameters) <= KERF_EMULATOR_ARGUMENT_LIMIT, "too many arguments");
  kerf_emulator_launch launch = bind(kernel, arguments, std::index_sequence_for<Parameters...>{});
  memcpy(launch.grid, &grid, sizeof launch.grid);
  memcpy(launch.block, &block, sizeof launch.block);
  launch.wave_width = warpSize;
  launch.shared_bytes = shared_bytes;
  return launch;
}

} // namespace kerf_emulator

using double2 = kerf_emulator::pair<double>;
using float2 = kerf_emulator::pair<float>;
using int2 = kerf_emulator::pair<int>;
using float4 = kerf_emulator::quad<float>;
using int4 = kerf_emulator::quad<int>;

static inline double2 make_double2(double x, double y) {
  return {x, y};
}
static inline float2 make_float2(float x, float y) {
  return {x, y};
}
static inline int2 make_int2(int x, int y) {
  return {x, y};
}
static inline float4 make_float4(float x, float y, float z, float w) {
  return {x, y, z, w};
}
static inline int4 make_int4(int x, int y, int z, int w) {
  return {x, y, z, w};
}

/* As on the device, a NaN loses to a number. */
template <class A, class B, class T = std::common_type_t<A, B>> static inline T min(A a, B b) {
  return T(a) < T(b) || isnan(b) ? T(a) : T(b);
}
template <class A, class B, class T = std::common_type_t<A, B>> static inline T max(A a, B b) {
  return T(a) > T(b) || isnan(b) ? T(a) : T(b);
}

/* Cache hints change no value. */
template <class T> static inline T __ldg(const T *address, int line = __builtin_LINE()) {
  return *kerf_emulator::aligned(address, line);
}

/* Blocks run on several host threads. */
template <class T> static inline T atomicAdd(T *address, T value) {
  T old, sum;
  __atomic_load(address, &old, __ATOMIC_RELAXED);
  do
    sum = old + value;
  while (!__atomic_compare_exchange(address, &old, &sum, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
  return old;
}

static inline void __syncthreads(int line = __builtin_LINE()) {
  kerf_emulator_meet(KERF_MEET_BLOCK_BARRIER, line, nullptr);
}

#endif
#endif
