/* Emulated device memory: closed to the host, guarded at both ends, and born full of NaN. */
#include "emulator.h"
#include "runtime/base/host.h"

#include <hip/hip_runtime_api.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Alignment leaves a margin between an allocation and its guard, which must stay poisoned. */
enum { PAGE = 4096, GUARD = 256 * PAGE, ALIGNMENT = 256 };

typedef struct region {
  struct region *next;
  kerf_memory_kind kind;
  unsigned char *start, *mapping_end;
  size_t bytes;
} region;

static region *regions;

static size_t round_up(size_t bytes, size_t multiple) {
  return (bytes + multiple - 1) / multiple * multiple;
}

unsigned char *kerf_guarded_map(size_t bytes) {
  const size_t inner = round_up(bytes, PAGE), outer = GUARD + inner + GUARD;
  unsigned char *mapping =
      mmap(NULL, outer, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED)
    return NULL;
  if (mprotect(mapping + GUARD, inner, PROT_READ | PROT_WRITE) == 0)
    return mapping + GUARD + inner;
  munmap(mapping, outer);
  return NULL;
}

bool kerf_is_poison(const unsigned char *memory, size_t bytes) {
  return bytes == 0 || (memory[0] == KERF_POISON && memcmp(memory, memory + 1, bytes - 1) == 0);
}

static unsigned char *mapping_start(const region *entry) {
  return entry->mapping_end - round_up(entry->bytes, PAGE);
}

static void expose(const region *entry, bool exposed) {
  if (entry->kind == KERF_MEMORY_DEVICE &&
      mprotect(mapping_start(entry), round_up(entry->bytes, PAGE),
               exposed ? PROT_READ | PROT_WRITE : PROT_NONE) != 0)
    kerf_emulator_fail(cudaErrorLaunchFailure, "cannot change the protection of device memory");
}

void kerf_memory_expose(bool exposed) {
  for (const region *entry = regions; entry; entry = entry->next)
    expose(entry, exposed);
}

void kerf_memory_check_margins(void) {
  for (const region *entry = regions; entry; entry = entry->next) {
    const unsigned char *first = mapping_start(entry), *end = entry->start + entry->bytes;
    const bool before = !kerf_is_poison(first, (size_t)(entry->start - first));
    if (before || !kerf_is_poison(end, (size_t)(entry->mapping_end - end)))
      kerf_emulator_fail(cudaErrorIllegalAddress, "a kernel wrote %s of an allocation of %zu bytes",
                         before ? "before the start" : "past the end", entry->bytes);
  }
}

kerf_memory_kind kerf_memory_classify(const void *memory, size_t bytes) {
  for (const region *entry = regions; entry; entry = entry->next) {
    const size_t offset = (uintptr_t)memory - (uintptr_t)entry->start;
    if (offset <= entry->bytes && bytes <= entry->bytes - offset)
      return entry->kind;
  }
  return KERF_MEMORY_PAGEABLE;
}

static cudaError_t allocate(kerf_memory_kind kind, void **memory, size_t bytes) {
  *memory = NULL;
  if (bytes == 0 || kerf_emulator_fault() != cudaSuccess)
    return kerf_emulator_fault();
  region *entry = malloc(sizeof *entry);
  unsigned char *end = entry && bytes <= kerf_host_available("") ? kerf_guarded_map(bytes) : NULL;
  if (!end) {
    free(entry);
    return kerf_emulator_fail(cudaErrorMemoryAllocation, "out of memory for %zu bytes", bytes);
  }
  *entry = (region){regions, kind, end - round_up(bytes, ALIGNMENT), end, bytes};
  regions = entry;
  memset(mapping_start(entry), KERF_POISON, round_up(bytes, PAGE));
  expose(entry, false);
  *memory = entry->start;
  return kerf_emulator_fault();
}

static cudaError_t release(kerf_memory_kind kind, const void *memory) {
  const cudaError_t code = cudaDeviceSynchronize();
  if (!memory)
    return code;
  region **link = &regions;
  while (*link && ((*link)->start != memory || (*link)->kind != kind))
    link = &(*link)->next;
  region *entry = *link;
  if (!entry)
    return kerf_emulator_fail(cudaErrorInvalidValue, "cannot free %p: no such allocation", memory);
  *link = entry->next;
  munmap(mapping_start(entry) - GUARD, GUARD + round_up(entry->bytes, PAGE) + GUARD);
  free(entry);
  return code;
}

cudaError_t cudaMalloc(void **memory, size_t bytes) {
  return allocate(KERF_MEMORY_DEVICE, memory, bytes);
}

cudaError_t cudaMallocHost(void **memory, size_t bytes) {
  return allocate(KERF_MEMORY_PINNED, memory, bytes);
}

hipError_t hipHostMalloc(void **memory, size_t bytes, unsigned flags) {
  if (flags != hipHostMallocDefault)
    return kerf_emulator_fail(cudaErrorInvalidValue, "the flags of pinned memory are not emulated");
  return allocate(KERF_MEMORY_PINNED, memory, bytes);
}

cudaError_t cudaFree(void *memory) {
  return release(KERF_MEMORY_DEVICE, memory);
}

cudaError_t cudaFreeHost(void *memory) {
  return release(KERF_MEMORY_PINNED, memory);
}

cudaError_t cudaMemGetInfo(size_t *available, size_t *total) {
  *available = kerf_host_available("");
  *total = (size_t)sysconf(_SC_PHYS_PAGES) * PAGE;
  return kerf_emulator_fault();
}
