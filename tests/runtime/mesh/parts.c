/* A mesh in parts: of the box, of a file, and refined. */
#include "tests/runtime/mesh/fixtures.h"

#include <stdlib.h>

static const int CELLS[3] = {5, 3, 4};
static const double SIZE[3] = {0.7, 2, 3};
static const int part_counts[] = {1, 2, 3, 7, 16, 75};

/* All that is said of a cell, apart from its place in the arrays. */
typedef struct {
  kerf_id id, tag;
  double corners[4][3];
  uint64_t groups; /* a bit for the cell, and one for each face, in each of up to 12 groups */
} record;

typedef struct {
  record *items;
  size_t count;
} records;

static void add_records(records *list, const kerf_mesh *mesh) {
  assert_sound(mesh);
  list->items = realloc(list->items, (list->count + mesh->cell_count + 1) * sizeof(record));
  record *added = list->items + list->count;
  list->count += mesh->cell_count;
  memset(added, 0, mesh->cell_count * sizeof *added);
  for (kerf_index c = 0; c < mesh->cell_count; c++) {
    added[c].id = mesh->cell_ids[c];
    added[c].tag = mesh->cell_tags[c];
    for (int i = 0; i < 4; i++)
      memcpy(added[c].corners[i], mesh->vertices[mesh->cells[c][i]], sizeof(double[3]));
  }
  for (int g = 0; g < mesh->group_count; g++)
    for (kerf_index m = 0; m < mesh->groups[g].count; m++) {
      const kerf_index member = mesh->groups[g].members[m];
      const bool is_cell = mesh->groups[g].dimension == 3;
      added[is_cell ? member : member / 4].groups |= 1ULL << (5 * g + (is_cell ? 4 : member % 4));
    }
}

static int compare_records(const void *left, const void *right) {
  const record *a = left, *b = right;
  return (a->id > b->id) - (a->id < b->id);
}

/* Matching the faces afresh must find the neighbours that the mesh has. */
static void assert_fully_matched(const kerf_mesh *mesh) {
  kerf_error error;
  kerf_pool pool = {0};
  kerf_lookup faces;
  kerf_mesh copy = *mesh;
  copy.across = kerf_pool_take(&pool, mesh->cell_count, sizeof *copy.across, &error);
  copy.twists = kerf_pool_take(&pool, mesh->cell_count, sizeof *copy.twists, &error);
  ASSERT_OK(kerf_mesh_match(&copy, &pool, &faces, &error));
  assert_same_cells(mesh, &copy);
  kerf_pool_release(&pool);
}

static void assert_make_up(const kerf_mesh *whole, kerf_mesh *const *parts, int count, int splits) {
  records expected = {0}, found = {0};
  for (int s = 0; s < splits; s++)
    whole = make_refined(whole);
  add_records(&expected, whole);
  for (int p = 0; p < count; p++) {
    const kerf_mesh *part = parts[p];
    for (int s = 0; s < splits; s++)
      part = make_refined(part);
    add_records(&found, part);
    assert_fully_matched(part);
    ck_assert_int_eq(part->group_count, whole->group_count);
    ck_assert_int_eq(part->map_count, whole->map_count);
    ck_assert_mem_eq(part->maps, whole->maps, whole->map_count * sizeof *whole->maps);
  }
  ck_assert(found.items && found.count == expected.count);
  qsort(expected.items, expected.count, sizeof(record), compare_records);
  qsort(found.items, found.count, sizeof(record), compare_records);
  ck_assert_mem_eq(found.items, expected.items, found.count * sizeof(record));
  free(expected.items);
  free(found.items);
}

static kerf_mesh *box_part(const int cells[3], int part, int parts) {
  kerf_error error;
  kerf_mesh *mesh = NULL;
  ASSERT_OK(kerf_mesh_box_part(cells, SIZE, 1, part, parts, &mesh, &error));
  return mesh;
}

START_TEST(parts_of_the_box_make_up_the_whole_bit_for_bit) {
  const int count = part_counts[_i];
  kerf_mesh *parts[75];
  for (int p = 0; p < count; p++) {
    parts[p] = box_part(CELLS, p, count);
    ck_assert_int_lt(abs(parts[p]->cell_count * count - 360), 6 * count);
  }
  for (int splits = 0; splits < 3; splits++)
    assert_make_up(box_part(CELLS, 0, 1), parts, count, splits);
}
END_TEST

START_TEST(box_declares_its_three_translations) {
  const kerf_mesh *mesh = box_part(CELLS, 1, 2);
  ck_assert_int_eq(mesh->map_count, 3);
  for (int m = 0; m < 3; m++)
    for (int i = 0; i < 3; i++)
      for (int j = 0; j < 4; j++)
        ck_assert(mesh->maps[m][i][j] == (j < 3 ? i == j : (i == m) * SIZE[m]));
}
END_TEST

/* A cube of n^3 bricks has 12 n^2 outer faces. Parts twice as long as wide have 6% more, and the
 * steps of the cuts add a few. */
