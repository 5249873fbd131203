/* The reference tetrahedron against monomials, whose derivatives and integrals are known. */
#include "generator/element/element.h"
#include "tests/support/support.h"

#include <kerf/mesh.h>
#include <math.h>

/* Sums of up to 165 rounded products, relative to the sum of their sizes. */
static const double ROUNDING = 2e-14;

static kerf_element *make(int order) {
  kerf_error error;
  kerf_element *element = NULL;
  ASSERT_OK(kerf_element_create("tet", order, &element, &error));
  return element;
}

/* Steps through all powers whose sum is at most degree, starting from zeros. */
static bool next_powers(int degree, int powers[3]) {
  for (int axis = 0; axis < 3; axis++) {
    powers[axis]++;
    if (powers[0] + powers[1] + powers[2] <= degree)
      return true;
    powers[axis] = 0;
  }
  return false;
}

static double monomial(const int powers[3], const double x[3]) {
  return pow(x[0], powers[0]) * pow(x[1], powers[1]) * pow(x[2], powers[2]);
}

static double monomial_integral(const int powers[3]) {
  return tgamma(powers[0] + 1) * tgamma(powers[1] + 1) * tgamma(powers[2] + 1) /
         tgamma(powers[0] + powers[1] + powers[2] + 4);
}

static void sample(const kerf_element *element, const int powers[3], double *values) {
  for (int node = 0; node < element->node_count; node++)
    values[node] = monomial(powers, element->nodes[node]);
}

/* A sum that remembers the size of its terms. */
typedef struct {
  double value, size;
} tally;

static void add_products(tally *sum, double factor, int n, const double *a, const double *b,
                         int b_stride) {
  for (int i = 0; i < n; i++) {
    sum->value += factor * a[i] * b[i * b_stride];
    sum->size += fabs(factor * a[i] * b[i * b_stride]);
  }
}

/* Check logs every assertion that passes, so loops gather the worst misfit and assert once. */
static void note_misfit(double *worst, tally sum, double exact) {
  const double misfit = fabs(sum.value - exact) / (sum.size + 1e-300);
  if (misfit > *worst || isnan(misfit))
    *worst = misfit;
}

static const int *face_row(const kerf_element *element, int face, int twist) {
  return element->face_nodes + (6 * face + twist) * element->face_node_count;
}

static double vertex_weight(const double x[3], int vertex) {
  return vertex == 0 ? 1 - x[0] - x[1] - x[2] : x[vertex - 1];
}

START_TEST(derivatives_of_polynomials_are_exact) {
  kerf_element *element = make(_i);
  const int n = element->node_count;
  int powers[3] = {0};
  double worst = 0, values[KERF_NODE_LIMIT] = {0};
  do {
    sample(element, powers, values);
    for (int row = 0; row < 3 * n; row++) {
      const int axis = row / n;
      int lowered[3] = {powers[0], powers[1], powers[2]};
      lowered[axis] -= powers[axis] > 0;
      tally sum = {0, 1};
      add_products(&sum, 1, n, element->derivatives + row * n, values, 1);
      note_misfit(&worst, sum, powers[axis] * monomial(lowered, element->nodes[row % n]));
    }
  } while (next_powers(_i, powers));
  ck_assert_double_lt(worst, ROUNDING);
  kerf_element_destroy(element);
}
END_TEST

START_TEST(mass_integrates_products_of_polynomials) {
  kerf_element *element = make(_i);
  const int n = element->node_count;
  int a[3] = {0};
  double worst = 0, left[KERF_NODE_LIMIT] = {0}, right[KERF_NODE_LIMIT] = {0};
  do {
    const int b[3] = {a[1], a[2], _i - a[1] - a[2]};
    sample(element, a, left);
    sample(element, b, right);
    tally sum = {0};
    for (int i = 0; i < n; i++)
      add_products(&sum, left[i], n, element->mass + i * n, right, 1);
    note_misfit(&worst, sum, monomial_integral((int[]){a[0] + b[0], a[1] + b[1], a[2] + b[2]}));
  } while (next_powers(_i, a));
  ck_assert_double_lt(worst, ROUNDING);
  kerf_element_destroy(element);
}
END_TEST

START_TEST(inverse_mass_inverts_mass) {
  kerf_element *element = make(_i);
  const int n = element->node_count;
  double worst = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      tally sum = {0};
      add_products(&sum, 1, n, element->inverse_mass + i * n, element->mass + j, n);
      note_misfit(&worst, sum, i == j);
    }
  ck_assert_double_lt(worst, ROUNDING);
  kerf_element_destroy(element);
}
END_TEST

/* Adds factor times the integral over a face of Lagrange polynomials i and j. */
static void add_face_mass(tally *sum, double factor, const kerf_element *element, int face, int i,
                          int j) {
  const int n = element->node_count, m = element->face_node_count;
  for (int k = 0; k < m; k++)
    if (face_row(element, face, 0)[k] == j)
      add_products(sum, factor, n, element->mass + i * n, element->lift + face * n * m + k, m);
}

