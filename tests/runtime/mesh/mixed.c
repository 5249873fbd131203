/* Meshes of prisms, of pyramids and of several shapes. */
#include "runtime/mesh/basis.h"
#include "tests/runtime/mesh/fixtures.h"

#include <kerf/comm.h>

static const kerf_shape SOLIDS[] = {KERF_TET, KERF_HEX, KERF_PRISM, KERF_PYRAMID};

static void lattice_reference(kerf_shape shape, int order, int node, double reference[3]) {
  int at[3];
  kerf_lattice_point(shape, order, node, at);
  for (int d = 0; d < 3; d++)
    reference[d] = (double)at[d] / order;
}

static int basis_at(kerf_shape shape, int order, const double r[3], double *values,
                    double (*gradients)[3]) {
  return kerf_basis(shape, order, (double[]){order * r[0], order * r[1], order * r[2]}, values,
                    gradients);
}

/* Member n of the pyramid's space: x^i y^j z^k / (1 - z)^min(i, j), for its lattice point n. */
static double bergot(int order, int n, const double r[3]) {
  int p[3];
  kerf_lattice_point(KERF_PYRAMID, order, n, p);
  return r[2] == 1 ? p[0] + p[1] == 0
                   : pow(r[0], p[0]) * pow(r[1], p[1]) * pow(r[2], p[2]) /
                         pow(1 - r[2], fmin(p[0], p[1]));
}

/* The points are inside, and on each face. 1e-13 is rounding. */
START_TEST(pyramid_basis_interpolates_bergots_space) {
  double values[KERF_MAP_NODE_LIMIT], r[3], node[3];
  for (int p = 0; p < kerf_lattice_size(KERF_PYRAMID, 7); p++) {
    lattice_reference(KERF_PYRAMID, 7, p, r);
    const int count = basis_at(KERF_PYRAMID, _i, r, values, NULL);
    for (int member = 0; member < count; member++) {
      double sum = 0;
      for (int n = 0; n < count; n++) {
        lattice_reference(KERF_PYRAMID, _i, n, node);
        sum += values[n] * bergot(_i, member, node);
      }
      if (!(fabs(sum - bergot(_i, member, r)) < 1e-13))
        ck_abort_msg("member %d is %g at point %d", member, sum, p);
    }
  }
}
END_TEST

/* Central differences with a step of 1e-6 are good to 1e-8. */
START_TEST(gradients_are_the_derivatives_of_the_basis) {
  const kerf_shape shape = _i % 2 ? KERF_PRISM : KERF_PYRAMID;
  const int order = 1 + _i / 2;
  double values[2][KERF_MAP_NODE_LIMIT], gradients[KERF_MAP_NODE_LIMIT][3];
  const int count = basis_at(shape, order, (double[]){0.13, 0.29, 0.41}, values[0], gradients);
  for (int d = 0; d < 3; d++) {
    for (int s = 0; s < 2; s++) {
      double r[3] = {0.13, 0.29, 0.41};
      r[d] += s ? 1e-6 : -1e-6;
      basis_at(shape, order, r, values[s], NULL);
    }
    for (int n = 0; n < count; n++)
      ck_assert_double_eq_tol(gradients[n][d], (values[1][n] - values[0][n]) / 2e-6, 1e-8);
  }
}
END_TEST

/* Moves a point by an amount that depends on it alone, and is no polynomial. */
static void jiggle(double point[3], int dimension, double reach) {
  const double x = point[0], y = point[1], z = point[2];
  for (int d = 0; d < dimension; d++)
    point[d] += reach * sin(1.3 * x * (d + 1) + 2.1 * y + 0.7 * z * x + d);
}

/* Its pyramids have rational maps, and its quadrilateral faces are warped. */
static kerf_mesh *make_rough(unsigned shape_set, int degree) {
  kerf_mesh *mesh = make_mixed(shape_set, degree, 0);
  const double reach = degree == 1 ? 0.4 : degree == 2 ? 0.06 : 0.02;
  for (kerf_index v = 0; v < mesh->vertex_count; v++)
    jiggle(mesh->vertices[v], kerf_mesh_dimension(mesh), reach);
  for (kerf_index c = 0; mesh->nodes && c < mesh->cell_count; c++)
    for (int n = 0; n < kerf_lattice_size(kerf_mesh_shape(mesh, c), degree); n++)
      jiggle(kerf_mesh_nodes(mesh, c)[n], kerf_mesh_dimension(mesh), reach);
  return mesh;
}

