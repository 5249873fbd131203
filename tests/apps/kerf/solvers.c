/* kerf run, check and build, the solver binary, and how they end. */
#include "tests/apps/kerf/sample.h"
#include "tests/support/outputs.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *output, *temporary, *kerf;

/* Tests work in their own folder, as a user does. */
static void set_up(void) {
  char *path = realpath("build/bin/kerf", NULL);
  kerf = test_format("%s", path);
  free(path);
  temporary = sample_temporary_folder();
  test_write("m.msh", sample_mesh(SAMPLE_NODES, SAMPLE_ELEMENTS));
  sample_case(SAMPLE_FILE("m.msh"));
  ck_assert_int_eq(chdir(test_path("")), 0);
}

static void tear_down(void) {
  ck_assert_int_eq(test_count_files(temporary, "*"), 0);
}

static void assert_kerf(int expected, const char *arguments) {
  ASSERT_STATUS(test_shell(&output, "'%s' %s", kerf, arguments), expected, output);
}

static void assert_shell(int expected, const char *line) {
  ASSERT_STATUS(test_shell(&output, "%s", line), expected, output);
}

static const char *summary(const char *folder, const char *key) {
  return test_json_text(test_read(test_format("%s/summary.json", folder)), key);
}

static int count_of(const char *part, const char *text) {
  int count = 0;
  for (; (text = strstr(text, part)); text++)
    count++;
  return count;
}

START_TEST(run_writes_results_and_says_what_it_does) {
  assert_kerf(0, "run cavity.lua --target cpu -n 1 --overwrite 2>&1 >digest");
  ASSERT_CONTAINS(output, "kerf: target avx");
  ASSERT_CONTAINS(output, "kerf: reading m.msh");
  ASSERT_CONTAINS(output, "kerf: prepared in ");
  ASSERT_CONTAINS(test_read("digest"), "cavity.out");
  ck_assert_str_eq(summary("cavity.out", "status"), "done");
  ck_assert_str_eq(summary("cavity.out", "dofs"), "48");
  ck_assert_int_eq(test_csv_column("cavity.out/p.csv", "Ex").count, 21);
}
END_TEST

START_TEST(each_warning_is_printed_once) {
  sample_case(SAMPLE_BOX);
  assert_kerf(0, "run cavity.lua --target cpu --set \"monitors[1]={ type = 'resonances', "
                 "name = 'm', at = { 0.4, 0.3, 0.3 }, band = { 1e8, 3e8 } }\"");
  const char *json = test_read("cavity.out/summary.json");
  const int count = test_json_count(json, "warnings");
  ck_assert_int_ge(count, 2); /* one of the model, and one of the results */
  ck_assert_int_eq(count_of("kerf: warning: ", output), count);
  for (int i = 0; i < count; i++) {
    const char *warning = test_json_text(json, test_format("warnings[%d]", i));
    const char *start = test_format("%.*s", (int)strcspn(warning, "\\"), warning);
    ck_assert_int_ge(count_of(start, output), 1);
  }
}
END_TEST

START_TEST(another_case_of_the_configuration_compiles_nothing) {
  sample_case(SAMPLE_BOX);
  assert_kerf(0, "run cavity.lua --target cpu");
  test_replace_tool("ninja", "exit 1");
  assert_kerf(0, "run cavity.lua --target cpu --set eps=4 --set=time.steps=7 -o 'my results'");
  ck_assert_str_eq(summary("my results", "steps"), "7");
  ck_assert_str_eq(summary("my results", "case.materials[0].eps_r"), "4");
  ck_assert_str_eq(summary("cavity.out", "steps"), "20");
}
END_TEST

START_TEST(changed_command_recalls_no_text_but_reuses_kernels) {
  sample_case(SAMPLE_BOX);
  setenv("KERF_CACHE", test_path("cache"), 1);
  assert_kerf(0, "check cavity.lua --target cpu");
  test_replace_tool("ninja", "exit 1");
  assert_shell(0, test_format("build=$(dirname '%s')/.. && mkdir -p other/bin && "
                              "ln -s \"$build/lib\" \"$build/include\" other && "
                              "cp \"$build/bin/kerf\" other/bin && echo >> other/bin/kerf && "
                              "cat cache/.texts/* > before && "
                              "other/bin/kerf check cavity.lua --target cpu && "
                              "! cat cache/.texts/* | cmp - before",
                              kerf));
}
END_TEST

START_TEST(case_is_read_once) {
  sample_case(SAMPLE_BOX);
  assert_shell(0, test_format("cat cavity.lua | '%s' run /dev/stdin --target cpu -o piped", kerf));
  ck_assert_str_eq(summary("piped", "status"), "done");
}
END_TEST

