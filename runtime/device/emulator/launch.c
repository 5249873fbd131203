/* The limits that hardware puts on a launch. */
#include "emulator.h"

#include <stdlib.h>

/* Of one multiprocessor, which sets aside some shared memory for each block. */
enum {
  RESIDENT_BLOCKS = 32,
  RESIDENT_THREADS = 2048,
  RESERVED_SHARED = 1 << 10,
  RESIDENT_SHARED = KERF_SHARED_LIMIT + RESERVED_SHARED
};

typedef struct allowance {
  struct allowance *next;
  kerf_emulator_kernel kernel;
  size_t shared_bytes;
} allowance;

static allowance *allowances;

static allowance *find_allowance(kerf_emulator_kernel kernel) {
  allowance *entry = allowances;
  while (entry && entry->kernel != kernel)
    entry = entry->next;
  return entry;
}

static size_t allowed_shared(kerf_emulator_kernel kernel) {
  const allowance *entry = find_allowance(kernel);
  return entry ? entry->shared_bytes : KERF_SHARED_DEFAULT_LIMIT;
}

cudaError_t kerf_emulator_allow_shared(kerf_emulator_kernel kernel, int bytes) {
  if (bytes < 0 || bytes > KERF_SHARED_LIMIT)
    return kerf_emulator_fail(cudaErrorInvalidValue,
                              "a block may have 0 to %d bytes of shared memory, not %d",
                              KERF_SHARED_LIMIT, bytes);
  allowance *entry = find_allowance(kernel);
  if (!entry) {
    entry = malloc(sizeof *entry);
    if (!entry)
      return kerf_emulator_fail(cudaErrorMemoryAllocation, "out of memory for an attribute");
    *entry = (allowance){.next = allowances, .kernel = kernel};
    allowances = entry;
  }
  entry->shared_bytes = (size_t)bytes;
  return kerf_emulator_fault();
}

static int smaller(int a, int b) {
  return a < b ? a : b;
}

cudaError_t kerf_emulator_occupancy(int *blocks, kerf_emulator_kernel kernel, int threads,
                                    size_t shared_bytes) {
  *blocks = 0;
  if (threads < 1)
    return kerf_emulator_fail(cudaErrorInvalidValue, "a block cannot have %d threads", threads);
  if (threads <= KERF_BLOCK_THREAD_LIMIT && shared_bytes <= allowed_shared(kernel))
    *blocks = smaller(smaller(RESIDENT_BLOCKS, RESIDENT_THREADS / threads),
                      RESIDENT_SHARED / ((int)shared_bytes + RESERVED_SHARED));
  return kerf_emulator_fault();
}

static cudaError_t check_shape(const kerf_emulator_launch *launch) {
  const unsigned *grid = launch->grid, *block = launch->block;
  if (grid[1] != 1 || grid[2] != 1 || block[1] != 1 || block[2] != 1)
    return kerf_emulator_fail(cudaErrorInvalidConfiguration,
                              "only grids and blocks of one dimension are emulated");
  if (grid[0] < 1 || grid[0] > INT32_MAX)
    return kerf_emulator_fail(cudaErrorInvalidConfiguration,
                              "a grid may have 1 to %d blocks, not %u", INT32_MAX, grid[0]);
  if (block[0] < 1 || block[0] > KERF_BLOCK_THREAD_LIMIT)
    return kerf_emulator_fail(cudaErrorInvalidConfiguration,
                              "a block may have 1 to %d threads, not %u", KERF_BLOCK_THREAD_LIMIT,
                              block[0]);
  return cudaSuccess;
}

/* A host address would work here, and fault on hardware. */
static cudaError_t check_pointers(const kerf_emulator_launch *launch) {
  for (int i = 0; i < KERF_EMULATOR_ARGUMENT_LIMIT; i++) {
    const union {
      uint64_t word;
      const void *address;
    } argument = {launch->arguments[i]};
    if ((launch->pointers >> i & 1) && argument.address &&
        kerf_memory_classify(argument.address, 0) == KERF_MEMORY_PAGEABLE)
      return kerf_emulator_fail(cudaErrorInvalidValue,
                                "argument %d of the kernel, %p, is not in device memory", i + 1,
                                argument.address);
  }
  return cudaSuccess;
}

static void run_launch(const void *launch) {
  kerf_grid_run(launch);
  kerf_memory_check_margins();
}

static cudaError_t enqueue(const kerf_emulator_launch *launch, cudaStream_t stream) {
  cudaError_t code = check_shape(launch);
  if (code == cudaSuccess)
    code = check_pointers(launch);
  return code == cudaSuccess ? kerf_stream_push(stream, run_launch, launch, sizeof *launch) : code;
}

cudaError_t kerf_emulator_enqueue(const kerf_emulator_launch *launch, cudaStream_t stream) {
  if (launch->shared_bytes > allowed_shared(launch->kernel))
    return kerf_emulator_fail(cudaErrorInvalidValue,
                              "the kernel may have %zu bytes of shared memory, not %zu; "
                              "cudaFuncSetAttribute raises that",
                              allowed_shared(launch->kernel), launch->shared_bytes);
  return enqueue(launch, stream);
}

cudaError_t kerf_emulator_enqueue_hip(const kerf_emulator_launch *launch, cudaStream_t stream) {
  if (launch->shared_bytes > KERF_LDS_LIMIT)
    return kerf_emulator_fail(cudaErrorInvalidValue, "a block may have %d bytes of LDS, not %zu",
                              KERF_LDS_LIMIT, launch->shared_bytes);
  if ((uint64_t)launch->grid[0] * launch->block[0] > UINT32_MAX)
    return kerf_emulator_fail(cudaErrorInvalidConfiguration,
                              "a grid may have %u threads, not %u blocks of %u", UINT32_MAX,
                              launch->grid[0], launch->block[0]);
  return enqueue(launch, stream);
}
