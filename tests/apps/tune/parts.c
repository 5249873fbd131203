/* The tuner's child processes, its reading of compilers' reports, and the values that it tries. */
#include "apps/tune/children.h"
#include "apps/tune/resources.h"
#include "tests/support/support.h"

#include <math.h>

#define SHELL(line)                                                                                \
  {                                                                                                \
    .work = tune_child_execute, .argument = (const char *const[]) {                                \
      "/bin/sh", "-c", line, NULL                                                                  \
    }                                                                                              \
  }

static kerf_pool pool;
static kerf_error error;

START_TEST(each_ending_is_told_apart) {
  tune_child children[] = {SHELL("echo out; echo fault >&2; exit 3"), SHELL("kill -KILL $$")};
  ASSERT_OK(tune_children_run(&pool, children, 2, 1, INFINITY, INFINITY, &error));
  ck_assert(children[0].state == CHILD_ENDED && children[0].code == 3);
  ck_assert_str_eq(children[0].output, "out\nfault\n");
  ck_assert(children[1].state == CHILD_ENDED && children[1].code == 128 + SIGKILL);
}
END_TEST

/* Each waits for the other. */
START_TEST(children_run_at_once) {
  const char *a = test_path("a"), *b = test_path("b");
  const char *const line = "touch %s; until [ -e %s ]; do sleep 0.01; done";
  tune_child children[] = {SHELL(test_format(line, a, b)), SHELL(test_format(line, b, a))};
  ASSERT_OK(tune_children_run(&pool, children, 2, 2, 60, INFINITY, &error));
  ck_assert(children[0].state == CHILD_ENDED && children[1].state == CHILD_ENDED);
}
END_TEST

START_TEST(hang_is_ended_though_it_ignores_sigterm) {
  tune_child child = SHELL("trap '' TERM; sleep 1000");
  ASSERT_OK(tune_children_run(&pool, &child, 1, 1, 0.2, INFINITY, &error));
  ck_assert_int_eq(child.state, CHILD_OVERRAN);
  ck_assert_int_ne(kill(child.process, 0), 0);
}
END_TEST

START_TEST(nothing_starts_after_the_deadline) {
  tune_child children[] = {SHELL("sleep 1000"), SHELL("true")};
  ASSERT_OK(tune_children_run(&pool, children, 2, 1, INFINITY, kerf_clock_seconds() + 0.3, &error));
  ck_assert(children[0].state == CHILD_CUT || children[0].state == CHILD_WAITING);
  ck_assert_int_eq(children[1].state, CHILD_WAITING);
}
END_TEST

START_TEST(report_of_ptxas_is_read_for_the_named_kernel) {
  static const char log[] =
      "ptxas info    : Compiling entry function '_Z21kerf_bp1_hex_p1_f64_xPd' for 'sm_90'\n"
      "ptxas info    : Used 12 registers, used 0 barriers\n"
      "ptxas info    : Compiling entry function '_Z19kerf_bp1_hex_p1_f64Pd' for 'sm_90'\n"
      "    88 bytes stack frame, 96 bytes spill stores, 104 bytes spill loads\n"
      "ptxas info    : Used 255 registers, used 1 barriers, 512 bytes smem\n";
  tune_resources used = {.shared_bytes = 1000};
  ck_assert(tune_resources_read(log, "kerf_bp1_hex_p1_f64", &used));
  ck_assert(used.registers == 255 && used.spill_bytes == 96 && used.shared_bytes == 1512);
  ck_assert(!tune_resources_read(log, "kerf_bp2_hex_p1_f64", &used));
}
END_TEST

START_TEST(report_of_clang_is_read) {
  static const char log[] =
      "k.hip:3:1: remark: Function Name: _ZL20kerf_curl_tet_p1_f64Pd [-Rpass]\n"
      "k.hip:3:1: remark:     SGPRs: 30 [-Rpass]\n"
      "k.hip:3:1: remark:     VGPRs: 120 [-Rpass]\n"
      "k.hip:3:1: remark:     AGPRs: 16 [-Rpass]\n"
      "k.hip:3:1: remark:     ScratchSize [bytes/lane]: 48 [-Rpass]\n"
      "k.hip:3:1: remark:     LDS Size [bytes/block]: 256 [-Rpass]\n";
  tune_resources used = {0};
  ck_assert(tune_resources_read(log, "kerf_curl_tet_p1_f64", &used));
  ck_assert(used.registers == 136 && used.spill_bytes == 48 && used.shared_bytes == 256);
}
END_TEST

START_TEST(each_resource_can_prune) {
  const kerf_knob_set limits = {.register_limit = 65536, .shared_limit = 4096};
  const tune_resources usual = {128, 100, 4096, 512};
  const tune_resources others[] = {{129, 0, 0, 512}, {64, 0, 4097, 512}, {64, 1000, 0, 512}};
  const char *const words[] = {"registers", "shared memory", "spills"};
  ck_assert_ptr_null(tune_resources_fault(&usual, &usual, &limits));
  for (int i = 0; i < KERF_COUNT(others); i++)
    ASSERT_CONTAINS(tune_resources_fault(&others[i], &usual, &limits), words[i]);
}
END_TEST

static const char *trials_of(const kerf_knob_set *set, const char *name) {
  for (int i = 0; i < set->count; i++)
    if (strcmp(set->knobs[i].name, name) == 0)
      return set->knobs[i].trials;
  return "there is no such knob";
}

START_TEST(trials_follow_from_the_declarations) {
  const char *const knobs[] = {"registers=128", "prefetch=no", "geometry=nodes", NULL};
  const kerf_request request = {"bp3", "hex", "f64", 2, .knobs = knobs};
  kerf_target target;
  kerf_knob_set set;
  ASSERT_OK(kerf_target_resolve("cuda:sm_90", &target, &error));
  ASSERT_OK(kerf_generate_knobs(&pool, &target, &request, &set, &error));
  ck_assert_str_eq(set.fixed, "geometry=nodes degree=1 scatter=atomic inside=store");
  ck_assert_str_eq(trials_of(&set, "registers"), "192 96 255 64 32");
  ck_assert_str_eq(trials_of(&set, "prefetch"), "yes");
  ck_assert_str_eq(trials_of(&set, "geometry"), "");
  ck_assert_str_eq(trials_of(&set, "scatter"), "");
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("tune_parts");
  TCase *tests = test_case(suite, "children");
  tcase_add_test(tests, each_ending_is_told_apart);
  tcase_add_test(tests, children_run_at_once);
  tcase_add_test(tests, hang_is_ended_though_it_ignores_sigterm);
  tcase_add_test(tests, nothing_starts_after_the_deadline);
  tests = test_case(suite, "candidates");
  tcase_add_test(tests, report_of_ptxas_is_read_for_the_named_kernel);
  tcase_add_test(tests, report_of_clang_is_read);
  tcase_add_test(tests, each_resource_can_prune);
  tcase_add_test(tests, trials_follow_from_the_declarations);
  return suite;
}
