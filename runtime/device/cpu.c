/* The processor as a device. Kernels run at once, on their own OpenMP loops. */
#include "adapter.h"
#include "host.h"

#include <errno.h>
#include <omp.h>
#include <pmmintrin.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
  PAGE = 4096,
  HUGE_PAGE = 2 << 20,
  /* Kernels stream through several buffers at one index. Sixteen steps of this size spread them
   * evenly over the sets of both a 4 KB way (L1) and a 128 KB way (L2). */
  STAGGER_STEP = 2 * PAGE + 5 * KERF_DEVICE_ALIGNMENT,
  STAGGER_COUNT = 16,
  FLUSH_DENORMALS = _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON
};

struct kerf_adapter {
  unsigned earlier_mode;
  size_t large_buffers;
};

/* The leading edge of a wave is full of denormals, each of which costs some hundred cycles.
 * Threads that start later inherit the mode. */
static void set_denormal_mode(unsigned mode) {
#pragma omp parallel
  _mm_setcsr((_mm_getcsr() & ~(unsigned)FLUSH_DENORMALS) | mode);
}

kerf_status kerf_adapter_open(kerf_adapter **adapter, char name[KERF_DEVICE_NAME_SIZE],
                              kerf_error *error) {
  *adapter = calloc(1, sizeof **adapter);
  if (!*adapter)
    return KERF_FAIL(error, "out of memory");
  (*adapter)->earlier_mode = _mm_getcsr() & FLUSH_DENORMALS;
  set_denormal_mode(FLUSH_DENORMALS);

  char processor[256];
  const int threads = omp_get_max_threads();
  kerf_host_processor(processor, sizeof processor);
  snprintf(name, KERF_DEVICE_NAME_SIZE, "%s, %d thread%s", processor, threads,
           threads == 1 ? "" : "s");
  return KERF_OK;
}

void kerf_adapter_close(kerf_adapter *adapter) {
  set_denormal_mode(adapter->earlier_mode);
  free(adapter);
}

kerf_status kerf_adapter_available(size_t *bytes, kerf_error *error) {
  (void)error;
  *bytes = kerf_host_available("");
  return KERF_OK;
}

/* Under the kernels' static schedule, so that each page lies next to the thread that will use it.
 */
static void touch_pages(char *memory, size_t bytes) {
#pragma omp parallel for schedule(static)
  for (size_t offset = 0; offset < bytes; offset += PAGE)
    memory[offset] = 0;
}

kerf_status kerf_adapter_allocate(kerf_adapter *adapter, kerf_allocation *allocation,
                                  kerf_error *error) {
  const int is_large = allocation->bytes >= STAGGER_COUNT * PAGE;
  const size_t stagger = is_large ? adapter->large_buffers++ % STAGGER_COUNT * STAGGER_STEP : 0;
  const size_t alignment = allocation->bytes >= HUGE_PAGE ? HUGE_PAGE : PAGE;
  const size_t used = (stagger + allocation->bytes + alignment - 1) / alignment * alignment;

  allocation->mapped_bytes = used + alignment - PAGE;
  char *mapping = mmap(NULL, allocation->mapped_bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED)
    return KERF_FAIL(error, "%s", strerror(errno));
  char *start = mapping + (-(uintptr_t)mapping & (alignment - 1));
  if (alignment == HUGE_PAGE)
    madvise(start, used, MADV_HUGEPAGE); /* only advice: small pages work too */
  touch_pages(start, used);
  allocation->mapping = mapping;
  allocation->memory = start + stagger;
  return KERF_OK;
}

void kerf_adapter_free(const kerf_allocation *allocation) {
  munmap(allocation->mapping, allocation->mapped_bytes);
}

kerf_status kerf_adapter_upload(kerf_adapter *adapter, void *to, const void *from, size_t bytes,
                                kerf_error *error) {
  (void)adapter, (void)error;
  if (bytes <= HUGE_PAGE) {
    memcpy(to, from, bytes);
    return KERF_OK;
  }
#pragma omp parallel for schedule(static)
  for (size_t offset = 0; offset < bytes; offset += HUGE_PAGE)
    memcpy((char *)to + offset, (const char *)from + offset,
           bytes - offset < HUGE_PAGE ? bytes - offset : HUGE_PAGE);
  return KERF_OK;
}

kerf_status kerf_adapter_download(kerf_adapter *adapter, void *to, const void *from, size_t bytes,
                                  kerf_error *error) {
  return kerf_adapter_upload(adapter, to, from, bytes, error);
}

kerf_status kerf_adapter_launch(kerf_adapter *adapter, const kerf_kernel *kernel,
                                void *const *slots, int64_t begin, int64_t end, kerf_error *error) {
  (void)adapter;
  const int code = kernel->launch(slots, begin, end, NULL);
  return code == 0 ? KERF_OK : KERF_FAIL(error, "it returned the code %d", code);
}

kerf_status kerf_adapter_wait(kerf_adapter *adapter, kerf_error *error) {
  (void)adapter, (void)error;
  return KERF_OK;
}
