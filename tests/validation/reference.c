/* The plain-loop Maxwell operator, against identities that need no second implementation. */
#include "apps/maxwell/reference.h"
#include "tests/support/support.h"

#include <math.h>
#include <stdlib.h>

/* Rates reach a thousand times the field at order 5, and each sums a few hundred terms. */
static const double ROUNDING = 1e-10;

static const maxwell_medium MEDIA[] = {
    {2, 3, 0, .tensors = NULL}, {7, 0.5, 0, .tensors = NULL}, {2, 3, 0.4, .tensors = NULL}};
enum { PLAIN, DENSE, LOSSY };
enum { CELLS = 48, HIGHEST_ORDER = 5 };
static const double SIZE[3] = {1, 1.5, 0.8};

typedef struct {
  kerf_mesh *mesh;
  kerf_element *element;
  maxwell_problem problem;
  int32_t materials[CELLS];
  uint8_t walls[CELLS][4];
  double field[CELLS][KERF_NODE_LIMIT][6];
} fixture;

static fixture box;

static void read_field(const void *context, kerf_index cell, double (*values)[6]) {
  const fixture *from = context;
  memcpy(values, from->field[cell], from->element->node_count * sizeof *values);
}

/* A box of two bricks a side, with its one inner vertex moved so that no two cells are alike. */
static void open_box(int order, maxwell_wall wall, bool centered) {
  kerf_error error;
  ASSERT_OK(kerf_mesh_box((int[]){2, 2, 2}, SIZE, 1, &box.mesh, &error));
  ASSERT_OK(kerf_element_create("tet", order, &box.element, &error));
  for (kerf_index v = 0; v < box.mesh->vertex_count; v++) {
    double *x = box.mesh->vertices[v];
    if (hypot(hypot(x[0] - SIZE[0] / 2, x[1] - SIZE[1] / 2), x[2] - SIZE[2] / 2) < 1e-9)
      memcpy(x, (double[]){0.57, 0.66, 0.45}, sizeof box.mesh->vertices[v]);
  }
  for (int cell = 0; cell < CELLS; cell++) {
    box.materials[cell] = PLAIN;
    for (int face = 0; face < 4; face++)
      box.walls[cell][face] = box.mesh->across[cell][face] == KERF_NO_SIDE ? wall : MAXWELL_NO_WALL;
  }
  box.problem = (maxwell_problem){box.mesh,      {{box.element}}, MEDIA,
                                  box.materials, *box.walls,      .centered = centered};
}

static void close_box(void) {
  kerf_element_destroy(box.element);
  kerf_mesh_destroy(box.mesh);
}

static void fill_at_random(void) {
  srand48(1);
  for (int cell = 0; cell < CELLS; cell++) {
    box.materials[cell] = drand48() < 0.5 ? PLAIN : DENSE;
    for (int node = 0; node < box.element->node_count; node++)
      for (int c = 0; c < 6; c++)
        box.field[cell][node][c] = 2 * drand48() - 1;
  }
}

static void fill_uniformly(const double values[6]) {
  for (int cell = 0; cell < CELLS; cell++)
    for (int node = 0; node < box.element->node_count; node++)
      memcpy(box.field[cell][node], values, sizeof box.field[cell][node]);
}

/* The integral of eps E . dE/dt + mu H . dH/dt: the rate at which the energy grows. */
static double power(void) {
  const int n = box.element->node_count;
  double sum = 0, rates[KERF_NODE_LIMIT][6], edges[3][3];
  for (int cell = 0; cell < CELLS; cell++) {
    const maxwell_medium *medium = &MEDIA[box.materials[cell]];
    const double determinant = kerf_mesh_edges(box.mesh, cell, edges);
    maxwell_reference_rate(&box.problem, cell, read_field, &box, rates);
    for (int entry = 0; entry < n * n; entry++)
      for (int c = 0; c < 6; c++)
        sum += determinant * (c < 3 ? medium->eps : medium->mu) * box.element->mass[entry] *
               box.field[cell][entry / n][c] * rates[entry % n][c];
  }
  return sum;
}