/* The Jacobian changes by about 10 along a whole ray. */
START_TEST(jacobian_at_the_apex_is_the_limit_from_the_centre_of_the_base) {
  const kerf_mesh *mesh = make_rough(1 << KERF_PYRAMID, _i);
  double apex[3][3], near[3][3], aside[3][3];
  ck_assert_double_gt(kerf_mesh_jacobian(mesh, 0, (double[]){0, 0, 1}, apex), 0);
  kerf_mesh_jacobian(mesh, 0, (double[]){0.5e-8, 0.5e-8, 1 - 1e-8}, near);
  kerf_mesh_jacobian(mesh, 0, (double[]){0, 0, 1 - 1e-8}, aside);
  for (int d = 0; d < 3; d++)
    ck_assert_double_lt(vector_distance_squared(apex[d], near[d]), 1e-12);
  ck_assert_double_gt(vector_distance_squared(apex[0], aside[0]), 1e-6);
  ck_assert(isfinite(kerf_mesh_jacobian(mesh, 0, (double[]){0.3, -0.1, 1}, aside)));
}
END_TEST

START_TEST(unlike_cells_fill_the_box_and_meet_face_to_face) {
  const kerf_mesh *mesh = make_mixed(MIXED_SHAPES[_i], 0, 0);
  const bool solid = kerf_mesh_dimension(mesh) == 3;
  const int stride = kerf_mesh_face_stride(mesh);
  unsigned met[KERF_SHAPE_COUNT] = {0};
  ck_assert_uint_eq(kerf_mesh_shape_set(mesh), MIXED_SHAPES[_i]);
  ck_assert_int_eq(stride, ((int[]){6, 4, 5, 5})[_i]);
  ck_assert((mesh->shapes != NULL) == (_i < 2));
  for (kerf_index side = 0; side < kerf_mesh_side_count(mesh); side++) {
    const kerf_shape shape = kerf_mesh_shape(mesh, side / stride);
    const kerf_index other = kerf_mesh_across(mesh, side);
    ck_assert((other == KERF_NO_FACE) == (side % stride >= kerf_shapes[shape].face_count));
    met[shape] |= other >= 0 ? 1U << kerf_mesh_shape(mesh, other / stride) : 0;
  }
  for (int s = 0; s < KERF_COUNT(SOLIDS) && _i == 0; s++)
    ck_assert_uint_eq(met[SOLIDS[s]], MIXED_SHAPES[0] & ~(s < 2 ? 1U << SOLIDS[1 - s] : 0));
  for (int level = 0; level < 2; level++, mesh = make_refined(mesh)) {
    assert_sound(mesh);
    ASSERT_CLOSE(group_measure(mesh, 2 + solid, 1), solid ? 18 * 12 * 24 : 18 * 12);
    ASSERT_CLOSE(outer_area(mesh), solid ? 2 * (18 * 12 + 12 * 24 + 24 * 18) : 2 * (18 + 12));
    ASSERT_CLOSE(group_measure(mesh, 1 + solid, 1), outer_area(mesh));
  }
}
END_TEST

START_TEST(numbering_does_not_depend_on_how_corners_were_listed) {
  const kerf_mesh *mesh = make_mixed(MIXED_SHAPES[_i % MIXTURES], 1 + _i / MIXTURES, 0);
  assert_sound(mesh);
  for (int seed = 1; seed < 4; seed++)
    assert_same_cells(mesh, make_mixed(MIXED_SHAPES[_i % MIXTURES], mesh->degree, seed));
}
END_TEST

