/* The numbering of vertices and cells along a Hilbert curve. The curve fills a cube, so it is as
 * fine along every axis, and it descends into octants for as long as points share one, so it
 * resolves any grading. Its recursion is that of Hamilton's compact Hilbert indices. */
#include "runtime/mesh/assemble.h"

#include <math.h>
#include <string.h>

typedef struct {
  double at[3];
  kerf_index number;
  unsigned octant;
} point;

/* The curve enters at the corner with the bits `entry`, and leaves by its neighbour along axis. */
typedef struct {
  double centre[3], half_width;
  unsigned entry, axis;
  int depth;
} cube;

enum { DEEPEST = 60 }; /* only coincident points get this far */

static unsigned turn(const cube *whole, unsigned corner) {
  const unsigned by = (whole->axis + 1) % 3;
  return (corner << by | corner >> (3 - by)) & 7;
}

static unsigned octant_at_step(const cube *whole, unsigned step) {
  return turn(whole, step ^ step >> 1) ^ whole->entry;
}

static cube cube_at_step(const cube *whole, unsigned step) {
  static const unsigned entries[8] = {0, 0, 0, 3, 3, 6, 6, 5}, axes[8] = {0, 1, 1, 2, 2, 1, 1, 0};
  cube part = {.half_width = whole->half_width / 2,
               .entry = whole->entry ^ turn(whole, entries[step]),
               .axis = (whole->axis + axes[step] + 1) % 3,
               .depth = whole->depth + 1};
  const unsigned octant = octant_at_step(whole, step);
  for (int d = 0; d < 3; d++)
    part.centre[d] = whole->centre[d] + (octant >> d & 1 ? part.half_width : -part.half_width);
  return part;
}

static void sort_points(point *points, point *spare, size_t count, const cube *whole) {
  size_t counts[8] = {0}, ends[8] = {0}, start = 0;
  for (size_t i = 0; i < count; i++) {
    spare[i] = points[i];
    spare[i].octant = 0;
    for (int d = 0; d < 3; d++)
      spare[i].octant |= (unsigned)(points[i].at[d] > whole->centre[d]) << d;
    counts[spare[i].octant]++;
  }
  for (unsigned step = 0; step < 8; step++) {
    const unsigned octant = octant_at_step(whole, step);
    ends[octant] = start;
    start += counts[octant];
  }
  for (size_t i = 0; i < count; i++)
    points[ends[spare[i].octant]++] = spare[i];
  for (unsigned step = 0; step < 8 && whole->depth < DEEPEST; step++) {
    const unsigned octant = octant_at_step(whole, step);
    if (counts[octant] < 2)
      continue;
    const cube part = cube_at_step(whole, step);
    sort_points(points + ends[octant] - counts[octant], spare, counts[octant], &part);
  }
}

/* Slightly shifted, so that rounding does not decide on which side of a middle plane the points of
 * a regular mesh fall. */
static cube enclosing_cube(const kerf_mesh *mesh) {
  double low[3], high[3];
  cube whole = {0};
  kerf_mesh_bounds(mesh, low, high);
  for (int d = 0; d < 3; d++)
    whole.half_width = fmax(whole.half_width, (high[d] - low[d]) / 2);
  const double shift = 1e-7 * whole.half_width;
  whole.half_width += 3 * shift;
  for (int d = 0; d < 3; d++)
    whole.centre[d] = low[d] - shift + whole.half_width;
  return whole;
}

static void order_vertices(kerf_mesh *mesh, point *points, point *spare, kerf_index *moved) {
  const cube whole = enclosing_cube(mesh);
  for (kerf_index v = 0; v < mesh->vertex_count; v++) {
    memcpy(points[v].at, mesh->vertices[v], sizeof points[v].at);
    points[v].number = v;
  }
  sort_points(points, spare, mesh->vertex_count, &whole);
  for (kerf_index v = 0; v < mesh->vertex_count; v++) {
    memcpy(mesh->vertices[v], points[v].at, sizeof points[v].at);
    moved[points[v].number] = v;
    mesh->vertex_ids[v] = v;
  }
  for (kerf_index c = 0; c < mesh->cell_count; c++) {
    kerf_index *corners = kerf_mesh_corners(mesh, c);
    for (int i = 0; i < kerf_mesh_facts(mesh, c)->corner_count; i++)
      corners[i] = moved[corners[i]];
    kerf_mesh_orient(mesh, c);
  }
}

