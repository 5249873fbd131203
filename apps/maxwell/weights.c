/* The work of each cell, and which cells must talk, for the partitioner. */
#include "apps/maxwell/solver.h"

#include <math.h>

/* A straight tetrahedron's weight. A current adds its offsets and weights to the bytes that a stage
 * moves. */
enum { TET_WEIGHT = 16, CURRENT_SHARE = 2 };

/* The time of a cell's stage in that of a straight tetrahedron's, by shape and then for straight
 * and curved cells. Times go roughly as the unknowns, by these factors; docs/speed.md has the
 * rates. */
static const double COSTS[KERF_SHAPE_COUNT][2] = {
    [KERF_TET] = {1, 2.5},  [KERF_HEX] = {0.9, 1.4}, [KERF_TRI] = {1, 2},
    [KERF_QUAD] = {1, 1.5}, [KERF_PRISM] = {1.5, 3}, [KERF_PYRAMID] = {4, 9}};

static double work_of(const maxwell_problem *problem, kerf_index cell) {
  const kerf_mesh *mesh = problem->mesh;
  const kerf_element *element = maxwell_element_of(problem, cell);
  const kerf_shape simplex = kerf_mesh_dimension(mesh) == 2 ? KERF_TRI : KERF_TET;
  const double size = (double)element->node_count / kerf_lattice_size(simplex, element->order);
  /* Each vector of the layer, and each pair of poles, moves as many bytes as the fields do. */
  const int memories = maxwell_memories_of(problem, cell);
  const int vectors = (memories & MAXWELL_EDGE ? 2 : memories & MAXWELL_LAYER) +
                      (memories & MAXWELL_POLES ? problem->pairs[memories & MAXWELL_LAYER] : 0);
  return TET_WEIGHT * size * (COSTS[element->shape][!kerf_mesh_is_affine(mesh, cell)] + vectors);
}

_Static_assert((int)MAXWELL_LEVEL_LIMIT <= (int)KERF_PHASE_LIMIT, "a level is a phase");

/* The levels are those that a processor would take. Parts that are even in each of them are even
 * under global stepping too. */
static kerf_status weigh(const maxwell_model *model, const maxwell_elements *elements,
                         const kerf_mesh *whole, const kerf_cell_graph *graph, kerf_pool *scratch,
                         kerf_error *error) {
  const int stride = kerf_mesh_face_stride(whole);
  const kerf_mesh *mesh = model->mesh;
  int32_t *weights = graph->weights;
  kerf_index *origins = NULL, *neighbours = graph->neighbours;
  maxwell_problem problem;
  KERF_TRY(maxwell_problem_create(model, elements, NULL, false, scratch, &problem, error));
  KERF_TAKE(scratch, origins, mesh->cell_count, error);
  for (kerf_index cell = 0, kept = 0; cell < whole->cell_count; cell++) {
    if (kept < mesh->cell_count && mesh->cell_ids[kept] == whole->cell_ids[cell]) {
      weights[cell] = (int32_t)lround(work_of(&problem, kept));
      graph->phases[cell] = maxwell_level_of(&problem.levels, kept);
      origins[kept++] = cell;
    }
    for (int face = 0; face < stride; face++)
      neighbours[stride * cell + face] = -1;
  }
  for (kerf_index side = 0; side < kerf_mesh_side_count(mesh); side++)
    if (!model->walls[side] && kerf_mesh_across(mesh, side) >= 0)
      neighbours[stride * origins[side / stride] + side % stride] =
          origins[kerf_mesh_across(mesh, side) / stride];
  for (int i = 0; i < model->spec->source_count; i++) {
    const bool on_faces = model->spec->sources[i].type != MAXWELL_VOLUME_CURRENT;
    for (kerf_index m = 0; m < model->supports[i].count; m++)
      weights[origins[model->supports[i].members[m] / (on_faces ? stride : 1)]] +=
          (1 + on_faces) * TET_WEIGHT / CURRENT_SHARE;
  }
  for (kerf_index cell = 0; cell < whole->cell_count; cell++)
    weights[cell] <<= graph->phases[cell];
  return KERF_OK;
}

kerf_status maxwell_model_weigh(const maxwell_model *model, const kerf_mesh *whole,
                                const kerf_cell_graph *graph, kerf_error *error) {
  kerf_pool scratch = {0};
  maxwell_elements elements;
  kerf_status status = maxwell_elements_create(kerf_mesh_shape_set(model->mesh), model->spec->order,
                                               &elements, error);
  if (status == KERF_OK)
    status = weigh(model, &elements, whole, graph, &scratch, error);
  maxwell_elements_destroy(&elements);
  kerf_pool_release(&scratch);
  return status;
}
