/* A solid that is stopped and resumed gives the files of one that never was. rubbed.lua has
 * plastic history, friction and inertia. */
#include "tests/apps/solid/command/bodies.h"

#define SAVING " --set checkpoint.every_steps=1"
#define ENDLESS "--set steps=1000000"

static bool has_vtk;

static void expect_same_files(void) {
  SHELL("for name in expected/*.csv expected/f*; do cmp $name out/${name#*/} || exit; done");
  ck_assert_int_eq(test_count_files("out", "f*"), test_count_files("expected", "f*"));
}

/* Goes on for some steps, and compares with a run from the start. */
static void expect_resumption(const char *words) {
  const long steps = step_of(CHECKPOINT) + 3;
  BODY_RUN(0, "rubbed.lua", "%s --set steps=%ld -o expected", words, steps);
  BODY_RUN(0, "rubbed.lua", "%s --set steps=%ld --restart", words, steps);
  ASSERT_CONTAINS(job_output(), test_format("resuming from step %ld ", steps - 3));
  expect_same_files();
}

/* The first run ends between two frames, with one more that the longer run must drop. */
START_TEST(a_finished_run_goes_on_to_a_later_stop) {
  static const char *const variants[] = {
      "", "--set 'boundaries[2].method=nitsche' --set 'boundaries[2].penalty=10'",
      "--set 'boundaries[2].friction={ type = \"threlfall\", coefficient = 0.02, speed = 0.1 }'",
      "--set solver.type=direct"};
  BODY_RUN(0, "rubbed.lua", "%s --set steps=4" SAVING, variants[_i]);
  expect_resumption(variants[_i]);
  if (!test_is_long())
    return;
  BODY_RUN(0, "rubbed.lua", "%s --set steps=7 --restart", variants[_i]);
  body_expect_same(0); /* the last frame is made again, which rounds its stress differently */
}

START_TEST(a_signalled_or_killed_run_resumes) {
  const pid_t kerf =
      job_start("kerf run rubbed.lua -o out --target \"$TARGET\" " ENDLESS "%s", _i ? SAVING : "");
  job_await_file("out/f_*1.vtu");
  if (_i) {
    job_freeze();
    job_signal_all(SIGKILL);
    job_wait();
    job_clear_temporary();
  } else {
    ck_assert_int_eq(kill(kerf, SIGUSR1), 0);
    job_expect(75);
    ck_assert_str_eq(summary_text("status"), "interrupted");
  }
  expect_resumption("");
}

static void expect_same_frame(const char *name) {
  static const char *const components[] = {"displacement[2]", "velocity[2]", "stress[0]",
                                           "plastic_strain[0]"};
  const char *fields = body_fields(test_format("expected/%s.vtu out/%s.pvtu", name, name));
  ck_assert_double_gt(test_json_number(fields, "files[0].plastic_strain[0][1]"), 1e-3);
  for (int i = 0; i < 2 * KERF_COUNT(components); i++) {
    const char *key = test_format("%s[%d]", components[i / 2], i % 2);
    ck_assert_double_eq_tol(test_json_number(fields, test_format("files[1].%s", key)),
                            test_json_number(fields, test_format("files[0].%s", key)), SOLVED);
  }
}

START_TEST(other_ranks_and_targets_resume_a_run) {
  static const char *const ways[][2] = {{"", "-n 2"},
                                        {"-n 3", "-n 2 --set solver.type=direct"},
                                        {"-n 2", "-n 4"},
                                        {"--target \"$OTHER_TARGET\"", "-n 2"}};
  BODY_RUN(0, "rubbed.lua", "-o expected");
  BODY_RUN(0, "rubbed.lua", "%s --set steps=4" SAVING, ways[_i][0]);
  BODY_RUN(0, "rubbed.lua", "%s --restart", ways[_i][1]);
  body_expect_same(SOLVED);
  SHELL("sed s/pvtu/vtu/ out/f.pvd | cmp - expected/f.pvd");
  if (has_vtk)
    expect_same_frame("f_000002");
}

/* With no cuts, the failure leaves the state at the end of a step. */
START_TEST(a_failed_run_resumes_once_its_load_is_mended) {
  SHELL("sed 's|return { -0.05|return { t > 2 and t < 2.7 and -1e200 or -0.05|' rubbed.lua "
        "> faulty.lua");
  BODY_RUN(1, "faulty.lua", "--set solver.max_cuts=0");
  ck_assert_int_eq(step_of(CHECKPOINT), 4);
  BODY_RUN(0, "rubbed.lua", "-o expected");
  BODY_RUN(0, "rubbed.lua", "--restart");
  body_expect_same(SOLVED);
  SHELL("cmp out/f.pvd expected/f.pvd");
}

/* The sample is of four steps. It knows yielding.lua by a checksum, so that file must not change.
 */
START_TEST(version_2_still_resumes) {
  const char *words = body_set("materials[1].model", "yielding.lua");
  BODY_RUN(0, "rubbed.lua", "%s -o expected", words);
  SHELL("mkdir out && cp rubbed_version2.h5 " CHECKPOINT);
  BODY_RUN(0, "rubbed.lua", "%s --restart", words);
  ASSERT_CONTAINS(job_output(), "resuming from step 4 ");
  body_expect_same(SOLVED);
}

/* A file in that folder's place stands for another run that removes it at a bad moment. */
START_TEST(a_lone_rank_does_without_the_shared_folder_of_open_mpi) {
  const char *folder = "\"$TMPDIR/ompi.$(uname -n | cut -d. -f1).$(id -u)\"";
  SHELL("touch %s", folder);
  BODY_RUN(0, "bar.lua", SAVING);
  SHELL("rm %s", folder);
}

START_TEST(the_checkpoint_of_another_case_is_refused) {
  static const char *const changes[][3] = {
      {"mesh.box.size", "{ 1, 1, 2 }", "on the cells"},
      {"mesh.unit", "mm", "units of"},
      {"materials[1].mu", "2", "the constants"},
      {"analysis.steps", "8", "steps of"},
      {"analysis", "{ type = \"quasistatic\", stop = 0.5, steps = 2 }", "ask for more"},
      {"boundaries[2].on", "zmax", "on the faces"},
      {"monitors[1].at[1]", "{ 0, 0, 0 }", "the monitor"}};
  BODY_RUN(0, "bar.lua", SAVING);
  const char *before = fingerprint("out");
  for (int i = 0; i < KERF_COUNT(changes); i += test_is_long() ? 1 : 2) {
    BODY_RUN(2, "bar.lua", "--restart %s", body_set(changes[i][0], changes[i][1]));
    job_expect_message(changes[i][2]);
    ck_assert_str_eq(fingerprint("out"), before);
  }
}

Suite *test_suite(void) {
  Suite *suite = suite_create("Solids that are resumed");
  TCase *tests = body_case(suite, "restart");
  const int variants = test_is_long() ? 4 : 1;
  has_vtk = test_has_vtk("a resumed solid's frames");
  tcase_add_loop_test(tests, a_finished_run_goes_on_to_a_later_stop, 0, variants);
  tcase_add_loop_test(tests, a_signalled_or_killed_run_resumes, 0, 1 + test_is_long());
  tcase_add_loop_test(tests, other_ranks_and_targets_resume_a_run, 0, variants);
  if (test_is_long())
    tcase_add_test(tests, a_failed_run_resumes_once_its_load_is_mended);
  tcase_add_test(tests, version_2_still_resumes);
  tcase_add_test(tests, a_lone_rank_does_without_the_shared_folder_of_open_mpi);
  tcase_add_test(tests, the_checkpoint_of_another_case_is_refused);
  return suite;
}
