/* Partitioning with METIS. */
#include "tests/runtime/mesh/fixtures.h"
#include "tests/support/outputs.h"

#include <stdlib.h>
#include <unistd.h>

enum { MOST = 6 * 12 * 12 * 12 };

static kerf_index count, neighbours[MOST][4];
static int32_t weights[MOST], part_of_cell[MOST];

static kerf_mesh *use_cube(int bricks) {
  kerf_mesh *mesh = make_cube(bricks, 1);
  count = mesh->cell_count;
  for (kerf_index c = 0; c < count; c++) {
    weights[c] = 1;
    for (int f = 0; f < 4; f++)
      neighbours[c][f] = mesh->across[c][f] < 0 ? -1 : mesh->across[c][f] / 4;
  }
  return mesh;
}

static kerf_status try_parts(int parts, kerf_error *error) {
  const kerf_status status = kerf_import_partition(PARTITIONER, test_path("graph"), count, weights,
                                                   neighbours, parts, part_of_cell, error);
  ck_assert_int_ne(access(test_path("graph"), F_OK), 0);
  return status;
}

/* Returns the weight of the heaviest part over the mean. */
static double partition(int parts) {
  kerf_error error;
  double *loads = calloc(parts, sizeof *loads), total = 0, heaviest = 0;
  int used = 0, *sizes = calloc(parts, sizeof *sizes);
  ASSERT_OK(try_parts(parts, &error));
  for (kerf_index c = 0; c < count; c++) {
    ck_assert(part_of_cell[c] >= 0 && part_of_cell[c] < parts);
    used += sizes[part_of_cell[c]]++ == 0;
    total += weights[c];
    heaviest = fmax(heaviest, loads[part_of_cell[c]] += weights[c]);
  }
  ck_assert_int_eq(used, parts < count ? parts : count);
  free(loads);
  free(sizes);
  return heaviest * parts / total;
}

/* With each run of `merged` parts taken as one. */
static int cut_faces(int merged) {
  int sides = 0;
  for (kerf_index c = 0; c < count; c++)
    for (int f = 0; f < 4; f++)
      sides += neighbours[c][f] >= 0 &&
               part_of_cell[c] / merged != part_of_cell[neighbours[c][f]] / merged;
  return sides / 2;
}

/* A plane through the cube cuts 288 faces. 64 parts need nine planes, 8 need three, and 2 one. */
START_TEST(parts_are_even_and_compact_also_when_merged) {
  static int32_t first[MOST];
  use_cube(12);
  ck_assert_double_lt(partition(64), 1.02);
  for (int merged = 1, planes = 9; planes > 0; merged *= merged == 1 ? 8 : 4, planes /= 3)
    ck_assert_int_lt(cut_faces(merged), planes * 288 * 3 / 2);
  memcpy(first, part_of_cell, sizeof first);
  partition(64);
  ck_assert_mem_eq(first, part_of_cell, sizeof first);
}
END_TEST

/* Three planes cut 3 * 12 * 12 faces. */
START_TEST(cells_with_six_neighbours_are_cut_evenly_and_compactly) {
  static kerf_index beyond[12 * 12 * 12 * 6];
  kerf_error error;
  kerf_mesh *mesh = NULL;
  int sizes[8] = {0}, cut_sides = 0;
  ASSERT_OK(
      kerf_mesh_box_of(KERF_HEX, (int[]){12, 12, 12}, (double[]){1, 1, 1}, 1, 0, 1, &mesh, &error));
  for (kerf_index side = 0; side < KERF_COUNT(beyond); side++) {
    weights[side / 6] = 1;
    beyond[side] = kerf_mesh_across(mesh, side) < 0 ? -1 : kerf_mesh_across(mesh, side) / 6;
  }
  const kerf_cell_graph graph = {mesh->cell_count, 6, weights, beyond, NULL};
  ASSERT_OK(
      kerf_import_partition_of(PARTITIONER, test_path("graph"), &graph, 8, part_of_cell, &error));
  for (kerf_index side = 0; side < KERF_COUNT(beyond); side++) {
    sizes[part_of_cell[side / 6]] += side % 6 == 0;
    cut_sides += beyond[side] >= 0 && part_of_cell[beyond[side]] != part_of_cell[side / 6];
  }
  for (int p = 0; p < 8; p++)
    ck_assert_int_le(abs(sizes[p] - 216), 4);
  ck_assert_int_lt(cut_sides / 2, 432 * 3 / 2);
}
END_TEST

/* A row of cells: 10,000 of phase 0, 1,000 of phase 2, and 20 of phase 3, which are too few to
 * share. */