/* Moves item i of an array to moved[i]. */
static void permute(void *items, size_t size, kerf_index count, const kerf_index *moved,
                    void *spare) {
  memcpy(spare, items, count * size);
  for (kerf_index i = 0; i < count; i++)
    memcpy((char *)items + moved[i] * size, (char *)spare + i * size, size);
}

/* One node of every cell at a time, as spare has no room for more. */
static void permute_nodes(kerf_mesh *mesh, const kerf_index *moved, point *spare) {
  const int64_t size = kerf_lattice_size(mesh->shape, mesh->degree);
  for (int n = 0; n < size; n++) {
    for (kerf_index c = 0; c < mesh->cell_count; c++)
      memcpy(spare[moved[c]].at, mesh->nodes[size * c + n], sizeof spare->at);
    for (kerf_index c = 0; c < mesh->cell_count; c++)
      memcpy(mesh->nodes[size * c + n], spare[c].at, sizeof spare->at);
  }
}

static void order_cells(kerf_mesh *mesh, point *points, point *spare, kerf_index *moved) {
  const cube whole = enclosing_cube(mesh);
  for (kerf_index c = 0; c < mesh->cell_count; c++) {
    kerf_mesh_cell_centre(mesh, c, points[c].at);
    points[c].number = c;
  }
  sort_points(points, spare, mesh->cell_count, &whole);
  for (kerf_index c = 0; c < mesh->cell_count; c++)
    moved[points[c].number] = c;
  _Static_assert(sizeof *spare >= KERF_CORNER_LIMIT * sizeof *mesh->corners, "room to permute");
  if (mesh->nodes)
    permute_nodes(mesh, moved, spare);
  permute(mesh->corners, kerf_shapes[mesh->shape].corner_count * sizeof *mesh->corners,
          mesh->cell_count, moved, spare);
  if (mesh->shapes)
    permute(mesh->shapes, sizeof *mesh->shapes, mesh->cell_count, moved, spare);
  if (mesh->affine)
    permute(mesh->affine, sizeof *mesh->affine, mesh->cell_count, moved, spare);
  permute(mesh->cell_tags, sizeof *mesh->cell_tags, mesh->cell_count, moved, spare);
  permute(mesh->cell_ids, sizeof *mesh->cell_ids, mesh->cell_count, moved, spare);
}

kerf_status kerf_mesh_order(kerf_mesh *mesh, kerf_pool *pool, kerf_renumbering *moved,
                            kerf_error *error) {
  const size_t most = mesh->cell_count > mesh->vertex_count ? mesh->cell_count : mesh->vertex_count;
  kerf_pool scratch = {0};
  point *points = NULL;
  KERF_TAKE(pool, moved->vertex, mesh->vertex_count, error);
  KERF_TAKE(pool, moved->cell, mesh->cell_count, error);
  KERF_TAKE(&scratch, points, 2 * most, error);
  order_vertices(mesh, points, points + most, moved->vertex);
  order_cells(mesh, points, points + most, moved->cell);
  for (kerf_index c = 0; c < mesh->cell_count; c++)
    mesh->cell_ids[c] = c;
  kerf_pool_release(&scratch);
  return KERF_OK;
}

kerf_status kerf_mesh_order_cells(kerf_mesh *mesh, kerf_error *error) {
  const size_t count = mesh->cell_count;
  kerf_pool scratch = {0};
  point *points = kerf_pool_take(&scratch, 2 * count, sizeof *points, error);
  kerf_index *moved = points ? kerf_pool_take(&scratch, count, sizeof *moved, error) : NULL;
  const kerf_status status = moved ? KERF_OK : KERF_FAILURE;
  if (moved)
    order_cells(mesh, points, points + count, moved);
  kerf_pool_release(&scratch);
  return status;
}
