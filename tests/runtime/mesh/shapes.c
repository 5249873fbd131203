/* The reference cells, and boxes, refinement and point location in meshes of one shape. */
#include "tests/runtime/mesh/fixtures.h"

#include <stdlib.h>

enum { SHAPES = 4 };

static const int CELLS[3] = {3, 2, 5};
static const double SIZE[3] = {0.7, 1.1, 1.9};

static kerf_mesh *make_box(kerf_shape shape, int factor, int part, int parts) {
  const int cells[3] = {factor * CELLS[0], factor * CELLS[1], factor * CELLS[2]};
  kerf_error error;
  kerf_mesh *mesh = NULL;
  ASSERT_OK(kerf_mesh_box_of(shape, cells, SIZE, 1, part, parts, &mesh, &error));
  return mesh;
}

START_TEST(lattices_list_the_points_of_the_cell_with_x_fastest) {
  const kerf_shape_facts *facts = &kerf_shapes[_i];
  kerf_shape named = KERF_SHAPE_COUNT;
  ck_assert(kerf_shape_named(facts->name, &named) && named == (kerf_shape)_i);
  ck_assert(!kerf_shape_named("wedge", &named));
  ck_assert_int_eq(kerf_lattice_size(_i, 1), facts->corner_count);
  for (int order = 1; order <= 8; order++) {
    int node = 0, point[3];
    for (int k = 0; k <= (facts->dimension > 2 ? order : 0); k++)
      for (int j = 0; j <= (facts->dimension > 1 ? order : 0); j++)
        for (int i = 0; i <= order; i++) {
          if ((facts->simplex && i + j + k > order) || (_i == KERF_PRISM && i + j > order) ||
              (_i == KERF_PYRAMID && (i + k > order || j + k > order)))
            continue;
          kerf_lattice_point(_i, order, node, point);
          ck_assert(point[0] == i && point[1] == j && point[2] == k);
          ck_assert_int_eq(kerf_lattice_node(_i, order, point), node++);
        }
    ck_assert_int_eq(kerf_lattice_size(_i, order), node);
  }
}
END_TEST

START_TEST(a_face_has_the_nodes_on_its_plane_and_its_corners_rise) {
  const kerf_shape_facts *facts = &kerf_shapes[_i];
  for (int f = 0; f < facts->face_count; f++) {
    for (int i = 0; i < kerf_shapes[kerf_face_shape(_i, f)].corner_count; i++) {
      ck_assert_int_eq(kerf_lattice_face_node(_i, 1, f, i), facts->face_corners[f][i]);
      ck_assert(i == 0 || facts->face_corners[f][i] > facts->face_corners[f][i - 1]);
    }
    ck_assert_double_gt(kerf_face_depth(_i, f, facts->centre), 0);
    bool seen[125] = {false};
    for (int n = 0, p[3]; n < kerf_lattice_size(kerf_face_shape(_i, f), 4); n++) {
      const int node = kerf_lattice_face_node(_i, 4, f, n);
      ck_assert(!seen[node]);
      seen[node] = true;
      kerf_lattice_point(_i, 4, node, p);
      ck_assert(kerf_face_depth(_i, f, (double[]){p[0] / 4.0, p[1] / 4.0, p[2] / 4.0}) == 0);
      if (facts->simplex)
        ck_assert_int_eq(f == 0 ? 4 - p[0] - p[1] - p[2] : p[f - 1], 0);
      else if (_i < SHAPES)
        ck_assert_int_eq(p[f / 2], 4 * (f % 2));
    }
  }
}
END_TEST

static void assert_is_the_box(const kerf_mesh *mesh) {
  const int dimension = kerf_mesh_dimension(mesh);
  const double volume = SIZE[0] * SIZE[1] * (dimension == 3 ? SIZE[2] : 1);
  double area = 0, centre[3];
  assert_sound(mesh);
  ck_assert_int_eq(mesh->group_count, 1 + 2 * dimension);
  ck_assert_int_eq(mesh->map_count, dimension);
  ASSERT_CLOSE(group_measure(mesh, dimension, 1), volume);
  for (int w = 0; w < 2 * dimension; w++) {
    const kerf_group *wall = find_group(mesh, dimension - 1, w + 1);
    ck_assert_str_eq(wall->name, test_format("%c%s", "xyz"[w / 2], w % 2 ? "max" : "min"));
    ASSERT_CLOSE(group_measure(mesh, dimension - 1, w + 1), volume / SIZE[w / 2]);
    area += volume / SIZE[w / 2];
    for (kerf_index m = 0; m < wall->count; m++) {
      kerf_mesh_side_centre(mesh, wall->members[m], centre);
      ck_assert_double_eq_tol(centre[w / 2], w % 2 * SIZE[w / 2], 1e-14); /* rounding */
    }
  }
  ASSERT_CLOSE(outer_area(mesh), area);
}

