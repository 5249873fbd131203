/* Operators on several fields. The reference has every component at the first field's order. A
 * lower field is a polynomial of that order too, so with its interpolation P they give P^T f(P u).
 */
#include "runtime/device/adapter.h"
#include "tests/runtime/operator/parts.h"
#include "tests/runtime/operator/variant.h"

#include <kerf/comm.h>
#include <kerf/multigrid.h>
#include <math.h>
#include <stdlib.h>

enum { EACH = 4, NODE_LIMIT = 125 };

/* The same terms in another order: some hundreds of roundings of the largest entry. */
static const double ROUNDING = 1e-13;

static kerf_error error;
static bool shifted; /* the reference adds the shift, as a block does */

static void stokes(const reference_point *at, double complex u[][4], double complex f[][4]) {
  (void)at;
  for (int c = 0; c < 3; c++)
    for (int d = 0; d < 3; d++)
      f[c][1 + d] = u[c][1 + d] + u[d][1 + c] - (c == d) * u[3][0];
  f[2][0] = 1;
  f[3][0] = u[0][1] + u[1][2] + u[2][3] + shifted * u[3][0];
}

static void mixture(const reference_point *at, double complex u[][4], double complex f[][4]) {
  const double a = at->properties[0], b = at->properties[1];
  const double complex scales[] = {reference_parameters[0], 1 + u[3][0], a, b},
                       more[] = {u[2][0], 0, u[1][2], u[0][0]};
  for (int c = 0; c < EACH; c++)
    for (int d = 1; d < 4; d++)
      f[c][d] = scales[c] * u[c][d] + (d == 1) * more[c];
  f[0][0] = u[1][0] * u[2][0];
  f[1][0] = u[3][1] - at->x[1];
  f[2][0] = (reference_parameters[1] + shifted * b) * u[2][0] + u[0][2];
  f[3][0] = u[3][0] * u[3][0] + u[2][2];
}

static void mixture_wall(const reference_point *at, double complex u[][4], double complex f[][4]) {
  f[0][0] = u[0][0] + u[2][0] * at->normal[0];
  f[1][0] = u[3][0] * u[1][0];
  f[2][0] = at->properties[0] * u[2][0] + u[0][0] * at->normal[1];
  f[3][0] = reference_parameters[0] * u[3][0] + u[2][0];
}

typedef struct {
  reference_physics plain;
  int count, lower[3];
} coupling;

static const coupling flow = {{"stokes", stokes, .components = EACH, .points = 3}, 2, {0, 1}};
static const coupling three = {
    {"mixture", mixture, mixture_wall, NULL, EACH, 2, .points = 4}, 3, {0, 1, 0}};

typedef struct {
  const coupling *physics;
  kerf_shape shape;
  int order, degree;
  const char *keys, *knobs;
} trial;

/* A block's kernels are asked for at its own order. */
static int list_requests(const trial *own, bool blocks, kerf_request *requests) {
  const char *name = own->physics->plain.name;
  const variant physics = {name, own->keys, own->order,
                           test_format("degree=%d %s", own->degree, own->knobs)};
  int count = 0;
  requests[count++] = variant_request(physics, name, own->shape);
  for (int i = 0; blocks && i < own->physics->count * (own->physics->plain.boundary ? 4 : 2); i++) {
    const int field = i / 2 % own->physics->count;
    kerf_request *block = &requests[count++];
    *block = *requests;
    block->kernel =
        test_format("%s%s_field%d_%s", name, i / 2 < own->physics->count ? "" : "_boundary",
                    field + 1, i % 2 ? "diagonal" : "jacobian");
    block->order -= own->physics->lower[field];
    block->family = false;
    block->knobs = library_words(own->knobs);
  }
  return count;
}

static kerf_context *open_trial(const trial *own, bool blocks, const char *vectors) {
  kerf_request *requests = box_take(16, sizeof *requests);
  return variant_open(requests, list_requests(own, blocks, requests), vectors);
}

typedef struct {
  const box *meshes[3];
  kerf_operator op;
} system_of_fields;

static void create(kerf_context *context, const trial *own, system_of_fields *made) {
  const reference_physics *plain = &own->physics->plain;
  kerf_operator_spec spec =
      library_describe(plain->name, *made->meshes, reference_parameters, plain->parameter_count);
  for (int f = 1; f < own->physics->count; f++)
    spec.fields[f - 1] = &made->meshes[f]->numbering;
  if (strstr(own->keys, "'points'")) {
    const reference_cloud cloud = variant_gauss_points(*made->meshes, plain->points);
    made->op = variant_operator(context, spec, &cloud);
  } else {
    ASSERT_OK(kerf_operator_create(context, &spec, &made->op, &error));
  }
}

