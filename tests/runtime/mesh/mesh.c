/* The box, the order of cells, refinement, selection and location. */
#include "tests/runtime/mesh/fixtures.h"

#include <stdlib.h>
#include <sys/resource.h>

static const double scales[] = {1, 1e-9, 1e6};

static kerf_mesh *make_brick(double scale) {
  kerf_error error;
  kerf_mesh *mesh = NULL;
  ASSERT_OK(kerf_mesh_box((int[]){3, 4, 5}, (double[]){0.7 * scale, 2 * scale, 3 * scale}, 1, &mesh,
                          &error));
  return mesh;
}

static void assert_fills_brick(const kerf_mesh *mesh, double scale) {
  static const char *const names[6] = {"xmin", "xmax", "ymin", "ymax", "zmin", "zmax"};
  const double size[3] = {0.7 * scale, 2 * scale, 3 * scale}, volume = size[0] * size[1] * size[2];
  double low[3], high[3], centre[3];
  assert_sound(mesh);
  kerf_mesh_bounds(mesh, low, high);
  ASSERT_CLOSE(group_measure(mesh, 3, 1), volume);
  ASSERT_CLOSE(outer_area(mesh), 19 * scale * scale);
  for (int w = 0; w < 6; w++) {
    const kerf_group *wall = find_group(mesh, 2, w + 1);
    ck_assert_str_eq(wall->name, names[w]);
    ck_assert(low[w / 2] == 0 && high[w / 2] == size[w / 2]);
    ASSERT_CLOSE(group_measure(mesh, 2, w + 1), volume / size[w / 2]);
    for (kerf_index m = 0; m < wall->count; m++) {
      kerf_mesh_side_centre(mesh, wall->members[m], centre);
      ck_assert_double_eq_tol(centre[w / 2] / size[w / 2], w % 2, 1e-15); /* a few roundings */
    }
  }
}

START_TEST(box_and_its_refinements_fill_the_brick_at_any_scale) {
  kerf_mesh *mesh = make_brick(scales[_i]);
  ck_assert_int_eq(mesh->cell_count, 360);
  assert_fills_brick(mesh, scales[_i]);
  assert_fills_brick(make_refined(make_refined(mesh)), scales[_i]);
}
END_TEST

START_TEST(numbering_does_not_depend_on_scale) {
  const kerf_mesh *plain = make_refined(make_cube(4, 1));
  const kerf_mesh *scaled = make_refined(make_cube(4, 0.3 * scales[_i]));
  ck_assert_mem_eq(plain->cells, scaled->cells, plain->cell_count * sizeof *plain->cells);
}
END_TEST

START_TEST(numbering_does_not_depend_on_the_numbering_given) {
  kerf_mesh *mesh = make_brick(1), *reversed = make_brick(1);
  for (kerf_index v = 0; v < mesh->vertex_count; v++)
    memcpy(reversed->vertices[mesh->vertex_count - 1 - v], mesh->vertices[v], sizeof(double[3]));
  for (kerf_index c = 0; c < mesh->cell_count; c++)
    for (int i = 0; i < 4; i++)
      reversed->cells[mesh->cell_count - 1 - c][(i + c) % 4] =
          mesh->vertex_count - 1 - mesh->cells[c][i];
  rebuild(mesh);
  rebuild(reversed);
  assert_same_cells(mesh, reversed);
}
END_TEST

START_TEST(curve_steps_from_each_point_of_a_grid_to_a_neighbour) {
  kerf_mesh *mesh = make_cube(15, 15);
  rebuild(mesh);
  for (kerf_index v = 1; v < mesh->vertex_count; v++)
    ck_assert(vector_distance_squared(mesh->vertices[v], mesh->vertices[v - 1]) == 1);
}
END_TEST

/* Among the cells whose centres have x below limit: the share of faces with a neighbour in the
 * same run of 256 cells. A cube of that many cells has 0.86; a random order has under 0.1. */
