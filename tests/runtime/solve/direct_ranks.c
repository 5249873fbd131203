/* The direct solver on a mesh that is split among ranks, against the product over the whole. */
#include "tests/runtime/operator/parts.h"
#include "tests/runtime/solve/system.h"

#include <kerf/comm.h>

static kerf_pool pool;
static kerf_error error;

/* The tolerance is a backward error of 1e-13 times a condition number of 1e3. */
static void check_solution(const part *mesh, recipe wanted, bool walls) {
  const linear_system *whole = system_create(mesh->whole, wanted);
  const linear_system *own = system_create(mesh->own, wanted);
  const int64_t count = (int64_t)mesh->own->numbering.node_count * own->each;
  const double *x = box_noise((int64_t)mesh->whole->numbering.node_count * own->each, 0, 1);
  const double *b = system_apply(whole, walls ? system_walls(mesh->whole) : NULL, x);
  const kerf_direct_spec spec = system_spec(own, walls ? system_walls(mesh->own) : NULL);
  double *found = box_zeros(count);
  kerf_direct *direct = NULL;
  ASSERT_OK(kerf_direct_analyze(&pool, &spec, &direct, &error));
  ASSERT_OK(kerf_direct_factor(direct, &error));
  ASSERT_OK(kerf_direct_solve(direct, parts_restrict(mesh, b, own->each), found, &error));
  assert_close("the solution", found, parts_restrict(mesh, x, own->each), count, 1e-10);
  parts_assert_agree("the solution", mesh, found, own->each);
  ck_assert_int_eq(kerf_direct_describe(direct)->unknowns, whole->matrix.row_count);
  ck_assert_int_eq(kerf_direct_describe(direct)->refinements, 0);
  kerf_pool_release(&pool);
}

/* The last two faults are the last rank's alone. */
static void check_faults(const box *triangles) {
  const bool is_last = kerf_rank() == kerf_ranks() - 1;
  const kerf_index inside = triangles->numbering.surface_count;
  linear_system *system = system_create(triangles, (recipe){1, false, true, 0, 0});
  kerf_direct_spec spec = system_spec(system, NULL);
  kerf_direct *direct = NULL;
  ASSERT_OK(kerf_direct_analyze(&pool, &spec, &direct, &error));
  ck_assert_int_eq(kerf_direct_factor(direct, &error), KERF_FAILURE);
  ASSERT_CONTAINS(error.message, "the system is singular");
  if (is_last)
    *system_entry(system, inside, inside) = 0;
  ck_assert_int_eq(kerf_direct_factor(direct, &error), KERF_FAILURE);
  ASSERT_CONTAINS(error.message, test_format("inside cell 0 of rank %d", kerf_ranks() - 1));
  spec.memory_limit = is_last ? 1000 : 0;
  ck_assert_int_eq(kerf_direct_analyze(&pool, &spec, &direct, &error), KERF_FAILURE);
  ASSERT_CONTAINS(error.message, test_format("rank %d, and the memory limit", kerf_ranks() - 1));
  kerf_pool_release(&pool);
}

START_TEST(each_rank_gets_its_share_of_the_solution) {
  const box *wholes[BOX_SHAPES];
  for (int shape = 0; shape < BOX_SHAPES; shape++)
    wholes[shape] =
        box_create(box_ragged(shape, BOX_CURVED), BOX_CURVED, shape == KERF_HEX ? 2 : 3, 1);
  parts_start();
  for (int shape = 0; shape < BOX_SHAPES; shape++) {
    const part mesh = parts_split(wholes[shape]);
    for (int kind = 0; kind < 4; kind++)
      if (test_is_long() || kind == shape)
        check_solution(&mesh, (recipe){1 + (shape == KERF_QUAD), kind & 1, kind & 2, 1, 0},
                       shape != KERF_TET);
    if (shape == KERF_TRI)
      check_faults(mesh.own);
  }
  parts_stop();
}
END_TEST

START_TEST(solutions_and_failures_are_the_same_on_any_ranks) {
  parts_launch("direct");
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("direct solver on ranks");
  tcase_add_test(test_case(suite, "ranks"), parts_argument()
                                                ? each_rank_gets_its_share_of_the_solution
                                                : solutions_and_failures_are_the_same_on_any_ranks);
  return suite;
}
