/* Work that is recorded once and run many times: kernels, dense products, copies, messages and
 * calls on the host.
 *
 * A task follows every earlier one that writes what it touches, or touches what it writes. Tasks
 * that share nothing may run in any order, or at once. Whole graphs run in the order of the calls.
 */
#ifndef KERF_GRAPH_H
#define KERF_GRAPH_H

#include <kerf/array.h>
#include <kerf/text.h>

typedef enum {
  KERF_REPLAY,   /* as KERF_STREAMS, with each run of device tasks replayed as a device graph */
  KERF_STREAMS,  /* each task as soon as it may, on two streams with events between them */
  KERF_IN_ORDER, /* as recorded, on one stream */
  KERF_SHUFFLED  /* in a random legal order, to test the edges */
} kerf_executor;

/* Where tasks come from and where they run. It is borrowed by all that is recorded with it. */
typedef struct {
  kerf_pool pool;
  kerf_device *device;
  const kerf_kernel *const *kernels; /* ending in NULL */
  kerf_executor executor;            /* set before the first graph runs */
  uint64_t seed;                     /* of KERF_SHUFFLED */
  /* While this is set, each run is waited for, and appends a comma and a Chrome trace event for
   * each task, at times from `epoch` on kerf_clock_seconds. */
  kerf_text *timeline;
  double epoch;
  int halo_count;                /* made so far, which keeps their messages apart */
  kerf_array sizes;              /* room for kerf_context_sizes */
  struct kerf_vendor_blas *blas; /* from the first product on a GPU */
  /* How often CG, GMRES or a smoother has failed by its numbers: it broke down, or did not
   * converge. All ranks fail so together, and may go on with another matrix. */
  int breakdowns;
} kerf_context;

kerf_status kerf_context_kernel(const kerf_context *context, const char *name,
                                const kerf_kernel **kernel, kerf_error *error);

/* A few 64-bit numbers on the device, for a kernel to read. Many share one allocation. */
kerf_status kerf_context_sizes(kerf_context *context, const int64_t *sizes, int count,
                               kerf_array *array, kerf_error *error);

/* An empty graph is {0}. It lies in the context's pool, and takes no more tasks once it has run. */
typedef struct {
  struct kerf_plan *plan;
  bool wide;
} kerf_graph;

/* Lets the graph's independent device tasks run side by side, which pays when each fills little of
 * the device. KERF_STREAMS then spreads those that are not urgent over 16 streams, and KERF_REPLAY
 * gives the nodes of a device graph the tasks' own edges; only a message or call that a task
 * follows or precedes splits that graph. The other executors, and a processor, are not affected.
 * Call it at any time before the graph is prepared or run. */
void kerf_graph_widen(kerf_graph *graph);

typedef struct {
  const char *slot;
  kerf_array array;
} kerf_binding;

/* A kernel may read all of each array that it is given, so give no more than it needs. It writes
 * only its range of an array that has a layout. */
typedef struct {
  const char *kernel; /* of several with this name, the one that the arrays fit */
  /* These end in a NULL name, and may name slots that the kernel lacks. Each slot must get an array
   * of its type and layout that is large enough. */
  const kerf_binding *bindings;
  int64_t begin, end; /* an empty range adds no task */
  const char *label;  /* borrowed; NULL for the kernel's name */
  /* On the stream of high priority, and before any later kernel that is not, since that one might
   * hold the whole device. */
  bool urgent;
} kerf_launch;

kerf_status kerf_graph_launch(kerf_context *context, kerf_graph *graph, kerf_launch launch,
                              kerf_error *error);

/* The same for the items [0, count). */
kerf_status kerf_graph_add(kerf_context *context, kerf_graph *graph, const char *kernel,
                           const kerf_binding *bindings, int64_t count, kerf_error *error);

/* out = factor left right, where all three are stored by rows. The factors are both fp64, fp32 or
 * fp16, and the sums fp64 or else fp32. */
typedef struct {
  kerf_array left, right, out;
  int64_t rows, depth, columns; /* out is rows x columns, and right is depth x columns */
  int64_t stride;               /* from one row of left to the next */
  double factor;
  bool adds; /* to what out holds */
  bool tf32; /* the entries have only 11 significant bits, so that tensor cores may take them */
} kerf_product;

/* By cuBLAS, rocBLAS or the host's BLAS, which the program must link. Not in a wide graph. */
kerf_status kerf_graph_product(kerf_context *context, kerf_graph *graph, kerf_product product,
                               kerf_error *error);

/* An urgent copy between arrays of one size, one of which is pinned on the host. */
kerf_status kerf_graph_copy(kerf_context *context, kerf_graph *graph, kerf_array to,
                            kerf_array from, bool to_host, kerf_error *error);

/* One of the arrays is empty, for a message that does not block; or neither, for a blocking swap.
 * Swaps keep their order. */
typedef struct {
  int peer, tag;
  kerf_array sent, received;
} kerf_message;

kerf_status kerf_graph_message(kerf_context *context, kerf_graph *graph, kerf_message message,
                               kerf_error *error);

/* Work on the host, which may be collective: it follows all earlier messages and calls. It is given
 * arrays on the host, reads `in` and fills `out`. The two may be the same. */
typedef struct {
  const char *label;
  kerf_status (*run)(const void *self, kerf_array in, kerf_array out, kerf_error *error);
  const void *self;
  kerf_array in, out; /* on the device */
} kerf_call;

kerf_status kerf_graph_call(kerf_context *context, kerf_graph *graph, kerf_call call,
                            kerf_error *error);

/* Two stages of what the first run would otherwise do, to pay for them or time them apart. The
 * first finds the edges. The second does that if the executor needs them, makes the streams and
 * events, and instantiates the device graphs. Neither runs a task, and none may be added after. */
kerf_status kerf_graph_link(const kerf_graph *graph, kerf_error *error);
kerf_status kerf_graph_prepare(const kerf_context *context, const kerf_graph *graph,
                               kerf_error *error);

/* Returns once the messages and calls are complete and the other tasks are queued. */
kerf_status kerf_graph_run(const kerf_context *context, const kerf_graph *graph, kerf_error *error);

/* Appends the tasks, and the edges that no others imply, as Graphviz text. */
kerf_status kerf_graph_describe(const kerf_graph *graph, kerf_text *text, kerf_error *error);

#endif