START_TEST(parts_of_a_huge_box_are_compact) {
  const int cells[3] = {20011, 19001, 18013}, count = 1000000007;
  const kerf_mesh *mesh = box_part(cells, count - 1 - _i * 123456789, count);
  const double bricks = 1.0 * cells[0] * cells[1] * cells[2] / count;
  int outer = 0;
  assert_sound(mesh);
  for (kerf_index side = 0; side < 4 * mesh->cell_count; side++)
    outer += mesh->across[side / 4][side % 4] == KERF_NO_SIDE;
  ck_assert_double_eq_tol(mesh->cell_count / 6.0, bricks, 1);
  ck_assert_double_lt(outer, 1.2 * 12 * pow(bricks, 2.0 / 3));
  ck_assert_int_gt(mesh->cell_ids[0], INT32_MAX);
}
END_TEST

/* Its vertices lie on no grid. */
static kerf_mesh *make_irregular(int bricks) {
  kerf_mesh *mesh = make_cube(bricks, bricks);
  srand48(1);
  for (kerf_index v = 0; v < mesh->vertex_count; v++)
    for (int d = 0; d < 3; d++)
      mesh->vertices[v][d] += 0.2 * drand48();
  return mesh;
}

/* Five slanted slices, of which part 2 is empty. */
static kerf_mesh *make_arranged(const kerf_mesh *whole, int bricks) {
  kerf_error error;
  kerf_mesh *arranged = NULL;
  int32_t *part_of_cell = calloc(whole->cell_count, sizeof *part_of_cell);
  for (kerf_index c = 0; c < whole->cell_count; c++) {
    double x[3];
    kerf_mesh_cell_centre(whole, c, x);
    const int slice = (int)(4 * (x[0] + x[1] + x[2]) / (3 * bricks + 1));
    part_of_cell[c] = slice + (slice >= 2);
  }
  ASSERT_OK(kerf_mesh_arrange(whole, part_of_cell, 5, &arranged, &error));
  for (kerf_index c = 0, next[5] = {0}; c < whole->cell_count; c++) {
    const int p = part_of_cell[c];
    ck_assert(arranged->cell_ids[arranged->part_starts[p] + next[p]++] == whole->cell_ids[c]);
  }
  free(part_of_cell);
  return arranged;
}

static void read_parts(const kerf_mesh *mesh, int count, kerf_mesh **parts) {
  kerf_error error;
  ASSERT_OK(kerf_mesh_write(mesh, test_path("mesh.h5"), &error));
  for (int p = 0; p < count; p++)
    ASSERT_OK(kerf_mesh_read_part(test_path("mesh.h5"), p, count, &parts[p], &error));
}

START_TEST(parts_of_a_file_make_up_the_whole_bit_for_bit) {
  const int count = part_counts[_i / 2];
  const kerf_mesh *whole = make_irregular(2 + _i % 2);
  kerf_mesh *parts[75];
  read_parts(_i % 2 ? make_arranged(whole, 3) : whole, count, parts);
  for (int splits = 0; splits < 3; splits++)
    assert_make_up(whole, parts, count, splits);
}
END_TEST

START_TEST(parts_of_a_file_of_many_chunks_make_up_the_whole) {
  const kerf_mesh *whole = make_irregular(21);
  kerf_mesh *parts[7];
  read_parts(make_arranged(whole, 21), 7, parts);
  assert_make_up(whole, parts, 7, 0);
}
END_TEST

START_TEST(readers_split_and_merge_the_parts_of_a_file) {
  const kerf_mesh *mesh = make_arranged(make_irregular(3), 3);
  const kerf_index *starts = mesh->part_starts;
  kerf_mesh *parts[10];
  read_parts(mesh, 5, parts);
  for (int p = 0; p < 5; p++)
    ck_assert_int_eq(parts[p]->cell_count, starts[p + 1] - starts[p]);
  ck_assert(parts[2]->cell_count == 0 && parts[2]->part_count == 0 && !parts[2]->part_starts);
  read_parts(mesh, 10, parts);
  ck_assert_int_eq(parts[2]->cell_count, (starts[2] - starts[1]) / 2);
  read_parts(mesh, 2, parts);
  ck_assert_int_eq(parts[0]->cell_count, starts[2]);
  read_parts(mesh, 1, parts);
  ck_assert_int_eq(parts[0]->part_count, 5);
  ck_assert_mem_eq(parts[0]->part_starts, starts, 6 * sizeof *starts);
  ck_assert_int_eq(make_refined(mesh)->part_starts[1], 8L * starts[1]);
}
END_TEST

START_TEST(file_without_ids_numbers_its_cells_by_position) {
  kerf_error error;
  kerf_mesh *whole = NULL, *parts[5];
  ASSERT_OK(kerf_mesh_read("tests/runtime/mesh/version1.h5", &whole, &error));
  for (int p = 0; p < 5; p++) {
    ASSERT_OK(kerf_mesh_read_part("tests/runtime/mesh/version1.h5", p, 5, &parts[p], &error));
    ck_assert_int_eq(parts[p]->cell_ids[0], 12 * p / 5);
  }
  ck_assert(whole->map_count == 0 && whole->part_count == 0);
  assert_make_up(whole, parts, 5, 1);
}
END_TEST

