/* The bases and the rules of every shape, against exact polynomials. */
#include "generator/element/basis.h"
#include "generator/element/polynomials.h"
#include "tests/support/support.h"

#include <math.h>

enum { NODE_LIMIT = (KERF_ORDER_LIMIT + 1) * (KERF_ORDER_LIMIT + 1) * (KERF_ORDER_LIMIT + 1) };
enum { SHAPES = KERF_LINE + 1, BASES = SHAPES * KERF_ORDER_LIMIT }; /* those that have a basis */

static kerf_pool pool;
static kerf_error error;

/* Within every shape. The simplex's modes are singular in their own coordinates at the last three.
 */
static const double points[][3] = {{0.21, 0.34, 0.17}, {0.05, 0.6, 0.3}, {0, 0, 0},    {1, 0, 0},
                                   {0, 1, 0},          {0, 0, 1},        {0, 0.4, 0.6}};

static kerf_basis basis_of(int number) {
  kerf_basis basis;
  ASSERT_OK(kerf_basis_create(&pool, number % SHAPES, 1 + number / SHAPES, &basis, &error));
  return basis;
}

/* A NaN counts as the worst. */
static double worse(double worst, double miss) {
  return isnan(miss) ? INFINITY : fmax(worst, fabs(miss));
}

/* For axis 1 to 3, its derivative along that one. */
static double monomial(const int powers[3], const double x[3], int axis) {
  double product = 1;
  for (int d = 0; d < 3; d++)
    product *= axis != d + 1 ? pow(x[d], powers[d])
               : powers[d]   ? powers[d] * pow(x[d], powers[d] - 1)
                             : 0;
  return product;
}

START_TEST(each_function_is_one_at_its_node_and_zero_at_the_others) {
  const kerf_basis basis = basis_of(_i);
  double values[NODE_LIMIT], worst = 0;
  for (int node = 0; node < basis.node_count; node++) {
    kerf_basis_evaluate(&basis, basis.nodes[node], 0, values);
    for (int other = 0; other < basis.node_count; other++)
      worst = worse(worst, values[other] - (other == node));
  }
  ck_assert_double_lt(worst, 2e-14); /* a node's rounding, times a slope of up to 100 */
}
END_TEST

/* The lattice's points are also the powers of the monomials that a basis spans. */
START_TEST(polynomials_and_their_derivatives_are_reproduced) {
  const kerf_basis basis = basis_of(_i);
  const int dimension = kerf_shapes[basis.shape].dimension;
  double values[4][NODE_LIMIT], worst = 0;
  for (int p = 0; p < KERF_COUNT(points); p++) {
    double x[3] = {0};
    memcpy(x, points[p], dimension * sizeof *x);
    for (int axis = 0; axis <= dimension; axis++)
      kerf_basis_evaluate(&basis, x, axis, values[axis]);
    for (int which = 0, powers[3]; which < basis.node_count; which++) {
      double sums[4] = {0};
      kerf_lattice_point(basis.shape, basis.order, which, powers);
      for (int node = 0; node < basis.node_count; node++) {
        const double at_node = monomial(powers, basis.nodes[node], 0);
        for (int axis = 0; axis <= dimension; axis++)
          sums[axis] += values[axis][node] * at_node;
      }
      for (int axis = 0; axis <= dimension; axis++)
        worst = worse(worst, sums[axis] - monomial(powers, x, axis));
    }
  }
  ck_assert_double_lt(worst, 2e-15 * basis.order * basis.order); /* as the slopes grow */
}
END_TEST

/* Two maps that generate all symmetries of a cell of this size. */
static void reflect(kerf_shape shape, bool cycles, double size, const double x[3],
                    double image[3]) {
  const kerf_shape_facts *facts = &kerf_shapes[shape];
  for (int d = 0; d < 3; d++)
    image[d] = d >= facts->dimension ? 0 : x[cycles ? (d + 1) % facts->dimension : d];
  if (!cycles)
    image[0] = size - image[0] - (facts->simplex ? image[1] + image[2] : 0);
}

static int image_of(const kerf_basis *basis, bool cycles, int node) {
  int at[3];
  double image[3];
  kerf_lattice_point(basis->shape, basis->order, node, at);
  reflect(basis->shape, cycles, basis->order, (const double[]){at[0], at[1], at[2]}, image);
  return kerf_lattice_node(basis->shape, basis->order,
                           (const int[]){(int)image[0], (int)image[1], (int)image[2]});
}

