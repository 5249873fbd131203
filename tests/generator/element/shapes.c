/* The element of every shape and order, against the contract of its header. Identities between
 * matrices are tried on vectors without pattern, which costs n^2 and not n^3. */
#include "generator/element/element.h"
#include "tests/support/support.h"

#include <kerf/mesh.h>
#include <math.h>

enum { ROOM = 800 }; /* for the nodes or the points of any element */

/* Of numbers of size 1, after sums whose terms add up to 3000 in size at order 8. */
static const double ROUNDING = 2e-12;

static kerf_pool pool;
static kerf_error error;

static kerf_element *make(kerf_shape shape, int order) {
  kerf_element *element = NULL;
  ASSERT_OK(kerf_element_create(kerf_shapes[shape].name, order, &element, &error));
  ck_assert_int_le(element->point_count, ROOM);
  return element;
}

static int face_count(const kerf_element *element) {
  return element->shape == KERF_LINE ? 2 : kerf_shapes[element->shape].face_count;
}

static double dot(int n, const double *a, const double *b) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    sum += a[i] * b[i];
  return sum;
}

static void apply(int rows, int columns, const double *matrix, const double *x, double *y) {
  for (int i = 0; i < rows; i++)
    y[i] = dot(columns, matrix + i * columns, x);
}

/* A NaN counts as the worst. */
static double distance(int n, const double *a, const double *b) {
  double worst = 0;
  for (int i = 0; i < n; i++)
    worst = isnan(a[i] - b[i]) ? INFINITY : fmax(worst, fabs(a[i] - b[i]));
  return worst;
}

static void scramble(int seed, double values[ROOM]) {
  for (int i = 0; i < ROOM; i++)
    values[i] = sin(seed + (double)i * i);
}

/* A power of a linear function, so it has every monomial up to that degree. */
static const double GRADIENT[3] = {0.5, -0.7, 0.9};

static double polynomial(int degree, const double x[3]) {
  return pow(0.1 + dot(3, GRADIENT, x), degree);
}

static void tabulate(int degree, int count, double (*points)[3], double *values) {
  for (int i = 0; i < count; i++)
    values[i] = polynomial(degree, points[i]);
}

/* The place on a face of the point x of its own reference cell, seen under a twist. */
static void embed(kerf_shape shape, int face, int twist, const double x[3], double place[3]) {
  const kerf_shape own = kerf_face_shape(shape, face);
  place[0] = shape == KERF_LINE ? face : 0;
  place[1] = place[2] = 0;
  for (int c = 0, corner[3]; shape != KERF_LINE && c <= kerf_shapes[own].dimension; c++) {
    const int vertex = kerf_shapes[shape].face_corners[face][kerf_twist_corner(own, twist, c)];
    kerf_lattice_point(shape, 1, vertex, corner);
    for (int d = 0; d < 3; d++)
      place[d] += corner[d] * (c > 0 ? x[c - 1] : 1 - x[0] - x[1]);
  }
}

static double outward_normal(kerf_shape shape, int face, int axis) {
  if (shape == KERF_LINE)
    return 2 * face - 1;
  double origin[3], a[3], b[3], centre[3], normal[3];
  embed(shape, face, 0, (const double[3]){0}, origin);
  embed(shape, face, 0, (const double[3]){1}, a);
  embed(shape, face, 0, (const double[3]){0, 1}, b);
  kerf_shape_centre(shape, KERF_WHOLE_CELL, centre);
  for (int d = 0; d < 3; d++) {
    a[d] -= origin[d];
    b[d] = kerf_shapes[shape].dimension == 2 ? d == 2 : b[d] - origin[d];
    centre[d] -= origin[d];
  }
  for (int d = 0; d < 3; d++)
    normal[d] = a[(d + 1) % 3] * b[(d + 2) % 3] - a[(d + 2) % 3] * b[(d + 1) % 3];
  return dot(3, normal, centre) < 0 ? normal[axis] : -normal[axis];
}

static double inner(int n, const double *matrix, const double *u, const double *v) {
  double product[ROOM];
  apply(n, n, matrix, v, product);
  return dot(n, u, product);
}

static double face_inner(const kerf_element *element, int face, const double *u, const double *v) {
  const int m = element->face_node_count, *row = kerf_element_face(element, face, 0);
  double traces[2][KERF_FACE_NODE_LIMIT];
  for (int j = 0; j < m; j++) {
    traces[0][j] = u[row[j]];
    traces[1][j] = v[row[j]];
  }
  return inner(m, element->face_mass + face * m * m, traces[0], traces[1]);
}

