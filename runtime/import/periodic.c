/* The rigid maps between a file's periodic surfaces, or curves in 2D. Pairs of nodes count for more
 * than the map that the file states: Gmsh scales the nodes as it saves a mesh, and not the map. */
#include "runtime/import/model.h"
#include "runtime/mesh/assemble.h"
#include "runtime/mesh/vector.h"

#include <string.h>

/* Of the mesh's diagonal. It forgives coordinates written with seven digits. */
static const double SAME_PLACE = 1e-6;

static const double IDENTITY[3][4] = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}};

typedef struct {
  const mesh_model *model;
  double low[3], high[3], tolerance; /* of the mesh; tolerance is a squared length */
} extent;

static void apply(const double map[3][4], const double point[3], double image[3]) {
  for (int d = 0; d < 3; d++)
    image[d] = vector_dot(map[d], point) + map[d][3];
}

static bool fits_pairs(const extent *mesh, const periodic_link *link, const double map[3][4]) {
  const double(*nodes)[3] = mesh->model->nodes;
  for (size_t p = 0; p < link->pair_count; p++) {
    double image[3];
    apply(map, nodes[link->originals[p]], image);
    if (!(vector_distance_squared(image, nodes[link->images[p]]) <= mesh->tolerance))
      return false;
  }
  return true;
}

static void invert(const double map[3][4], double inverse[3][4]) {
  for (int i = 0; i < 3; i++) {
    for (int j = 0; j < 3; j++)
      inverse[i][j] = map[j][i];
    inverse[i][3] = -(map[0][i] * map[0][3] + map[1][i] * map[1][3] + map[2][i] * map[2][3]);
  }
}

/* Whether they agree all over the mesh's bounding box. */
static bool are_alike(const extent *mesh, const double a[3][4], const double b[3][4]) {
  for (int corner = 0; corner < 8; corner++) {
    double point[3], images[2][3];
    for (int d = 0; d < 3; d++)
      point[d] = corner >> d & 1 ? mesh->high[d] : mesh->low[d];
    apply(a, point, images[0]);
    apply(b, point, images[1]);
    if (vector_distance_squared(images[0], images[1]) > 4 * mesh->tolerance)
      return false;
  }
  return true;
}

static bool find_map(const extent *mesh, const periodic_link *link, double scale,
                     double map[3][4]) {
  memcpy(map, link->affine ? (const void *)link->affine : IDENTITY, sizeof IDENTITY);
  for (int d = 0; d < 3; d++)
    map[d][3] *= scale;
  if (link->pair_count > 0 && !(link->affine && fits_pairs(mesh, link, map))) {
    const double(*nodes)[3] = mesh->model->nodes;
    for (int d = 0; d < 3; d++)
      map[d][3] = nodes[link->images[0]][d] - vector_dot(map[d], nodes[link->originals[0]]);
  }
  return kerf_mesh_is_rigid(map) && fits_pairs(mesh, link, map) && !are_alike(mesh, map, IDENTITY);
}

static bool is_known(const extent *bounds, const kerf_mesh *mesh, const double map[3][4]) {
  double inverse[3][4];
  invert(map, inverse);
  for (int m = 0; m < mesh->map_count; m++)
    if (are_alike(bounds, mesh->maps[m], map) || are_alike(bounds, mesh->maps[m], inverse))
      return true;
  return false;
}

kerf_status model_find_maps(import_job *job, const mesh_model *model, kerf_mesh *mesh) {
  extent bounds = {.model = model};
  size_t count = 0;
  kerf_mesh_bounds(mesh, bounds.low, bounds.high);
  bounds.tolerance = SAME_PLACE * SAME_PLACE * vector_distance_squared(bounds.low, bounds.high);
  for (const periodic_link *link = job->links; link; link = link->next)
    count++;
  KERF_TAKE(&mesh->pool, mesh->maps, count, job->error);
  for (const periodic_link *link = job->links; link; link = link->next) {
    double(*map)[4] = mesh->maps[mesh->map_count];
    if (link->dimension != model->dimension - 1)
      continue;
    if (find_map(&bounds, link, job->scale, map))
      mesh->map_count += !is_known(&bounds, mesh, map);
    else
      job_note(job,
               "the periodicity of elementary %s %d is left out, as it is neither a "
               "translation nor a rotation that the file states",
               group_nouns[link->dimension], link->tag);
  }
  return KERF_OK;
}