START_TEST(each_phase_is_shared_out_evenly) {
  enum { CELLS = 11020, PARTS = 4 };
  static int32_t loads[CELLS], phases[CELLS], parts[CELLS];
  static kerf_index beyond[CELLS][2];
  int shares[2][PARTS] = {{0}};
  kerf_error error;
  for (int c = 0; c < CELLS; c++) {
    phases[c] = c < 10000 ? 0 : c < 11000 ? 2 : 3;
    loads[c] = 1 << phases[c];
    beyond[c][0] = c - 1;
    beyond[c][1] = c + 1 < CELLS ? c + 1 : -1;
  }
  const kerf_cell_graph graph = {CELLS, 2, loads, *beyond, phases};
  ASSERT_OK(
      kerf_import_partition_of(PARTITIONER, test_path("graph"), &graph, PARTS, parts, &error));
  for (int c = 0; c < CELLS; c++)
    shares[phases[c] > 0][parts[c]] += loads[c];
  for (int p = 0; p < PARTS; p++) {
    ck_assert_double_eq_tol(shares[0][p], 2500, 125);
    ck_assert_double_eq_tol(shares[1][p], 1040, 52);
  }
}
END_TEST

START_TEST(weights_are_balanced_whatever_their_size) {
  static const int32_t light[] = {1, 0, INT32_MAX / 9}, heavy[] = {9, 1, INT32_MAX};
  use_cube(12);
  for (kerf_index c = 0; c < count; c++)
    weights[c] = c < count / 4 ? heavy[_i] : light[_i];
  ck_assert_double_lt(partition(7), 1.02);
}
END_TEST

START_TEST(no_part_is_empty_while_there_are_cells) {
  static const int part_counts[] = {1, 2, 31, 47, 48, 49, 1000};
  use_cube(2);
  partition(part_counts[_i]);
  memset(weights, 0, sizeof weights);
  partition(part_counts[_i]);
  weights[20] = 1000;
  partition(part_counts[_i]);
}
END_TEST

START_TEST(loose_cells_loops_and_repeated_neighbours_are_taken) {
  use_cube(4);
  for (kerf_index c = 0; c < count; c++) {
    const kerf_index rows[3][4] = {{-1, -1, -1, -1}, {c, c, -1, -1}, {c ^ 1, c, c ^ 1, c}};
    memcpy(neighbours[c], rows[_i], sizeof *rows);
  }
  ck_assert_double_lt(partition(3), 1.02);
  ck_assert_int_eq(cut_faces(1), 0);
}
END_TEST

static const char *refusal_of_parts(int parts) {
  kerf_error error;
  ck_assert_int_eq(try_parts(parts, &error), KERF_BAD_INPUT);
  return test_format("%s", error.message);
}

START_TEST(malformed_graphs_are_refused) {
  use_cube(2);
  ASSERT_CONTAINS(refusal_of_parts(0), "at least one part");
  weights[47] = -1;
  ASSERT_CONTAINS(refusal_of_parts(2), "cell 47 has the weight -1");
  neighbours[0][0] = 40;
  ASSERT_CONTAINS(refusal_of_parts(2), "cell 0 is not a neighbour of its neighbour 40");
  neighbours[0][0] = 48;
  ASSERT_CONTAINS(refusal_of_parts(2), "its neighbour 48");
}
END_TEST

START_TEST(description_shows_the_parts) {
  kerf_error error;
  kerf_mesh *mesh = use_cube(2), *arranged = NULL;
  for (kerf_index c = 0; c < count; c++) {
    double centre[3];
    kerf_mesh_cell_centre(mesh, c, centre);
    part_of_cell[c] = centre[0] < 0.5 ? 2 : 0;
  }
  ASSERT_OK(kerf_mesh_arrange(mesh, part_of_cell, 3, &arranged, &error));
  ASSERT_OK(kerf_mesh_write(arranged, test_path("mesh.h5"), &error));
  ASSERT_CONTAINS(describe(test_path("mesh.h5"), false),
                  "parts   3, of 0 to 24 cells, with 8 faces");
  const char *json = describe(test_path("mesh.h5"), true);
  ck_assert(test_json_count(json, "parts") == 3 && test_json_number(json, "parts[2]") == 24);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("partition");
  TCase *tests = test_case(suite, "partition");
  tcase_add_test(tests, parts_are_even_and_compact_also_when_merged);
  tcase_add_loop_test(tests, weights_are_balanced_whatever_their_size, 0, 3);
  tcase_add_loop_test(tests, no_part_is_empty_while_there_are_cells, 0, 7);
  tcase_add_loop_test(tests, loose_cells_loops_and_repeated_neighbours_are_taken, 0, 3);
  tcase_add_test(tests, malformed_graphs_are_refused);
  tcase_add_test(tests, description_shows_the_parts);
  tcase_add_test(tests, cells_with_six_neighbours_are_cut_evenly_and_compactly);
  tcase_add_test(tests, each_phase_is_shared_out_evenly);
  return suite;
}
