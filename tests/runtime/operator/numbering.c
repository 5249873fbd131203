/* The numbers of the nodes, and the colors of the cells. */
#include "tests/runtime/operator/box.h"

#include <math.h>

static const int bricks[3] = {5, 3, 4};
static kerf_pool pool;
static kerf_error error;

static void *zeros(size_t count, size_t size) {
  void *memory = kerf_pool_take(&pool, count, size, &error);
  ck_assert_ptr_nonnull(memory);
  return memory;
}

/* As many numbers as places, all in use, and one place for each: so also one number a place. */
START_TEST(equal_numbers_mean_equal_places) {
  const int order = _i, n = order + 1;
  const box *mesh = box_create(BOX_CURVED, bricks, order, order);
  const kerf_numbering *numbering = &mesh->numbering;
  const int count = (5 * order + 1) * (3 * order + 1) * (4 * order + 1);
  ck_assert_int_eq(numbering->node_count, count);
  ck_assert_int_eq(numbering->surface_count, count - 60 * (n - 2) * (n - 2) * (n - 2));
  double(*places)[3] = zeros(count, sizeof *places), worst = 0;
  bool *seen = zeros(count, sizeof *seen);
  int used = 0, misplaced = 0;
  for (int i = 0; i < 60 * n * n * n; i++) {
    const int node = i % (n * n * n), index = numbering->indices[i];
    const bool inside = node % n % order && node / n % n % order && node / (n * n) % order;
    double point[3];
    if (index < 0 || index >= count)
      ck_abort_msg("a node has the number %d", index);
    misplaced += inside != (index >= numbering->surface_count);
    box_plain(mesh, i / (n * n * n), &mesh->map, node, point);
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
END_TEST

START_TEST(chunks_of_one_color_share_no_node) {
  static const int chunks[] = {1, 4, 7, 60, 64};
  const int chunk = chunks[_i / 2], order = 1 + 2 * (_i % 2);
  const kerf_numbering *numbering = &box_create(BOX_CURVED, bricks, order, 1)->numbering;
  kerf_coloring coloring;
  bool placed[60] = {0};
  ASSERT_OK(kerf_color_cells(&pool, numbering, chunk, &coloring, &error));
  ck_assert_int_eq(coloring.starts[0], 0);
  ck_assert_int_eq(coloring.starts[coloring.count], 60);
  ck_assert_int_le(coloring.count, 8); /* as a box in rows needs */
  for (int color = 0; color < coloring.count; color++) {
    int *owners = zeros(numbering->node_count, sizeof *owners), shared = 0;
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

Suite *test_suite(void) {
  Suite *suite = suite_create("numbering");
  TCase *tests = test_case(suite, "numbering");
  tcase_add_loop_test(tests, equal_numbers_mean_equal_places, 1, KERF_ORDER_LIMIT + 1);
  tcase_add_loop_test(tests, chunks_of_one_color_share_no_node, 0, 10);
  tcase_add_test(tests, colors_have_no_limit);
  tcase_add_loop_test(tests, bad_cells_are_refused, 0, KERF_COUNT(faults));
  return suite;
}
