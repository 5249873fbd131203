#include "tests/runtime/operator/box.h"

#include <kerf/comm.h>
#include <math.h>

static kerf_pool boxes;

/* One of the 24 rotations, as quarter turns about the axes. */
static int turn_corner(int corner, uint64_t turns) {
  for (int i = 0; i < 12; i++, turns /= 4) {
    const int a = (int)(turns % 4), b = (a + 1) % 3;
    if (a < 3)
      corner = (corner & ~(1 << a | 1 << b)) | (corner >> a & 1) << b | (~corner >> b & 1) << a;
  }
  return corner;
}

static void make_cells(box *mesh, const kerf_index *names) {
  for (kerf_index cell = 0; cell < mesh->cell_count; cell++)
    for (int corner = 0; corner < 8; corner++) {
      const int own =
          mesh->shape == BOX_CARTESIAN ? corner : turn_corner(corner, kerf_scramble(cell));
      int vertex = 0;
      for (int d = 0, rest = cell, stride = 1; d < 3; d++) {
        mesh->lattice[cell][corner][d] = rest % mesh->bricks[d] + (own >> d & 1);
        vertex += stride * mesh->lattice[cell][corner][d];
        rest /= mesh->bricks[d];
        stride *= mesh->bricks[d] + 1;
      }
      mesh->cells[cell][corner] = names[vertex];
    }
}

static kerf_status create(box **made, box_shape shape, const int bricks[3], kerf_error *error) {
  box *mesh = NULL;
  kerf_index *names = NULL;
  KERF_TAKE(&boxes, mesh, 1, error);
  *mesh = (box){.shape = shape,
                .bricks = {bricks[0], bricks[1], bricks[2]},
                .cell_count = bricks[0] * bricks[1] * bricks[2],
                .vertex_count = (bricks[0] + 1) * (bricks[1] + 1) * (bricks[2] + 1)};
  KERF_TAKE(&mesh->pool, mesh->cells, mesh->cell_count, error);
  KERF_TAKE(&mesh->pool, mesh->lattice, mesh->cell_count, error);
  KERF_TAKE(&mesh->pool, names, mesh->vertex_count, error);
  for (kerf_index i = 0; i < mesh->vertex_count; i++) {
    const uint64_t other = kerf_scramble(i) % (i + 1);
    names[i] = names[other];
    names[other] = i;
  }
  make_cells(mesh, names);
  *made = mesh;
  return KERF_OK;
}

box *box_create(box_shape shape, const int bricks[3], int order, int degree) {
  kerf_error error;
  box *mesh = NULL;
  ASSERT_OK(create(&mesh, shape, bricks, &error));
  ASSERT_OK(kerf_line_create(degree, 2, false, &mesh->map, &error));
  ASSERT_OK(kerf_number_hexahedra(&mesh->pool, mesh->cells, mesh->cell_count, mesh->vertex_count,
                                  order, &mesh->numbering, &error));
  return mesh;
}

void box_plain(const box *mesh, kerf_index cell, const kerf_line *line, int node, double point[3]) {
  int(*corners)[3] = mesh->lattice[cell];
  for (int d = 0; d < 3; d++) {
    point[d] = corners[0][d];
    for (int axis = 0, rest = node; axis < 3; axis++, rest /= line->node_count)
      point[d] += line->nodes[rest % line->node_count] * (corners[1 << axis][d] - corners[0][d]);
    point[d] /= mesh->bricks[d];
  }
}

void box_position(const void *context, kerf_index cell, int node, double point[3]) {
  const box *mesh = context;
  double x[3];
  box_plain(mesh, cell, &mesh->map, node, x);
  for (int d = 0; d < 3; d++) {
    const double next = x[(d + 1) % 3], last = x[(d + 2) % 3];
    point[d] = mesh->shape == BOX_CURVED    ? x[d] + 0.1 * sin(M_PI * x[d]) * cos(2 * next + last)
               : mesh->shape == BOX_SHEARED ? x[d] + 0.25 * next
                                            : x[d];
  }
}
