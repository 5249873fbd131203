/* Every rank gets the faces of the box that do not have its commonest material. With one material
 * around the box, as is usual, there are none. */
#include "apps/maxwell/continuation.h"

#include "apps/case/groups.h"
#include "apps/maxwell/geometry.h"
#include "runtime/mesh/vector.h"

#include <kerf/whole.h>

/* A triangle on a side of the box, in the two other coordinates. In 2D it is a line, and y is not
 * used. */
typedef struct {
  double side, material; /* the side is 3 * (low or high) + axis */
  double x[3], y[3];
} patch;

/* Bins over a side of the box, each with the patches that reach into it. */
typedef struct {
  double low[2], size[2];
  int64_t bins[2];
  int64_t *starts; /* [bin + 1]: into members */
  int64_t *members;
} grid;

typedef struct {
  const kerf_mesh *mesh;
  const maxwell_layer *layer;
  double tolerance;
  int common;
  int64_t count;
  patch *patches;
  grid grids[6];
} atlas;

static void project(const atlas *map, int side, const double point[3], double *x, double *y) {
  const int dimension = kerf_mesh_dimension(map->mesh);
  *x = point[(side % 3 + 1) % dimension];
  *y = dimension == 2 ? 0 : point[(side % 3 + 2) % 3];
}

static const double *corner_of(const kerf_mesh *mesh, kerf_index cell, int face, int i) {
  return mesh->vertices[kerf_mesh_corners(
      mesh, cell)[kerf_shapes[kerf_mesh_shape(mesh, cell)].face_corners[face][i]]];
}

/* The side of the box with a layer that a face lies in, or -1. */
static int side_of(const atlas *map, kerf_index cell, int face) {
  const int corners =
      kerf_shapes[kerf_face_shape(kerf_mesh_shape(map->mesh, cell), face)].corner_count;
  for (int side = 0; side < 6; side++) {
    bool lies = map->layer->thickness[side / 3][side % 3] > 0;
    for (int i = 0; lies && i < corners; i++)
      lies = fabs(corner_of(map->mesh, cell, face, i)[side % 3] -
                  map->layer->box[side / 3][side % 3]) <= map->tolerance;
    if (lies)
      return side;
  }
  return -1;
}

/* Counts this rank's patches by material, or if `next` is given appends those that are not common.
 */
static void list_patches(const atlas *map, const bool *in_layer, const int32_t *materials,
                         double *counts, patch *next) {
  const kerf_mesh *mesh = map->mesh;
  for (kerf_index cell = 0; cell < mesh->cell_count; cell++)
    for (int face = 0;
         !in_layer[cell] && face < kerf_shapes[kerf_mesh_shape(mesh, cell)].face_count; face++) {
      const int side = side_of(map, cell, face),
                corners =
                    kerf_shapes[kerf_face_shape(kerf_mesh_shape(mesh, cell), face)].corner_count;
      for (int half = 0; side >= 0 && half < 1 + (corners == 4); half++) {
        if (!next) {
          counts[materials[cell]]++;
        } else if (materials[cell] != map->common) {
          *next = (patch){.side = side, .material = materials[cell]};
          for (int i = 0; i < 3; i++)
            project(map, side, corner_of(mesh, cell, face, (half + i) % corners), &next->x[i],
                    &next->y[i]);
          next++;
        }
      }
    }
}

static double least_of(const double values[3]) {
  return fmin(fmin(values[0], values[1]), values[2]);
}

static double greatest_of(const double values[3]) {
  return fmax(fmax(values[0], values[1]), values[2]);
}

static int64_t bin_of(const grid *over, int axis, double coordinate) {
  const double bins = (double)over->bins[axis];
  if (bins == 1)
    return 0;
  return (int64_t)fmax(0, fmin(bins - 1, bins * (coordinate - over->low[axis]) / over->size[axis]));
}

/* Counts each bin's patches in `starts`, or once there are `members` fills it from its end. */
static void scatter_patches(const atlas *map, int side, const grid *over) {
  const double margin = map->tolerance;
  for (const patch *p = map->patches; p < map->patches + map->count; p++) {
    if (p->side != side)
      continue;
    const int64_t right = bin_of(over, 0, greatest_of(p->x) + margin),
                  top = bin_of(over, 1, greatest_of(p->y) + margin);
    for (int64_t j = bin_of(over, 1, least_of(p->y) - margin); j <= top; j++)
      for (int64_t i = bin_of(over, 0, least_of(p->x) - margin); i <= right; i++) {
        int64_t *start = &over->starts[j * over->bins[0] + i];
        if (over->members)
          over->members[--*start] = p - map->patches;
        else
          ++*start;
      }
  }
}

/* The bins are nearly square, and about as many as all the patches. */
static kerf_status make_grid(atlas *map, int side, kerf_pool *scratch, kerf_error *error) {
  grid *over = &map->grids[side];
  double extent[3];
  vector_subtract(map->layer->box[1], map->layer->box[0], extent);
  project(map, side, map->layer->box[0], &over->low[0], &over->low[1]);
  project(map, side, extent, &over->size[0], &over->size[1]);
  const double count = (double)map->count;
  const double across = over->size[1] > 0 ? sqrt(count * over->size[0] / over->size[1]) : count;
  over->bins[0] = (int64_t)fmax(1, fmin(count, across));
  over->bins[1] = map->count / over->bins[0];
  const int64_t bins = over->bins[0] * over->bins[1];
  KERF_TAKE(scratch, over->starts, bins + 1, error);
  scatter_patches(map, side, over);
  for (int64_t bin = 0; bin < bins; bin++)
    over->starts[bin + 1] += over->starts[bin];
  KERF_TAKE(scratch, over->members, over->starts[bins], error);
  scatter_patches(map, side, over);
  return KERF_OK;
}

