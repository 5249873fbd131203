/* The work of each cell, and which cells must talk, for the partitioner. */
#include "apps/maxwell/model.h"

/* By the bytes that a stage moves: a current adds its offsets and weights to a cell's fields. */
enum { CELL_WEIGHT = 4, CURRENT_WEIGHT = 2 };

kerf_status maxwell_model_weigh(const maxwell_model *model, const kerf_mesh *whole,
                                int32_t *weights, kerf_index (*neighbours)[4], kerf_error *error) {
  const kerf_mesh *mesh = model->mesh;
  kerf_pool scratch = {0};
  kerf_index *origins = NULL;
  KERF_TAKE(&scratch, origins, mesh->cell_count, error);
  for (kerf_index cell = 0, kept = 0; cell < whole->cell_count; cell++) {
    const bool is_kept = kept < mesh->cell_count && mesh->cell_ids[kept] == whole->cell_ids[cell];
    weights[cell] = is_kept ? CELL_WEIGHT : 0;
    if (is_kept)
      origins[kept++] = cell;
    for (int face = 0; face < 4; face++)
      neighbours[cell][face] = -1;
  }
  for (kerf_index side = 0; side < 4 * mesh->cell_count; side++)
    if (!model->walls[side / 4][side % 4])
      neighbours[origins[side / 4]][side % 4] = origins[mesh->across[side / 4][side % 4] / 4];
  for (int i = 0; i < model->spec->source_count; i++) {
    const bool on_faces = model->spec->sources[i].type == MAXWELL_SURFACE_CURRENT;
    for (kerf_index m = 0; m < model->supports[i].count; m++)
      weights[origins[model->supports[i].members[m] / (on_faces ? 4 : 1)]] +=
          on_faces ? 2 * CURRENT_WEIGHT : CURRENT_WEIGHT;
  }
  kerf_pool_release(&scratch);
  return KERF_OK;
}
