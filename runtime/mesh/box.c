/* The built-in mesh. For simplices each brick is cut along its main diagonal, into Kuhn's six
 * tetrahedra or two triangles, and for prisms as for triangles, so opposite walls have the same
 * faces. */
#include "runtime/mesh/assemble.h"
#include "runtime/mesh/bricks.h"

#include <math.h>

/* A part of the box. Its vertices are among the points of a grid over the hull of its bricks. */
typedef struct {
  kerf_shape shape;
  int dimension;
  int cells[3]; /* in 2D, one layer of size 0 */
  double size[3];
  kerf_bricks bricks;
  kerf_block hull;
  int64_t strides[4]; /* of the grid along x, y and z; then its length */
  /* At each point of the grid: the vertex plus 1, or 0. For pyramids a second grid follows, with
   * the centre of the brick that starts at each point. */
  kerf_index *vertices;
  int64_t point_count;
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

static kerf_block corners_of(const box_part *box, kerf_block bricks) {
  for (int d = 0; d < box->dimension; d++)
    bricks.high[d]++;
  return bricks;
}

/* In lexicographic order, which every part agrees on. */
static kerf_status number_vertices(box_part *box, kerf_pool *scratch, kerf_index *count,
                                   kerf_error *error) {
  box->hull = corners_of(box, kerf_bricks_hull(&box->bricks));
  box->strides[0] = 1;
  for (int d = 0; d < 3; d++)
    box->strides[d + 1] = box->strides[d] * (box->hull.high[d] - box->hull.low[d]);
  box->point_count = (box->shape == KERF_PYRAMID ? 2 : 1) * box->strides[3];
  KERF_TAKE(scratch, box->vertices, box->point_count, error);
  for (int b = 0; b < box->bricks.count; b++) {
    const kerf_block *bricks = &box->bricks.blocks[b], corners = corners_of(box, *bricks);
    for (int64_t n = 0, end = kerf_block_size(&corners), point[3]; n < end; n++) {
      point_of(&corners, n, point);
      *vertex_at(box, point) = 1;
    }
    for (int64_t n = 0, point[3]; box->shape == KERF_PYRAMID && n < kerf_block_size(bricks); n++) {
      point_of(bricks, n, point);
      vertex_at(box, point)[box->strides[3]] = 1;
    }
  }
  for (int64_t n = 0; n < box->point_count; n++)
    box->vertices[n] = box->vertices[n] ? ++*count : 0;
  return KERF_OK;
}

static kerf_id brick_number(const box_part *box, const int64_t brick[3]) {
  return brick[0] + box->cells[0] * (brick[1] + box->cells[1] * brick[2]);
}

static void place_vertices(const box_part *box, kerf_mesh *mesh) {
  const int64_t points[3] = {box->cells[0] + 1LL, box->cells[1] + 1LL, box->cells[2] + 1LL};
  for (int64_t n = 0, point[3]; n < box->point_count; n++) {
    const kerf_index vertex = box->vertices[n] - 1;
    if (vertex < 0)
      continue;
    const bool is_centre = n >= box->strides[3];
    point_of(&box->hull, n, point);
    mesh->vertex_ids[vertex] = is_centre
                                   ? points[0] * points[1] * points[2] + brick_number(box, point)
                                   : point[0] + points[0] * (point[1] + points[1] * point[2]);
    for (int d = 0; d < 3; d++)
      mesh->vertices[vertex][d] =
          point[d] == box->cells[d]
              ? box->size[d]
              : box->size[d] * ((double)point[d] + 0.5 * is_centre) / box->cells[d];
  }
}

int kerf_cells_in_brick(kerf_shape shape) {
  return shape == KERF_TET || shape == KERF_PYRAMID ? 6
         : shape == KERF_TRI || shape == KERF_PRISM ? 2
                                                    : 1;
}

enum { BRICK_CENTRE = 8 };

/* The axes, as bits, that lead from a brick's first corner to corner i of its cell k. A simplex is
 * a walk to the last corner, taking the axes in some order, and a pyramid stands on face k. */
static int corner_in_brick(kerf_shape shape, int k, int i) {
  if (shape == KERF_PYRAMID)
    return i < 4 ? kerf_shapes[KERF_HEX].face_corners[k][i] : BRICK_CENTRE;
  if (shape == KERF_HEX || shape == KERF_QUAD)
    return i;
  int axes = shape == KERF_PRISM && i > 2 ? 4 : 0;
  for (int step = 0; step < (shape == KERF_PRISM ? i % 3 : i); step++)
    axes |= 1 << (shape == KERF_TET ? kerf_twists[k][step] : k ^ step);
  return axes;
}

static void cut_brick(const box_part *box, const int64_t brick[3], kerf_index first,
                      kerf_mesh *mesh) {
  const kerf_id number = brick_number(box, brick);
  const kerf_index *vertex = vertex_at(box, brick);
  const int count = kerf_cells_in_brick(box->shape);
  kerf_index corners[BRICK_CENTRE + 1] = {0};
  for (int i = 0; i < 1 << box->dimension; i++)
    corners[i] = vertex[(i & 1) + (i >> 1 & 1) * box->strides[1] + (i >> 2) * box->strides[2]] - 1;
  if (box->shape == KERF_PYRAMID)
    corners[BRICK_CENTRE] = vertex[box->strides[3]] - 1;
  for (int k = 0; k < count; k++) {
    const kerf_index cell = first + k;
    for (int i = 0; i < kerf_shapes[box->shape].corner_count; i++)
      kerf_mesh_corners(mesh, cell)[i] = corners[corner_in_brick(box->shape, k, i)];
    if (count > 1)
      kerf_mesh_orient(mesh, cell);
    mesh->cell_ids[cell] = count * number + k;
    mesh->cell_tags[cell] = count * number + k + 1;
  }
}

static void cut_bricks(const box_part *box, kerf_mesh *mesh) {
  kerf_index first = 0;
  for (int b = 0; b < box->bricks.count; b++) {
    const kerf_block *block = &box->bricks.blocks[b];
    for (int64_t n = 0, end = kerf_block_size(block), brick[3]; n < end; n++) {
      point_of(block, n, brick);
      cut_brick(box, brick, first, mesh);
      first += kerf_cells_in_brick(box->shape);
    }
  }
}

/* 0 to 5 for an outer side on xmin to zmax, or -1. */
static int wall_of(const box_part *box, const kerf_mesh *mesh, kerf_index side) {
  kerf_index corners[4];
  const int count = kerf_mesh_side_corners(mesh, side, corners);
  for (int d = 0; d < box->dimension; d++) {
    const double at = mesh->vertices[corners[0]][d];
    bool on_wall = at == 0 || at == box->size[d];
    for (int i = 1; i < count; i++)
      on_wall = on_wall && mesh->vertices[corners[i]][d] == at;
    if (on_wall)
      return 2 * d + (at > 0);
  }
  return -1;
}

static kerf_status make_groups(const box_part *box, kerf_mesh *mesh, kerf_error *error) {
  static const char *const names[6] = {"xmin", "xmax", "ymin", "ymax", "zmin", "zmax"};
  kerf_group *region = mesh->groups, *walls = mesh->groups + 1;
  *region =
      (kerf_group){.dimension = box->dimension, .tag = 1, .name = "box", .count = mesh->cell_count};
  KERF_TAKE(&mesh->pool, region->members, region->count, error);
  for (kerf_index c = 0; c < mesh->cell_count; c++)
    region->members[c] = c;
  for (int w = 0; w < 2 * box->dimension; w++) {
    const int64_t layers = box->hull.high[w / 2] - box->hull.low[w / 2];
    walls[w] = (kerf_group){.dimension = box->dimension - 1, .tag = w + 1, .name = names[w]};
    KERF_TAKE(&mesh->pool, walls[w].members, 2 * box->strides[3] / layers, error);
  }
  for (kerf_index side = 0; side < kerf_mesh_side_count(mesh); side++) {
    const int w = mesh->side_across[side] == KERF_NO_SIDE ? wall_of(box, mesh, side) : -1;
    if (w >= 0)
      walls[w].members[walls[w].count++] = side;
  }
  return KERF_OK;
}

static kerf_status make_maps(const box_part *box, kerf_mesh *mesh, kerf_error *error) {
  mesh->map_count = box->dimension;
  KERF_TAKE(&mesh->pool, mesh->maps, mesh->map_count, error);
  for (int m = 0; m < mesh->map_count; m++) {
    for (int d = 0; d < 3; d++)
      mesh->maps[m][d][d] = 1;
    mesh->maps[m][m][3] = box->size[m];
  }
  return KERF_OK;
}

/* It checks the size of the largest part, whose limit also keeps every id within 60 bits. */
static kerf_status check_box(const box_part *box, int parts, kerf_error *error) {
  const int *cells = box->cells;
  const double *size = box->size;
  double brick_volume = 1;
  if (box->dimension < 2)
    return KERF_REFUSE(error,
                       "a box cannot be made of %s; use tet, hex, prism, pyramid, tri or quad",
                       kerf_shapes[box->shape].plural);
  for (int d = 0; d < box->dimension; d++) {
    if (cells[d] < 1 || !(size[d] > 0) || !isfinite(size[d]))
      return KERF_REFUSE(error, "the box has %d cells and size %g along %c; both must be positive",
                         cells[d], size[d], "xyz"[d]);
    brick_volume *= size[d] / cells[d];
  }
  if (!isnormal(brick_volume) && box->dimension == 2)
    return KERF_REFUSE(error,
                       "the area of the box of size %g x %g is out of the range of floating-point "
                       "numbers; use a size nearer to 1, and a unit",
                       size[0], size[1]);
  if (!isnormal(brick_volume))
    return KERF_REFUSE(error,
                       "the volume of the box of size %g x %g x %g is out of the range of "
                       "floating-point numbers; use a size nearer to 1, and a unit",
                       size[0], size[1], size[2]);
  const double bricks = ceil(1.0 * cells[0] * cells[1] * cells[2] / parts);
  return kerf_mesh_check_size_of(box->shape, 1, parts > 1 ? "a part of the box" : "the box",
                                 kerf_cells_in_brick(box->shape) * bricks, error);
}

static kerf_status make_box(box_part *box, double unit, int part, int parts, kerf_pool *scratch,
                            kerf_mesh **mesh, kerf_error *error) {
  kerf_index vertex_count = 0;
  kerf_lookup faces;
  KERF_TRY(kerf_mesh_check_part(part, parts, error));
  KERF_TRY(check_box(box, parts, error));
  KERF_TRY(kerf_bricks_share(box->cells, part, parts, scratch, &box->bricks, error));
  KERF_TRY(number_vertices(box, scratch, &vertex_count, error));
  KERF_TRY(kerf_mesh_create("the box", unit, box->shape, 1, vertex_count,
                            kerf_cells_in_brick(box->shape) * box->bricks.size,
                            1 + 2 * box->dimension, mesh, error));
  place_vertices(box, *mesh);
  cut_bricks(box, *mesh);
  KERF_TRY(kerf_mesh_order_cells(*mesh, error));
  KERF_TRY(kerf_mesh_match(*mesh, scratch, &faces, error));
  KERF_TRY(make_maps(box, *mesh, error));
  return make_groups(box, *mesh, error);
}

kerf_status kerf_mesh_box_of(kerf_shape shape, const int *cells, const double *size, double unit,
                             int part, int parts, kerf_mesh **mesh, kerf_error *error) {
  kerf_pool scratch = {0};
  box_part box = {.shape = shape, .dimension = kerf_shapes[shape].dimension, .cells = {1, 1, 1}};
  for (int d = 0; d < box.dimension; d++) {
    box.cells[d] = cells[d];
    box.size[d] = size[d];
  }
  *mesh = NULL;
  return kerf_mesh_finish(make_box(&box, unit, part, parts, &scratch, mesh, error), &scratch, mesh);
}

kerf_status kerf_mesh_box_part(const int cells[3], const double size[3], double unit, int part,
                               int parts, kerf_mesh **mesh, kerf_error *error) {
  return kerf_mesh_box_of(KERF_TET, cells, size, unit, part, parts, mesh, error);
}

kerf_status kerf_mesh_box(const int cells[3], const double size[3], double unit, kerf_mesh **mesh,
                          kerf_error *error) {
  return kerf_mesh_box_part(cells, size, unit, 0, 1, mesh, error);
}