START_TEST(a_triangle_against_a_quadrilateral_is_refused) {
  static const kerf_index corners[2][5] = {{0, 1, 2, 3, 4}, {0, 2, 1, 5}};
  static const double vertices[6][3] = {{0}, {1}, {0, 1}, {1, 1}, {0, 0, 1}, {0, 0, -1}};
  kerf_error error;
  kerf_mesh *mesh = NULL;
  kerf_lookup faces;
  ASSERT_OK(kerf_mesh_create_mixed("two", 1, 1 << KERF_TET | 1 << KERF_PYRAMID, 1, 6, 2, 0, &mesh,
                                   &error));
  memcpy(mesh->vertices, vertices, sizeof vertices);
  memcpy(mesh->corners, corners, sizeof corners);
  kerf_mesh_set_shape(mesh, 0, KERF_PYRAMID);
  kerf_mesh_set_shape(mesh, 1, KERF_TET);
  mesh->cell_tags[0] = 7;
  mesh->cell_tags[1] = 9;
  ck_assert_int_eq(kerf_mesh_match(mesh, &mesh->pool, &faces, &error), KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message,
                  "cells 7 and 9 meet at (0.333333, 0.333333, 0) with a triangle against");
}
END_TEST

/* Where a reference point of a child lies in its parent, by the origins alone. */
static void in_parent(kerf_shape parent, const kerf_mesh *fine, kerf_index child,
                      const double own[3], double at[3]) {
  double weights[KERF_CORNER_LIMIT];
  const int count = kerf_basis(kerf_mesh_shape(fine, child), 1, own, weights, NULL);
  at[0] = at[1] = at[2] = 0;
  for (int i = 0, corner[3]; i < count; i++) {
    const unsigned origin = fine->origins[kerf_shapes[fine->shape].corner_count * child + i];
    for (int j = 0; j < kerf_shapes[parent].corner_count; j++) {
      kerf_lattice_point(parent, 1, j, corner);
      for (int d = 0; d < 3; d++)
        at[d] += weights[i] * (origin >> j & 1) * corner[d] / __builtin_popcount(origin);
    }
  }
}

/* The greatest squared distance from the parent's map: all over it, or for a pyramid on its faces.
 */
static double stray_from_parent(const kerf_mesh *coarse, kerf_index parent, const kerf_mesh *fine,
                                kerf_index child) {
  const kerf_shape shape = kerf_mesh_shape(coarse, parent);
  double own[3], at[3], exact[3], found[3], most = 0;
  for (int n = 0; n < kerf_lattice_size(kerf_mesh_shape(fine, child), 4); n++) {
    bool counts = shape != KERF_PYRAMID;
    lattice_reference(kerf_mesh_shape(fine, child), 4, n, own);
    in_parent(shape, fine, child, own, at);
    for (int f = 0; f < kerf_shapes[shape].face_count; f++)
      counts = counts || fabs(kerf_face_depth(shape, f, at)) < 1e-12;
    if (!counts)
      continue;
    kerf_mesh_position(coarse, parent, at, exact);
    kerf_mesh_position(fine, child, own, found);
    most = fmax(most, vector_distance_squared(found, exact));
  }
  return most;
}

/* Coordinates are about 20, so 1e-12 is rounding. */
START_TEST(children_follow_their_parent_and_fill_it) {
  const kerf_mesh *coarse = make_rough(MIXED_SHAPES[_i % MIXTURES], 1 + _i / MIXTURES);
  const kerf_mesh *fine = make_refined(coarse);
  const int factor = ((int[]){10, 4, 8, 10})[_i % MIXTURES];
  kerf_index child = 0;
  assert_sound(fine);
  for (kerf_index c = 0; c < coarse->cell_count; c++) {
    const kerf_shape shape = kerf_mesh_shape(coarse, c);
    for (int k = 0; k < kerf_child_count(shape); k++, child++) {
      ck_assert_int_eq(kerf_mesh_shape(fine, child),
                       shape == KERF_PYRAMID && k > 5 ? KERF_TET : shape);
      ck_assert_int_eq(fine->cell_ids[child], factor * coarse->cell_ids[c] + k);
      ck_assert_double_lt(stray_from_parent(coarse, c, fine, child), 1e-24);
    }
  }
  ck_assert_int_eq(child, fine->cell_count);
  ASSERT_CLOSE(mesh_volume(fine), mesh_volume(coarse));
}
END_TEST

