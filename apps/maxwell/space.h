/* A Maxwell problem on the device, laid out for one family of kernels.
 *
 * Lengths are divided by `length`, a power of two near the size of a cell, so that single precision
 * serves at any scale. A vector holds E and H in covariant components: side by side, or, for a
 * kernel that takes one field at a time, all of E and then all of H. In 2D it holds only the three
 * components of the polarisation. Each such part has a block for each shape. After them come the
 * variables of poles, layers and ports. */
#ifndef MAXWELL_SPACE_H
#define MAXWELL_SPACE_H

#include "apps/maxwell/coefficients.h"
#include "apps/maxwell/geometry.h"

#include <kerf/halo.h>

/* Curved cells come first, so that the arrays that they alone have start at place 0. */
enum { MAXWELL_CURVED, MAXWELL_STRAIGHT, MAXWELL_GEOMETRIES };

/* What a kernel reads of the materials' tensors and, on curved cells, of the metric. */
typedef struct {
  kerf_array media, losses;
} maxwell_tensors;

/* The places of a range's cells of one level. Those before `interior` have no seam. The first two
 * start tiles. */
typedef struct {
  kerf_index begin, interior, end;
} maxwell_span;

/* The cells of a batch that one kernel takes. */
typedef struct {
  const kerf_kernel *kernel, *second; /* NULL if the program has none */
  kerf_index begin, end;              /* the places may have gaps */
  maxwell_span spans[MAXWELL_LEVEL_LIMIT];
  /* Unless it remembers nothing, its kernels count from `begin`, as these arrays do. */
  kerf_array memory; /* its type, size and layout in a vector; it holds no values */
  int64_t memory_offset;
  kerf_array profile, jacobian;
} maxwell_range;

/* The cells of a block that are curved, or straight. */
typedef struct {
  const kerf_kernel *kernel, *second; /* those of one of its ranges */
  kerf_index begin, end, count;       /* the places may have gaps */
  maxwell_range ranges[MAXWELL_MEMORIES];
  kerf_array metric;          /* the slot `metric` or `face_metric` */
  kerf_array curls;           /* from the kernel to the second */
  maxwell_tensors tensors[2]; /* by part */
} maxwell_batch;

/* The cells of one shape, and then a ghost for each side whose neighbour is in no such block here:
 * first those that bridge to another shape or level or that a plane wave enters by, and from
 * `first_seam` on those of seams. */
typedef struct {
  const kerf_element *element; /* NULL if the program has no kernel for this shape */
  const kerf_layout *layout;
  int64_t offset, size; /* in a part, in scalars */
  maxwell_batch batches[MAXWELL_GEOMETRIES];
  kerf_index first_ghost, first_seam, end;
  kerf_array links, kinds;
} maxwell_block;

/* Sides that have a ghost. */
typedef struct {
  kerf_seams sides;
  kerf_index *places; /* of their ghosts, in their own blocks */
} maxwell_ghosts;

/* Stage s of a Runge-Kutta step is u + this share of the step times L (the stage before). */
enum { MAXWELL_STAGE_LIMIT = 4 };
static inline double maxwell_stage_fraction(int stage) {
  return 1.0 / (MAXWELL_STAGE_LIMIT - stage);
}

/* What one of two levels takes from the other. The pairs are for its bridges and its seams. */
typedef struct {
  kerf_array ghosts[2];   /* offsets; the second count from `first_seam` */
  int64_t starts[2];      /* of their traces in a row */
  kerf_array plus, minus; /* the other's traces, which fill a row from starts[0] on */
} maxwell_receiver;

typedef struct {
  maxwell_receiver receivers[2]; /* the coarse level, and the fine one */
  kerf_array rows[MAXWELL_STAGE_LIMIT];
  kerf_halo halo;
} maxwell_junction;

