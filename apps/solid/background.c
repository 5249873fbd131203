/* Where the background's cells are. No rank knows them all: a cell's number chooses the rank whose
 * directory lists it. */
#include "apps/solid/cloud.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  int32_t rank, owner;
  int64_t number;
} notice;

static int32_t directory_of(int64_t number) {
  return (int32_t)(kerf_scramble((uint64_t)number) % (uint64_t)kerf_ranks());
}

static int compare(const void *a, const void *b) {
  const int64_t first = ((const solid_address *)a)->number,
                second = ((const solid_address *)b)->number;
  return (first > second) - (first < second);
}

static int32_t look_up(const solid_address *list, int64_t count, double number) {
  const solid_address wanted = {.number = (int64_t)number};
  const solid_address *found = bsearch(&wanted, list, count, sizeof *list, compare);
  return found ? found->where : -1;
}

static kerf_status list_cells(const kerf_mesh *mesh, kerf_pool *pool, kerf_pool *scratch,
                              solid_background *self, kerf_error *error) {
  notice *notices = NULL;
  kerf_parcel arrived;
  KERF_TAKE(pool, self->own, mesh->cell_count, error);
  KERF_TAKE(scratch, notices, mesh->cell_count, error);
  for (kerf_index cell = 0; cell < mesh->cell_count; cell++) {
    const int *at = self->lattice[kerf_mesh_corners(mesh, cell)[0]];
    const int64_t number = at[0] + self->counts[0] * (at[1] + (int64_t)self->counts[1] * at[2]);
    self->own[cell] = (solid_address){number, cell};
    notices[cell] = (notice){directory_of(number), kerf_rank(), number};
  }
  KERF_TRY(kerf_comm_route(scratch, (kerf_parcel){notices, mesh->cell_count}, sizeof *notices,
                           &arrived, error));
  notices = arrived.items;
  self->listed = arrived.count;
  KERF_TAKE(pool, self->directory, arrived.count, error);
  for (int64_t i = 0; i < arrived.count; i++)
    self->directory[i] = (solid_address){notices[i].number, notices[i].owner};
  qsort(self->own, mesh->cell_count, sizeof *self->own, compare);
  qsort(self->directory, self->listed, sizeof *self->directory, compare);
  return KERF_OK;
}

static void find_walls(const solid_model *model, solid_background *self) {
  double walls[6] = {-1, -1, -1, -1, -1, -1};
  for (kerf_index side = 0; side < kerf_mesh_side_count(model->mesh); side++)
    if (model->conditions[side] >= 0)
      walls[kerf_mesh_side_face(model->mesh, side)] = model->conditions[side];
  kerf_comm_maxima(walls, 6);
  for (int face = 0; face < 6; face++)
    self->walls[face / 2][face % 2] = (int)walls[face];
}

kerf_status solid_background_create(const solid_model *model, kerf_pool *pool,
                                    solid_background *made, kerf_error *error) {
  const case_mesh *box = &model->spec->mesh;
  const kerf_mesh *mesh = model->mesh;
  kerf_pool scratch = {0};
  KERF_TAKE(pool, made->lattice, mesh->vertex_count, error);
  for (int d = 0; d < 3; d++) {
    made->counts[d] = box->cells[d] << box->refine;
    made->bounds[d][0] = 0;
    made->bounds[d][1] = box->size[d];
    for (kerf_index vertex = 0; vertex < mesh->vertex_count; vertex++)
      made->lattice[vertex][d] =
          (int)lround(solid_background_at(made, d, mesh->vertices[vertex][d]));
  }
  find_walls(model, made);
  const kerf_status status = list_cells(mesh, pool, &scratch, made, error);
  kerf_pool_release(&scratch);
  return status;
}

void solid_background_fit(const solid_background *self, kerf_mesh *mesh) {
  for (kerf_index vertex = 0; vertex < mesh->vertex_count; vertex++)
    for (int d = 0; d < 3; d++)
      mesh->vertices[vertex][d] = self->bounds[d][0] + (self->bounds[d][1] - self->bounds[d][0]) *
                                                           self->lattice[vertex][d] /
                                                           self->counts[d];
}

kerf_index solid_background_cell(const solid_background *self, const kerf_mesh *mesh,
                                 double number) {
  return look_up(self->own, mesh->cell_count, number);
}

/* A row whose cell is elsewhere goes first to its directory, and from there to its cell. */
kerf_status solid_background_deliver(const solid_background *self, const kerf_mesh *mesh,
                                     kerf_pool *pool, kerf_parcel sent, int width,
                                     kerf_parcel *received, kerf_error *error) {
  kerf_pool scratch = {0};
  kerf_status status = KERF_OK;
  for (int hop = kerf_ranks() == 1; hop < 2 && status == KERF_OK; hop++, sent = *received) {
    for (double *row = sent.items; row < (double *)sent.items + sent.count * width; row += width) {
      const double number = row[SOLID_ITEM_CELL];
      const int32_t rank = solid_background_cell(self, mesh, number) >= 0 ? kerf_rank()
                           : hop == 0 ? directory_of((int64_t)number)
                                      : look_up(self->directory, self->listed, number);
      memcpy(row, &rank, sizeof rank);
    }
    status =
        kerf_comm_route(hop == 0 ? &scratch : pool, sent, width * sizeof(double), received, error);
  }
  kerf_pool_release(&scratch);
  return status;
}