/* One corner of the base is lifted far above the apex. */
START_TEST(a_pyramid_whose_children_would_be_tangled_is_refused) {
  static const double vertices[5][3] = {{0}, {1}, {0, 1}, {1, 1, 1}, {0.1, 0.1, 0.2}};
  kerf_error error;
  kerf_mesh *mesh = NULL, *fine = NULL;
  double columns[3][3], corner[3];
  ASSERT_OK(kerf_mesh_create("flat.msh", 1, KERF_PYRAMID, 1, 5, 1, 0, &mesh, &error));
  memcpy(mesh->vertices, vertices, sizeof vertices);
  memcpy(mesh->corners, (kerf_index[]){0, 1, 2, 3, 4}, 5 * sizeof(kerf_index));
  mesh->cell_tags[0] = 42;
  for (int i = 0; i < 5; i++) {
    lattice_reference(KERF_PYRAMID, 1, i, corner);
    ck_assert_double_gt(kerf_mesh_jacobian(mesh, 0, corner, columns), 0);
  }
  ck_assert_int_eq(kerf_mesh_refine(mesh, &fine, &error), KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, "flat.msh: cell 42 at");
  ASSERT_CONTAINS(error.message, "tangled");
}
END_TEST

static bool is_same_cell(const kerf_mesh *a, kerf_index in_a, const kerf_mesh *b, kerf_index in_b) {
  double mine[KERF_MAP_NODE_LIMIT][3], theirs[KERF_MAP_NODE_LIMIT][3];
  const int count = kerf_mesh_map_nodes(a, in_a, mine);
  bool same = count == kerf_mesh_map_nodes(b, in_b, theirs) &&
              a->cell_ids[in_a] == b->cell_ids[in_b] &&
              kerf_mesh_is_affine(a, in_a) == kerf_mesh_is_affine(b, in_b);
  for (int n = 0; same && n < count; n++)
    same = vector_distance_squared(mine[n], theirs[n]) == 0;
  for (int i = 0; same && i < kerf_mesh_facts(a, in_a)->corner_count; i++)
    same = a->vertex_ids[kerf_mesh_corners(a, in_a)[i]] ==
           b->vertex_ids[kerf_mesh_corners(b, in_b)[i]];
  return same;
}

/* Returns how many cells the part has. */
static kerf_index assert_is_part(const kerf_mesh *part, const kerf_mesh *whole) {
  kerf_index same = 0;
  ck_assert_uint_eq(kerf_mesh_shape_set(part), kerf_mesh_shape_set(whole));
  for (kerf_index c = 0; c < part->cell_count; c++) {
    for (kerf_index n = 0; n < whole->cell_count && whole->cell_ids[same] != part->cell_ids[c]; n++)
      same = (same + 1) % whole->cell_count;
    if (!is_same_cell(part, c, whole, same))
      ck_abort_msg("cell %d differs from cell %d of the whole", c, same);
  }
  return part->cell_count;
}

/* Part 0 has the tetrahedra or triangles, and so is empty for prisms and for pyramids. */
START_TEST(parts_refine_to_the_bits_of_the_whole) {
  const kerf_mesh *whole = make_rough(MIXED_SHAPES[_i % MIXTURES], 1 + _i / MIXTURES);
  const kerf_mesh *twice = make_refined(make_refined(whole));
  kerf_error error;
  kerf_mesh *part = NULL;
  int32_t owners[72];
  kerf_index starts[4] = {0};
  ASSERT_OK(kerf_mesh_validate(twice, &error));
  ck_assert(kerf_mesh_refined_count(whole, 2) == twice->cell_count);
  for (int p = 0; p < 3; p++) {
    bool keep[72];
    for (kerf_index c = 0; c < whole->cell_count; c++) {
      owners[c] = kerf_mesh_facts(whole, c)->simplex ? 0 : 1 + c % 2;
      keep[c] = owners[c] == p;
    }
    ASSERT_OK(kerf_mesh_select(whole, keep, &part, &error));
    assert_sound(part);
    starts[p + 1] = starts[p] + assert_is_part(make_refined(make_refined(part)), twice);
  }
  ck_assert_int_eq(starts[3], twice->cell_count);
  ASSERT_OK(kerf_mesh_arrange(whole, owners, 3, &part, &error));
  assert_sound(part);
  ck_assert_mem_eq(make_refined(make_refined(part))->part_starts, starts, sizeof starts);
}
END_TEST