START_TEST(check_reports_and_writes_nothing) {
  const int files = test_count_files(".", "*");
  assert_kerf(0, "check cavity.lua --target cpu 2>/dev/null");
  ASSERT_CONTAINS(output, "step");
  ASSERT_CONTAINS(output, "48");
  ck_assert_int_eq(test_count_files(".", "*"), files);
}
END_TEST

static const char *const emulated[] = {"emu:cuda:sm_90", "emu:avx512"};

START_TEST(emulated_target_solves_as_the_processor_does) {
  sample_case(SAMPLE_BOX);
  assert_kerf(0, "run cavity.lua --target cpu -o cpu");
  assert_kerf(0, test_format("run cavity.lua --target %s -o emulated", emulated[_i]));
  ck_assert_str_eq(summary("emulated", "target"), emulated[_i]);
  const double expected = test_csv_column("cpu/p.csv", "Ex").values[20];
  ck_assert_double_ne(expected, 0);
  /* Rounding, which also reaches the estimate of the time step. */
  ck_assert_double_eq_tol(test_csv_column("emulated/p.csv", "Ex").values[20], expected,
                          1e-6 * fabs(expected));
}
END_TEST

START_TEST(built_solver_runs_alone_and_anywhere) {
  assert_kerf(0, "run cavity.lua --target cpu --set eps=2 -o expected");
  assert_kerf(0, "build cavity.lua --target cpu --set eps=2 -o 'new folder/solver' 2>/dev/null");
  ck_assert_str_eq(output, test_format("%s\n", test_path("new folder/solver")));
  assert_shell(0, "rm cavity.lua m.msh && mv 'new folder' moved && PATH=/nowhere moved/solver");
  ck_assert_int_eq(count_of("kerf: warning: ", output),
                   test_json_count(test_read("cavity.out/summary.json"), "warnings"));
  assert_shell(0, "cmp expected/p.csv cavity.out/p.csv");

  assert_shell(0, "moved/solver -o other --set eps=3 --set mesh.refine=1");
  ck_assert_str_eq(summary("other", "case.materials[0].eps_r"), "3");
  ck_assert_str_eq(summary("other", "dofs"), "384");
  assert_shell(0, "moved/solver --check && moved/solver --help");
}
END_TEST

START_TEST(builds_with_other_settings_do_not_replace_each_other) {
  sample_case(SAMPLE_BOX);
  const char *build = test_format("'%s' build cavity.lua --target cpu", kerf);
  assert_shell(0, test_format("a=$(%s --set eps=2) && b=$(%s --set eps=3) && \"$a\" -o a && "
                              "\"$b\" -o b && rm \"$a\" \"$b\"",
                              build, build));
  ck_assert_str_eq(summary("a", "case.materials[0].eps_r"), "2");
  ck_assert_str_eq(summary("b", "case.materials[0].eps_r"), "3");
}
END_TEST

static const char *const misuses[][2] = {
    {"./solver --set order=2", "other kernels (maxwell tet order=2"},
    {"./solver --set precision=f32", "other kernels"},
    {"./solver --set mesh.unit=cm", "another mesh"},
    {"./solver --set mesh.file=other.msh", "another mesh"},
    {"./solver --restart --overwrite", "give one"},
    {"./solver --target cpu", "no option \"--target\""},
    {"OMPI_COMM_WORLD_SIZE=2 ./solver", "MPI sees no other"},
    {"SLURM_STEP_NUM_TASKS=4 ./solver", "started as one of 4 ranks"},
    {"rm solver.mesh.h5; ./solver", "keep the mesh beside the solver"},
    {"echo >> solver.mesh.h5; ./solver", "is not the mesh that"},
    {"echo 'kerf-case 0002 0000000000000000' >> solver; ./solver", "format 2"},
    {"echo 'kerf-case 0001 9999999999999999' >> solver; ./solver", "damaged"},
    {"echo 'kerf-case 0001 0000000000000003' >> solver; ./solver", "damaged"},
};

START_TEST(built_solver_refuses_what_it_was_not_built_for) {
  assert_shell(0, "mkdir built && touch built/solver");
  assert_kerf(0, "build cavity.lua --target cpu -o built/solver");
  for (int i = 0; i < KERF_COUNT(misuses); i++) {
    assert_shell(2, test_format("cp built/* . && { %s; }", misuses[i][0]));
    ASSERT_CONTAINS(output, misuses[i][1]);
    ck_assert_int_ne(access("cavity.out", F_OK), 0);
  }
}
END_TEST

static const char *const gpus[] = {"cuda:sm_90", "cuda:sm_80"};