START_TEST(the_box_has_its_measures_walls_and_axes_at_every_level) {
  kerf_mesh *mesh = make_box(_i, 1, 0, 1);
  for (kerf_index v = 0; v < mesh->vertex_count; v++) {
    const kerf_id id = mesh->vertex_ids[v], point[3] = {id % 4, id / 4 % 3, id / 12};
    const kerf_id number = id - 72, brick[3] = {number % 3, number / 3 % 2, number / 6};
    for (int d = 0; d < 3; d++)
      ck_assert_double_eq_tol(
          mesh->vertices[v][d],
          SIZE[d] * (number < 0 ? (double)point[d] : (double)brick[d] + 0.5) / CELLS[d], 1e-15);
  }
  for (int level = 0; level < 2; level++, mesh = make_refined(mesh)) {
    assert_is_the_box(mesh);
    if (_i == KERF_HEX || _i == KERF_QUAD)
      assert_cartesian(mesh, 0);
  }
}
END_TEST

START_TEST(opposite_walls_have_the_same_faces) {
  const kerf_mesh *mesh = make_refined(make_box(_i, 1, 0, 1));
  for (int d = 0; d < 3; d++) {
    const kerf_group *low = find_group(mesh, 2, 2 * d + 1), *high = find_group(mesh, 2, 2 * d + 2);
    int pairs = 0;
    for (kerf_index m = 0; m < low->count * high->count; m++) {
      double a[3], b[3];
      kerf_mesh_side_centre(mesh, low->members[m % low->count], a);
      kerf_mesh_side_centre(mesh, high->members[m / low->count], b);
      a[d] += SIZE[d];
      pairs += vector_distance_squared(a, b) < 1e-28; /* rounding */
    }
    ck_assert(pairs > 0 && pairs == low->count && pairs == high->count);
  }
}
END_TEST

static int compare_ids(const void *left, const void *right) {
  const kerf_id a = *(const kerf_id *)left, b = *(const kerf_id *)right;
  return (a > b) - (a < b);
}

/* In a box, the centre of a cell tells it from all others. */
static kerf_id *sorted_centres(const kerf_mesh *mesh) {
  kerf_id *keys = calloc(mesh->cell_count, sizeof *keys);
  for (kerf_index c = 0; c < mesh->cell_count; c++) {
    double centre[3];
    kerf_mesh_cell_centre(mesh, c, centre);
    for (int d = 0; d < 3; d++)
      keys[c] = 1000 * keys[c] + lround(48 * CELLS[d] * centre[d] / SIZE[d]);
  }
  qsort(keys, mesh->cell_count, sizeof *keys, compare_ids);
  return keys;
}

START_TEST(refining_a_box_gives_the_finer_box) {
  kerf_mesh *twice = make_refined(make_refined(make_box(_i, 1, 0, 1)));
  const kerf_mesh *finer = make_box(_i, 4, 0, 1);
  ck_assert_int_eq(twice->cell_count, finer->cell_count);
  ck_assert_int_eq(twice->vertex_count, finer->vertex_count);
  kerf_id *a = sorted_centres(twice), *b = sorted_centres(finer);
  ck_assert_mem_eq(a, b, finer->cell_count * sizeof *a);
  free(a);
  free(b);
  qsort(twice->vertex_ids, twice->vertex_count, sizeof(kerf_id), compare_ids);
  for (kerf_index v = 0; v < twice->vertex_count; v++)
    ck_assert(twice->vertex_ids[v] > (v > 0 ? twice->vertex_ids[v - 1] : -1));
}
END_TEST

/* Where a reference point of a child lies in its parent, by the origins alone. */
static void in_parent(const kerf_mesh *fine, kerf_index child, const double own[3], double at[3]) {
  const kerf_shape_facts *facts = &kerf_shapes[fine->shape];
  at[0] = at[1] = at[2] = 0;
  for (int i = 0, corner[3]; i < facts->corner_count; i++) {
    const unsigned origin = fine->origins[facts->corner_count * child + i];
    double weight = !facts->simplex ? 1 : i > 0 ? own[i - 1] : 1 - own[0] - own[1] - own[2];
    for (int d = 0; d < 3 && !facts->simplex; d++)
      weight *= i >> d & 1 ? own[d] : 1 - own[d];
    for (int j = 0; j < facts->corner_count; j++) {
      kerf_lattice_point(fine->shape, 1, j, corner);
      for (int d = 0; d < 3; d++)
        at[d] += weight * (origin >> j & 1) * corner[d] / __builtin_popcount(origin);
    }
  }
}