typedef struct {
  kerf_context *context;
  maxwell_problem problem;
  const kerf_kernel *kernel; /* one of them */
  double length;
  int64_t dofs; /* on all ranks */
  kerf_scalar real;
  bool flat;
  int parts;          /* of a vector: 1 or 2 */
  int64_t part_size;  /* in scalars, with the ghosts */
  int64_t size;       /* of a vector */
  int64_t first_seam; /* the first scalar of a part that a message may fill */
  kerf_index *places; /* [cell]: in its block; NULL if they are the same */
  maxwell_block blocks[KERF_SHAPE_COUNT];
  maxwell_ghosts bridges, seams;
  /* Within each level. The copies, for bridges, have no peer, and so a single buffer. */
  kerf_halo halos[MAXWELL_LEVEL_LIMIT], copies[MAXWELL_LEVEL_LIMIT];
  maxwell_junction junctions[MAXWELL_LEVEL_LIMIT - 1]; /* by the coarse level */
  kerf_array blends;
  const struct maxwell_coupling *couplings; /* [level]: the ports' tasks; NULL with no port */
  maxwell_kinds kinds;
  kerf_array poles[2]; /* rows by kind, outside the layer and in it */
} maxwell_space;

/* Collective. `kernel` is the name of those for straight cells. Borrows the context and what the
 * problem points to. The context owns all that this makes. */
kerf_status maxwell_space_create(kerf_context *context, const maxwell_problem *problem,
                                 const char *kernel, maxwell_space *space, kerf_error *error);

/* The kernel of that name, with its suffixes, for a shape; NULL if the program has none. */
const kerf_kernel *maxwell_find_kernel(const kerf_context *context, const char *name,
                                       kerf_shape shape, int geometry, bool second);

static inline int maxwell_finest(const maxwell_space *space) {
  return space->problem.levels.ladder.finest;
}

static inline const maxwell_block *maxwell_space_block(const maxwell_space *space,
                                                       kerf_index cell) {
  return &space->blocks[kerf_mesh_shape(space->problem.mesh, cell)];
}

static inline kerf_index maxwell_space_place_of(const maxwell_space *space, kerf_index cell) {
  return space->places ? space->places[cell] : cell;
}

static inline bool maxwell_space_is_curved(const maxwell_space *space, kerf_index cell) {
  return maxwell_space_place_of(space, cell) <
         maxwell_space_block(space, cell)->batches[MAXWELL_CURVED].end;
}

/* Whether a vector has one of the six components. */
static inline bool maxwell_space_holds(const maxwell_space *space, int component) {
  return !space->flat || (component % 3 < 2) == (component / 3 == space->problem.in_plane);
}

/* The mesh units in the length that a covariant component is scaled by. */
static inline double maxwell_space_unit(const maxwell_space *space, int component) {
  return space->flat && component % 3 == 2 ? 1 : space->length;
}

/* requests.c. The suffix of the kernels for a set of memories, with so many pairs. */
typedef struct {
  char text[24];
} maxwell_suffix;
maxwell_suffix maxwell_suffix_of(int memories, int pairs);

/* memory.c */
const maxwell_range *maxwell_space_range(const maxwell_space *space, kerf_index cell);

/* Gives the ranges their places in a vector, and uploads the poles. */
kerf_status maxwell_space_remember(maxwell_space *space, kerf_error *error);

/* A range's variables in a vector. */
kerf_array maxwell_range_memory(const maxwell_range *range, kerf_array vector);

/* A zero vector on the device. */
kerf_status maxwell_space_vector(const maxwell_space *space, kerf_array *vector, kerf_error *error);

/* The part of a vector that holds MAXWELL_E or MAXWELL_H. */
kerf_array maxwell_space_part(const maxwell_space *space, kerf_array vector, int field);

/* A block of that part, with its layout. */
kerf_array maxwell_space_view(const maxwell_space *space, const maxwell_block *block,
                              kerf_array vector, int field);

/* Where a component that it holds lies in a vector. */
int64_t maxwell_space_offset(const maxwell_space *space, kerf_index cell, int node, int component);

/* Between a vector's mirror and covariant values[node], for one cell. What it does not hold is 0.
 */
void maxwell_space_read(const maxwell_space *space, const kerf_array *mirror, kerf_index cell,
                        double (*values)[6]);
void maxwell_space_write(const maxwell_space *space, const kerf_array *mirror, kerf_index cell,
                         double (*values)[6]);

/* Fills values[node] with numbers in [-1, 1) that depend on the seed and the cell's id alone. */
void maxwell_space_noise(const maxwell_space *space, uint64_t seed, kerf_index cell,
                         double (*values)[6]);

/* places.c. Gives every cell and ghost its place, once the blocks have their kernels. */
kerf_status maxwell_space_place(maxwell_space *space, kerf_error *error);