static double locality(const kerf_mesh *mesh, double limit) {
  int near = 0, all = 0;
  for (kerf_index side = 0; side < 4 * mesh->cell_count; side++) {
    const kerf_index other = mesh->across[side / 4][side % 4];
    double centre[3];
    kerf_mesh_cell_centre(mesh, side / 4, centre);
    all += other != KERF_NO_SIDE && centre[0] < limit;
    near += other != KERF_NO_SIDE && centre[0] < limit && other / 1024 == side / 1024;
  }
  return (double)near / all;
}

START_TEST(order_is_local_in_a_thin_plate) {
  kerf_error error;
  kerf_mesh *mesh = NULL;
  ASSERT_OK(kerf_mesh_box((int[]){100, 100, 2}, (double[]){100, 100, 2}, 1, &mesh, &error));
  ck_assert_double_gt(locality(mesh, INFINITY), 0.8);
}
END_TEST

START_TEST(order_is_local_among_cells_a_billionth_of_the_mesh) {
  kerf_mesh *mesh = make_cube(13, 13e-9);
  for (kerf_index v = 0; v < mesh->vertex_count; v++)
    if (mesh->vertices[v][0] > 12.5e-9)
      mesh->vertices[v][0] = 1;
  srand48(1);
  for (kerf_index c = mesh->cell_count - 1; c > 0; c--) {
    kerf_index held[4], *other = mesh->cells[lrand48() % c];
    memcpy(held, other, sizeof held);
    memcpy(other, mesh->cells[c], sizeof held);
    memcpy(mesh->cells[c], held, sizeof held);
  }
  rebuild(mesh);
  ck_assert_double_gt(locality(mesh, 12e-9), 0.75);
}
END_TEST

/* The mean ratio of the worst cell: 1 for a regular tetrahedron, and 0 for a flat one. */
static double worst_shape(const kerf_mesh *mesh) {
  double worst = 1, edges[3][3];
  for (kerf_index c = 0; c < mesh->cell_count; c++) {
    const double volume = kerf_mesh_edges(mesh, c, edges) / 6;
    double squares = 0;
    for (int i = 0; i < 3; i++)
      squares +=
          vector_dot(edges[i], edges[i]) + vector_distance_squared(edges[i], edges[(i + 1) % 3]);
    worst = fmin(worst, 12 * pow(3 * volume, 2.0 / 3) / squares);
  }
  return worst;
}

START_TEST(shapes_do_not_decay_with_repeated_splits) {
  kerf_mesh *mesh = make_cube(1, 1);
  srand48(_i);
  for (kerf_index v = 0; v < mesh->vertex_count; v++)
    for (int d = 0; d < 3; d++)
      mesh->vertices[v][d] = (mesh->vertices[v][d] + 0.1 * _i * drand48()) * (1 + _i * d);
  const double original = worst_shape(mesh);
  mesh = make_refined(make_refined(mesh));
  const double after_two = worst_shape(mesh);
  ck_assert_double_gt(after_two, _i == 0 ? original - 1e-12 : 0.7 * original);
  mesh = make_refined(make_refined(mesh));
  assert_sound(mesh);
  ck_assert_double_gt(worst_shape(mesh), after_two - 1e-12); /* the same, but for rounding */
}
END_TEST

START_TEST(children_follow_their_parent) {
  const kerf_mesh *coarse = make_brick(1), *fine = make_refined(coarse);
  for (kerf_index c = 0; c < fine->cell_count; c++) {
    double centre[3];
    kerf_location found;
    kerf_mesh_cell_centre(fine, c, centre);
    ck_assert(kerf_mesh_locate(coarse, centre, &found) && found.cell == c / 8);
    ck_assert(fine->cell_tags[c] == coarse->cell_tags[c / 8]);
  }
}
END_TEST