static void check_derivatives(const kerf_element *element) {
  const int n = element->node_count, p = element->order;
  double u[ROOM], v[ROOM], du[ROOM], dv[ROOM], exact[ROOM];
  for (int axis = 0; axis < kerf_shapes[element->shape].dimension; axis++) {
    const double *derivative = element->derivatives + axis * n * n;
    tabulate(p, n, element->nodes, u);
    apply(n, n, derivative, u, du);
    for (int i = 0; i < n; i++)
      exact[i] = p * GRADIENT[axis] * polynomial(p - 1, element->nodes[i]);
    ck_assert_double_lt(distance(n, du, exact), 10 * ROUNDING); /* the values reach 25 */

    scramble(1, u);
    scramble(2, v);
    apply(n, n, derivative, u, du);
    apply(n, n, derivative, v, dv);
    double boundary = 0;
    for (int face = 0; face < face_count(element); face++)
      boundary += outward_normal(element->shape, face, axis) * face_inner(element, face, u, v);
    ck_assert_double_eq_tol(inner(n, element->mass, u, dv) + inner(n, element->mass, du, v),
                            boundary, ROUNDING);
  }
}

/* The integral of the polynomial's square over a face, or KERF_WHOLE_CELL. */
static double square_integral(const kerf_element *element, int face) {
  const kerf_shape shape = face < 0 ? element->shape : kerf_face_shape(element->shape, face);
  kerf_quadrature rule;
  ASSERT_OK(kerf_quadrature_create(&pool, shape, element->order + 2, false, &rule, &error));
  double sum = 0, place[3];
  for (int q = 0; q < rule.count; q++) {
    if (face >= 0)
      embed(element->shape, face, 0, rule.points[q], place);
    sum += rule.weights[q] * polynomial(2 * element->order, face < 0 ? rule.points[q] : place);
  }
  return sum;
}

static void check_masses_and_lifts(const kerf_element *element) {
  const int n = element->node_count, m = element->face_node_count;
  double u[ROOM], v[ROOM], weighed[ROOM], back[ROOM], trace[KERF_FACE_NODE_LIMIT];
  tabulate(element->order, n, element->nodes, u);
  ck_assert_double_eq_tol(inner(n, element->mass, u, u), square_integral(element, KERF_WHOLE_CELL),
                          ROUNDING);
  for (int face = 0; face < face_count(element); face++)
    ck_assert_double_eq_tol(face_inner(element, face, u, u), square_integral(element, face),
                            ROUNDING);
  scramble(3, u);
  scramble(4, v);
  apply(n, n, element->mass, u, weighed);
  apply(n, n, element->inverse_mass, weighed, back);
  ck_assert_double_lt(distance(n, u, back), ROUNDING);
  for (int face = 0; face < face_count(element); face++) {
    for (int j = 0; j < m; j++)
      trace[j] = v[kerf_element_face(element, face, 0)[j]];
    apply(n, m, element->lift + face * n * m, trace, back);
    ck_assert_double_eq_tol(dot(n, weighed, back), face_inner(element, face, u, v), ROUNDING);
  }
}

static void check_points(const kerf_element *element) {
  const int n = element->node_count, count = element->point_count;
  double u[ROOM], at_points[ROOM], back[ROOM] = {0}, weighed[ROOM], least = 1;
  scramble(5, u);
  apply(count, n, element->to_points, u, at_points);
  for (int q = 0; q < count; q++) {
    least = fmin(least, element->weights[q]);
    for (int i = 0; i < n; i++)
      back[i] += element->to_points[q * n + i] * element->weights[q] * at_points[q];
  }
  ck_assert_double_gt(least, 0);
  apply(n, n, element->mass, u, weighed);
  ck_assert_double_lt(distance(n, back, weighed), ROUNDING / n); /* as the mass is that small */
  apply(n, count, element->from_points, at_points, back);
  ck_assert_double_lt(distance(n, back, u), ROUNDING);

  const int real = element->from_samples ? element->sample_count : count;
  tabulate(element->order, n, element->nodes, u);
  tabulate(element->order, real, element->points, back);
  apply(real, n, element->to_points, u, at_points);
  ck_assert_double_lt(distance(real, back, at_points), ROUNDING);
}

