/* Work that is recorded once and run many times. Tasks run in the order that they were added. */
#ifndef KERF_GRAPH_H
#define KERF_GRAPH_H

#include <kerf/array.h>

/* Where tasks come from and where they run. It is borrowed by all that is recorded with it. */
typedef struct {
  kerf_pool pool;
  kerf_device *device;
  const kerf_kernel *const *kernels; /* ending in NULL */
} kerf_context;

kerf_status kerf_context_kernel(const kerf_context *context, const char *name,
                                const kerf_kernel **kernel, kerf_error *error);

/* An empty graph is {0}. Its tasks lie in the context's pool. */
typedef struct {
  struct kerf_task *first, *last;
} kerf_graph;

typedef struct {
  const char *slot;
  kerf_array array;
} kerf_binding;

/* Adds a kernel's items [0, count). bindings end in a NULL name, and may name slots that the
 * kernel lacks. Each slot must get an array of its type and layout that is large enough. */
kerf_status kerf_graph_add(kerf_context *context, kerf_graph *graph, const char *kernel,
                           const kerf_binding *bindings, int64_t count, kerf_error *error);

/* Queues the tasks, and does not wait for them. */
kerf_status kerf_graph_run(const kerf_context *context, const kerf_graph *graph, kerf_error *error);

#endif