START_TEST(parts_of_a_box_refine_to_the_bits_of_the_whole) {
  const int cells[3] = {3, 2, 3};
  kerf_error error;
  kerf_mesh *whole = NULL, *part = NULL;
  kerf_index total = 0;
  ASSERT_OK(kerf_mesh_box_of(_i, cells, (double[]){0.7, 1.1, 1.9}, 1, 0, 1, &whole, &error));
  ck_assert_int_eq(whole->vertex_count, 48 + (_i == KERF_PYRAMID ? 18 : 0));
  whole = make_refined(make_refined(whole));
  for (int p = 0; p < 7; p++) {
    ASSERT_OK(kerf_mesh_box_of(_i, cells, (double[]){0.7, 1.1, 1.9}, 1, p, 7, &part, &error));
    assert_sound(part);
    total += assert_is_part(make_refined(make_refined(part)), whole);
  }
  ck_assert_int_eq(total, whole->cell_count);
}
END_TEST

static kerf_index count_affine(const kerf_mesh *mesh) {
  kerf_index count = 0;
  for (kerf_index c = 0; c < mesh->cell_count; c++)
    count += kerf_mesh_is_affine(mesh, c);
  return count;
}

/* The cells are 6 or more across, and 17 at most. */
START_TEST(straight_cells_of_a_curved_mesh_are_affine) {
  kerf_mesh *mesh = make_mixed(MIXED_SHAPES[_i % MIXTURES], 1, 0);
  const int degree = 2 + _i / MIXTURES, size = kerf_lattice_size(mesh->shape, degree);
  kerf_error error;
  double(*nodes)[3] = kerf_pool_take(&mesh->pool, mesh->cell_count * size, sizeof *nodes, &error),
  r[3];
  ck_assert_int_eq(count_affine(mesh), mesh->cell_count);
  for (kerf_index c = 0; c < mesh->cell_count; c++)
    for (int n = 0; n < kerf_lattice_size(kerf_mesh_shape(mesh, c), degree); n++) {
      lattice_reference(kerf_mesh_shape(mesh, c), degree, n, r);
      kerf_mesh_position(mesh, c, r, nodes[size * c + n]);
    }
  mesh->nodes = nodes;
  mesh->degree = degree;
  for (kerf_index c = 0; c < mesh->cell_count; c++) {
    double *node =
        kerf_mesh_nodes(mesh, c)[kerf_lattice_size(kerf_mesh_shape(mesh, c), degree) - 2];
    node[0] += 5e-5;
    ck_assert(kerf_mesh_is_affine(mesh, c));
    node[0] += 1e-3;
    ck_assert(!kerf_mesh_is_affine(mesh, c));
  }
}
END_TEST

/* Each split halves how far a cell is from affine, so that its descendants would pass the test. */
START_TEST(children_inherit_whether_they_are_affine) {
  kerf_mesh *mesh = make_mixed(MIXED_SHAPES[_i], 0, 0), *kept = NULL;
  kerf_error error;
  bool answers[73], keep[10 * 72];
  for (kerf_index v = 0; v < mesh->vertex_count; v += 5)
    mesh->vertices[v][0] += 1e-4;
  for (kerf_index c = 0; c < mesh->cell_count; c++)
    answers[mesh->cell_tags[c]] = kerf_mesh_is_affine(mesh, c);
  ck_assert(count_affine(mesh) > 0 && count_affine(mesh) < mesh->cell_count);
  mesh = make_refined(mesh);
  for (kerf_index c = 0; c < mesh->cell_count; c++)
    keep[c] = c % 3;
  ASSERT_OK(kerf_mesh_select(mesh, keep, &kept, &error));
  mesh = make_refined(kept);
  int faults = 0;
  for (kerf_index c = 0; c < mesh->cell_count; c++)
    faults += kerf_mesh_is_affine(mesh, c) != answers[mesh->cell_tags[c]];
  ck_assert_int_eq(faults, 0);
}
END_TEST