static kerf_status gather(atlas *map, const maxwell_case *spec, const bool *in_layer,
                          const int32_t *materials, kerf_pool *scratch, kerf_error *error) {
  const int count = spec->material_count;
  double *own = NULL;
  KERF_TAKE(scratch, own, 2 * count, error);
  double *all = own + count;
  list_patches(map, in_layer, materials, own, NULL);
  for (int i = 0; i < count; i++)
    all[i] = own[i];
  kerf_comm_sums(all, count);
  int64_t mine = 0;
  for (int i = 0; i < count; i++)
    map->common = all[i] > all[map->common] ? i : map->common;
  if (all[map->common] == 0)
    return CASE_REFUSE(
        case_root(spec->file), "materials", error,
        "the matched layer touches no flat side of the other cells; draw a box inside it");
  for (int i = 0; i < count; i++) {
    mine += i == map->common ? 0 : (int64_t)own[i];
    map->count += i == map->common ? 0 : (int64_t)all[i];
  }
  KERF_TAKE(scratch, map->patches, map->count + 1, error);
  list_patches(map, in_layer, materials, NULL, map->patches + kerf_comm_before(mine));
  kerf_comm_sums((double *)map->patches, (int)(map->count * (sizeof(patch) / sizeof(double))));
  for (int side = 0; map->count > 0 && side < KERF_COUNT(map->grids); side++)
    KERF_TRY(make_grid(map, side, scratch, error));
  return KERF_OK;
}

static bool covers(const atlas *map, const patch *p, double x, double y) {
  if (x < least_of(p->x))
    return false;
  if (kerf_mesh_dimension(map->mesh) == 2)
    return x <= greatest_of(p->x);
  double turns[3];
  for (int i = 0; i < 3; i++)
    turns[i] = (p->x[i] - x) * (p->y[(i + 1) % 3] - y) - (p->y[i] - y) * (p->x[(i + 1) % 3] - x);
  const double area = turns[0] + turns[1] + turns[2];
  return fmin(fmin(turns[0] / area, turns[1] / area), turns[2] / area) >= -1e-9;
}

/* Beyond an edge of the box, both its sides have the same material. */
static int material_at(const atlas *map, const double point[3]) {
  double inner[3], x, y;
  int side = 0;
  for (int i = 0; i < 6; i++)
    if (map->layer->thickness[i / 3][i % 3] > 0 &&
        (i / 3 ? 1 : -1) * (point[i % 3] - map->layer->box[i / 3][i % 3]) > 0)
      side = i;
  for (int d = 0; d < 3; d++)
    inner[d] = fmax(map->layer->box[0][d] + 2 * map->tolerance,
                    fmin(map->layer->box[1][d] - 2 * map->tolerance, point[d]));
  project(map, side, inner, &x, &y);
  const grid *over = &map->grids[side];
  const int64_t *start = &over->starts[bin_of(over, 1, y) * over->bins[0] + bin_of(over, 0, x)];
  double found = -1;
  for (int64_t i = start[0]; i < start[1]; i++)
    if (covers(map, &map->patches[over->members[i]], x, y))
      found = fmax(found, map->patches[over->members[i]].material);
  return found < 0 ? map->common : (int)found;
}

/* Whether another material lies halfway from the centre to a corner. */
static bool straddles(const atlas *map, kerf_index cell, const double centre[3], int material) {
  for (int i = 0; i < kerf_shapes[kerf_mesh_shape(map->mesh, cell)].corner_count; i++) {
    const double *corner = map->mesh->vertices[kerf_mesh_corners(map->mesh, cell)[i]];
    if (material_at(map, (const double[]){(centre[0] + corner[0]) / 2, (centre[1] + corner[1]) / 2,
                                          (centre[2] + corner[2]) / 2}) != material)
      return true;
  }
  return false;
}

static void fill(const atlas *map, const maxwell_case *spec, const bool *in_layer,
                 int32_t *materials, kerf_text *warnings) {
  kerf_contender worst = {0};
  double place[3] = {0}, centre[3];
  for (kerf_index cell = 0; cell < map->mesh->cell_count; cell++) {
    if (!in_layer[cell])
      continue;
    maxwell_cell_centre(map->mesh, cell, centre);
    materials[cell] = map->count ? material_at(map, centre) : map->common;
    const kerf_contender own = {1, map->mesh->cell_ids[cell]};
    if (map->count && kerf_contender_beats(own, worst) &&
        straddles(map, cell, centre, materials[cell])) {
      worst = own;
      maxwell_cell_centre(map->mesh, cell, place);
    }
  }
  kerf_whole_contest(&worst, place, sizeof place);
  if (worst.score > 0)
    case_warn(case_root(spec->file), "materials", warnings,
              "the matched layer's cell at %s lies across an interface that the layer continues, "
              "which will reflect; carry the interface through the layer in the geometry",
              case_point(place).text);
}

kerf_status maxwell_continue_materials(const maxwell_case *spec, const kerf_mesh *mesh,
                                       const bool *in_layer, const maxwell_layer *layer,
                                       int32_t *materials, kerf_text *warnings, kerf_error *error) {
  atlas map = {.mesh = mesh,
               .layer = layer,
               .tolerance = 1e-6 * sqrt(vector_distance_squared(layer->box[0], layer->box[1]))};
  kerf_pool scratch = {0};
  const kerf_status status = gather(&map, spec, in_layer, materials, &scratch, error);
  if (status == KERF_OK)
    fill(&map, spec, in_layer, materials, warnings);
  kerf_pool_release(&scratch);
  return status;
}
