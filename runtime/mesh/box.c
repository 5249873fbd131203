/* The built-in mesh. Each brick is cut along its main diagonal into Kuhn's six tetrahedra, so
 * opposite walls have the same triangles. */
#include "runtime/mesh/assemble.h"

#include <math.h>

static void place_vertices(kerf_mesh *mesh, const int cells[3], const double size[3]) {
  for (kerf_index v = 0; v < mesh->vertex_count; v++) {
    kerf_index rest = v;
    for (int d = 0; d < 3; d++) {
      const int layer = rest % (cells[d] + 1);
      mesh->vertices[v][d] = layer == cells[d] ? size[d] : size[d] * layer / cells[d];
      rest /= cells[d] + 1;
    }
  }
}

/* A tetrahedron is a walk from a brick's first corner to its last, taking the axes in some order.
 */
static void cut_bricks(kerf_mesh *mesh, const int cells[3]) {
  const kerf_index strides[3] = {1, cells[0] + 1, (cells[0] + 1) * (cells[1] + 1)};
  for (kerf_index c = 0; c < mesh->cell_count; c++) {
    kerf_index *corners = mesh->cells[c], brick = c / 6;
    for (int d = 0; d < 3; d++) {
      corners[0] += brick % cells[d] * strides[d];
      brick /= cells[d];
    }
    for (int i = 0; i < 3; i++)
      corners[i + 1] = corners[i] + strides[kerf_twists[c % 6][i]];
    mesh->cell_tags[c] = c + 1;
  }
}

/* 0 to 5 for the outer side on xmin to zmax. */
static int wall_of(const kerf_mesh *mesh, kerf_index side) {
  kerf_index corners[3];
  kerf_mesh_side_corners(mesh, side, corners);
  const double *a = mesh->vertices[corners[0]], *b = mesh->vertices[corners[1]],
               *c = mesh->vertices[corners[2]];
  int d = 0;
  while (d < 2 && !(a[d] == b[d] && a[d] == c[d]))
    d++;
  return 2 * d + (a[d] > 0);
}

static kerf_status make_groups(kerf_mesh *mesh, const int cells[3], kerf_error *error) {
  static const char *const names[6] = {"xmin", "xmax", "ymin", "ymax", "zmin", "zmax"};
  kerf_group *volume = mesh->groups, *walls = mesh->groups + 1;
  *volume = (kerf_group){.dimension = 3, .tag = 1, .name = "box", .count = mesh->cell_count};
  KERF_TAKE(&mesh->pool, volume->members, volume->count, error);
  for (kerf_index c = 0; c < mesh->cell_count; c++)
    volume->members[c] = c;
  for (int w = 0; w < 6; w++) {
    walls[w] = (kerf_group){.dimension = 2, .tag = w + 1, .name = names[w]};
    KERF_TAKE(&mesh->pool, walls[w].members, mesh->cell_count / 3 / cells[w / 2], error);
  }
  for (kerf_index side = 0; side < 4 * mesh->cell_count; side++) {
    if (mesh->across[side / 4][side % 4] != KERF_NO_SIDE)
      continue;
    kerf_group *wall = &walls[wall_of(mesh, side)];
    wall->members[wall->count++] = side;
  }
  return KERF_OK;
}

static kerf_status check_box(const int cells[3], const double size[3], kerf_error *error) {
  double brick_volume = 1;
  for (int d = 0; d < 3; d++) {
    if (cells[d] < 1 || !(size[d] > 0) || !isfinite(size[d]))
      return KERF_REFUSE(error, "the box has %d cells and size %g along %c; both must be positive",
                         cells[d], size[d], "xyz"[d]);
    brick_volume *= size[d] / cells[d];
  }
  if (!isnormal(brick_volume))
    return KERF_REFUSE(error,
                       "the volume of the box of size %g x %g x %g is out of the range of "
                       "floating-point numbers; use a size nearer to 1, and a unit",
                       size[0], size[1], size[2]);
  return kerf_mesh_check_size("the box", 6.0 * cells[0] * cells[1] * cells[2], error);
}

static kerf_status make_box(const int cells[3], const double size[3], double unit,
                            kerf_pool *scratch, kerf_mesh **mesh, kerf_error *error) {
  kerf_renumbering moved;
  kerf_lookup faces;
  KERF_TRY(check_box(cells, size, error));
  KERF_TRY(kerf_mesh_create("the box", unit, (cells[0] + 1) * (cells[1] + 1) * (cells[2] + 1),
                            6 * cells[0] * cells[1] * cells[2], 7, mesh, error));
  place_vertices(*mesh, cells, size);
  cut_bricks(*mesh, cells);
  KERF_TRY(kerf_mesh_order(*mesh, scratch, &moved, error));
  KERF_TRY(kerf_mesh_match(*mesh, scratch, &faces, error));
  return make_groups(*mesh, cells, error);
}

kerf_status kerf_mesh_box(const int cells[3], const double size[3], double unit, kerf_mesh **mesh,
                          kerf_error *error) {
  kerf_pool scratch = {0};
  *mesh = NULL;
  return kerf_mesh_finish(make_box(cells, size, unit, &scratch, mesh, error), &scratch, mesh);
}
