#include "tests/runtime/operator/box.h"

#include "runtime/mesh/assemble.h"

#include <kerf/comm.h>
#include <math.h>

static kerf_pool pool;
static kerf_error error;

void *box_take(int64_t count, size_t size) {
  void *memory = kerf_pool_take(&pool, count, size, &error);
  ck_assert_ptr_nonnull(memory);
  return memory;
}

double *box_zeros(int64_t count) {
  return box_take(count, sizeof(double));
}

double *box_noise(int64_t count, uint64_t seed, double size) {
  double *values = box_zeros(count);
  for (int64_t i = 0; i < count; i++)
    values[i] = (float)(size * ((double)(kerf_scramble(seed << 32 | i) >> 11) * 0x1p-52 - 1));
  return values;
}

/* Any rotation: by quarter turns about the axes, or for a simplex by cycles of three corners. */
static int turn_corner(const kerf_shape_facts *facts, int corner, uint64_t turns) {
  for (int i = 0; i < 12; i++, turns /= 4) {
    const int pick = (int)(turns % 4), a = facts->dimension == 3 ? pick : pick % 2 * 3;
    const int b = (a + 1) % 3, first = facts->dimension == 3 ? pick % 2 : 0;
    if (facts->simplex && pick < 3 && corner >= first && corner < first + 3)
      corner = first + (corner - first + 1) % 3;
    else if (!facts->simplex && a < 3)
      corner = (corner & ~(1 << a | 1 << b)) | (corner >> a & 1) << b | (~corner >> b & 1) << a;
  }
  return corner;
}

static kerf_index *shuffle_vertices(kerf_mesh *mesh) {
  kerf_index *names = box_take(mesh->vertex_count, sizeof *names);
  double(*before)[3] = box_take(mesh->vertex_count, sizeof *before);
  memcpy(before, mesh->vertices, mesh->vertex_count * sizeof *before);
  for (kerf_index i = 0; i < mesh->vertex_count; i++) {
    const uint64_t other = kerf_scramble(i) % (i + 1);
    names[i] = names[other];
    names[other] = i;
  }
  for (kerf_index i = 0; i < mesh->vertex_count; i++)
    memcpy(mesh->vertices[names[i]], before[i], sizeof *before);
  return names;
}

kerf_mesh *box_mesh(kerf_shape shape, box_form form, const int bricks[3]) {
  const kerf_shape_facts *facts = &kerf_shapes[shape];
  kerf_mesh *mesh = NULL;
  kerf_lookup faces;
  ASSERT_OK(kerf_mesh_box_of(shape, bricks, (const double[]){1, 1, 1}, 1, 0, 1, &mesh, &error));
  const kerf_index *names = shuffle_vertices(mesh);
  for (kerf_index cell = 0; cell < mesh->cell_count; cell++) {
    kerf_index before[KERF_CORNER_LIMIT], *corners = kerf_mesh_corners(mesh, cell);
    memcpy(before, corners, facts->corner_count * sizeof *corners);
    for (int i = 0; i < facts->corner_count; i++)
      corners[i] =
          names[before[form == BOX_CARTESIAN ? i : turn_corner(facts, i, kerf_scramble(cell))]];
    if (form == BOX_CARTESIAN && facts->simplex)
      kerf_mesh_orient(mesh, cell);
  }
  mesh->group_count = 0;
  ASSERT_OK(kerf_mesh_match(mesh, &mesh->pool, &faces, &error));
  return mesh;
}

kerf_mesh *box_ragged(kerf_shape shape, box_form form) {
  static const struct {
    int bricks[3], cells;
  } sizes[] = {[KERF_TET] = {{3, 2, 2}, 71},
               [KERF_HEX] = {{3, 2, 3}, 17},
               [KERF_TRI] = {{7, 5}, 67},
               [KERF_QUAD] = {{7, 6}, 41}};
  kerf_mesh *whole = box_mesh(shape, form, sizes[shape].bricks), *part = NULL;
  bool *keep = box_take(whole->cell_count, sizeof *keep);
  memset(keep, true, sizes[shape].cells);
  ASSERT_OK(kerf_mesh_select(whole, keep, &part, &error));
  return part;
}

static uint64_t hash_of(const box *mesh, kerf_index cell, int face) {
  return kerf_scramble(8 * mesh->plain->cell_ids[cell] + face + 1) >> 8;
}

box *box_create(kerf_mesh *plain, box_form form, int order, int degree) {
  const int faces = kerf_shapes[plain->shape].face_count;
  box *mesh = box_take(1, sizeof *mesh);
  *mesh = (box){plain, form, .sides = box_take(kerf_mesh_side_count(plain), sizeof(kerf_index))};
  ASSERT_OK(kerf_basis_create(&pool, plain->shape, order, &mesh->basis, &error));
  ASSERT_OK(kerf_basis_create(&pool, plain->shape, degree, &mesh->map, &error));
  ASSERT_OK(kerf_number_mesh(&pool, plain, order, &mesh->numbering, &error));
  for (kerf_index side = 0; side < kerf_mesh_side_count(plain); side++)
    if (hash_of(mesh, side / faces, side % faces) % 3 == 0)
      mesh->sides[mesh->side_count++] = side;
  return mesh;
}

double (*box_places(const box *mesh))[3] {
  const int each = mesh->numbering.cell_nodes;
  double(*places)[3] = box_take(mesh->numbering.node_count, sizeof *places);
  for (int i = 0; i < mesh->numbering.cell_count * each; i++)
    kerf_mesh_position(mesh->plain, i / each, mesh->basis.nodes[i % each],
                       places[mesh->numbering.indices[i]]);
  return places;
}

double *box_inside(const box *mesh) {
  double *inside = box_zeros(mesh->numbering.node_count), (*places)[3] = box_places(mesh);
  for (kerf_index node = 0; node < mesh->numbering.node_count; node++) {
    inside[node] = 1;
    for (int d = 0; d < kerf_mesh_dimension(mesh->plain); d++)
      inside[node] *= fabs(places[node][d] - 0.5) < 0.5 - 1e-9;
  }
  return inside;
}

void box_position(const void *context, kerf_index cell, int node, double point[3]) {
  const box *mesh = context;
  const int dimension = kerf_mesh_dimension(mesh->plain);
  double x[3];
  kerf_mesh_position(mesh->plain, cell, mesh->map.nodes[node], x);
  point[2] = 0;
  for (int d = 0; d < dimension; d++) {
    const double next = x[(d + 1) % dimension], last = x[(d + 2) % 3];
    point[d] = mesh->form == BOX_CURVED    ? x[d] + 0.1 * sin(M_PI * x[d]) * cos(2 * next + last)
               : mesh->form == BOX_SHEARED ? x[d] + 0.25 * next
                                           : x[d];
  }
}

void box_properties(const void *mesh, kerf_index cell, int face, double *values) {
  const uint64_t bits = hash_of(mesh, cell, face);
  values[0] = 1 + (double)(bits & 255) / 256;
  values[1] = 0.5 + (double)(bits >> 8 & 255) / 512;
}

void assert_close(const char *what, const double *found, const double *expected, int64_t count,
                  double tolerance) {
  double worst = 0, largest = 0;
  for (int64_t i = 0; i < count; i++) {
    const double miss = fabs(found[i] - expected[i]);
    worst = isnan(miss) ? INFINITY : fmax(worst, miss);
    largest = fmax(largest, fabs(expected[i]));
  }
  ck_assert_msg(worst <= tolerance * largest, "%s is off by %g in %g", what, worst, largest);
}
