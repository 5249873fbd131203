/* An operator on a mesh that is split among ranks, against the same on the whole. */
#include "runtime/device/adapter.h"
#include "tests/runtime/operator/library.h"
#include "tests/runtime/operator/parts.h"
#include "tests/runtime/operator/reference.h"

#include <float.h>
#include <kerf/comm.h>
#include <math.h>
#include <stdlib.h>

enum { COMPONENTS = 2, EXCHANGES = KERF_BLOCKING + 1, EXECUTORS = KERF_SHUFFLED + 1 };

static kerf_error error;

static const struct {
  int order;
  bool single;
  const char *knobs;
} trials[] = {
    [KERF_TET] = {2, true, "scatter=colored"},
    [KERF_HEX] = {2, false, "scatter=atomic"},
    [KERF_TRI] = {3, false, "scatter=atomic"},
    [KERF_QUAD] = {3, false, "scatter=colored"},
};

typedef struct {
  kerf_graph graph;
  kerf_array u, once, twice, diagonal, dot;
} program;

/* The second application reads what the first collected, and uses its buffers again. */
static program record(kerf_context *context, const kerf_operator_spec *spec, const double *u) {
  kerf_operator op;
  kerf_dot dot;
  ASSERT_OK(kerf_operator_create(context, spec, &op, &error));
  if (spec->numbering->spread && kerf_ranks() == 2)
    ck_assert_double_gt(kerf_comm_max(op.batches->coloring.count - op.batches->coloring.early), 0);
  program made = {.u = library_upload(&op.space, u),
                  .once = library_upload(&op.space, u),
                  .twice = library_upload(&op.space, u),
                  .diagonal = library_upload(&op.space, u)};
  ASSERT_OK(kerf_array_create(context->device, made.u.scalar, 1, &made.dot, &error));
  ASSERT_OK(kerf_dot_create(context, made.u.scalar, op.size, &dot, &error));
  dot.ownership = op.space.ownership;
  ASSERT_OK(kerf_operator_linearize(&op, &made.graph, made.u, &error));
  ASSERT_OK(kerf_operator_apply(&op, &made.graph, made.u, made.once, &error));
  ASSERT_OK(kerf_operator_jacobian(&op, &made.graph, made.once, made.twice, &error));
  ASSERT_OK(kerf_dot_record(&dot, &made.graph, made.u, made.once, made.dot, &error));
  ASSERT_OK(kerf_operator_diagonal(&op, &made.graph, made.diagonal, &error));
  return made;
}

typedef struct {
  double *u, *once, *twice, *diagonal, dot;
} outcome;

static outcome run_whole(kerf_context *context, const box *whole) {
  const int size = whole->numbering.node_count * COMPONENTS;
  const kerf_operator_spec spec = library_describe("copies", whole, reference_parameters, 2);
  double *u = box_noise(size, 1, 1), dot = 0;
  const program work = record(context, &spec, u);
  ASSERT_OK(kerf_graph_run(context, &work.graph, &error));
  double *once = library_download(work.once);
  for (int i = 0; i < size; i++)
    dot += u[i] * once[i];
  return (outcome){u, once, library_download(work.twice), library_download(work.diagonal), dot};
}

/* Only the order of the sums differs from the whole's. */
static double rounding_of(kerf_array array) {
  return 100 * (array.scalar == KERF_F32 ? FLT_EPSILON : DBL_EPSILON);
}

static void check_vector(const char *what, const part *mesh, kerf_array vector,
                         const double *whole) {
  const double *found = library_download(vector);
  assert_close(what, found, parts_restrict(mesh, whole, COMPONENTS), vector.count,
               rounding_of(vector));
  parts_assert_agree(what, mesh, found, COMPONENTS);
}

/* The second run, which may be a replay, has the opposite input, so nothing stale can pass. */
static void check_mode(kerf_context *context, const part *mesh, const outcome *whole,
                       kerf_exchange exchange) {
  const char *mode = test_format("executor %d, exchange %d", context->executor, exchange);
  kerf_operator_spec spec = library_describe("copies", mesh->own, reference_parameters, 2);
  double *u = parts_restrict(mesh, whole->u, COMPONENTS);
  spec.exchange = exchange;
  const program work = record(context, &spec, u);
  for (int run = 0; run < 2; run++) {
    for (int64_t i = 0; i < work.u.count; i++)
      u[i] = -u[i];
    ASSERT_OK(kerf_array_write(context->device, work.u, u, &error));
    ASSERT_OK(kerf_graph_run(context, &work.graph, &error));
  }
  check_vector(test_format("the result (%s)", mode), mesh, work.once, whole->once);
  check_vector(test_format("the second result (%s)", mode), mesh, work.twice, whole->twice);
  check_vector(test_format("the diagonal (%s)", mode), mesh, work.diagonal, whole->diagonal);
  const double *dot = library_download(work.dot);
  assert_close(test_format("the dot product (%s)", mode), dot, &whole->dot, 1,
               rounding_of(work.dot));
  ck_assert_double_eq(*dot, kerf_comm_max(*dot));
}

/* On two ranks it leaves cells, beyond the kernel's first chunk, for while the messages travel. */
static const box *make_whole(const kerf_context *context, kerf_shape shape) {
  const kerf_kernel *kernel = NULL;
  ASSERT_OK(kerf_context_kernel(context, "copies", &kernel, &error));
  const double least = fmax(3 * kernel->width, 200) / kerf_cells_in_brick(shape);
  const int side = (int)ceil(pow(least / 3, 1.0 / kerf_shapes[shape].dimension));
  return box_create(box_mesh(shape, BOX_CURVED, (const int[3]){3 * side, side, side}), BOX_CURVED,
                    trials[shape].order, 1);
}

/* The argument is the shape's number, and then the path of its kernels. */
START_TEST(each_rank_has_its_share_of_the_whole) {
  char *path = NULL;
  const kerf_shape shape = (kerf_shape)strtol(parts_argument(), &path, 10);
  kerf_context *context = library_load(path);
  const box *whole = make_whole(context, shape);
  parts_start();
  const outcome expected = run_whole(context, whole);
  const part mesh = parts_split(whole);
  for (int mode = 0; mode < EXCHANGES * EXECUTORS; mode++) {
    context->executor = mode / EXCHANGES;
    context->seed = 100 * mode + kerf_rank();
    check_mode(context, &mesh, &expected, mode % EXCHANGES);
  }
  parts_stop();
}
END_TEST

START_TEST(results_match_one_rank_and_shared_entries_have_equal_bits) {
  const char *path =
      library_build((library_spec){_i, trials[_i].order, trials[_i].single, "copies",
                                   trials[_i].knobs, LIBRARY_DOT "gather sparse", false});
  parts_launch(test_format("%d%s", _i, path));
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("operators on ranks");
  TCase *tests = test_case(suite, "ranks");
  if (parts_argument()) {
    tcase_add_test(tests, each_rank_has_its_share_of_the_whole);
    return suite;
  }
  const int sample = kerf_adapter_is_host ? KERF_HEX : KERF_TRI;
  tcase_add_loop_test(tests, results_match_one_rank_and_shared_entries_have_equal_bits,
                      test_is_long() ? 0 : sample, test_is_long() ? BOX_SHAPES : sample + 1);
  return suite;
}
