/* The built-in mesh. Each brick is cut along its main diagonal into Kuhn's six tetrahedra, so
 * opposite walls have the same triangles. */
#include "runtime/mesh/assemble.h"
#include "runtime/mesh/bricks.h"

#include <math.h>

/* A part of the box. Its vertices are among the points of a grid over the hull of its bricks. */
typedef struct {
  const int *cells;
  const double *size;
  kerf_bricks bricks;
  kerf_block hull;
  int64_t strides[4];   /* of the grid along x, y and z; then its length */
  kerf_index *vertices; /* at each point of the grid: the vertex plus 1, or 0 */
} box_part;

static kerf_index *vertex_at(const box_part *box, const int64_t point[3]) {
  int64_t at = 0;
  for (int d = 0; d < 3; d++)
    at += (point[d] - box->hull.low[d]) * box->strides[d];
  return &box->vertices[at];
}

/* Point n of a block, with x the fastest. */
static void point_of(const kerf_block *block, int64_t n, int64_t point[3]) {
  for (int d = 0; d < 3; d++) {
    point[d] = block->low[d] + n % (block->high[d] - block->low[d]);
    n /= block->high[d] - block->low[d];
  }
}

static kerf_block corners_of(kerf_block bricks) {
  for (int d = 0; d < 3; d++)
    bricks.high[d]++;
  return bricks;
}

/* In lexicographic order, which every part agrees on. */
static kerf_status number_vertices(box_part *box, kerf_pool *scratch, kerf_index *count,
                                   kerf_error *error) {
  box->hull = corners_of(kerf_bricks_hull(&box->bricks));
  box->strides[0] = 1;
  for (int d = 0; d < 3; d++)
    box->strides[d + 1] = box->strides[d] * (box->hull.high[d] - box->hull.low[d]);
  KERF_TAKE(scratch, box->vertices, box->strides[3], error);
  for (int b = 0; b < box->bricks.count; b++) {
    const kerf_block corners = corners_of(box->bricks.blocks[b]);
    for (int64_t n = 0, end = kerf_block_size(&corners), point[3]; n < end; n++) {
      point_of(&corners, n, point);
      *vertex_at(box, point) = 1;
    }
  }
  for (int64_t n = 0; n < box->strides[3]; n++)
    box->vertices[n] = box->vertices[n] ? ++*count : 0;
  return KERF_OK;
}

static void place_vertices(const box_part *box, kerf_mesh *mesh) {
  for (int64_t n = 0, point[3]; n < box->strides[3]; n++) {
    point_of(&box->hull, n, point);
    for (int d = 0; d < 3 && box->vertices[n]; d++)
      mesh->vertices[box->vertices[n] - 1][d] =
          point[d] == box->cells[d] ? box->size[d]
                                    : box->size[d] * (double)point[d] / box->cells[d];
  }
}

/* A tetrahedron is a walk from a brick's first corner to its last, taking the axes in some order.
 */
static void cut_brick(const box_part *box, const int64_t brick[3], kerf_index first,
                      kerf_mesh *mesh) {
  const kerf_id number = brick[0] + box->cells[0] * (brick[1] + box->cells[1] * brick[2]);
  for (int k = 0; k < 6; k++) {
    const kerf_index *vertex = vertex_at(box, brick), cell = first + k;
    mesh->cells[cell][0] = *vertex - 1;
    for (int i = 0; i < 3; i++) {
      vertex += box->strides[kerf_twists[k][i]];
      mesh->cells[cell][i + 1] = *vertex - 1;
    }
    kerf_mesh_orient(mesh, cell);
    mesh->cell_ids[cell] = 6 * number + k;
    mesh->cell_tags[cell] = 6 * number + k + 1;
  }
}

static void cut_bricks(const box_part *box, kerf_mesh *mesh) {
  kerf_index first = 0;
  for (int b = 0; b < box->bricks.count; b++) {
    const kerf_block *block = &box->bricks.blocks[b];
    for (int64_t n = 0, end = kerf_block_size(block), brick[3]; n < end; n++, first += 6) {
      point_of(block, n, brick);
      cut_brick(box, brick, first, mesh);
    }
  }
}

