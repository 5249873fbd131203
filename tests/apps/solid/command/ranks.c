/* Ranks, solvers, executors and targets give one solid the same results. */
#include "tests/apps/solid/command/bodies.h"

#define DIRECT " --set solver.type=direct"
#define SHUFFLED " --set 'parallel={ executor = \"random\", seed = 7 }'"
#define CUDA " --target emu:cuda:sm_90"
#define HIP " --target emu:hip:gfx90a"
#define HALVES "--set halves=true --set steps=4"
#define NITSCHE " --set 'boundaries[2].method=nitsche' --set 'boundaries[2].penalty=10'"
#define VISCOUS_TETRAHEDRA                                                                         \
  "--set 'mesh.box.element=tet' --set 'materials[1].model=viscoelastic' "                          \
  "--set 'materials[1].viscous_mu=1' --set 'materials[1].relaxation_time=0.3'"

typedef struct {
  const char *file, *words, *variants[9];
} family;

/* Of three ranks, one has no cell of bar.lua. Of two, one has no cell of the material "left", and
 * each lacks a boundary. */
static const family quick[] = {{"bar.lua", "", {"-n 3" SHUFFLED, "-n 2" DIRECT, CUDA}},
                               {"rubbed.lua", HALVES, {"-n 2"}}};

static const family slow[] = {
    {"bar.lua", "", {"-n 2", "-n 3" DIRECT SHUFFLED}},
    {"bar.lua",
     "--set 'mesh.box.cells={ 5, 3, 2 }'",
     {"-n 2", "-n 3" SHUFFLED, "-n 2" DIRECT, HIP, "-n 2" CUDA " --set solver.scatter=colored",
      "--set solver.storage=state", "--set solver.storage=tangent",
      "--set solver.smoothing=5 --set solver.linear_tolerance=1e-8"}},
    {"rubbed.lua",
     HALVES,
     {DIRECT, "-n 3" SHUFFLED, "-n 2" DIRECT, "-n 3" DIRECT, "-n 2" CUDA, HIP}},
    {"rubbed.lua", "--set 'mesh.box.cells={ 2, 1, 1 }'" NITSCHE, {"-n 3", "-n 3" DIRECT}},
    {"bar.lua", VISCOUS_TETRAHEDRA, {"-n 3", "-n 2" DIRECT}}};

static void expect_agreement(const family *own) {
  BODY_RUN(0, own->file, "%s", own->words);
  body_keep();
  for (const char *const *variant = own->variants; *variant; variant++) {
    BODY_RUN(0, own->file, "%s %s", own->words, *variant);
    body_expect_same(SOLVED);
  }
}

START_TEST(every_way_to_solve_agrees) {
  expect_agreement(&quick[_i]);
}

START_TEST(every_way_to_solve_more_bodies_agrees) {
  expect_agreement(&slow[_i]);
}

START_TEST(a_prepared_mesh_gives_the_results_of_its_source) {
  const char *prepared = body_set("mesh", "{ file = \"parts.h5\" }");
  JOB_RUN(0, "kerf mesh prepare rubbed.lua " HALVES " --parts 2 -o parts.h5");
  expect_agreement(&(const family){"rubbed.lua", HALVES, {test_format("-n 2 %s", prepared)}});
}

Suite *test_suite(void) {
  Suite *suite = suite_create("Solids on ranks and targets");
  TCase *tests = body_case(suite, "ranks");
  tcase_add_loop_test(tests, every_way_to_solve_agrees, 0, KERF_COUNT(quick));
  if (!test_is_long())
    return suite;
  tcase_add_test(tests, a_prepared_mesh_gives_the_results_of_its_source);
  tcase_add_loop_test(body_case(suite, "slow"), every_way_to_solve_more_bodies_agrees, 0,
                      KERF_COUNT(slow));
  return suite;
}
