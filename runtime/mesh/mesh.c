/* A mesh's memory. */
#include "runtime/mesh/assemble.h"

#include "runtime/base/host.h"

#include <math.h>
#include <string.h>

/* For a straight cell: the mesh, and the tables that sort and match it. */
static const int bytes_a_cell[KERF_SHAPE_COUNT] = {
    [KERF_TET] = 160,  [KERF_HEX] = 280,   [KERF_TRI] = 160,
    [KERF_QUAD] = 210, [KERF_PRISM] = 230, [KERF_PYRAMID] = 220};

kerf_status kerf_mesh_check_size_of(kerf_shape shape, int degree, const char *name,
                                    double cell_count, kerf_error *error) {
  const int most = INT32_MAX / kerf_shapes[shape].corner_count; /* so all have a kerf_index */
  if (!(cell_count <= most))
    return KERF_REFUSE(error, "%s would have %.4g cells, and the limit is %d; use a coarser mesh",
                       name, cell_count, most);
  return kerf_mesh_check_memory_of(shape, degree, name, cell_count, error);
}

kerf_status kerf_mesh_check_memory_of(kerf_shape shape, int degree, const char *name,
                                      double cell_count, kerf_error *error) {
  const double nodes = degree > 1 ? kerf_lattice_size(shape, degree) : 0;
  const double needed = (bytes_a_cell[shape] + nodes * sizeof(double[3])) * cell_count;
  const double available = kerf_host_room(1);
  if (needed > available)
    return KERF_REFUSE(error,
                       "%s would have %.0f cells, which need %.3g GB of memory for the mesh alone, "
                       "and %.3g GB are free; use a coarser mesh",
                       name, cell_count, 1e-9 * needed, 1e-9 * available);
  return KERF_OK;
}

kerf_status kerf_mesh_check_size(const char *name, double cell_count, kerf_error *error) {
  return kerf_mesh_check_size_of(KERF_TET, 1, name, cell_count, error);
}

kerf_status kerf_mesh_check_memory(const char *name, double cell_count, kerf_error *error) {
  return kerf_mesh_check_memory_of(KERF_TET, 1, name, cell_count, error);
}

static kerf_status allocate(kerf_mesh *mesh, const char *name, kerf_error *error) {
  const size_t cells = mesh->cell_count;
  kerf_pool *pool = &mesh->pool;
  KERF_FORMAT(pool, mesh->name, error, "%s", name);
  KERF_TAKE(pool, mesh->vertices, mesh->vertex_count, error);
  KERF_TAKE(pool, mesh->vertex_ids, mesh->vertex_count, error);
  KERF_TAKE(pool, mesh->corners, cells * kerf_shapes[mesh->shape].corner_count, error);
  if (mesh->other_shapes)
    KERF_TAKE(pool, mesh->shapes, cells, error);
  if (mesh->degree > 1)
    KERF_TAKE(pool, mesh->nodes, cells * kerf_lattice_size(mesh->shape, mesh->degree), error);
  KERF_TAKE(pool, mesh->cell_tags, mesh->cell_count, error);
  KERF_TAKE(pool, mesh->cell_ids, mesh->cell_count, error);
  KERF_TAKE(pool, mesh->side_across, kerf_mesh_side_count(mesh), error);
  KERF_TAKE(pool, mesh->side_twists, kerf_mesh_side_count(mesh), error);
  KERF_TAKE(pool, mesh->groups, mesh->group_count, error);
  return KERF_OK;
}

kerf_status kerf_mesh_create_mixed(const char *name, double unit, unsigned shape_set, int degree,
                                   int64_t vertex_count, int64_t cell_count, int group_count,
                                   kerf_mesh **mesh, kerf_error *error) {
  const kerf_shape shape = kerf_roomiest_shape(shape_set);
  *mesh = NULL;
  KERF_TRY(kerf_mesh_check_size_of(shape, degree, name, (double)cell_count, error));
  kerf_pool pool = {0};
  KERF_TAKE(&pool, *mesh, 1, error);
  **mesh = (kerf_mesh){.pool = pool,
                       .unit = unit,
                       .vertex_count = (kerf_index)vertex_count,
                       .cell_count = (kerf_index)cell_count,
                       .group_count = group_count,
                       .notes = "",
                       .shape = shape,
                       .other_shapes = shape_set & ~(1U << shape),
                       .degree = degree};
  return allocate(*mesh, name, error);
}

kerf_status kerf_mesh_create(const char *name, double unit, kerf_shape shape, int degree,
                             int64_t vertex_count, int64_t cell_count, int group_count,
                             kerf_mesh **mesh, kerf_error *error) {
  return kerf_mesh_create_mixed(name, unit, 1U << shape, degree, vertex_count, cell_count,
                                group_count, mesh, error);
}

kerf_status kerf_mesh_create_like(const kerf_mesh *model, unsigned shape_set, int64_t vertex_count,
                                  int64_t cell_count, kerf_mesh **mesh, kerf_error *error) {
  KERF_TRY(kerf_mesh_create_mixed(model->name, model->unit, shape_set, model->degree, vertex_count,
                                  cell_count, model->group_count, mesh, error));
  kerf_pool *pool = &(*mesh)->pool;
  KERF_FORMAT(pool, (*mesh)->notes, error, "%s", model->notes ? model->notes : "");
  KERF_TAKE(pool, (*mesh)->maps, model->map_count, error);
  for (int m = 0; m < model->map_count; m++)
    memcpy((*mesh)->maps[(*mesh)->map_count++], model->maps[m], sizeof *model->maps);
  for (int g = 0; g < model->group_count; g++) {
    const kerf_group *original = &model->groups[g];
    kerf_group *group = &(*mesh)->groups[g];
    *group = (kerf_group){.dimension = original->dimension, .tag = original->tag};
    KERF_FORMAT(pool, group->name, error, "%s", original->name);
  }
  return KERF_OK;
}

kerf_status kerf_mesh_take_parts(kerf_mesh *mesh, int count, kerf_error *error) {
  mesh->part_count = count;
  if (count > 0)
    KERF_TAKE(&mesh->pool, mesh->part_starts, (size_t)count + 1, error);
  return KERF_OK;
}

kerf_status kerf_mesh_check_part(int part, int parts, kerf_error *error) {
  if (part < 0 || part >= parts)
    return KERF_REFUSE(error, "there is no part %d among %d parts, which count from 0", part,
                       parts);
  return KERF_OK;
}

kerf_status kerf_mesh_finish(kerf_status status, kerf_pool *scratch, kerf_mesh **mesh) {
  kerf_pool_release(scratch);
  if (status != KERF_OK) {
    kerf_mesh_destroy(*mesh);
    *mesh = NULL;
  }
  return status;
}

void kerf_mesh_destroy(kerf_mesh *mesh) {
  if (mesh)
    kerf_pool_release(&mesh->pool);
}