START_TEST(symmetries_of_the_cell_permute_the_nodes_and_the_functions) {
  const kerf_basis basis = basis_of(_i);
  double x[3] = {0}, image[3], values[2][NODE_LIMIT], places = 0, functions = 0;
  memcpy(x, points[0], kerf_shapes[basis.shape].dimension * sizeof *x);
  kerf_basis_evaluate(&basis, x, 0, values[0]);
  for (int cycles = 0; cycles < 2; cycles++) {
    reflect(basis.shape, cycles, 1, x, image);
    kerf_basis_evaluate(&basis, image, 0, values[1]);
    for (int node = 0; node < basis.node_count; node++) {
      const int other = image_of(&basis, cycles, node);
      reflect(basis.shape, cycles, 1, basis.nodes[node], image);
      for (int d = 0; d < 3; d++)
        places = worse(places, image[d] - basis.nodes[other][d]);
      functions = worse(functions, values[0][node] - values[1][other]);
    }
  }
  ck_assert_double_lt(places, 4e-16);    /* three roundings */
  ck_assert_double_lt(functions, 1e-14); /* and those times a slope */
}
END_TEST

/* So cells that share a face agree on it, and a boundary term needs no other nodes. */
START_TEST(on_a_face_the_basis_is_the_faces_own) {
  const kerf_basis basis = basis_of(_i);
  const kerf_shape_facts *facts = &kerf_shapes[basis.shape];
  const double own[3] = {0.23, facts->dimension == 3 ? 0.41 : 0};
  double values[NODE_LIMIT], expected[NODE_LIMIT], worst = 0;
  kerf_basis lower;
  ASSERT_OK(kerf_basis_create(&pool, facts->face, basis.order, &lower, &error));
  kerf_basis_evaluate(&lower, own, 0, expected);
  for (int face = 0; face < facts->face_count; face++) {
    double x[3] = {0};
    for (int i = 0, corner[3]; i < facts->dimension; i++) {
      kerf_lattice_point(basis.shape, 1, facts->face_corners[face][i], corner);
      for (int d = 0; d < 3; d++)
        x[d] += corner[d] * (i > 0 ? own[i - 1] : 1 - own[0] - own[1]);
    }
    kerf_basis_evaluate(&basis, x, 0, values);
    for (int node = 0; node < lower.node_count; node++)
      values[kerf_lattice_face_node(basis.shape, basis.order, face, node)] -= expected[node];
    for (int node = 0; node < basis.node_count; node++)
      worst = worse(worst, values[node]);
  }
  ck_assert_double_lt(worst, 1e-14); /* the point's rounding, times a slope */
}
END_TEST

static double integral(kerf_shape shape, const int powers[3]) {
  const int dimension = kerf_shapes[shape].dimension;
  if (shape == KERF_PRISM)
    return (double)(tgammal(powers[0] + 1) * tgammal(powers[1] + 1) /
                    tgammal(powers[0] + powers[1] + 3) / (powers[2] + 1));
  if (shape == KERF_PYRAMID)
    return (double)(tgammal(powers[0] + powers[1] + 3) * tgammal(powers[2] + 1) /
                    tgammal(powers[0] + powers[1] + powers[2] + 4) / (powers[0] + 1) /
                    (powers[1] + 1));
  if (!kerf_shapes[shape].simplex)
    return 1.0 / ((powers[0] + 1) * (powers[1] + 1) * (powers[2] + 1));
  return (double)(tgammal(powers[0] + 1) * tgammal(powers[1] + 1) * tgammal(powers[2] + 1) /
                  tgammal(powers[0] + powers[1] + powers[2] + dimension + 1));
}

/* The worst relative error among the monomials of a degree, of which it tries some 200. */
static double rule_error(kerf_shape shape, const kerf_quadrature *rule, int degree) {
  const kerf_shape lattice = shape == KERF_PYRAMID ? KERF_TET : shape;
  const int count = degree > 0 ? kerf_lattice_size(lattice, degree) : 1;
  double worst = 0;
  for (int which = count - 1, powers[3] = {0}; which >= 0; which -= 1 + count / 200) {
    long double sum = 0;
    if (degree > 0)
      kerf_lattice_point(lattice, degree, which, powers);
    for (int q = 0; q < rule->count; q++)
      sum += rule->weights[q] * monomial(powers, rule->points[q], 0);
    worst = worse(worst, (double)sum / integral(shape, powers) - 1);
  }
  return worst;
}

/* A power multiplies a point's rounding. One degree more misses by 16^-n, which soon sinks into
 * that. */