START_TEST(mesh_of_no_cells_works) {
  kerf_error error;
  kerf_location found;
  kerf_mesh *mesh = make_refined(box_part((int[]){1, 1, 1}, 0, 2)), *selected = NULL;
  double low[3], high[3];
  ASSERT_OK(kerf_mesh_select(mesh, NULL, &selected, &error));
  assert_sound(selected);
  ck_assert(selected->cell_count == 0 && selected->vertex_count == 0 && selected->group_count == 7);
  ck_assert(!kerf_mesh_locate(selected, (double[]){0, 0, 0}, &found));
  kerf_mesh_bounds(selected, low, high);
  ck_assert(low[1] == INFINITY && high[1] == -INFINITY);
  kerf_mesh_destroy(selected);
  kerf_mesh_destroy(mesh);
}
END_TEST

START_TEST(selection_keeps_seams_ids_and_parts) {
  kerf_error error;
  kerf_mesh *whole = make_arranged(make_cube(3, 3), 3), *part = NULL;
  const kerf_group *wall = find_group(whole, 2, 2);
  const kerf_index side = wall->members[wall->count - 1];
  bool keep[162];
  whole->across[side / 4][side % 4] = KERF_SEAM;
  whole->twists[side / 4][side % 4] = 4;
  for (kerf_index c = 0; c < 162; c++)
    keep[c] = c > 0;
  ASSERT_OK(kerf_mesh_select(whole, keep, &part, &error));
  assert_sound(part);
  ck_assert_int_eq(part->across[side / 4 - 1][side % 4], KERF_SEAM);
  ck_assert_int_eq(part->twists[side / 4 - 1][side % 4], 4);
  ck_assert_mem_eq(part->cell_ids, whole->cell_ids + 1, 161 * sizeof(kerf_id));
  ck_assert(part->map_count == 3 && part->part_starts[1] == whole->part_starts[1] - 1);
}
END_TEST

/* Points on a grid twice as fine as the mesh lie on its vertices, edges, faces and cuts. */
START_TEST(parts_agree_on_the_cell_of_a_point) {
  const kerf_mesh *whole = box_part(CELLS, 0, 1), *parts[7];
  for (int p = 0; p < 7; p++)
    parts[p] = box_part(CELLS, p, 7);
  for (int n = 0; n < 11 * 7 * 9; n++) {
    const int i = n % 11, j = n / 11 % 7, k = n / 77;
    const double point[3] = {SIZE[0] * i / 10, SIZE[1] * j / 6, SIZE[2] * k / 8};
    kerf_location expected, found, best = {.distance = INFINITY};
    kerf_id id = -1;
    for (int p = 0; p < 7; p++)
      if (kerf_mesh_locate(parts[p], point, &found) &&
          (found.distance != best.distance ? found.distance < best.distance
                                           : found.preference > best.preference)) {
        best = found;
        id = parts[p]->cell_ids[found.cell];
      }
    ck_assert(kerf_mesh_locate(whole, point, &expected));
    ck_assert_int_eq(id, whole->cell_ids[expected.cell]);
  }
}
END_TEST

START_TEST(parts_that_do_not_exist_are_refused) {
  kerf_error error;
  kerf_mesh *mesh = NULL, *cube = make_cube(1, 1);
  ck_assert_int_eq(kerf_mesh_box_part(CELLS, SIZE, 1, 3, 3, &mesh, &error), KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, "no part 3 among 3");
  ck_assert_int_eq(kerf_mesh_read_part("mesh.h5", 0, 0, &mesh, &error), KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, "no part 0 among 0");
  ck_assert_int_eq(kerf_mesh_arrange(cube, (int32_t[6]){0, -1}, 2, &mesh, &error), KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, "no part -1 among 2");
  cube->cell_ids[0] = INT64_MAX / 8 + 1;
  ck_assert_int_eq(kerf_mesh_refine(cube, &mesh, &error), KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, "too many cells to number");
  ck_assert_ptr_null(mesh);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("parts");
  TCase *tests = test_case(suite, "parts");
  tcase_add_loop_test(tests, parts_of_the_box_make_up_the_whole_bit_for_bit, 0, 6);
  tcase_add_test(tests, box_declares_its_three_translations);
  tcase_add_loop_test(tests, parts_of_a_huge_box_are_compact, 0, 5);
  tcase_add_loop_test(tests, parts_of_a_file_make_up_the_whole_bit_for_bit, 0, 12);
  tcase_add_test(tests, parts_of_a_file_of_many_chunks_make_up_the_whole);
  tcase_add_test(tests, readers_split_and_merge_the_parts_of_a_file);
  tcase_add_test(tests, file_without_ids_numbers_its_cells_by_position);
  tcase_add_test(tests, mesh_of_no_cells_works);
  tcase_add_test(tests, selection_keeps_seams_ids_and_parts);
  tcase_add_test(tests, parts_agree_on_the_cell_of_a_point);
  tcase_add_test(tests, parts_that_do_not_exist_are_refused);
  return suite;
}
