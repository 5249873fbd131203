/* The numbers of the nodes, the colors of the cells, and the kind of their maps. */
#include "tests/runtime/mesh/fixtures.h"
#include "tests/runtime/operator/box.h"

#include <kerf/operator.h>
#include <math.h>

static const int bricks[3] = {5, 3, 4};
static kerf_pool pool;
static kerf_error error;

static bool is_inside(kerf_shape shape, int order, int node) {
  int point[3];
  kerf_lattice_point(shape, order, node, point);
  bool inside = !kerf_shapes[shape].simplex || point[0] + point[1] + point[2] < order;
  for (int d = 0; d < kerf_shapes[shape].dimension; d++)
    inside = inside && point[d] % order != 0;
  return inside;
}

/* As many numbers as places, all in use, and one place for each: so also one number a place. */
static void check_places(const box *mesh, const kerf_numbering *numbering) {
  const int order = numbering->order, each = numbering->cell_nodes;
  const int layers = kerf_mesh_dimension(mesh->plain) == 3 ? 4 * order + 1 : 1;
  const int count = (5 * order + 1) * (3 * order + 1) * layers;
  ck_assert_int_eq(numbering->node_count, count);
  ck_assert_int_eq(kerf_numbering_total(numbering), count);
  double(*places)[3] = box_take(count, sizeof *places), worst = 0;
  bool *seen = box_take(count, sizeof *seen);
  int used = 0, misplaced = 0;
  for (int i = 0; i < numbering->cell_count * each; i++) {
    const int index = numbering->indices[i];
    double point[3];
    if (index < 0 || index >= count)
      ck_abort_msg("a node has the number %d", index);
    misplaced += is_inside(numbering->shape, order, i % each) != (index >= numbering->surface_count);
    kerf_mesh_position(mesh->plain, i / each, mesh->basis.nodes[i % each], point);
    for (int d = 0; d < 3; d++) {
      worst = seen[index] ? fmax(worst, fabs(places[index][d] - point[d])) : worst;
      places[index][d] = point[d];
    }
    used += !seen[index];
    seen[index] = true;
  }
  ck_assert_int_eq(used, count);
  ck_assert_int_eq(misplaced, 0);
  ck_assert_double_lt(worst, 1e-15); /* a node and its mirror image round differently */
}

static const box *make_box(kerf_shape shape, int order) {
  return box_create(box_mesh(shape, BOX_CURVED, bricks), BOX_CURVED, order, 1);
}

START_TEST(equal_numbers_mean_equal_places) {
  const box *mesh = make_box(_i % BOX_SHAPES, 1 + _i / BOX_SHAPES);
  const kerf_mesh *plain = mesh->plain;
  kerf_numbering bare;
  check_places(mesh, &mesh->numbering);
  if (plain->shape == KERF_HEX) {
    ASSERT_OK(kerf_number_hexahedra(&pool, (kerf_index(*)[8])plain->corners, plain->cell_count,
                                    plain->vertex_count, mesh->numbering.order, &bare, &error));
    check_places(mesh, &bare);
  }
}
END_TEST

START_TEST(chunks_of_one_color_share_no_node) {
  static const int chunks[] = {1, 4, 7, 60, 64};
  const int chunk = chunks[_i / 2 % KERF_COUNT(chunks)], order = 1 + 2 * (_i % 2);
  const kerf_numbering *numbering = &make_box(_i / 2 / KERF_COUNT(chunks), order)->numbering;
  kerf_coloring coloring;
  bool *placed = box_take(numbering->cell_count, sizeof *placed);
  ASSERT_OK(kerf_color_cells(&pool, numbering, chunk, &coloring, &error));
  ck_assert_int_eq(coloring.starts[0], 0);
  ck_assert_int_eq(coloring.starts[coloring.count], numbering->cell_count);
  if (numbering->shape == KERF_HEX)
    ck_assert_int_le(coloring.count, 16); /* twice the cells at a vertex */
  for (int color = 0; color < coloring.count; color++) {
    int *owners = box_take(numbering->node_count, sizeof *owners), shared = 0;
    ck_assert_int_eq(coloring.starts[color] % chunk, 0);
    for (int place = coloring.starts[color]; place < coloring.starts[color + 1]; place++) {
      const int cell = coloring.cells[place];
      ck_assert(!placed[cell] && cell % chunk == place % chunk);
      placed[cell] = true;
      for (int node = 0; node < numbering->cell_nodes; node++) {
        int *owner = &owners[numbering->indices[cell * numbering->cell_nodes + node]];
        shared += *owner != 0 && *owner != 1 + place / chunk;
        *owner = 1 + place / chunk;
      }
    }
    ck_assert_int_eq(shared, 0);
  }
}
END_TEST

