/* The sparse matrix of an operator's derivative, assembled on the device by tasks of a graph. It
 * uses the kernels NAME_matrix and `collect`, or for a complex physics `collect_complex`; with
 * terms on sides, NAME_boundary_matrix too. */
#ifndef KERF_ASSEMBLY_H
#define KERF_ASSEMBLY_H

#include <kerf/operator.h>

typedef enum {
  KERF_TERM_CELLS, /* the physics' volume term, on a sub-domain */
  KERF_TERM_SIDES, /* its boundary term: a Robin or absorbing condition */
  KERF_TERM_FIXED  /* a Dirichlet condition: the rows and columns of the sides' nodes are the
                      identity's */
} kerf_term_kind;

/* One workload. Every rank lists the same kinds in the same order, each with its own members. */
typedef struct {
  kerf_term_kind kind;
  kerf_index count;
  /* Cells; or sides, as in kerf_operator_spec. NULL means 0 to count - 1. */
  const kerf_index *members;
  const char *label; /* of its tasks, or NULL; borrowed */
} kerf_term;

/* It lies in the context's pool and on its device, and borrows the operator, whose parameters it
 * reads. Each row belongs to one term, whose task alone writes it: the first fixed term that has
 * its node, or else the first on sides, or else the first on cells. Other rows are empty. The rows
 * of a term lie together. */
typedef struct {
  const kerf_operator *op;
  /* This rank's cells' part of the matrix, with no values. An entry is the sum of the ranks' parts,
   * but for the 1 of a fixed row, which each rank that has the node holds. */
  kerf_matrix pattern;
  bool *fixed;       /* [node] */
  int64_t *places;   /* [row]: its first entry in `values` */
  kerf_array values; /* each complex one is two scalars */
  int term_count;
  kerf_batch *batches; /* [term], as is the next */
  struct kerf_workload *workloads;
  kerf_array elements; /* the matrices of all cells and faces */
} kerf_assembly;

/* Collective. `spec` is the operator's; its sides are not used, as the terms name their own. */
kerf_status kerf_assembly_create(const kerf_operator *op, const kerf_operator_spec *spec,
                                 const kerf_term *terms, int term_count, kerf_assembly *made,
                                 kerf_error *error);

/* Records the element matrices of each term, and the filling of its rows, as tasks that may run
 * side by side: it widens the graph. The derivative is at the state u, which a linear physics does
 * not read. */
kerf_status kerf_assembly_record(const kerf_assembly *assembly, kerf_graph *graph, kerf_array u,
                                 kerf_error *error);

/* As kerf_operator_reload, for the terms' properties. */
kerf_status kerf_assembly_reload(const kerf_assembly *assembly, const kerf_operator_spec *spec,
                                 kerf_error *error);

/* Waits, and copies the matrix to the host. *matrix is {0} the first time, and then shares the
 * pattern's arrays and has its values in memory of pool; later calls refill those. */
kerf_status kerf_assembly_download(const kerf_assembly *assembly, kerf_pool *pool,
                                   kerf_matrix *matrix, kerf_error *error);

/* Collective. Waits, and writes the whole matrix in Matrix Market's coordinate format. The unknowns
 * are in the order of kerf_numbering_global. */
kerf_status kerf_assembly_export(const kerf_assembly *assembly, const char *path,
                                 kerf_error *error);

#endif
