/* Sweeps with fewer points along an edge than nodes, against plain loops. */
#include "tests/runtime/operator/variant.h"

#include <float.h>

static const struct {
  kerf_shape shape;
  int order, points;
  bool lobatto;
} trials[] = {{KERF_HEX, 2, 1, false},  {KERF_QUAD, 5, 2, false}, {KERF_HEX, 3, 2, false},
              {KERF_HEX, 1, 1, false},  {KERF_HEX, 4, 3, true},   {KERF_HEX, 8, 4, false},
              {KERF_QUAD, 4, 1, false}, {KERF_QUAD, 3, 2, true}};

START_TEST(reduced_integration_matches_plain_loops) {
  const kerf_shape shape = trials[_i].shape;
  reference_physics plain = reference_transport;
  plain.points = trials[_i].points;
  plain.lobatto = trials[_i].lobatto;
  const char *keys =
      test_format("points = %d, rule = '%s'", plain.points, plain.lobatto ? "lobatto" : "gauss");
  const kerf_request request = variant_request(
      (variant){plain.name, keys, trials[_i].order, "geometry=nodes degree=2"}, plain.name, shape);
  const box *mesh = box_create(box_ragged(shape, BOX_CURVED), BOX_CURVED, trials[_i].order, 2);
  kerf_operator op = library_operator(variant_open(&request, 1, "clear"), plain.name, mesh,
                                      reference_parameters, plain.parameter_count);
  const double *u = box_noise(op.size, 1, 1), *v = box_noise(op.size, 2, 1);
  variant_assert_close(variant_results(&op, u, v), reference_apply(&plain, mesh, u, v, false),
                       op.size, 1000 * DBL_EPSILON); /* as in `kerf bench` */
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("few points");
  TEST_ADD_SAMPLE(test_case(suite, "sweeps"), reduced_integration_matches_plain_loops,
                  KERF_COUNT(trials), 0, 1);
  return suite;
}
