#include "apps/maxwell/coefficients.h"

#include <math.h>
#include <string.h>

/* A wall counts as its maxwell_wall, plus this times the index of its resistance. */
enum { WALLS = 8 };

enum { OWN = KERF_FACE_LIMIT, IN_LAYER, SHEETS };

/* What lies beyond each face, as a material or minus a wall; the cell's own material and whether it
 * is in the layer; and for each face that is a sheet, 1 plus the index of its resistance. */
typedef struct {
  int32_t entries[SHEETS + KERF_FACE_LIMIT];
} signature;

static signature signature_of(const maxwell_problem *problem, kerf_index cell) {
  const kerf_mesh *mesh = problem->mesh;
  signature found = {.entries[OWN] = problem->materials[cell],
                     .entries[IN_LAYER] = problem->in_layer && problem->in_layer[cell]};
  for (int face = 0; face < kerf_shapes[kerf_mesh_shape(mesh, cell)].face_count; face++) {
    const kerf_index side = kerf_mesh_face_stride(mesh) * cell + face,
                     across = kerf_mesh_across(mesh, side);
    const int wall = problem->walls[side];
    if (problem->sheets && problem->sheets[side])
      found.entries[SHEETS + face] = 1 + problem->conditions[side];
    if (wall)
      found.entries[face] =
          -wall - (wall == MAXWELL_IMPEDANCE_WALL ? WALLS * problem->conditions[side] : 0);
    else
      found.entries[face] = across == KERF_SEAM
                                ? kerf_seams_find(&problem->seams, side)->other_label
                                : problem->materials[kerf_mesh_side_cell(mesh, across)];
  }
  return found;
}

static double impedance_of(const maxwell_medium *medium) {
  return sqrt(medium->mu / medium->eps);
}

/* The upwind flux weighs a jump by the other side's share of the two impedances. A wall is a zero
 * field in a medium of impedance 0 (PEC), infinity (PMC), the cell's own (absorbing) or its
 * resistance. A sheet is in parallel with the other side. */
static void set_face(const maxwell_problem *problem, const signature *cell, int face,
                     maxwell_update row[2]) {
  const int32_t beyond = cell->entries[face];
  const double inside = impedance_of(&problem->media[cell->entries[OWN]]);
  double share = beyond == -MAXWELL_PEC ? 0 : beyond == -MAXWELL_PMC ? 1 : 0.5;
  const int wall = beyond < 0 ? -beyond % WALLS : MAXWELL_NO_WALL;
  const int sheet = cell->entries[SHEETS + face];
  if (wall ? wall == MAXWELL_IMPEDANCE_WALL : !problem->centered || sheet) {
    double outside =
        wall ? problem->resistances[-beyond / WALLS] : impedance_of(&problem->media[beyond]);
    if (sheet)
      outside = 1 / (1 / outside + 1 / problem->resistances[sheet - 1]);
    share = outside / (inside + outside);
  }
  row[MAXWELL_E].weights[face] = share;
  row[MAXWELL_H].weights[face] = 1 - share;
  if (!problem->centered || maxwell_wall_takes_energy(wall) || sheet) {
    row[MAXWELL_E].penalties[face] = (1 - share) / inside;
    row[MAXWELL_H].penalties[face] = -share * inside;
  }
}

/* In the layer, conduction is one of the poles. */
static void set_row(const maxwell_problem *problem, const signature *cell, double length,
                    maxwell_update row[2]) {
  const maxwell_medium *medium = &problem->media[cell->entries[OWN]];
  row[MAXWELL_E] =
      (maxwell_update){.scale = 1 / medium->eps,
                       .decay = cell->entries[IN_LAYER] ? 0 : medium->sigma * length / medium->eps,
                       .capacity = medium->eps};
  row[MAXWELL_H] = (maxwell_update){.scale = -1 / medium->mu, .capacity = medium->mu};
  for (int face = 0; face < KERF_FACE_LIMIT; face++)
    set_face(problem, cell, face, row);
}

static size_t hash_of(const signature *cell) {
  uint64_t hash = 0;
  for (int i = 0; i < KERF_COUNT(cell->entries); i++)
    hash = (hash ^ (uint32_t)cell->entries[i]) * 0x9E3779B97F4A7C15u;
  return hash >> 24;
}

/* Numbers the kinds in order of first appearance, and gives the signature of each. */
static kerf_status classify(const maxwell_problem *problem, kerf_pool *scratch,
                            maxwell_kinds *kinds, signature **signatures, kerf_error *error) {
  const kerf_index cells = problem->mesh->cell_count;
  const size_t size = 2 * (size_t)cells + 1;
  int32_t *buckets = NULL; /* a kind plus 1, or 0 */
  KERF_TAKE(scratch, buckets, size, error);
  KERF_TAKE(scratch, *signatures, cells, error);
  for (kerf_index cell = 0; cell < cells; cell++) {
    const signature own = signature_of(problem, cell);
    size_t at = hash_of(&own) % size;
    while (buckets[at] && memcmp(&(*signatures)[buckets[at] - 1], &own, sizeof own) != 0)
      at = (at + 1) % size;
    if (!buckets[at]) {
      (*signatures)[kinds->count] = own;
      buckets[at] = ++kinds->count;
    }
    kinds->of_cell[cell] = buckets[at] - 1;
  }
  return KERF_OK;
}

static kerf_status fill(const maxwell_problem *problem, double length, kerf_pool *pool,
                        kerf_pool *scratch, maxwell_kinds *kinds, kerf_error *error) {
  signature *signatures = NULL;
  KERF_TAKE(pool, kinds->of_cell, problem->mesh->cell_count, error);
  KERF_TRY(classify(problem, scratch, kinds, &signatures, error));
  KERF_TAKE(pool, kinds->rows, kinds->count, error);
  KERF_TAKE(pool, kinds->cells, kinds->count, error);
  for (kerf_index cell = 0; cell < problem->mesh->cell_count; cell++)
    kinds->cells[kinds->of_cell[cell]] = cell;
  for (int32_t kind = 0; kind < kinds->count; kind++)
    set_row(problem, &signatures[kind], length, kinds->rows[kind]);
  return KERF_OK;
}

kerf_status maxwell_kinds_create(const maxwell_problem *problem, double length, kerf_pool *pool,
                                 maxwell_kinds *kinds, kerf_error *error) {
  kerf_pool scratch = {0};
  *kinds = (maxwell_kinds){0};
  const kerf_status status = fill(problem, length, pool, &scratch, kinds, error);
  kerf_pool_release(&scratch);
  return status;
}
