/* The work of each cell, and which cells must talk, for the partitioner. */
#include "apps/maxwell/model.h"
#include "apps/maxwell/space.h"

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

static double work_of(const maxwell_model *model, kerf_index cell) {
  const kerf_mesh *mesh = model->mesh;
  const kerf_shape shape = kerf_mesh_shape(mesh, cell),
                   simplex = kerf_mesh_dimension(mesh) == 2 ? KERF_TRI : KERF_TET;
  const double size = (double)kerf_lattice_size(shape, model->spec->order) /
                      kerf_lattice_size(simplex, model->spec->order);
  const maxwell_material *material = &model->spec->materials[model->materials[cell]];
  /* The layer, and each pair of poles, moves as many bytes as the fields do. */
  const int memories = (model->in_layer && model->in_layer[cell]) +
                       maxwell_pair_count(material->poles, material->pole_count, false);
  return TET_WEIGHT * size * (COSTS[shape][!kerf_mesh_is_affine(mesh, cell)] + memories);
}

kerf_status maxwell_model_weigh(const maxwell_model *model, const kerf_mesh *whole,
                                int32_t *weights, kerf_index *neighbours, kerf_error *error) {
  const int stride = kerf_mesh_face_stride(whole);
  const kerf_mesh *mesh = model->mesh;
  kerf_pool scratch = {0};
  kerf_index *origins = NULL;
  KERF_TAKE(&scratch, origins, mesh->cell_count, error);
  for (kerf_index cell = 0, kept = 0; cell < whole->cell_count; cell++) {
    const bool is_kept = kept < mesh->cell_count && mesh->cell_ids[kept] == whole->cell_ids[cell];
    weights[cell] = is_kept ? (int32_t)lround(work_of(model, kept)) : 0;
    if (is_kept)
      origins[kept++] = cell;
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
  kerf_pool_release(&scratch);
  return KERF_OK;
}