/* Whether a side has a ghost, and is no seam. */
bool maxwell_is_bridged(const maxwell_problem *problem, kerf_index side);

/* ghosts.c. What the slot `links` holds for a side. */
int64_t maxwell_space_link(const maxwell_space *space, kerf_index side);

/* An entry of a vector that holds the product of a field and an edge, in a side's ghost. */
typedef struct {
  int64_t offset;
  int field;
  double point[3], edge[3]; /* in mesh units, and in scaled ones */
} maxwell_ghost_value;

enum { MAXWELL_GHOST_LIMIT = 4 * KERF_FACE_NODE_LIMIT };

/* For a space of one part. Returns how many there are. */
int maxwell_space_ghost(const maxwell_space *space, kerf_index side,
                        maxwell_ghost_value values[MAXWELL_GHOST_LIMIT]);

/* exchange.c. A space with any ghost needs this before any task is recorded.
 */
kerf_status maxwell_space_connect(maxwell_space *space, kerf_exchange exchange,
                                  kerf_staging staging, kerf_error *error);

/* These record the filling of the ghosts within a level, in a part of a vector: of the bridges and
 * the start of the messages, and then their end. */
kerf_status maxwell_space_send(const maxwell_space *space, kerf_graph *graph, int level,
                               kerf_array part, kerf_error *error);
kerf_status maxwell_space_receive(const maxwell_space *space, kerf_graph *graph, int level,
                                  kerf_array part, kerf_error *error);

/* Both at once, for the part that holds a field, in a space of one level. */
kerf_status maxwell_space_exchange(const maxwell_space *space, kerf_graph *graph, kerf_array vector,
                                   int field, kerf_error *error);

/* tables.c. Uploads what the kernels read of each cell. */
kerf_status maxwell_space_fill(maxwell_space *space, kerf_error *error);

/* What they read of the materials, for each shape. In 2D the rows for one field leave the other as
 * it is. */
typedef struct {
  struct {
    kerf_array rows[3];                             /* for MAXWELL_E, MAXWELL_H or MAXWELL_BOTH */
    maxwell_tensors tensors[MAXWELL_GEOMETRIES][2]; /* by part */
  } of[KERF_SHAPE_COUNT];
} maxwell_table;

/* Changes a copy of a row. `step` is passed through from maxwell_space_table. */
typedef void maxwell_adjustment(maxwell_update row[2], double step);

/* adjust may be NULL. A step above 0 is leapfrog's, in which tensors conduct implicitly. */
kerf_status maxwell_space_table(const maxwell_space *space, maxwell_adjustment *adjust, double step,
                                maxwell_table *table, kerf_error *error);

/* The slots of the kernel `inject`, which adds a plane wave to ghosts. */
typedef struct {
  kerf_array offsets, weights, rows, fractions;
} maxwell_injection;

/* stages.c. out = base + step L u, with whole vectors and a step of one number. */
typedef struct {
  kerf_array u, base, out, step;
  const maxwell_table *table;
  kerf_array fluxes; /* for the kernels that have that slot */
  /* NULL, or two: for the bridges, and for the seams with offsets from `first_seam`. */
  const maxwell_injection *injections;
  kerf_array waveform; /* the table that they read */
} maxwell_stage;

/* Records the exchange of u, and the kernels for MAXWELL_BOTH fields of out, or under leapfrog for
 * one. Those that take one field at a time may read the ghosts of base too, which must be filled
 * already. */
kerf_status maxwell_space_record(const maxwell_space *space, kerf_graph *graph,
                                 const maxwell_stage *stage, int field, kerf_error *error);

/* Stage `index` of the steps that start together: those of the levels from `coarsest` on. */
typedef struct {
  int coarsest, index;
  maxwell_stage stages[MAXWELL_LEVEL_LIMIT];
} maxwell_round;

/* The same with a stage for each level. Those before this one must have been recorded. */
kerf_status maxwell_space_record_round(const maxwell_space *space, kerf_graph *graph,
                                       const maxwell_round *round, int field, kerf_error *error);

/* Records one stage for both fields, and fills those ghosts. */
kerf_status maxwell_space_record_all(const maxwell_space *space, kerf_graph *graph,
                                     const maxwell_stage *stage, kerf_error *error);

#endif