/* Points inside cells and at their corners; 1e-10 is Newton's tolerance. */
START_TEST(points_are_found_in_every_shape) {
  const kerf_mesh *mesh = make_rough(MIXED_SHAPES[_i % MIXTURES], 1 + _i / MIXTURES);
  const double inside[3] = {0.13, 0.29, kerf_mesh_dimension(mesh) == 3 ? 0.41 : 0};
  double point[3], back[3];
  kerf_location found;
  for (kerf_index c = 0; c < mesh->cell_count; c++) {
    kerf_mesh_position(mesh, c, inside, point);
    ck_assert(kerf_mesh_locate(mesh, point, &found) && found.cell == c);
    ck_assert_double_lt(vector_distance_squared(found.reference, inside), 1e-20);
  }
  for (kerf_index v = 0; v < mesh->vertex_count; v++) {
    ck_assert(kerf_mesh_locate(mesh, mesh->vertices[v], &found) && found.distance == 0);
    kerf_mesh_position(mesh, found.cell, found.reference, back);
    ck_assert_double_lt(vector_distance_squared(back, mesh->vertices[v]), 1e-20);
  }
  ck_assert(!kerf_mesh_locate(mesh, (double[]){-1.5, 5, 5}, &found));
}
END_TEST

/* From every direction, at distances that are within the tolerance of a millionth, and beyond it.
 */
START_TEST(points_are_found_around_the_apex_of_a_lone_pyramid) {
  const kerf_mesh *whole = make_rough(1 << KERF_PYRAMID, _i);
  kerf_error error;
  kerf_mesh *mesh = NULL;
  kerf_location found;
  ASSERT_OK(kerf_mesh_select(whole, (bool[72]){true}, &mesh, &error));
  const double *apex = mesh->vertices[mesh->corners[4]];
  double point[3];
  for (int n = 0; n < 1000; n++) {
    for (int d = 0; d < 3; d++)
      point[d] =
          apex[d] + pow(10, -7 - n % 8) * ((double)(kerf_scramble(3 * n + d) % 2001) / 1000 - 1);
    ck_assert(kerf_mesh_locate(mesh, point, &found));
  }
  kerf_mesh_position(mesh, 0, (double[]){0, 0, 1.0001}, point);
  ck_assert(!kerf_mesh_locate(mesh, point, &found));
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("mesh_mixed");
  TCase *all = test_case(suite, "mixed");
  tcase_add_loop_test(all, pyramid_basis_interpolates_bergots_space, 1, 4);
  tcase_add_loop_test(all, gradients_are_the_derivatives_of_the_basis, 0, 6);
  tcase_add_loop_test(all, jacobian_at_the_apex_is_the_limit_from_the_centre_of_the_base, 1, 4);
  tcase_add_loop_test(all, unlike_cells_fill_the_box_and_meet_face_to_face, 0, MIXTURES);
  tcase_add_loop_test(all, numbering_does_not_depend_on_how_corners_were_listed, 0, 3 * MIXTURES);
  tcase_add_test(all, a_triangle_against_a_quadrilateral_is_refused);
  tcase_add_loop_test(all, children_follow_their_parent_and_fill_it, 0, 3 * MIXTURES);
  tcase_add_test(all, a_pyramid_whose_children_would_be_tangled_is_refused);
  TEST_ADD_SAMPLE(all, parts_refine_to_the_bits_of_the_whole, 3 * MIXTURES, 0, 3, 4, 5, 6, 9, 10);
  tcase_add_loop_test(all, parts_of_a_box_refine_to_the_bits_of_the_whole, KERF_PRISM,
                      KERF_PYRAMID + 1);
  tcase_add_loop_test(all, straight_cells_of_a_curved_mesh_are_affine, 0, 2 * MIXTURES);
  tcase_add_loop_test(all, children_inherit_whether_they_are_affine, 0, MIXTURES);
  tcase_add_loop_test(all, points_are_found_in_every_shape, 0, 3 * MIXTURES);
  tcase_add_loop_test(all, points_are_found_around_the_apex_of_a_lone_pyramid, 1, 4);
  return suite;
}
