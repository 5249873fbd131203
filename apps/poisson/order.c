/* The order of the nodes in users' files: by z, then y, then x. It depends on the mesh alone. */
#include "apps/poisson/solver.h"

#include <stdlib.h>

/* Coordinates are compared in so many steps across the mesh, so that rounding does not part a row.
 */
static const double STEPS = 1 << 30;

typedef struct {
  int32_t steps[3];
  kerf_index node;
  kerf_id use; /* its least cell's id, and its place in that cell; it parts nodes that coincide */
  int64_t entry;
} ranked;

static int by_position(const void *a, const void *b) {
  const ranked *left = a, *right = b;
  for (int d = 2; d >= 0; d--)
    if (left->steps[d] != right->steps[d])
      return left->steps[d] < right->steps[d] ? -1 : 1;
  return (left->use > right->use) - (left->use < right->use);
}

static void locate(const poisson_solver *solver, int64_t entry, double point[3]) {
  const int size = solver->grid.numbering.cell_nodes;
  kerf_mesh_position(solver->grid.part->mesh, (kerf_index)(entry / size),
                     solver->basis.nodes[entry % size], point);
}

static void rank_nodes(const poisson_solver *solver, ranked *nodes) {
  const kerf_numbering *numbering = &solver->grid.numbering;
  const kerf_mesh *mesh = solver->grid.part->mesh;
  const int size = numbering->cell_nodes;
  double low[3], high[3];
  kerf_mesh_bounds(mesh, low, high);
  for (int64_t entry = 0; entry < (int64_t)numbering->cell_count * size; entry++) {
    const kerf_id use = mesh->cell_ids[entry / size] * size + entry % size + 1;
    ranked *own = &nodes[numbering->indices[entry]];
    if (own->use == 0 || use < own->use)
      *own = (ranked){.node = numbering->indices[entry], use, entry};
  }
#pragma omp parallel for
  for (kerf_index node = 0; node < numbering->node_count; node++) {
    double point[3];
    locate(solver, nodes[node].entry, point);
    for (int d = 0; d < kerf_mesh_dimension(mesh); d++)
      nodes[node].steps[d] = (int32_t)lround(STEPS * (point[d] - low[d]) / (high[d] - low[d]));
  }
  qsort(nodes, numbering->node_count, sizeof *nodes, by_position);
}

kerf_status poisson_solution_order(const poisson_solution *solution, kerf_index *order,
                                   double *positions, kerf_error *error) {
  const poisson_solver *solver = solution->solver;
  const kerf_index count = solver->grid.numbering.node_count;
  const int dimension = kerf_mesh_dimension(solver->grid.part->mesh);
  kerf_pool scratch = {0};
  ranked *nodes = NULL;
  KERF_TAKE(&scratch, nodes, count, error);
  rank_nodes(solver, nodes);
#pragma omp parallel for
  for (kerf_index place = 0; place < count; place++) {
    double point[3];
    order[place] = nodes[place].node;
    locate(solver, nodes[place].entry, point);
    for (int d = 0; d < dimension; d++)
      positions[(int64_t)place * dimension + d] = point[d];
  }
  kerf_pool_release(&scratch);
  return KERF_OK;
}