/* The cube [0, 2]^3, with surface 1 moved to the plane x = 1. */
static kerf_mesh *make_cube_with_sheet(void) {
  static kerf_index sides[16];
  kerf_mesh *mesh = make_cube(2, 2);
  kerf_group *sheet = &mesh->groups[1];
  *sheet = (kerf_group){.dimension = 2, .tag = 1, .name = "sheet", .members = sides};
  for (kerf_index side = 0; side < 4 * mesh->cell_count; side++) {
    double centre[3];
    kerf_mesh_side_centre(mesh, side, centre);
    if (fabs(centre[0] - 1) < 0.1)
      sides[sheet->count++] = side;
  }
  return mesh;
}

START_TEST(interior_sheet_keeps_both_sides_when_refined) {
  const kerf_mesh *fine = make_refined(make_cube_with_sheet());
  assert_sound(fine);
  ck_assert_int_eq(find_group(fine, 2, 1)->count, 64);
  ASSERT_CLOSE(group_measure(fine, 2, 1), 8);
}
END_TEST

START_TEST(selection_opens_the_faces_towards_dropped_cells) {
  kerf_error error;
  kerf_mesh *whole = make_cube_with_sheet(), *part = NULL;
  bool keep[48];
  whole->notes = "a note\n";
  for (kerf_index c = 0; c < 48; c++) {
    double centre[3];
    kerf_mesh_cell_centre(whole, c, centre);
    keep[c] = centre[0] < 1;
  }
  ASSERT_OK(kerf_mesh_select(whole, keep, &part, &error));
  assert_sound(part);
  ck_assert_int_eq(part->vertex_count, 18);
  ck_assert_str_eq(part->notes, whole->notes);
  ASSERT_CLOSE(group_measure(part, 3, 1), 4);
  ASSERT_CLOSE(outer_area(part), 16);
  ASSERT_CLOSE(group_measure(part, 2, 1), 4);
  ck_assert_int_eq(find_group(part, 2, 2)->count, 0);
}
END_TEST

/* Points on a grid twice as fine as the mesh lie on its vertices, edges, faces and walls. */
START_TEST(points_on_faces_are_found_whatever_the_scale_and_order) {
  const double size = 0.3 * scales[_i], shift = _i == 0 ? 1e6 : 0;
  kerf_mesh *plain = make_cube(3, 3), *mesh = make_cube(3, size);
  for (kerf_index v = 0; v < mesh->vertex_count; v++)
    mesh->vertices[v][0] += shift;
  for (kerf_index c = 0; c < mesh->cell_count; c++)
    memcpy(mesh->cells[mesh->cell_count - 1 - c], plain->cells[c], sizeof *mesh->cells);
  for (int p = 0; p < 7 * 7 * 7; p++) {
    const int i = p % 7, j = p / 7 % 7, k = p / 49;
    const double point[3] = {shift + i * (size / 6), j * (size / 6), k * (size / 6)};
    kerf_location expected, found;
    double back[3];
    ck_assert(kerf_mesh_locate(plain, (double[]){0.5 * i, 0.5 * j, 0.5 * k}, &expected));
    ck_assert(kerf_mesh_locate(mesh, point, &found));
    ck_assert_int_eq(found.cell, mesh->cell_count - 1 - expected.cell);
    kerf_mesh_position(mesh, found.cell, found.reference, back);
    ck_assert_double_le(sqrt(vector_distance_squared(back, point)), 1e-15 * (size + shift));
  }
}
END_TEST

START_TEST(points_outside_are_found_only_within_rounding) {
  const double size = scales[_i];
  const kerf_mesh *mesh = make_cube(2, size);
  kerf_location found;
  ck_assert(kerf_mesh_locate(mesh, (double[]){size * (1 + 1e-8), size / 3, 0}, &found));
  ck_assert(!kerf_mesh_locate(mesh, (double[]){size * (1 + 1e-5), size / 3, 0}, &found));
  ck_assert(!kerf_mesh_locate(mesh, (double[]){NAN, 0, 0}, &found));
}
END_TEST