/* Parts cell 0 from its neighbours. */
static void add_sheets(maxwell_wall wall) {
  for (int face = 0; face < 4; face++) {
    const kerf_index side = box.mesh->across[0][face];
    if (side != KERF_NO_SIDE)
      box.walls[0][face] = box.walls[side / 4][side % 4] = wall;
  }
}

START_TEST(centered_flux_conserves_energy) {
  open_box(_i, _i % 2 ? MAXWELL_PEC : MAXWELL_PMC, true);
  add_sheets(_i % 2 ? MAXWELL_PMC : MAXWELL_PEC);
  fill_at_random();
  ck_assert_double_eq_tol(power(), 0, ROUNDING);
}
END_TEST

/* The integral over a face of |n x [E]|^2 / (Z- + Z+) + |n x [H]|^2 / (Y- + Y+), for fields that
 * are constant in each cell. */
static double loss_at_face(int cell, int face, int other) {
  const kerf_index *vertices = box.mesh->cells[cell];
  const int *corners = kerf_face_corners[face];
  double a[3], b[3], area[3], loss = 0;
  for (int i = 0; i < 3; i++) {
    const double origin = box.mesh->vertices[vertices[corners[0]]][i];
    a[i] = box.mesh->vertices[vertices[corners[1]]][i] - origin;
    b[i] = box.mesh->vertices[vertices[corners[2]]][i] - origin;
  }
  for (int i = 0; i < 3; i++)
    area[i] = (a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]) / 2;
  const double size = hypot(hypot(area[0], area[1]), area[2]);
  const maxwell_medium *near = &MEDIA[box.materials[cell]], *far = &MEDIA[box.materials[other]];
  for (int first = 0; first < 6; first += 3) {
    const double exponent = first == 0 ? 0.5 : -0.5;
    double square = 0, normal = 0;
    for (int i = 0; i < 3; i++) {
      const double jump = box.field[other][0][first + i] - box.field[cell][0][first + i];
      square += jump * jump;
      normal += jump * area[i] / size;
    }
    loss += size * (square - normal * normal) /
            (pow(near->mu / near->eps, exponent) + pow(far->mu / far->eps, exponent));
  }
  return loss;
}

/* Only the inner faces count when the walls' share, which the centred flux also has, is removed. */
START_TEST(upwind_flux_dissipates_the_tangential_jumps) {
  open_box(_i, MAXWELL_ABSORBING, false);
  fill_at_random();
  ck_assert_double_lt(power(), 0);
  double loss = 0;
  for (int cell = 0; cell < CELLS; cell++) {
    for (int node = 1; node < box.element->node_count; node++)
      memcpy(box.field[cell][node], box.field[cell][0], sizeof box.field[cell][0]);
    for (int face = 0; face < 4; face++)
      if (box.mesh->across[cell][face] > 4 * cell + face)
        loss += loss_at_face(cell, face, box.mesh->across[cell][face] / 4);
  }
  const double upwind = power();
  box.problem.centered = true;
  ck_assert_double_eq_tol(upwind - power(), -loss, ROUNDING);
}
END_TEST

/* Of a uniform field, a wall takes a |E_t|^2 / Z + b Z |H_t|^2 for each unit of area. */
START_TEST(walls_take_their_share_of_a_uniform_field) {
  static const struct {
    maxwell_wall wall;
    bool centered;
    double a, b;
  } walls[] = {{MAXWELL_PEC, false, 1, 0},
               {MAXWELL_PMC, false, 0, 1},
               {MAXWELL_ABSORBING, false, 0.5, 0.5},
               {MAXWELL_ABSORBING, true, 0.5, 0.5}};
  open_box(2, walls[_i].wall, walls[_i].centered);
  fill_uniformly((double[]){2, 0, 0, 0, 3, 0});
  const double z = sqrt(MEDIA[PLAIN].mu / MEDIA[PLAIN].eps);
  const double along_x = 2 * SIZE[0] * (SIZE[1] + SIZE[2]);
  const double along_y = 2 * SIZE[1] * (SIZE[0] + SIZE[2]);
  ck_assert_double_eq_tol(-power(), walls[_i].a * 4 / z * along_x + walls[_i].b * 9 * z * along_y,
                          ROUNDING);
}
END_TEST