START_TEST(rule_is_exact_to_its_degree_and_no_further) {
  static const int counts[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, KERF_RULE_LIMIT};
  const kerf_shape shape = _i % KERF_SHAPE_COUNT;
  const int lobatto = _i / KERF_SHAPE_COUNT, dimension = kerf_shapes[shape].dimension;
  for (int i = lobatto; i < KERF_COUNT(counts); i++) {
    const int n = counts[i], degree = 2 * (n - lobatto) - 1;
    kerf_quadrature rule;
    int strays = 0;
    ASSERT_OK(kerf_quadrature_create(&pool, shape, n, lobatto, &rule, &error));
    ck_assert_int_eq(rule.count, lround(pow(n, dimension)));
    for (int q = 0; q < rule.count; q++) {
      const double *x = rule.points[q];
      strays += !(rule.weights[q] > 0) || (kerf_shapes[shape].simplex && x[0] + x[1] + x[2] > 1);
      for (int d = 0; d < 3; d++)
        strays += x[d] < 0 || x[d] > (d < dimension);
    }
    ck_assert_int_eq(strays, 0);
    ck_assert_double_lt(rule_error(shape, &rule, degree), 2e-16 * dimension * (degree + 1));
    if (n <= 8)
      ck_assert_double_gt(rule_error(shape, &rule, degree + 1), 1e-9);
  }
}
END_TEST

START_TEST(compact_rule_is_small_exact_positive_and_inside) {
  static const int most[2][KERF_ORDER_LIMIT] = {{3, 6, 12, 16, 25, 33, 42, 55},
                                                {4, 12, 24, 48, 80, 128, 192, 280}};
  const kerf_shape shape = _i % 2 ? KERF_TET : KERF_TRI;
  const int order = 1 + _i / 2;
  kerf_quadrature rule;
  ASSERT_OK(kerf_quadrature_compact(&pool, shape, order, &rule, &error));
  ck_assert_int_le(rule.count, most[_i % 2][order - 1]);
  double least = 1;
  for (int q = 0; q < rule.count; q++) {
    const double *x = rule.points[q];
    least = fmin(least, fmin(rule.weights[q], 1 - x[0] - x[1] - x[2]));
    for (int d = 0; d < kerf_shapes[shape].dimension; d++)
      least = fmin(least, x[d]);
  }
  ck_assert_double_gt(least, 1e-6);
  for (int degree = 0; degree <= 2 * order; degree++) /* the search stops at a misfit of 1e-14 */
    ck_assert_double_lt(rule_error(shape, &rule, degree), 3e-14);
}
END_TEST

static void assert_refused(kerf_status status, const char *part) {
  ck_assert_int_eq(status, KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, part);
}

START_TEST(what_does_not_exist_is_refused) {
  kerf_basis basis;
  kerf_quadrature rule;
  assert_refused(kerf_basis_create(&pool, KERF_TRI, 0, &basis, &error), "use 1 to 8");
  assert_refused(kerf_basis_create(&pool, KERF_HEX, 9, &basis, &error), "use 1 to 8");
  assert_refused(kerf_quadrature_create(&pool, KERF_QUAD, 0, false, &rule, &error), "use 1 to 24");
  assert_refused(kerf_quadrature_create(&pool, KERF_TET, 25, false, &rule, &error), "use 1 to 24");
  assert_refused(kerf_quadrature_create(&pool, KERF_HEX, 1, true, &rule, &error), "use 2 to 24");
  assert_refused(kerf_quadrature_create(&pool, KERF_TRI, 3, true, &rule, &error), "use Gauss's");
  assert_refused(kerf_quadrature_create(&pool, KERF_PYRAMID, 3, true, &rule, &error),
                 "use Gauss's");
  assert_refused(kerf_basis_create(&pool, KERF_PRISM, 2, &basis, &error), "prisms have no");
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("basis");
  TCase *tests = test_case(suite, "basis");
  tcase_add_loop_test(tests, each_function_is_one_at_its_node_and_zero_at_the_others, 0, BASES);
  tcase_add_loop_test(tests, polynomials_and_their_derivatives_are_reproduced, 0, BASES);
  tcase_add_loop_test(tests, symmetries_of_the_cell_permute_the_nodes_and_the_functions, 0, BASES);
  for (int first = 0; first < BASES; first += SHAPES) /* a line has no faces */
    tcase_add_loop_test(tests, on_a_face_the_basis_is_the_faces_own, first, first + KERF_LINE);
  for (int i = 0; i < 2 * KERF_SHAPE_COUNT; i++)
    if (i < KERF_SHAPE_COUNT ||
        (i % KERF_SHAPE_COUNT < SHAPES && !kerf_shapes[i % KERF_SHAPE_COUNT].simplex))
      tcase_add_loop_test(tests, rule_is_exact_to_its_degree_and_no_further, i, i + 1);
  tcase_add_loop_test(tests, compact_rule_is_small_exact_positive_and_inside, 0,
                      2 * KERF_ORDER_LIMIT);
  tcase_add_test(tests, what_does_not_exist_is_refused);
  return suite;
}