/* M D + D^T M is the integral over the boundary: out through face 0, in through face axis + 1. */
START_TEST(derivatives_sum_by_parts) {
  kerf_element *element = make(_i);
  const int n = element->node_count;
  double worst = 0;
  for (int axis = 0; axis < 3; axis++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        const double *derivative = element->derivatives + axis * n * n;
        tally sum = {0};
        add_products(&sum, 1, n, element->mass + i * n, derivative + j, n);
        add_products(&sum, 1, n, element->mass + j * n, derivative + i, n);
        add_face_mass(&sum, -1, element, 0, i, j);
        add_face_mass(&sum, 1, element, axis + 1, i, j);
        note_misfit(&worst, sum, 0);
      }
  ck_assert_double_lt(worst, ROUNDING);
  kerf_element_destroy(element);
}
END_TEST

START_TEST(face_nodes_coincide_under_every_twist) {
  kerf_element *element = make(_i);
  double worst = 0;
  for (int pair = 0; pair < 4 * 4 * 6; pair++) {
    const int own = pair % 4, other = pair / 4 % 4, twist = pair / 16;
    for (int j = 0; j < element->face_node_count; j++) {
      const double *here = element->nodes[face_row(element, own, 0)[j]];
      const double *there = element->nodes[face_row(element, other, twist)[j]];
      worst = fmax(worst, fabs(vertex_weight(here, own)));
      for (int c = 0; c < 3; c++) {
        const int facing = kerf_face_corners[other][kerf_twists[twist][c]];
        worst = fmax(worst, fabs(vertex_weight(here, kerf_face_corners[own][c]) -
                                 vertex_weight(there, facing)));
      }
    }
  }
  ck_assert_double_lt(worst, 1e-15); /* a few roundings of numbers up to 1 */
  kerf_element_destroy(element);
}
END_TEST

static int count_vertices(const double x[3]) {
  int count = 0;
  for (int vertex = 0; vertex < 4; vertex++)
    count += vertex_weight(x, vertex) > 1e-9;
  return count;
}

START_TEST(nodes_rise_from_vertices_to_the_interior) {
  kerf_element *element = make(_i);
  for (int vertex = 0; vertex < 4; vertex++)
    ck_assert_double_eq(vertex_weight(element->nodes[vertex], vertex), 1);
  for (int node = 1; node < element->node_count; node++)
    ck_assert_int_ge(count_vertices(element->nodes[node]),
                     count_vertices(element->nodes[node - 1]));
  for (int face = 0; face < 4; face++) {
    const int *row = face_row(element, face, 0);
    for (int c = 0; c < 3; c++)
      ck_assert_int_eq(row[c], kerf_face_corners[face][c]);
    for (int j = 1; j < element->face_node_count; j++)
      ck_assert_int_gt(row[j], row[j - 1]);
  }
  kerf_element_destroy(element);
}
END_TEST

START_TEST(edges_carry_the_lobatto_points) {
  kerf_element *element = make(4);
  for (int i = 0; i < 3; i++)
    ck_assert_double_eq_tol(element->nodes[4 + i][0], (1 + (i - 1) * sqrt(3.0 / 7)) / 2, 3e-16);
  kerf_element_destroy(element);
}
END_TEST

START_TEST(basis_interpolates_polynomials) {
  kerf_element *element = make(_i);
  const double points[][3] = {{0.1, 0.2, 0.3}, {0, 0, 1}, {0, 0.4, 0.6}, {0.71, 0.02, 0.13}};
  double worst = 0, values[KERF_NODE_LIMIT] = {0}, basis[KERF_NODE_LIMIT];
  for (int q = 0; q < KERF_COUNT(points); q++) {
    int powers[3] = {0};
    kerf_element_basis(element, points[q], basis);
    do {
      sample(element, powers, values);
      tally sum = {0, 1};
      add_products(&sum, 1, element->node_count, basis, values, 1);
      note_misfit(&worst, sum, monomial(powers, points[q]));
    } while (next_powers(_i, powers));
  }
  ck_assert_double_lt(worst, ROUNDING);
  kerf_element_destroy(element);
}
END_TEST

/* By symmetry it is enough to search one of the 24 chambers, on a lattice of 40 steps an edge. */
static double lebesgue_constant(const kerf_element *element) {
  enum { STEPS = 40 };
  int at[3] = {0};
  double largest = 0;
  while (next_powers(STEPS, at)) {
    if (at[0] > at[1] || at[1] > at[2] || at[2] > STEPS - at[0] - at[1] - at[2])
      continue;
    const double point[3] = {(double)at[0] / STEPS, (double)at[1] / STEPS, (double)at[2] / STEPS};
    double basis[KERF_NODE_LIMIT], sum = 0;
    kerf_element_basis(element, point, basis);
    for (int node = 0; node < element->node_count; node++)
      sum += fabs(basis[node]);
    largest = fmax(largest, sum);
  }
  return largest;
}

static double row_sum_norm(int n, const double *matrix) {
  double largest = 0;
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < n; j++)
      sum += fabs(matrix[i * n + j]);
    largest = fmax(largest, sum);
  }
  return largest;
}