/* Coordinates are about 20, so 1e-12 is rounding. */
START_TEST(children_follow_the_map_of_their_parent) {
  const kerf_shape shape = _i % SHAPES;
  const int degree = 1 + _i / SHAPES, dimension = kerf_shapes[shape].dimension;
  const kerf_mesh *straight = make_turned(shape), *coarse = make_bent(shape, degree);
  const kerf_mesh *fine = make_refined(coarse);
  const double own[3] = {0.13, 0.29, dimension == 3 ? 0.41 : 0};
  assert_sound(coarse);
  assert_sound(fine);
  ck_assert_int_eq(fine->cell_count, coarse->cell_count << dimension);
  for (kerf_index c = 0; c < fine->cell_count; c++) {
    const int k = c % (1 << dimension);
    double at[3], exact[3], found[3];
    in_parent(fine, c, own, at);
    kerf_mesh_position(straight, c >> dimension, at, exact);
    bend(dimension, degree, exact, exact);
    kerf_mesh_position(fine, c, own, found);
    ck_assert_double_lt(vector_distance_squared(found, exact), 1e-24);
    ck_assert_int_eq(fine->cell_ids[c], (coarse->cell_ids[c >> dimension] << dimension) + k);
    for (int d = 0; d < 3 && !kerf_shapes[shape].simplex; d++)
      ck_assert_double_eq_tol(at[d], ((k >> d & 1) + own[d]) / 2, 1e-15);
  }
  ASSERT_CLOSE(mesh_volume(fine), mesh_volume(coarse));
}
END_TEST

static void assert_same_cell(const kerf_mesh *a, kerf_index in_a, const kerf_mesh *b,
                             kerf_index in_b) {
  double mine[KERF_MAP_NODE_LIMIT][3], theirs[KERF_MAP_NODE_LIMIT][3];
  const int count = kerf_mesh_map_nodes(a, in_a, mine);
  kerf_mesh_map_nodes(b, in_b, theirs);
  bool same = a->cell_ids[in_a] == b->cell_ids[in_b];
  for (int n = 0; n < count; n++)
    same = same && vector_distance_squared(mine[n], theirs[n]) == 0;
  for (int i = 0; i < kerf_shapes[a->shape].corner_count; i++)
    same = same && a->vertex_ids[kerf_mesh_corners(a, in_a)[i]] ==
                       b->vertex_ids[kerf_mesh_corners(b, in_b)[i]];
  if (!same)
    ck_abort_msg("cell %d differs from cell %d of the whole", in_a, in_b);
}

/* Compares the grandchildren of a part's cells with those of the whole. */
static void assert_refines_alike(const kerf_mesh *part, const kerf_mesh *whole,
                                 const kerf_mesh *whole_twice) {
  const int n = 1 << 2 * kerf_mesh_dimension(whole);
  const kerf_mesh *twice = make_refined(make_refined(part));
  for (kerf_index c = 0; c < part->cell_count; c++) {
    kerf_index same = 0;
    while (whole->cell_ids[same] != part->cell_ids[c])
      same++;
    for (int k = 0; k < n; k++)
      assert_same_cell(twice, n * c + k, whole_twice, n * same + k);
  }
}

START_TEST(parts_of_a_box_refine_to_the_bits_of_the_whole) {
  const kerf_mesh *whole = make_box(_i, 1, 0, 1), *twice = make_refined(make_refined(whole));
  kerf_index total = 0;
  for (int p = 0; p < 7; p++) {
    const kerf_mesh *part = make_box(_i, 1, p, 7);
    assert_sound(part);
    assert_refines_alike(part, whole, twice);
    total += part->cell_count;
  }
  ck_assert_int_eq(total, whole->cell_count);
}
END_TEST

START_TEST(parts_of_a_bent_mesh_refine_to_the_bits_of_the_whole) {
  const kerf_mesh *whole = make_bent(_i % SHAPES, 1 + _i / SHAPES);
  const kerf_mesh *twice = make_refined(make_refined(whole));
  assert_sound(twice);
  for (int p = 0; p < 3; p++) {
    kerf_error error;
    kerf_mesh *part = NULL;
    bool keep[72];
    for (kerf_index c = 0; c < whole->cell_count; c++)
      keep[c] = c % 3 == p;
    ASSERT_OK(kerf_mesh_select(whole, keep, &part, &error));
    assert_sound(part);
    assert_refines_alike(part, whole, twice);
  }
}
END_TEST