static system_of_fields *on_mesh(kerf_context *context, const trial *own, kerf_mesh *plain) {
  system_of_fields *made = box_take(1, sizeof *made);
  for (int f = 0; f < own->physics->count; f++)
    made->meshes[f] =
        box_create(plain, BOX_CURVED, own->order - own->physics->lower[f], own->degree);
  create(context, own, made);
  return made;
}

/* With zeros between the fields. */
static double *noise_in(const kerf_space *space, uint64_t seed) {
  double *values = box_zeros(space->size);
  for (int f = 0; f < space->field_count; f++)
    memcpy(values + space->field_starts[f], box_noise(space->fields[f].size, seed + 10UL * f, 0.5),
           space->fields[f].size * sizeof *values);
  return values;
}

/* P, with a column for each entry of the operator's vectors. */
typedef struct {
  int64_t rows, columns;
  double *entries;
} embedding;

static embedding embed(const system_of_fields *all) {
  const kerf_space *space = &all->op.space;
  const kerf_numbering *high = &all->meshes[0]->numbering;
  embedding P = {.rows = (int64_t)high->node_count * EACH, .columns = space->size};
  P.entries = box_zeros(P.rows * P.columns);
  for (int f = 0, first = 0; f < space->field_count; first += space->fields[f++].components) {
    const kerf_numbering *low = &all->meshes[f]->numbering;
    const int components = space->fields[f].components;
    for (int i = 0; i < high->cell_count * high->cell_nodes; i++) {
      const kerf_index *nodes = low->indices + (int64_t)(i / high->cell_nodes) * low->cell_nodes;
      double values[NODE_LIMIT];
      kerf_basis_evaluate(&all->meshes[f]->basis, all->meshes[0]->basis.nodes[i % high->cell_nodes],
                          0, values);
      for (int j = 0; j < low->cell_nodes * components; j++)
        P.entries[(high->indices[i] * EACH + first + j % components) * P.columns +
                  space->field_starts[f] + (int64_t)nodes[j / components] * components +
                  j % components] = values[j / components];
    }
  }
  return P;
}

static double *times(embedding P, bool transposed, const double *u) {
  double *out = box_zeros(transposed ? P.columns : P.rows);
  for (int64_t i = 0; i < P.rows; i++)
    for (int64_t j = 0; j < P.columns; j++)
      out[transposed ? j : i] += P.entries[i * P.columns + j] * u[transposed ? i : j];
  return out;
}

static reference_results expect(const trial *own, const system_of_fields *all, const double *u,
                                const double *v) {
  const embedding P = embed(all);
  const reference_results high = reference_apply(&own->physics->plain, *all->meshes,
                                                 times(P, false, u), times(P, false, v), true);
  double *diagonal = box_zeros(P.columns);
  for (int64_t j = 0; j < P.columns; j++)
    for (int64_t a = 0; a < P.rows; a++)
      for (int64_t b = 0; fabs(P.entries[a * P.columns + j]) > 1e-15 && b < P.rows; b++)
        diagonal[j] += P.entries[a * P.columns + j] * high.matrix[a * P.rows + b] *
                       P.entries[b * P.columns + j];
  return (reference_results){times(P, true, high.form), times(P, true, high.derivative),
                             .diagonal = diagonal};
}

static double *diagonal_of(const kerf_operator *op) {
  const kerf_array out = library_upload(&op->space, NULL);
  kerf_graph graph = {0};
  ASSERT_OK(kerf_operator_diagonal(op, &graph, out, &error));
  ASSERT_OK(kerf_graph_run(op->context, &graph, &error));
  return library_download(out);
}

static void check_block(const trial *own, const system_of_fields *all, const double *u, int field) {
  const int64_t start = all->op.space.field_starts[field];
  kerf_operator block;
  ASSERT_OK(kerf_operator_field(&all->op, field, &block, &error));
  double *v = box_zeros(all->op.size);
  memcpy(v + start, box_noise(block.size, 3, 1), block.size * sizeof *v);
  shifted = true;
  const reference_results expected = expect(own, all, u, v);
  shifted = false;
  assert_close("a block", library_apply(&block.space, kerf_operator_linear(&block), v + start),
               expected.derivative + start, block.size, ROUNDING);
  assert_close("a block's diagonal", diagonal_of(&block), expected.diagonal + start, block.size,
               ROUNDING);
}