/* Equally spaced nodes have Lebesgue constants of 4.9, 8.1, 13.7, 23.4 and 40.5 from order 4. */
START_TEST(nodes_are_well_conditioned) {
  static const double lebesgue[] = {1.01, 2.01, 3, 4.2, 5.6, 7.2, 9.3, 12.1};
  kerf_element *element = make(_i);
  const int n = element->node_count;
  const double condition = row_sum_norm(n, element->mass) * row_sum_norm(n, element->inverse_mass);
  ck_assert_double_lt(lebesgue_constant(element), lebesgue[_i - 1]);
  ck_assert_double_lt(condition, 2e4); /* so the mass costs at most four digits */
  kerf_element_destroy(element);
}
END_TEST

static double smallest_nonzero(int count, const double *entries) {
  double smallest = INFINITY, largest = 0;
  for (int i = 0; i < count; i++)
    if (entries[i] != 0) {
      smallest = fmin(smallest, fabs(entries[i]));
      largest = fmax(largest, fabs(entries[i]));
    }
  return smallest / largest;
}

/* The gap above the threshold of 1e-15 shows that no rounding error passed for an entry. */
START_TEST(zeros_are_exact) {
  kerf_element *element = make(_i);
  const int n = element->node_count, m = element->face_node_count;
  ck_assert_double_gt(smallest_nonzero(3 * n * n, element->derivatives), 1e-12);
  ck_assert_double_gt(smallest_nonzero(n * n, element->mass), 1e-12);
  ck_assert_double_gt(smallest_nonzero(n * n, element->inverse_mass), 1e-12);
  ck_assert_double_gt(smallest_nonzero(4 * n * m, element->lift), 1e-12);
  int used = 0; /* the derivative along an edge reads that edge alone */
  for (int j = 0; j < n; j++)
    used += element->derivatives[j] != 0;
  ck_assert_int_eq(used, _i + 1);
  kerf_element_destroy(element);
}
END_TEST

START_TEST(quadrature_is_exact_to_its_degree) {
  static const int degrees[] = {0, 1, 2, 3, 6, 11, 16, 47};
  const int degree = degrees[_i], stride = degree > 16 ? 499 : 1;
  kerf_error error;
  kerf_pool pool = {0};
  kerf_quadrature rule;
  ASSERT_OK(kerf_quadrature_create(&pool, KERF_TET, degree / 2 + 1, false, &rule, &error));
  int powers[3] = {0}, visited = 0;
  double worst = 0;
  do {
    if (visited++ % stride != 0)
      continue;
    tally sum = {0};
    for (int q = 0; q < rule.count; q++) {
      sum.value += rule.weights[q] * monomial(powers, rule.points[q]);
      sum.size += fabs(rule.weights[q] * monomial(powers, rule.points[q]));
    }
    note_misfit(&worst, sum, monomial_integral(powers));
    worst = fmax(worst, sum.size / sum.value - 1); /* no term is negative */
  } while (next_powers(degree, powers));
  ck_assert_double_lt(worst, ROUNDING);
  kerf_pool_release(&pool);
}
END_TEST

START_TEST(other_shapes_orders_and_degrees_are_refused) {
  kerf_error error;
  kerf_element *element = NULL;
  ck_assert_int_eq(kerf_element_create("ball", 2, &element, &error), KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, "no element \"ball\"");
  ck_assert_int_eq(kerf_element_create("tet", 0, &element, &error), KERF_BAD_INPUT);
  ck_assert_int_eq(kerf_element_create("tet", 9, &element, &error), KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, "1 to 8");
  ck_assert_ptr_null(element);
  kerf_pool pool = {0};
  kerf_quadrature rule;
  ck_assert_int_eq(kerf_quadrature_create(&pool, KERF_TET, 0, false, &rule, &error),
                   KERF_BAD_INPUT);
  ck_assert_int_eq(kerf_quadrature_create(&pool, KERF_TET, 25, false, &rule, &error),
                   KERF_BAD_INPUT);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("element");
  TCase *tests = test_case(suite, "element");
  const TTest *const at_each_order[] = {derivatives_of_polynomials_are_exact,
                                        mass_integrates_products_of_polynomials,
                                        inverse_mass_inverts_mass,
                                        derivatives_sum_by_parts,
                                        face_nodes_coincide_under_every_twist,
                                        nodes_rise_from_vertices_to_the_interior,
                                        basis_interpolates_polynomials,
                                        nodes_are_well_conditioned,
                                        zeros_are_exact};
  for (int i = 0; i < KERF_COUNT(at_each_order); i++)
    tcase_add_loop_test(tests, at_each_order[i], 1, KERF_ORDER_LIMIT + 1);
  tcase_add_test(tests, edges_carry_the_lobatto_points);
  tcase_add_loop_test(tests, quadrature_is_exact_to_its_degree, 0, 8);
  tcase_add_test(tests, other_shapes_orders_and_degrees_are_refused);
  return suite;
}