START_TEST(many_points_are_located_at_once) {
  enum { COUNT = 6 * 7 * 7 * 7 };
  static double points[COUNT + 1][3] = {[COUNT] = {0.5, 0.5, 1.001}};
  static kerf_location found[COUNT + 1];
  const kerf_mesh *mesh = make_cube(7, 1);
  for (kerf_index c = 0; c < COUNT; c++)
    kerf_mesh_position(mesh, c, (double[]){0.97, 0.01, 0.01}, points[c]);
  kerf_mesh_locate_all(mesh, COUNT + 1, points, found);
  for (kerf_index c = 0; c <= COUNT; c++)
    ck_assert_int_eq(found[c].cell, c < COUNT ? c : -1);
}
END_TEST

static const char *box_refusal(int cells, double size) {
  kerf_error error;
  kerf_mesh *mesh = NULL;
  ck_assert_int_eq(
      kerf_mesh_box((int[]){cells, cells, cells}, (double[]){size, size, size}, 1, &mesh, &error),
      KERF_BAD_INPUT);
  ck_assert_ptr_null(mesh);
  return test_format("%s", error.message);
}

START_TEST(impossible_boxes_are_refused) {
  ASSERT_CONTAINS(box_refusal(0, 1), "must be positive");
  ASSERT_CONTAINS(box_refusal(1, -1), "must be positive");
  ASSERT_CONTAINS(box_refusal(1, NAN), "must be positive");
  ASSERT_CONTAINS(box_refusal(1, 1e-200), "out of the range");
  ASSERT_CONTAINS(box_refusal(448, 1), "the limit is 536870911");
  ASSERT_CONTAINS(box_refusal(INT32_MAX, 1), "the limit is");
}
END_TEST

START_TEST(box_too_large_for_memory_is_refused) {
  const int resource = _i ? RLIMIT_DATA : RLIMIT_AS;
  struct rlimit limit;
  ck_assert_int_eq(getrlimit(resource, &limit), 0);
  const struct rlimit lowered = {(rlim_t)1 << 31, limit.rlim_max};
  kerf_error error;
  kerf_mesh *mesh = NULL;
  ck_assert_int_eq(setrlimit(resource, &lowered), 0);
  const kerf_status status =
      kerf_mesh_box((int[]){200, 200, 200}, (double[]){1, 1, 1}, 1, &mesh, &error);
  ck_assert_int_eq(setrlimit(resource, &limit), 0);
  ck_assert_int_eq(status, KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, "48000000 cells, which need 7.68 GB");
  const double available =
      strtod(strstr(error.message, "alone, and ") + strlen("alone, and "), NULL);
  ck_assert_double_le(available, 2.15); /* the limit, to the three digits that are printed */
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("mesh");
  TCase *tests = test_case(suite, "mesh");
  tcase_add_loop_test(tests, box_and_its_refinements_fill_the_brick_at_any_scale, 0, 3);
  tcase_add_loop_test(tests, numbering_does_not_depend_on_scale, 0, 3);
  tcase_add_test(tests, numbering_does_not_depend_on_the_numbering_given);
  tcase_add_test(tests, curve_steps_from_each_point_of_a_grid_to_a_neighbour);
  tcase_add_test(tests, order_is_local_in_a_thin_plate);
  tcase_add_test(tests, order_is_local_among_cells_a_billionth_of_the_mesh);
  tcase_add_loop_test(tests, shapes_do_not_decay_with_repeated_splits, 0, 5);
  tcase_add_test(tests, children_follow_their_parent);
  tcase_add_test(tests, interior_sheet_keeps_both_sides_when_refined);
  tcase_add_test(tests, selection_opens_the_faces_towards_dropped_cells);
  tcase_add_loop_test(tests, points_on_faces_are_found_whatever_the_scale_and_order, 0, 3);
  tcase_add_loop_test(tests, points_outside_are_found_only_within_rounding, 0, 3);
  tcase_add_test(tests, many_points_are_located_at_once);
  tcase_add_test(tests, impossible_boxes_are_refused);
  tcase_add_loop_test(tests, box_too_large_for_memory_is_refused, 0, 2);
  return suite;
}
