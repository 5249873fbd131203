/* A Maxwell problem on the device, laid out for one kernel.
 *
 * Lengths are divided by `length`, a power of two near the size of a cell, so that single precision
 * serves at any scale. A vector holds E and H in covariant components: side by side, or, for a
 * kernel that takes one field at a time, all of E and then all of H. */
#ifndef MAXWELL_SPACE_H
#define MAXWELL_SPACE_H

#include "apps/maxwell/coefficients.h"
#include "apps/maxwell/geometry.h"

#include <kerf/halo.h>

enum { MAXWELL_GHOST_FACE = 3 };

typedef struct {
  kerf_context *context;
  maxwell_problem problem;
  const kerf_kernel *kernel;
  double length;
  int64_t dofs; /* on all ranks */
  kerf_scalar real;
  const kerf_layout *layout;
  int parts;          /* of a vector: 1 or 2 */
  int64_t part_size;  /* in scalars, with the ghosts */
  kerf_index *places; /* [cell]: on the device; NULL if they are the same */
  /* Places before `interior` have no seam, and the ghosts start at `first_ghost`: whole tiles. */
  kerf_index interior, first_ghost;
  kerf_halo halo;
  maxwell_kinds kinds;
  kerf_array metric, links, cell_kinds; /* those that the kernel has a slot for */
} maxwell_space;

/* Collective. Borrows the context and what the problem points to. The context owns all that this
 * makes. */
kerf_status maxwell_space_create(kerf_context *context, const maxwell_problem *problem,
                                 const char *kernel, maxwell_space *space, kerf_error *error);

/* stages.c. Sets places, interior and first_ghost. */
kerf_status maxwell_space_place(maxwell_space *space, kerf_error *error);

/* Makes the halo. A space with seams needs it before any task is recorded. */
kerf_status maxwell_space_connect(maxwell_space *space, kerf_exchange exchange,
                                  kerf_staging staging, kerf_error *error);

static inline kerf_index maxwell_space_place_of(const maxwell_space *space, kerf_index cell) {
  return space->places ? space->places[cell] : cell;
}

maxwell_geometry maxwell_space_geometry(const maxwell_space *space, kerf_index cell);

/* A zero vector on the device. */
kerf_status maxwell_space_vector(const maxwell_space *space, kerf_array *vector, kerf_error *error);

/* The part of a vector that holds MAXWELL_E or MAXWELL_H. */
kerf_array maxwell_space_part(const maxwell_space *space, kerf_array vector, int field);

/* Where one of the six components lies in a vector. */
int64_t maxwell_space_offset(const maxwell_space *space, kerf_index cell, int node, int component);

/* Between a vector's mirror and Cartesian values[node], for one cell. */
void maxwell_space_read(const maxwell_space *space, const kerf_array *mirror, kerf_index cell,
                        double (*values)[6]);
void maxwell_space_write(const maxwell_space *space, const kerf_array *mirror, kerf_index cell,
                         double (*values)[6]);

/* Fills values[node] with numbers in [-1, 1) that depend on the seed and the cell's id alone. */
void maxwell_space_noise(const maxwell_space *space, uint64_t seed, kerf_index cell,
                         double (*values)[6]);

/* The coefficients on the device, for each part of a vector. */
typedef struct {
  kerf_array parts[2];
} maxwell_table;

/* Changes a copy of a row. `step` is passed through from maxwell_space_table. */
typedef void maxwell_adjustment(maxwell_update row[2], double step);

/* adjust may be NULL. */
kerf_status maxwell_space_table(const maxwell_space *space, maxwell_adjustment *adjust, double step,
                                maxwell_table *table, kerf_error *error);

/* out = base + step L u, with whole vectors and a step of one number. */
typedef struct {
  kerf_array u, base, out, step;
  const maxwell_table *table;
} maxwell_stage;

/* Records the filling of the ghosts, in the part of a vector that holds a field. */
kerf_status maxwell_space_exchange(const maxwell_space *space, kerf_graph *graph, kerf_array vector,
                                   int field, kerf_error *error);

/* Records the exchange of u, and the space's kernel for one part of out. A kernel that takes one
 * field at a time may read the ghosts of base too, which must be filled already. */
kerf_status maxwell_space_record(const maxwell_space *space, kerf_graph *graph,
                                 const maxwell_stage *stage, int part, kerf_error *error);

/* Records it for every part, and fills those ghosts. */
kerf_status maxwell_space_record_all(const maxwell_space *space, kerf_graph *graph,
                                     const maxwell_stage *stage, kerf_error *error);

#endif
