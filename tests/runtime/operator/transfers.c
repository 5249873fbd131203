/* The kernels prolong and restrict: between orders, and between a mesh and its refinement. */
#include "runtime/operator/batch.h"
#include "tests/runtime/operator/library.h"

#include <float.h>
#include <math.h>

static kerf_error error;

typedef struct {
  kerf_shape shape;
  int coarse, fine, components; /* from order 1 to 2, the same kernels serve refinement too */
  bool single;
  const char *scatter;
} trial;

static const trial trials[] = {
    {KERF_HEX, 2, 5, 2, false, "colored"}, {KERF_HEX, 1, 2, 1, true, "atomic"},
    {KERF_QUAD, 3, 4, 1, true, "atomic"},  {KERF_QUAD, 1, 2, 3, false, "colored"},
    {KERF_TET, 2, 4, 1, false, "atomic"},  {KERF_TET, 1, 2, 2, false, "colored"},
    {KERF_TRI, 3, 7, 3, false, "colored"}, {KERF_TRI, 1, 2, 1, true, "atomic"},
};

/* The result starts as noise, so that an entry which is not cleared shows. */
static double *transfer(kerf_context *context, const trial *t, const char *name,
                        const kerf_numbering *from, const kerf_numbering *to, const double *u) {
  const kerf_transport transport = {.scalar = t->single ? KERF_F32 : KERF_F64};
  kerf_space source, target;
  kerf_batch batch;
  kerf_graph graph = {0};
  kerf_visit visit = {.batch = &batch};
  ASSERT_OK(kerf_space_create(context, from, t->components, transport, &source, &error));
  ASSERT_OK(kerf_space_create(context, to, t->components, transport, &target, &error));
  ASSERT_OK(kerf_context_kernel(context, name, &visit.kernel, &error));
  ASSERT_OK(kerf_batch_create(context, visit.kernel, from, to, &batch, &error));
  visit.u = library_upload(&source, u);
  visit.out = library_upload(&target, box_noise(target.size, 9, 1));
  ASSERT_OK(kerf_visit_all(&target, &graph, &visit, 1, &error));
  ASSERT_OK(kerf_graph_run(context, &graph, &error));
  return library_download(visit.out);
}

/* Each component has every monomial of the order: in all variables together on a simplex, and
 * otherwise in each. */
static double *polynomial(const box *mesh, int order, int each) {
  const bool simplex = kerf_shapes[mesh->plain->shape].simplex;
  double *values = box_zeros(mesh->numbering.node_count * each), (*places)[3] = box_places(mesh);
  for (int i = 0; i < mesh->numbering.node_count * each; i++) {
    const double *x = places[i / each];
    const double a = (1 + i % each) * x[0] / 4, b = -0.7 * x[1], c = 0.4 * x[2];
    values[i] = pow(simplex ? 1 + a + b + c : (1 + a) * (1 + b) * (1 + c), order);
  }
  return values;
}

/* `listed` gives the fine nodes by the coarse cells. Each cell adds its own interpolation. */
static void check_pair(kerf_context *context, const trial *t, const box *coarse, const box *fine,
                       const kerf_numbering *listed) {
  const int each = t->components,
            sizes[] = {coarse->numbering.node_count * each, listed->node_count * each};
  const double rounding = 100 * (t->single ? FLT_EPSILON : DBL_EPSILON); /* of short sums */
  double *cells = box_zeros(listed->node_count);
  for (int i = 0; i < listed->cell_count * listed->cell_nodes; i++)
    cells[listed->indices[i]]++;
  double *found = transfer(context, t, "prolong", &coarse->numbering, listed,
                           polynomial(coarse, t->coarse, each));
  for (int i = 0; i < sizes[1]; i++)
    found[i] /= cells[i / each];
  assert_close("the polynomial", found, polynomial(fine, t->coarse, each), sizes[1], rounding);

  const double *u = box_noise(sizes[0], 1, 1), *v = box_noise(sizes[1], 2, 1);
  const double *up = transfer(context, t, "prolong", &coarse->numbering, listed, u);
  const double *down = transfer(context, t, "restrict", listed, &coarse->numbering, v);
  long double difference = 0, squares = 0; /* the terms' errors add as a random walk */
  for (int i = 0; i < sizes[1]; i++) {
    difference += v[i] * up[i];
    squares += pow(v[i] * up[i], 2);
  }
  for (int i = 0; i < sizes[0]; i++)
    difference -= u[i] * down[i];
  ck_assert_double_lt(fabsl(difference), rounding * sqrtl(squares));
}

/* Refinement needs a simplex to list its corners as kerf_mesh says. */
static void check_refinement(kerf_context *context, const trial *t) {
  const box_form form = kerf_shapes[t->shape].simplex ? BOX_CARTESIAN : BOX_CURVED;
  const box *coarse = box_create(box_ragged(t->shape, form), form, 1, 1);
  kerf_mesh *refined = NULL;
  kerf_numbering parents;
  ASSERT_OK(kerf_mesh_refine(coarse->plain, &refined, &error));
  const box *fine = box_create(refined, form, 1, 1);
  ASSERT_OK(kerf_number_parents(&context->pool, refined, &fine->numbering, &parents, &error));
  check_pair(context, t, coarse, fine, &parents);
  ck_assert_int_ne(
      kerf_number_parents(&context->pool, coarse->plain, &coarse->numbering, &parents, &error),
      KERF_OK);
  ASSERT_CONTAINS(error.message, "only a refined mesh");
}

static void check(const trial *t, bool wide) {
  const char *knobs =
      test_format("coarse=%d components=%d scatter=%s", t->coarse, t->components, t->scatter);
  kerf_context *context = library_open(
      (library_spec){t->shape, t->fine, t->single, "prolong restrict", knobs, "clear", wide});
  kerf_mesh *plain = box_ragged(t->shape, BOX_CURVED);
  const box *fine = box_create(plain, BOX_CURVED, t->fine, 1);
  check_pair(context, t, box_create(plain, BOX_CURVED, t->coarse, 1), fine, &fine->numbering);
  if (t->coarse == 1 && t->fine == 2)
    check_refinement(context, t);
}

START_TEST(prolong_keeps_polynomials_and_restrict_is_its_transpose) {
  check(&trials[_i], _i % 3 == 0);
}
END_TEST

START_TEST(every_order_is_reached_from_half_of_it) {
  const int fine = 2 + _i / BOX_SHAPES;
  check(&(trial){_i % BOX_SHAPES, fine / 2, fine, 1, false, fine % 2 ? "atomic" : "colored"},
        _i % 3 == 0);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("transfers");
  TCase *tests = test_case(suite, "transfers");
  TEST_ADD_SAMPLE(tests, prolong_keeps_polynomials_and_restrict_is_its_transpose,
                  KERF_COUNT(trials), 1, 2, 4, 7);
  if (test_is_long())
    tcase_add_loop_test(tests, every_order_is_reached_from_half_of_it, 0,
                        BOX_SHAPES * (KERF_ORDER_LIMIT - 1));
  return suite;
}