static void check_samples_and_basis(const kerf_element *element) {
  const int n = element->node_count, dimension = kerf_shapes[element->shape].dimension;
  double u[ROOM], sampled[ROOM], nodal[ROOM], basis[ROOM];
  tabulate(element->order, n, element->nodes, u);
  tabulate(element->order, element->sample_count, element->samples, sampled);
  if (element->from_samples)
    apply(n, element->sample_count, element->from_samples, sampled, nodal);
  ck_assert_double_lt(distance(n, u, element->from_samples ? nodal : sampled), ROUNDING);
  static const double points[][3] = {{0.21, 0.34, 0.17}, {0, 0, 1}, {1, 0, 0}, {0, 0.4, 0.6}};
  for (int i = 0; i < KERF_COUNT(points); i++) {
    double x[3] = {0};
    memcpy(x, points[i], dimension * sizeof *x);
    kerf_element_basis(element, x, basis);
    ck_assert_double_eq_tol(dot(n, basis, u), polynomial(element->order, x), ROUNDING);
  }
}

/* Where entry j lies on its face's own reference cell, by the first cell that has such a face. */
static void standard_place(const kerf_element *tet, const kerf_element *line, kerf_shape face,
                           int j, double x[3]) {
  const int n = line->node_count;
  x[0] = line->nodes[j % n][0];
  x[1] = face == KERF_QUAD ? line->nodes[j / n][0] : 0;
  x[2] = 0;
  if (face == KERF_TRI)
    memcpy(x, tet->nodes[kerf_element_face(tet, 3, 0)[j]], 3 * sizeof *x);
}

/* As all cells agree with one standard, any two agree with each other. */
static void check_face_nodes(const kerf_element *element) {
  kerf_element *tet = make(KERF_TET, element->order), *line = make(KERF_LINE, element->order);
  double worst = 0, x[3], place[3];
  for (int face = 0; face < kerf_shapes[element->shape].face_count; face++) {
    const kerf_shape own = kerf_face_shape(element->shape, face);
    const int size = element->face_sizes[face], twists = kerf_twist_count(own);
    ck_assert_int_eq(size, kerf_lattice_size(own, element->order));
    for (int twist = 0; twist < element->twist_count; twist++)
      for (int j = 0; j < element->face_node_count; j++) {
        standard_place(tet, line, own, j < size ? j : size - 1, x);
        embed(element->shape, face, twist < twists ? twist : twists - 1, x, place);
        worst = fmax(
            worst, distance(3, place, element->nodes[kerf_element_face(element, face, twist)[j]]));
      }
  }
  ck_assert_double_lt(worst, 1e-15); /* a few roundings of numbers up to 1 */
  kerf_element_destroy(tet);
  kerf_element_destroy(line);
}

/* Elements of high order take a while to make, so one test tries all on each. */
START_TEST(element_keeps_its_contract) {
  static const int twists[KERF_SHAPE_COUNT] = {
      [KERF_TET] = 6,  [KERF_HEX] = 8,   [KERF_TRI] = 2,    [KERF_QUAD] = 2,
      [KERF_LINE] = 1, [KERF_PRISM] = 8, [KERF_PYRAMID] = 8};
  kerf_element *element = make(_i % KERF_SHAPE_COUNT, 1 + _i / KERF_SHAPE_COUNT);
  ck_assert_int_eq(element->twist_count, twists[element->shape]);
  ck_assert_int_eq(element->line != NULL,
                   element->shape == KERF_QUAD || element->shape == KERF_HEX);
  check_derivatives(element);
  check_masses_and_lifts(element);
  check_points(element);
  check_samples_and_basis(element);
  check_face_nodes(element);
  if (element->line)
    check_derivatives(element->line);
  kerf_element_destroy(element);
}
END_TEST

/* Under all twists together, so a pyramid's face must not stray into another's copy of an edge. */
START_TEST(faces_lie_in_few_runs) {
  static const int shapes[] = {KERF_TRI, KERF_PRISM, KERF_PYRAMID}, most[] = {2, 6, 1};
  kerf_element *element = make(shapes[_i], 4);
  for (int face = 0; face < face_count(element); face++) {
    bool used[ROOM] = {false};
    int runs = 0, count = 0;
    for (int j = 0; j < element->twist_count * element->face_node_count; j++)
      used[kerf_element_face(element, face, 0)[j]] = true;
    for (int node = 0; node < element->node_count; node++) {
      runs += used[node] && !used[node + 1];
      count += used[node];
    }
    ck_assert_int_le(runs, most[_i]);
    ck_assert_int_eq(count, element->face_sizes[face]);
  }
  kerf_element_destroy(element);
}
END_TEST

