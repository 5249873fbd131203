/* A matrix-free operator on continuous elements: the generated kernels of one physics, with their
 * data on the device. It uses the kernel `clear`, those of its space, and those of NAME,
 * NAME_factors, NAME_jacobian and NAME_diagonal that are called for; with sides, those of
 * NAME_boundary too. It may also be a sum of parts, each with a physics of its own. */
#ifndef KERF_OPERATOR_H
#define KERF_OPERATOR_H

#include <kerf/krylov.h>
#include <kerf/space.h>
#include <kerf/sparse.h>

/* One physics on some cells, or its boundary term on some sides. */
typedef struct {
  const char *name;          /* borrowed, as are the members */
  const kerf_index *members; /* cells; or sides, as below. NULL means 0 to count - 1 */
  kerf_index count;
  bool on_sides;
  bool load; /* its derivative is zero, so it needs no kernel for that */
  const double *parameters;
  int parameter_count;
  unsigned idle; /* a bit for each field whose own block of the derivative is zero */
  bool varies;   /* in kerf_operator_vary, as all on sides do */
} kerf_part;

typedef struct {
  const char *name;                /* of the kernel, such as "bp3" */
  const kerf_numbering *numbering; /* its arrays are borrowed */
  /* Gives the place of a node of a cell's own map. Those are the nodes of the element whose order
   * is the kernel's `degree`. It is called from many threads, as is `properties`. */
  void (*position)(const void *context, kerf_index cell, int node, double point[3]);
  const void *context;
  const double *parameters; /* in the order of the physics file */
  int parameter_count;
  /* Gives those of a cell's face, or for face -1 of the cell, if the physics has any. */
  void (*properties)(const void *context, kerf_index cell, int face, double *values);
  const kerf_index *sides; /* where the boundary term applies: face_count * cell + face */
  kerf_index side_count;
  bool single; /* of a kernel that the program has in both precisions, the lower is meant */
  kerf_exchange exchange;
  kerf_staging staging;
  /* If there are any, they stand for the name, the parameters and the sides. The first is on cells,
   * and every cell is in exactly one, unless no kernel stores inside. All ranks list the same, each
   * with its own members. Those of a physics at given points are packets; see kerf/packets.h. */
  const kerf_part *parts;
  int part_count;
  /* Of a physics with several fields: the numberings of those after the first. */
  const kerf_numbering *fields[KERF_FIELD_LIMIT - 1];
} kerf_operator_spec;

/* The cells or faces that one kernel visits. */
typedef struct {
  const kerf_kernel *kernel; /* NULL for none */
  kerf_numbering numbering;  /* of what it scatters to */
  kerf_coloring coloring;
  kerf_array indices, targets, coordinates, properties, factors;
  /* The rest are an operator's. Entry i of an array with a layout is member coloring.cells[i]. */
  kerf_array parameters, history, outputs, places;
  kerf_part part; /* its name is the kernel's */
  bool borrows;   /* its factors, from another operator */
} kerf_batch;

/* It lies in the context's pool and on its device. */
typedef struct {
  kerf_context *context;
  const kerf_kernel *kernel;
  int components;
  int64_t size; /* of a vector */
  kerf_space space;
  kerf_batch *batches; /* the parts; or the cells, and then any sides */
  int batch_count;
  kerf_array parameters; /* of the first */
} kerf_operator;

kerf_status kerf_operator_create(kerf_context *context, const kerf_operator_spec *spec,
                                 kerf_operator *made, kerf_error *error);

/* Three kinds of operator that have only a derivative, and read the factors that op has stored. Its
 * first kerf_operator_linearize must have been recorded.
 *
 * The first is Galerkin's projection to a lower order on the same cells, for multigrid. Each
 * physics must fix its `points`, and have NAME_jacobian at that order too. */
kerf_status kerf_operator_lower(const kerf_operator *op, const kerf_numbering *numbering,
                                kerf_operator *made, kerf_error *error);

/* The second is one field's derivative by itself, plus any shift, for a preconditioner. Fields
 * count from 0 here, and from 1 in its kernels NAME_fieldN_jacobian and NAME_fieldN_diagonal. */
kerf_status kerf_operator_field(const kerf_operator *op, int field, kerf_operator *made,
                                kerf_error *error);

/* In the third the parts that vary have parameters of their own, which start as zeros, and factors
 * of their own, which it stores when it is linearized. */
kerf_status kerf_operator_vary(const kerf_operator *op, kerf_operator *made, kerf_error *error);

/* Uploads the spec's parameters and properties again, to where recorded tasks read them. */
kerf_status kerf_operator_reload(const kerf_operator *op, const kerf_operator_spec *spec,
                                 kerf_error *error);

/* As kerf_vector_create. */
kerf_status kerf_operator_vector(const kerf_operator *op, kerf_array *vector, kerf_error *error);

/* These five record tasks. Cells with a shared node go first, and the others while that is summed.
 */

/* Stores the derivative at the state u, which a linear physics does not read. It must have run
 * before any kernel that reads factors, as the next two do by default. */
kerf_status kerf_operator_linearize(kerf_operator *op, kerf_graph *graph, kerf_array u,
                                    kerf_error *error);

/* out = the derivative times u. */
kerf_status kerf_operator_jacobian(const kerf_operator *op, kerf_graph *graph, kerf_array u,
                                   kerf_array out, kerf_error *error);

kerf_status kerf_operator_diagonal(const kerf_operator *op, kerf_graph *graph, kerf_array out,
                                   kerf_error *error);

/* out = the weak form of u, tested with each basis function. */
kerf_status kerf_operator_apply(const kerf_operator *op, kerf_graph *graph, kerf_array u,
                                kerf_array out, kerf_error *error);

/* By NAME_advance: replaces each point's history by the next, and fills the batches' outputs. */
kerf_status kerf_operator_advance(kerf_operator *op, kerf_graph *graph, kerf_array u,
                                  kerf_error *error);

/* Its derivative, for a solver. A linear term is its own, and needs no NAME_jacobian. It borrows
 * op. */
kerf_linear kerf_operator_linear(const kerf_operator *op);

/* The matrix of kerf_operator_linear, in memory of pool, from this rank's cells alone. It applies
 * the operator to each unknown of a cell in turn, so it suits low orders, and needs no further
 * kernel. kerf/assembly.h is faster. */
kerf_status kerf_operator_assemble(const kerf_operator *op, kerf_pool *pool, kerf_matrix *matrix,
                                   kerf_error *error);

/* The same in two stages, for a derivative that changes. Both fill *matrix, which they borrow. */
typedef struct kerf_assembler kerf_assembler;
kerf_status kerf_assembler_create(const kerf_operator *op, kerf_pool *pool, kerf_matrix *matrix,
                                  kerf_assembler **made, kerf_error *error);
kerf_status kerf_assembler_fill(const kerf_assembler *self, kerf_error *error);

/* How a kernel may find a cell's map, from the most general: its `geometry` knob. */
typedef enum { KERF_CURVED, KERF_MULTILINEAR, KERF_AFFINE, KERF_CARTESIAN } kerf_geometry;

/* Collective: the last of those that holds for every cell, to rounding. */
kerf_geometry kerf_mesh_geometry(const kerf_mesh *mesh);

#endif