/* Component c is (k_c . x + 0.1)^order, with a wave vector of its own. */
static void polynomial(int cell, int node, double values[6], double gradients[6][3]) {
  double x[3];
  kerf_mesh_position(box.mesh, cell, box.element->nodes[node], x);
  for (int c = 0; c < 6; c++) {
    const double k[3] = {0.5 * sin(c + 1), 0.4 * cos(2 * c), 0.1 * c - 0.3};
    const double base = k[0] * x[0] + k[1] * x[1] + k[2] * x[2] + 0.1;
    values[c] = pow(base, box.element->order);
    for (int i = 0; i < 3; i++)
      gradients[c][i] = box.element->order * pow(base, box.element->order - 1) * k[i];
  }
}

static double misfit_with_maxwell(int cell) {
  const maxwell_medium *medium = &MEDIA[box.materials[cell]];
  double misfit = 0, rates[KERF_NODE_LIMIT][6], values[6], d[6][3];
  maxwell_reference_rate(&box.problem, cell, read_field, &box, rates);
  for (int node = 0; node < box.element->node_count; node++) {
    polynomial(cell, node, values, d);
    for (int i = 0; i < 3; i++) {
      const int j = (i + 1) % 3, k = (i + 2) % 3;
      const double curl_e = d[k][j] - d[j][k], curl_h = d[3 + k][j] - d[3 + j][k];
      misfit += fabs(medium->eps * rates[node][i] - curl_h + medium->sigma * values[i]);
      misfit += fabs(medium->mu * rates[node][3 + i] + curl_e);
    }
  }
  return misfit / box.element->node_count;
}

START_TEST(rates_of_continuous_polynomials_are_exact) {
  open_box(1 + _i / 2, MAXWELL_PEC, _i % 2);
  double gradients[6][3];
  for (int cell = 0; cell < CELLS; cell++) {
    box.materials[cell] = cell % KERF_COUNT(MEDIA);
    for (int node = 0; node < box.element->node_count; node++)
      polynomial(cell, node, box.field[cell][node], gradients);
  }
  int inner_cells = 0;
  for (int cell = 0; cell < CELLS; cell++)
    if (!memchr(box.walls[cell], MAXWELL_PEC, 4)) {
      ck_assert_double_lt(misfit_with_maxwell(cell), ROUNDING);
      inner_cells++;
    }
  ck_assert_int_gt(inner_cells, 0);
}
END_TEST

START_TEST(a_sheet_hides_the_neighbour) {
  open_box(2, MAXWELL_PEC, false);
  add_sheets(MAXWELL_PEC);
  fill_at_random();
  memset(box.field[0], 0, sizeof box.field[0]);
  double rates[KERF_NODE_LIMIT][6];
  maxwell_reference_rate(&box.problem, 0, read_field, &box, rates);
  for (int node = 0; node < box.element->node_count; node++)
    for (int c = 0; c < 6; c++)
      ck_assert_double_eq(rates[node][c], 0);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("reference");
  TCase *tests = test_case(suite, "reference");
  tcase_add_checked_fixture(tests, NULL, close_box);
  tcase_add_loop_test(tests, centered_flux_conserves_energy, 1, HIGHEST_ORDER + 1);
  tcase_add_loop_test(tests, upwind_flux_dissipates_the_tangential_jumps, 1, HIGHEST_ORDER + 1);
  tcase_add_loop_test(tests, walls_take_their_share_of_a_uniform_field, 0, 4);
  tcase_add_loop_test(tests, rates_of_continuous_polynomials_are_exact, 0, 2 * HIGHEST_ORDER);
  tcase_add_test(tests, a_sheet_hides_the_neighbour);
  return suite;
}
