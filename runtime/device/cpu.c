/* The processor as a device. Kernels run at once, on their own OpenMP loops. */
#include "adapter.h"
#include "runtime/base/host.h"

#include <errno.h>
#include <kerf/pool.h>
#include <kerf/system.h>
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

const bool kerf_adapter_is_host = true, kerf_adapter_performs = true;
const char kerf_adapter_runtime[] = "";

struct kerf_event {
  double seconds;
};

struct kerf_adapter {
  kerf_pool pool;
  unsigned earlier_mode;
  size_t large_buffers;
};

/* The leading edge of a wave is full of denormals, each of which costs some hundred cycles.
 * Threads that start later inherit the mode. */
static void set_denormal_mode(unsigned mode) {
#pragma omp parallel
  _mm_setcsr((_mm_getcsr() & ~(unsigned)FLUSH_DENORMALS) | mode);
}

kerf_status kerf_adapter_open(kerf_adapter **adapter, int turn, char name[KERF_DEVICE_NAME_SIZE],
                              kerf_error *error) {
  (void)turn;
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
  kerf_pool_release(&adapter->pool);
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

kerf_status kerf_adapter_copy(kerf_adapter *adapter, void *to, const void *from, size_t bytes,
                              bool to_host, kerf_error *error) {
  (void)to_host;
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

kerf_status kerf_adapter_stream(kerf_adapter *adapter, kerf_stream stream, kerf_error *error) {
  (void)stream;
  return kerf_adapter_wait(adapter, error);
}

void kerf_adapter_use(kerf_adapter *adapter, kerf_stream stream) {
  (void)adapter, (void)stream;
}

void *kerf_adapter_queue(const kerf_adapter *adapter) {
  (void)adapter;
  return NULL;
}

kerf_status kerf_adapter_perform(kerf_adapter *adapter, void (*run)(const void *task),
                                 const void *task, size_t size, kerf_error *error) {
  (void)size;
  run(task);
  return kerf_adapter_wait(adapter, error);
}

kerf_status kerf_adapter_pin(kerf_adapter *adapter, size_t bytes, void **memory,
                             kerf_error *error) {
  return (*memory = kerf_pool_take(&adapter->pool, bytes, 1, error)) ? KERF_OK : KERF_FAILURE;
}

kerf_status kerf_adapter_event(kerf_adapter *adapter, bool timed, kerf_event **event,
                               kerf_error *error) {
  (void)timed;
  KERF_TAKE(&adapter->pool, *event, 1, error);
  return KERF_OK;
}

kerf_status kerf_adapter_record(kerf_adapter *adapter, kerf_event *event, kerf_error *error) {
  event->seconds = kerf_clock_seconds();
  return kerf_adapter_wait(adapter, error);
}

kerf_status kerf_adapter_await(kerf_adapter *adapter, kerf_event *event, kerf_error *error) {
  (void)event;
  return kerf_adapter_wait(adapter, error);
}

kerf_status kerf_adapter_query(kerf_event *event, bool *passed, kerf_error *error) {
  (void)event, (void)error;
  *passed = true;
  return KERF_OK;
}

kerf_status kerf_adapter_elapsed(kerf_event *from, kerf_event *to, double *seconds,
                                 kerf_error *error) {
  (void)error;
  *seconds = to->seconds - from->seconds;
  return KERF_OK;
}

kerf_status kerf_adapter_capture(kerf_adapter *adapter, kerf_error *error) {
  (void)adapter;
  return KERF_FAIL(error, "a processor has no device graph to replay");
}

kerf_status kerf_adapter_node(kerf_adapter *adapter, kerf_node *node, kerf_error *error) {
  (void)node;
  return kerf_adapter_capture(adapter, error);
}

kerf_status kerf_adapter_captured(kerf_adapter *adapter, const kerf_wiring *wiring,
                                  kerf_replay **replay, kerf_error *error) {
  (void)wiring, (void)replay;
  return kerf_adapter_capture(adapter, error);
}

kerf_status kerf_adapter_replay(kerf_adapter *adapter, kerf_replay *replay, kerf_error *error) {
  (void)replay;
  return kerf_adapter_capture(adapter, error);
}
