/* Cells are similar if, with one of them turned, the distances between their corners agree but for
 * one factor. In d dimensions their stiffness matrices then differ by its power d - 2. */
#include "runtime/prehandle/prehandling.h"

#include "runtime/mesh/vector.h"

#include <math.h>
#include <stdlib.h>

/* Of a distance over the cell's size. The solution errs by about as much as the cells differ. */
static const double TOLERANCE = 1e-9;

typedef struct {
  double key; /* the same in any turn, so that similar cells sort together */
  kerf_index cell;
} ranked;

typedef struct {
  double size, distances[KERF_CORNER_LIMIT][KERF_CORNER_LIMIT]; /* the longest; and all over that */
} outline;

static outline outline_of(const kerf_mesh *mesh, kerf_index cell) {
  const kerf_index *corners = kerf_mesh_corners(mesh, cell);
  const int count = kerf_shapes[mesh->shape].corner_count;
  outline made = {0};
  for (int i = 0; i < count; i++)
    for (int j = 0; j < count; j++) {
      made.distances[i][j] =
          sqrt(vector_distance_squared(mesh->vertices[corners[i]], mesh->vertices[corners[j]]));
      made.size = fmax(made.size, made.distances[i][j]);
    }
  for (int k = 0; k < count * count; k++)
    made.distances[k / count][k % count] /= made.size;
  return made;
}

/* It changes by less than any distance does. */
static double key_of(const outline *cell) {
  double key = 0;
  for (int i = 0; i < KERF_CORNER_LIMIT; i++)
    for (int j = 0; j < i; j++)
      key += sin(3 * cell->distances[i][j] + __builtin_popcount(i ^ j)) / 100;
  return key;
}

/* The turn in which a cell is like a leader, or -1. */
static int find_turn(const kerf_mesh *mesh, kerf_index cell, kerf_index leader) {
  const int dimension = kerf_mesh_dimension(mesh);
  const outline own = outline_of(mesh, cell), wanted = outline_of(mesh, leader);
  for (int turn = 0; turn < kerf_turn_count(dimension); turn++) {
    int corners[KERF_CORNER_LIMIT];
    bool fits = true;
    for (int i = 0; fits && i < 1 << dimension; i++) {
      const kerf_site site =
          kerf_site_turned((kerf_site){0, {i & 1, i >> 1 & 1, i >> 2}}, dimension, turn);
      corners[i] = site.at[0] | site.at[1] << 1 | site.at[2] << 2;
      for (int j = 0; j < i; j++)
        fits = fits &&
               fabs(own.distances[corners[i]][corners[j]] - wanted.distances[i][j]) <= TOLERANCE;
    }
    if (fits)
      return turn;
  }
  return -1;
}

static int by_key(const void *a, const void *b) {
  const ranked *left = a, *right = b;
  return left->key != right->key ? (left->key > right->key) - (left->key < right->key)
                                 : left->cell - right->cell;
}

static void weigh(const kerf_mesh *mesh, const double *coefficients, kerf_grouping *grouping,
                  ranked *cells) {
  for (kerf_index cell = 0; cell < mesh->cell_count; cell++) {
    const outline own = outline_of(mesh, cell);
    cells[cell] = (ranked){key_of(&own), cell};
    grouping->weights[cell] =
        (coefficients ? coefficients[cell] : 1) * (kerf_mesh_dimension(mesh) == 3 ? own.size : 1);
    grouping->largest = fmax(grouping->largest, grouping->weights[cell]);
  }
  for (kerf_index cell = 0; cell < mesh->cell_count; cell++)
    grouping->weights[cell] /= grouping->largest;
}

/* Fills each cell's group and turn, and gives the number of groups. `leaders` gets the first cell
 * of each. */
static int assign(const kerf_mesh *mesh, const ranked *cells, ranked *leaders, int *homes,
                  uint8_t *turns) {
  int count = 0;
  for (const ranked *own = cells; own < cells + mesh->cell_count; own++) {
    int home = count, turn = -1;
    while (turn < 0 && home > 0 && own->key - leaders[home - 1].key <= TOLERANCE)
      turn = find_turn(mesh, own->cell, leaders[--home].cell);
    if (turn < 0)
      leaders[home = count++] = *own;
    homes[own->cell] = home;
    turns[own->cell] = turn < 0 ? 0 : (uint8_t)turn;
  }
  return count;
}

/* Its corners, from the first and over its size. */
static void take_shape(const kerf_mesh *mesh, kerf_index cell, kerf_similars *group) {
  const kerf_index *corners = kerf_mesh_corners(mesh, cell);
  const double size = outline_of(mesh, cell).size;
  for (int i = 0; i < kerf_shapes[mesh->shape].corner_count; i++)
    for (int d = 0; d < 3; d++)
      group->corners[i][d] = (mesh->vertices[corners[i]][d] - mesh->vertices[corners[0]][d]) / size;
}

static kerf_status sort_cells(kerf_pool *pool, kerf_pool *scratch, const kerf_mesh *mesh,
                              const double *coefficients, kerf_grouping *made, kerf_error *error) {
  ranked *cells = NULL, *leaders = NULL;
  kerf_index *members = NULL;
  int *homes = NULL;
  KERF_TAKE(scratch, cells, mesh->cell_count, error);
  KERF_TAKE(scratch, leaders, mesh->cell_count, error);
  KERF_TAKE(scratch, homes, mesh->cell_count, error);
  KERF_TAKE(pool, members, mesh->cell_count, error);
  KERF_TAKE(pool, made->weights, mesh->cell_count, error);
  KERF_TAKE(pool, made->turns, mesh->cell_count, error);
  weigh(mesh, coefficients, made, cells);
  qsort(cells, mesh->cell_count, sizeof *cells, by_key);
  made->count = assign(mesh, cells, leaders, homes, made->turns);
  KERF_TAKE(pool, made->groups, made->count + 1, error);
  for (kerf_index cell = 0; cell < mesh->cell_count; cell++)
    made->groups[homes[cell] + 1].before++;
  for (int g = 0; g < made->count; g++) {
    made->groups[g + 1].before += made->groups[g].before;
    made->groups[g].cells = members + made->groups[g].before;
    take_shape(mesh, leaders[g].cell, &made->groups[g]);
  }
  for (kerf_index cell = 0; cell < mesh->cell_count; cell++)
    made->groups[homes[cell]].cells[made->groups[homes[cell]].cell_count++] = cell;
  return KERF_OK;
}

kerf_status kerf_grouping_create(kerf_pool *pool, const kerf_mesh *mesh, const double *coefficients,
                                 kerf_grouping *grouping, kerf_error *error) {
  kerf_pool scratch = {0};
  *grouping = (kerf_grouping){0};
  for (kerf_index cell = 0; coefficients && cell < mesh->cell_count; cell++)
    if (!(coefficients[cell] > 0) || !isfinite(coefficients[cell]))
      return KERF_REFUSE(error, "the coefficient of cell %d is %g, but must be positive", cell,
                         coefficients[cell]);
  const kerf_status status = sort_cells(pool, &scratch, mesh, coefficients, grouping, error);
  kerf_pool_release(&scratch);
  return status;
}