/* Points inside cells, on their faces and at their corners; 1e-10 is Newton's tolerance. */
START_TEST(points_are_found_where_the_map_puts_them) {
  const kerf_mesh *mesh = make_bent(_i % SHAPES, 1 + _i / SHAPES);
  const int dimension = kerf_mesh_dimension(mesh);
  const double inside[3] = {0.13, 0.29, dimension == 3 ? 0.41 : 0};
  double point[3], back[3];
  kerf_location found;
  for (kerf_index c = 0; c < mesh->cell_count; c++) {
    kerf_mesh_position(mesh, c, inside, point);
    point[2] += dimension == 2 ? 7 : 0;
    ck_assert(kerf_mesh_locate(mesh, point, &found) && found.cell == c);
    ck_assert_double_lt(vector_distance_squared(found.reference, inside), 1e-20);
    kerf_mesh_position(mesh, c, (double[]){c % 2 ? 0.3 : 0, 0, 0}, point);
    ck_assert(kerf_mesh_locate(mesh, point, &found) && found.distance == 0);
    kerf_mesh_position(mesh, found.cell, found.reference, back);
    ck_assert_double_lt(vector_distance_squared(back, point), 1e-20);
  }
  for (int wall = 0; wall < 2 * dimension; wall++)
    for (int near = 0; near < 2; near++) {
      double at[3] = {7.7, 4.1, dimension == 3 ? 13.3 : 0};
      const double gap = near ? 1e-7 : 1e-4;
      at[wall / 2] = wall % 2 ? TURNED_SIZE[wall / 2] + gap : -gap;
      bend(dimension, mesh->degree, at, point);
      ck_assert_int_eq(kerf_mesh_locate(mesh, point, &found), near);
    }
}
END_TEST

/* One thin cubic cell that turns through half a ring, far outside the box around its corners. */
START_TEST(points_are_found_in_a_strongly_bent_cell) {
  kerf_error error;
  kerf_mesh *mesh = NULL;
  kerf_location found;
  double nodes[16][3] = {{0}}, point[3];
  ASSERT_OK(kerf_mesh_box_of(KERF_QUAD, (int[]){1, 1}, SIZE, 1, 0, 1, &mesh, &error));
  for (int n = 0, at[3]; n < 16; n++) {
    kerf_lattice_point(KERF_QUAD, 3, n, at);
    nodes[n][0] = (1 + 0.03 * at[0]) * cos(at[1] * M_PI / 3);
    nodes[n][1] = (1 + 0.03 * at[0]) * sin(at[1] * M_PI / 3);
  }
  for (int i = 0; i < 4; i++)
    memcpy(mesh->vertices[i], nodes[3 * (i & 1) + 12 * (i >> 1)], sizeof *nodes);
  mesh->nodes = nodes;
  mesh->degree = 3;
  for (int n = 0, at[3]; n < 21 * 21; n++) {
    kerf_lattice_point(KERF_QUAD, 20, n, at);
    const double reference[3] = {at[0] / 20.0, at[1] / 20.0, 0};
    kerf_mesh_position(mesh, 0, reference, point);
    ck_assert(kerf_mesh_locate(mesh, point, &found));
    ck_assert_double_lt(vector_distance_squared(found.reference, reference), 1e-20);
  }
  ck_assert(!kerf_mesh_locate(mesh, (double[]){0, 0.5, 0}, &found));
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("mesh_shapes");
  TCase *all = test_case(suite, "shapes");
  tcase_add_loop_test(all, lattices_list_the_points_of_the_cell_with_x_fastest, 0,
                      KERF_SHAPE_COUNT);
  tcase_add_loop_test(all, a_face_has_the_nodes_on_its_plane_and_its_corners_rise, 0,
                      KERF_SHAPE_COUNT);
  tcase_add_loop_test(all, the_box_has_its_measures_walls_and_axes_at_every_level, 0, SHAPES);
  tcase_add_loop_test(all, the_box_has_its_measures_walls_and_axes_at_every_level, KERF_PRISM,
                      KERF_PYRAMID + 1);
  tcase_add_loop_test(all, opposite_walls_have_the_same_faces, KERF_PRISM, KERF_PYRAMID + 1);
  tcase_add_loop_test(all, refining_a_box_gives_the_finer_box, 0, SHAPES);
  tcase_add_loop_test(all, refining_a_box_gives_the_finer_box, KERF_PRISM, KERF_PRISM + 1);
  tcase_add_loop_test(all, children_follow_the_map_of_their_parent, 0, 3 * SHAPES);
  tcase_add_loop_test(all, parts_of_a_box_refine_to_the_bits_of_the_whole, 0, SHAPES);
  tcase_add_loop_test(all, parts_of_a_bent_mesh_refine_to_the_bits_of_the_whole, 0, 3 * SHAPES);
  tcase_add_loop_test(all, points_are_found_where_the_map_puts_them, 0, 3 * SHAPES);
  tcase_add_test(all, points_are_found_in_a_strongly_bent_cell);
  return suite;
}