START_TEST(cuda_solver_links_and_needs_a_gpu) {
  sample_case(SAMPLE_BOX);
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  assert_kerf(0, test_format("build cavity.lua --target %s -o solver", gpus[_i]));
  assert_shell(2, "./solver");
  ASSERT_CONTAINS(output, test_format("%s cannot run here", gpus[_i]));
  assert_kerf(2, test_format("run cavity.lua --target %s", gpus[_i]));
  ASSERT_CONTAINS(output, "--target cpu");
}
END_TEST

/* Starts an endless run in a process group of its own, and returns once it has its folder. */
static pid_t start_long_run(void) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t child = fork();
  ck_assert_int_ge(child, 0);
  if (child == 0) {
    setpgid(0, 0);
    signal(SIGINT, SIG_DFL); /* a shell's background jobs ignore it */
    const int log = open("log", O_WRONLY | O_CREAT, 0600);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    execl(kerf, kerf, "run", "cavity.lua", "--target=cpu", "--set=time.steps=1e9",
          "--set=monitors={}", NULL);
    _exit(EXIT_FAILURE);
  }
  while (access("cavity.out/energy.csv", F_OK) != 0) {
    ck_assert_msg(waitpid(child, NULL, WNOHANG) == 0, "it has ended: %.2000s", test_read("log"));
    usleep(10000);
  }
  return child;
}

START_TEST(signal_reaches_the_solver) {
  const pid_t run = start_long_run();
  assert_kerf(2, "run cavity.lua --target cpu");
  ASSERT_CONTAINS(output, "in use");
  /* To the command alone, as kill does, or to the group, as Ctrl-C does. */
  kill(_i == 0 ? run : -run, _i == 0 ? SIGTERM : SIGINT);
  int ending = 0;
  ck_assert_int_eq(waitpid(run, &ending, 0), run);
  ck_assert_int_ne(ending, 0);
  ck_assert(wait(NULL) < 0 && errno == ECHILD); /* an orphan would be ours */
}
END_TEST

START_TEST(solver_does_not_outlive_a_killed_command) {
  const pid_t run = start_long_run();
  kill(run, SIGKILL);
  ck_assert_int_eq(waitpid(run, NULL, 0), run);
  ck_assert_int_gt(wait(NULL), 0);
}
END_TEST

START_TEST(signal_while_compiling_leaves_no_litter) {
  setenv("KERF_CACHE", test_path("cache"), 1);
  test_replace_tool("ninja", "kill -TERM $PPID; exec sleep 600");
  const int code = test_run((const char *const[]){kerf, "run", "cavity.lua", NULL}, &output);
  ASSERT_STATUS(code, 128 + SIGTERM, output);
  ck_assert_int_eq(test_count_files("cache", "*"), test_count_files("cache", ".texts"));
  ck_assert_int_ne(access("cavity.out", F_OK), 0);
}
END_TEST

START_TEST(crash_of_the_solver_is_a_failure_with_a_message) {
  setenv("KERF_CACHE", test_path("cache"), 1);
  test_replace_tool("ninja", "cd \"$2\" && for object in $(grep -o '^build [^:]*' build.ninja | "
                             "cut -c7-); do printf '#!/bin/sh\\nkill -SEGV $$\\n' > $object; "
                             "chmod +x $object; done");
  assert_shell(1, test_format("ulimit -c 0; '%s' run cavity.lua --target cpu", kerf));
  ASSERT_CONTAINS(output, "ended on signal 11");
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("run, check and build");
  TCase *tests = test_case(suite, "solvers");
  tcase_add_checked_fixture(tests, set_up, tear_down);
  tcase_add_test(tests, run_writes_results_and_says_what_it_does);
  tcase_add_test(tests, each_warning_is_printed_once);
  tcase_add_test(tests, another_case_of_the_configuration_compiles_nothing);
  tcase_add_test(tests, changed_command_recalls_no_text_but_reuses_kernels);
  tcase_add_test(tests, case_is_read_once);
  tcase_add_test(tests, check_reports_and_writes_nothing);
  tcase_add_loop_test(tests, emulated_target_solves_as_the_processor_does, 0, KERF_COUNT(emulated));
  tcase_add_test(tests, built_solver_runs_alone_and_anywhere);
  tcase_add_test(tests, builds_with_other_settings_do_not_replace_each_other);
  tcase_add_test(tests, built_solver_refuses_what_it_was_not_built_for);
  if (test_has_nvcc("cuda_solver_links_and_needs_a_gpu"))
    tcase_add_loop_test(tests, cuda_solver_links_and_needs_a_gpu, 0,
                        test_is_long() ? KERF_COUNT(gpus) : 1);
  tcase_add_loop_test(tests, signal_reaches_the_solver, 0, 2);
  tcase_add_test(tests, solver_does_not_outlive_a_killed_command);
  tcase_add_test(tests, signal_while_compiling_leaves_no_litter);
  tcase_add_test(tests, crash_of_the_solver_is_a_failure_with_a_message);
  return suite;
}
