/* What operators and multigrid's transfers share. */
#ifndef RUNTIME_OPERATOR_BATCH_H
#define RUNTIME_OPERATOR_BATCH_H

#include <kerf/operator.h>

enum { KERF_CELL_NODE_LIMIT = 729 }; /* a hexahedron of order 8, the highest that has kernels */

/* The kernel NAMESUFFIX of an order. Of two precisions it takes `scalar`. */
kerf_status kerf_batch_find(const kerf_context *context, const char *name, const char *suffix,
                            int order, kerf_scalar scalar, const kerf_kernel **kernel,
                            kerf_error *error);

/* The kernel of a term's derivative. */
kerf_status kerf_batch_derivative(const kerf_operator *op, const kerf_batch *batch,
                                  const kerf_kernel **kernel, kerf_error *error);

/* Sorts the cells, and uploads the nodes that the kernel gathers from and scatters to. */
kerf_status kerf_batch_create(kerf_context *context, const kerf_kernel *kernel,
                              const kerf_numbering *from, const kerf_numbering *to,
                              kerf_batch *batch, kerf_error *error);

/* The same for a batch whose cells are sorted already. */
kerf_status kerf_batch_index(const kerf_context *context, const kerf_numbering *from,
                             kerf_batch *batch, kerf_error *error);

/* Gives a slot's components at one node of a cell. It is called from many threads. */
typedef void kerf_batch_values(const void *context, kerf_index cell, int node, double *values);

kerf_status kerf_batch_upload(const kerf_context *context, const kerf_batch *batch,
                              const kerf_slot *slot, kerf_batch_values *values, const void *self,
                              kerf_array *array, kerf_error *error);

/* The same into an array that it has made. */
kerf_status kerf_batch_refill(const kerf_context *context, const kerf_batch *batch,
                              kerf_batch_values *values, const void *self, kerf_array array,
                              kerf_error *error);

/* members.c. Some of a spec's cells, or of their sides. */
typedef struct {
  const kerf_operator_spec *spec;
  const kerf_index *items; /* NULL means 0 to count - 1 */
  kerf_index count;
  bool on_faces;
  bool deep; /* a side has all its cell's nodes, turned so that it is where the last coordinate is 0
              */
} kerf_members;

/* Their nodes, as of cells that no other rank shares. All the cells, with no list, borrow the
 * spec's numbering as it is. */
kerf_status kerf_members_number(kerf_pool *pool, const kerf_members *members,
                                kerf_numbering *numbering, kerf_error *error);

/* Their batch, with its coordinates and properties. */
kerf_status kerf_members_batch(kerf_context *context, const kerf_members *members,
                               const kerf_kernel *kernel, const kerf_numbering *numbering,
                               kerf_batch *batch, kerf_error *error);
kerf_status kerf_members_reload(const kerf_context *context, const kerf_members *members,
                                const kerf_batch *batch, kerf_error *error);

/* fields.c. The space of a kernel, and the indices of a batch that has several fields. */
kerf_status kerf_fields_space(kerf_context *context, const kerf_operator_spec *spec,
                              const kerf_kernel *kernel, kerf_space *space, kerf_error *error);
kerf_status kerf_fields_index(const kerf_space *space, const kerf_members *members,
                              kerf_batch *batch, kerf_error *error);

/* One kernel over a batch. */
typedef struct {
  const kerf_batch *batch;
  const kerf_kernel *kernel;
  kerf_array u, out, parameters;
} kerf_visit;

/* Records the ranges [first, end) of its coloring. */
kerf_status kerf_visit_record(kerf_context *context, kerf_graph *graph, const kerf_visit *visit,
                              int first, int end, kerf_error *error);

/* Records out = the sum over all ranks' cells and faces. The visits have one `out`, and the first
 * is to cells. Those with no kernel are passed over. */
kerf_status kerf_visit_all(const kerf_space *space, kerf_graph *graph, const kerf_visit *visits,
                           int count, kerf_error *error);

#endif