/* CI takes the first on a CPU, and the next two on the emulator. */
static const trial trials[] = {
    {&flow, KERF_TET, 2, 1, "", ""},
    {&flow, KERF_HEX, 2, 1, "", ""},
    {&three, KERF_TRI, 2, 1, "", "scatter=colored"},
    {&three, KERF_QUAD, 2, 2, "", ""},
    {&three, KERF_HEX, 3, 2, "", "scatter=colored"},
    {&three, KERF_TET, 3, 2, "", "scatter=atomic"},
    {&three, KERF_QUAD, 4, 1, "", "scatter=atomic"},
    {&flow, KERF_HEX, 2, 2, "symmetric = true, basis = 'dense'", ""},
    {&three, KERF_HEX, 2, 1, "basis = 'points', packet = 24", ""},
    {&flow, KERF_HEX, 3, 1, "symmetric = true, basis = 'points'", "scatter=colored"},
};

static kerf_mesh *small_mesh(kerf_shape shape) {
  return box_mesh(shape, BOX_CURVED, (const int[]){3, 2, shape == KERF_HEX ? 2 : 1});
}

START_TEST(the_whole_and_each_block_match_plain_loops) {
  const trial *own = &trials[_i];
  const bool blocks = test_is_long() || own->physics == &flow;
  system_of_fields *all = on_mesh(open_trial(own, blocks, "clear"), own, small_mesh(own->shape));
  const double *u = noise_in(&all->op.space, 1), *v = noise_in(&all->op.space, 2);
  variant_assert_close(variant_results(&all->op, u, v), expect(own, all, u, v), all->op.size,
                       ROUNDING);
  for (int field = 0; blocks && field < own->physics->count; field++)
    check_block(own, all, u, field);
}
END_TEST

/* The velocity is fixed on the wall x = 0, and the others are free of traction. */
static kerf_linear jacobi_of(const system_of_fields *all, int field, double *is_free) {
  kerf_operator *block = box_take(1, sizeof *block);
  kerf_jacobi *jacobi = box_take(1, sizeof *jacobi);
  double(*x)[3] = box_places(all->meshes[field]);
  ASSERT_OK(kerf_operator_field(&all->op, field, block, &error));
  for (int64_t i = 0; i < block->size; i++)
    is_free[i] = field > 0 || x[i / block->components][0] > 1e-9;
  *jacobi = library_jacobi(block, is_free);
  return kerf_jacobi_linear(jacobi);
}

/* Its answer is noise, so that every mode must converge. */
static int solve_flow(const system_of_fields *all, bool coupled) {
  const kerf_space *space = &all->op.space;
  const kerf_linear matrix = kerf_operator_linear(&all->op);
  double *exact = noise_in(space, 4), *is_free = box_zeros(space->size);
  const kerf_linear blocks[] = {jacobi_of(all, 0, is_free),
                                jacobi_of(all, 1, is_free + space->field_starts[1])};
  for (int64_t i = 0; i < space->size; i++)
    exact[i] *= is_free[i];
  kerf_linear preconditioner;
  kerf_gmres *gmres = box_take(1, sizeof *gmres);
  ASSERT_OK(kerf_blocks_create(&all->op, blocks, coupled, &preconditioner, &error));
  ASSERT_OK(kerf_gmres_create(space->context, matrix, preconditioner, library_upload(space, NULL),
                              library_upload(space, library_apply(space, matrix, exact)), gmres,
                              &error));
  gmres->restart = KERF_GMRES_LIMIT;
  ASSERT_OK(kerf_gmres_solve(gmres, 1e-10, 2 * KERF_GMRES_LIMIT, &error));
  assert_close("the solution", library_download(gmres->x), exact, space->size,
               1e-6); /* the residual times a condition number under 10^4 */
  return gmres->iterations;
}

START_TEST(gmres_with_blocks_solves_stokes_flow) {
  const trial *own = &trials[_i];
  kerf_context *context =
      open_trial(own, true, LIBRARY_DOT "add subtract normalize multiply invert axpby");
  system_of_fields *all =
      on_mesh(context, own, box_mesh(own->shape, BOX_CURVED, (const int[]){2, 1, 1}));
  kerf_graph graph = {0};
  ASSERT_OK(
      kerf_operator_linearize(&all->op, &graph, library_upload(&all->op.space, NULL), &error));
  ASSERT_OK(kerf_graph_run(context, &graph, &error));
  ck_assert_int_le(solve_flow(all, true), solve_flow(all, false));
}
END_TEST