/* Cells that all meet at vertex 0. */
START_TEST(colors_have_no_limit) {
  kerf_index cells[130][8];
  kerf_numbering numbering;
  kerf_coloring coloring;
  for (int i = 0; i < 8 * KERF_COUNT(cells); i++)
    cells[i / 8][i % 8] = i % 8 ? i : 0;
  ASSERT_OK(kerf_number_hexahedra(&pool, cells, KERF_COUNT(cells), 8 * KERF_COUNT(cells), 2,
                                  &numbering, &error));
  ck_assert_int_eq(kerf_color_cells(&pool, &numbering, 0, &coloring, &error), KERF_BAD_INPUT);
  ASSERT_OK(kerf_color_cells(&pool, &numbering, 1, &coloring, &error));
  ck_assert_int_eq(coloring.count, KERF_COUNT(cells));
}
END_TEST

static const struct {
  int last_vertex, cells, order;
  const char *message;
} faults[] = {
    {-1, 1, 2, "cell 0 has vertex -1"}, {8, 1, 2, "cell 0 has vertex 8"},
    {3, 1, 2, "8 distinct vertices"},   {7, 1, 0, "the order is 1 or more"},
    {7, -1, 2, "cannot number -1"},     {7, 1 << 22, 8, "under 2^31"},
};

START_TEST(bad_cells_are_refused) {
  kerf_index cells[1][8] = {{0, 1, 2, 3, 4, 5, 6, faults[_i].last_vertex}};
  kerf_numbering numbering;
  ck_assert_int_eq(kerf_number_hexahedra(&pool, cells, faults[_i].cells, 8, faults[_i].order,
                                         &numbering, &error),
                   KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, faults[_i].message);
}
END_TEST

/* The last step moves one vertex by a millionth, which only a simplex takes with no loss. */
START_TEST(geometry_is_the_cheapest_that_holds_for_every_cell) {
  const bool simplex = kerf_shapes[_i].simplex;
  kerf_mesh *mesh = box_mesh(_i, BOX_CARTESIAN, bricks);
  ck_assert_int_eq(kerf_mesh_geometry(box_mesh(_i, BOX_CURVED, bricks)), KERF_AFFINE);
  for (kerf_index v = 0; v < mesh->vertex_count; v++)
    mesh->vertices[v][0] = 1e7 + exp(mesh->vertices[v][0]); /* graded, and far away */
  ck_assert_int_eq(kerf_mesh_geometry(mesh), simplex ? KERF_AFFINE : KERF_CARTESIAN);
  for (kerf_index v = 0; v < mesh->vertex_count; v++)
    mesh->vertices[v][0] += mesh->vertices[v][1] / 3;
  ck_assert_int_eq(kerf_mesh_geometry(mesh), KERF_AFFINE);
  mesh->vertices[kerf_mesh_corners(mesh, mesh->cell_count - 1)[2]][1] += 1e-6;
  ck_assert_int_eq(kerf_mesh_geometry(mesh), simplex ? KERF_AFFINE : KERF_MULTILINEAR);
  ck_assert_int_eq(kerf_mesh_geometry(make_bent(_i, 2)), KERF_CURVED);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("numbering");
  TCase *tests = test_case(suite, "numbering");
  tcase_add_loop_test(tests, equal_numbers_mean_equal_places, 0, BOX_SHAPES * KERF_ORDER_LIMIT);
  tcase_add_loop_test(tests, chunks_of_one_color_share_no_node, 0, BOX_SHAPES * 10);
  tcase_add_test(tests, colors_have_no_limit);
  tcase_add_loop_test(tests, bad_cells_are_refused, 0, KERF_COUNT(faults));
  tcase_add_loop_test(tests, geometry_is_the_cheapest_that_holds_for_every_cell, 0, BOX_SHAPES);
  return suite;
}