/* 0 to 5 for a side on xmin to zmax, or -1. */
static int wall_of(const kerf_mesh *mesh, const double size[3], kerf_index side) {
  if (mesh->across[side / 4][side % 4] != KERF_NO_SIDE)
    return -1;
  kerf_index corners[3];
  kerf_mesh_side_corners(mesh, side, corners);
  const double *a = mesh->vertices[corners[0]], *b = mesh->vertices[corners[1]],
               *c = mesh->vertices[corners[2]];
  for (int d = 0; d < 3; d++)
    if (a[d] == b[d] && a[d] == c[d] && (a[d] == 0 || a[d] == size[d]))
      return 2 * d + (a[d] > 0);
  return -1;
}

static kerf_status make_groups(const box_part *box, kerf_mesh *mesh, kerf_error *error) {
  static const char *const names[6] = {"xmin", "xmax", "ymin", "ymax", "zmin", "zmax"};
  kerf_group *volume = mesh->groups, *walls = mesh->groups + 1;
  *volume = (kerf_group){.dimension = 3, .tag = 1, .name = "box", .count = mesh->cell_count};
  KERF_TAKE(&mesh->pool, volume->members, volume->count, error);
  for (kerf_index c = 0; c < mesh->cell_count; c++)
    volume->members[c] = c;
  for (int w = 0; w < 6; w++) {
    const int64_t layers = box->hull.high[w / 2] - box->hull.low[w / 2];
    walls[w] = (kerf_group){.dimension = 2, .tag = w + 1, .name = names[w]};
    KERF_TAKE(&mesh->pool, walls[w].members, 2 * box->strides[3] / layers, error);
  }
  for (kerf_index side = 0; side < 4 * mesh->cell_count; side++) {
    const int w = wall_of(mesh, box->size, side);
    if (w >= 0)
      walls[w].members[walls[w].count++] = side;
  }
  return KERF_OK;
}

static kerf_status make_maps(const double size[3], kerf_mesh *mesh, kerf_error *error) {
  mesh->map_count = 3;
  KERF_TAKE(&mesh->pool, mesh->maps, 3, error);
  for (int m = 0; m < 3; m++) {
    for (int d = 0; d < 3; d++)
      mesh->maps[m][d][d] = 1;
    mesh->maps[m][m][3] = size[m];
  }
  return KERF_OK;
}

/* It checks the size of the largest part, whose limit also keeps every id within 60 bits. */
static kerf_status check_box(const int cells[3], const double size[3], int parts,
                             kerf_error *error) {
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
  return kerf_mesh_check_size(parts > 1 ? "a part of the box" : "the box",
                              6 * ceil(1.0 * cells[0] * cells[1] * cells[2] / parts), error);
}

static kerf_status make_box(box_part *box, double unit, int part, int parts, kerf_pool *scratch,
                            kerf_mesh **mesh, kerf_error *error) {
  kerf_index vertex_count = 0;
  kerf_lookup faces;
  KERF_TRY(kerf_mesh_check_part(part, parts, error));
  KERF_TRY(check_box(box->cells, box->size, parts, error));
  KERF_TRY(kerf_bricks_share(box->cells, part, parts, scratch, &box->bricks, error));
  KERF_TRY(number_vertices(box, scratch, &vertex_count, error));
  KERF_TRY(kerf_mesh_create("the box", unit, vertex_count, 6 * box->bricks.size, 7, mesh, error));
  place_vertices(box, *mesh);
  cut_bricks(box, *mesh);
  KERF_TRY(kerf_mesh_order_cells(*mesh, error));
  KERF_TRY(kerf_mesh_match(*mesh, scratch, &faces, error));
  KERF_TRY(make_maps(box->size, *mesh, error));
  return make_groups(box, *mesh, error);
}

kerf_status kerf_mesh_box_part(const int cells[3], const double size[3], double unit, int part,
                               int parts, kerf_mesh **mesh, kerf_error *error) {
  kerf_pool scratch = {0};
  box_part box = {.cells = cells, .size = size};
  *mesh = NULL;
  return kerf_mesh_finish(make_box(&box, unit, part, parts, &scratch, mesh, error), &scratch, mesh);
}

kerf_status kerf_mesh_box(const int cells[3], const double size[3], double unit, kerf_mesh **mesh,
                          kerf_error *error) {
  return kerf_mesh_box_part(cells, size, unit, 0, 1, mesh, error);
}