static double *restrict_fields(const system_of_fields *whole, const system_of_fields *own,
                               const part *parts, const double *values) {
  const kerf_space *space = &own->op.space;
  double *made = box_zeros(space->size);
  for (int f = 0; f < space->field_count; f++)
    memcpy(made + space->field_starts[f],
           parts_restrict(&parts[f], values + whole->op.space.field_starts[f],
                          space->fields[f].components),
           space->fields[f].size * sizeof *made);
  return made;
}

static double dot_on_device(const kerf_space *space, const double *u, const double *v) {
  kerf_graph graph = {0};
  kerf_array result;
  kerf_dot dot;
  ASSERT_OK(kerf_array_create(space->context->device, KERF_F64, 1, &result, &error));
  ASSERT_OK(kerf_dot_create(space->context, KERF_F64, space->size, &dot, &error));
  dot.ownership = space->ownership;
  ASSERT_OK(kerf_dot_record(&dot, &graph, library_upload(space, u), library_upload(space, v),
                            result, &error));
  ASSERT_OK(kerf_graph_run(space->context, &graph, &error));
  return *library_download(result);
}

static const trial spread_trials[] = {{&flow, KERF_TET, 2, 1, "", ""},
                                      {&three, KERF_HEX, 2, 1, "basis = 'points'", ""},
                                      {&three, KERF_QUAD, 3, 1, "", ""}};

/* The argument is the trial's number, and then the path of its kernels. */
START_TEST(each_rank_has_its_share_of_the_fields) {
  char *path = NULL;
  const trial *own = &spread_trials[strtol(parts_argument(), &path, 10)];
  kerf_context *context = library_load(path);
  system_of_fields *whole = on_mesh(context, own, box_ragged(own->shape, BOX_CURVED));
  system_of_fields split = *whole;
  const double *u = noise_in(&whole->op.space, 1), *v = noise_in(&whole->op.space, 2);
  const reference_results all = variant_results(&whole->op, u, v);
  double squares = 0;
  for (int64_t i = 0; i < whole->op.size; i++)
    squares += u[i] * u[i];
  part parts[3];
  parts_start();
  for (int f = 0; f < own->physics->count; f++) {
    parts[f] = parts_split(whole->meshes[f]);
    split.meshes[f] = parts[f].own;
  }
  create(context, own, &split);
  u = restrict_fields(whole, &split, parts, u);
  const reference_results expected = {restrict_fields(whole, &split, parts, all.form),
                                      restrict_fields(whole, &split, parts, all.derivative),
                                      .diagonal =
                                          restrict_fields(whole, &split, parts, all.diagonal)};
  variant_assert_close(variant_results(&split.op, u, restrict_fields(whole, &split, parts, v)),
                       expected, split.op.size, ROUNDING);
  ck_assert_double_eq_tol(dot_on_device(&split.op.space, u, u), squares, ROUNDING * squares);
  parts_stop();
}
END_TEST

START_TEST(results_and_dot_products_match_one_rank) {
  kerf_request *requests = box_take(16, sizeof *requests);
  const int count = list_requests(&spread_trials[_i], false, requests);
  parts_launch(
      test_format("%d%s", _i, variant_build(requests, count, LIBRARY_DOT "gather sparse")));
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("several fields");
  TCase *tests = test_case(suite, "fields");
  const bool all = test_is_long();
  const int on_host = kerf_adapter_is_host;
  if (parts_argument()) {
    tcase_add_test(tests, each_rank_has_its_share_of_the_fields);
  } else if (variant_device_is_due()) {
    tcase_add_loop_test(tests, the_whole_and_each_block_match_plain_loops, all || on_host ? 0 : 1,
                        all       ? KERF_COUNT(trials)
                        : on_host ? 1
                                  : 3);
    tcase_add_loop_test(tests, gmres_with_blocks_solves_stokes_flow, 0, all ? 2 : on_host);
    tcase_add_loop_test(tests, results_and_dot_products_match_one_rank, 0,
                        all ? KERF_COUNT(spread_trials) : on_host);
  }
  return suite;
}