/* J' E and its curl det(J) J^-1 curl E, under the map r + WARP x y / (1 - z), for the plane wave
 * E = POLARISATION sin(WAVE . X). The curl is the phase's gradient crossed with J' POLARISATION. */
static void covariant_wave(const double r[3], double field[3], double curl[3]) {
  static const double WARP[3] = {0.4, 0.3, 0.2}, WAVE[3] = {1, -0.8, 0.6},
                      POLARISATION[3] = {0.6, 1, 0.4};
  const double a = r[0] / (1 - r[2]), b = r[1] / (1 - r[2]), slopes[3] = {b, a, a * b};
  const double phase = dot(3, WAVE, r) + dot(3, WAVE, WARP) * r[0] * b + 0.3;
  double k[3], e[3];
  for (int d = 0; d < 3; d++) {
    k[d] = WAVE[d] + slopes[d] * dot(3, WAVE, WARP);
    e[d] = POLARISATION[d] + slopes[d] * dot(3, POLARISATION, WARP);
  }
  for (int d = 0; d < 3; d++) {
    field[d] = e[d] * sin(phase);
    curl[d] = (k[(d + 1) % 3] * e[(d + 2) % 3] - k[(d + 2) % 3] * e[(d + 1) % 3]) * cos(phase);
  }
}

/* The L2 errors of the wave's projection, and of that projection's discrete curl. */
static void wave_errors(const kerf_element *element, double errors[2]) {
  const int n = element->node_count;
  double sampled[3][ROOM], u[2][3][ROOM], basis[ROOM], exact[2][3];
  for (int q = 0; q < element->sample_count; q++) {
    covariant_wave(element->samples[q], exact[0], exact[1]);
    for (int d = 0; d < 3; d++)
      sampled[d][q] = exact[0][d];
  }
  for (int d = 0; d < 3; d++)
    apply(n, element->sample_count, element->from_samples, sampled[d], u[0][d]);
  for (int i = 0; i < 3 * n; i++) {
    const int d = i / n, next = (d + 1) % 3, last = (d + 2) % 3;
    u[1][d][i % n] = dot(n, element->derivatives + (next * n + i % n) * n, u[0][last]) -
                     dot(n, element->derivatives + (last * n + i % n) * n, u[0][next]);
  }
  kerf_quadrature rule;
  ASSERT_OK(kerf_quadrature_create(&pool, KERF_PYRAMID, element->order + 2, false, &rule, &error));
  double sums[2] = {0};
  for (int q = 0; q < rule.count; q++) {
    kerf_element_basis(element, rule.points[q], basis);
    covariant_wave(rule.points[q], exact[0], exact[1]);
    for (int i = 0; i < 6; i++)
      sums[i / 3] += rule.weights[q] * pow(dot(n, basis, u[i / 3][i % 3]) - exact[i / 3][i % 3], 2);
  }
  errors[0] = sqrt(sums[0]);
  errors[1] = sqrt(sums[1]);
}

/* A space without the map's rational terms would gain only a power of the order. */
START_TEST(warped_pyramid_converges_exponentially_in_field_and_curl) {
  double before[2] = {1, 3}, errors[2];
  for (int order = 1; order <= KERF_ORDER_LIMIT; order++) {
    kerf_element *element = make(KERF_PYRAMID, order);
    wave_errors(element, errors);
    for (int i = 0; i < 2; i++) {
      ck_assert_double_lt(errors[i], before[i] / 3);
      before[i] = errors[i];
    }
    kerf_element_destroy(element);
  }
  ck_assert_double_lt(errors[0], 1e-8);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("shapes");
  TCase *tests = test_case(suite, "shapes");
  tcase_add_loop_test(tests, element_keeps_its_contract, 0, KERF_SHAPE_COUNT * KERF_ORDER_LIMIT);
  tcase_add_loop_test(tests, faces_lie_in_few_runs, 0, 3);
  tcase_add_test(tests, warped_pyramid_converges_exponentially_in_field_and_curl);
  return suite;
}
