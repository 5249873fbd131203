/* The build cache, on a kernel of one line and a private prefix, both with awkward paths. */
#include "generator/build/build.h"
#include "tests/generator/build/tools.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static kerf_error error;
static kerf_prefix prefix;
static kerf_target target;
static kerf_source sources[2];
static kerf_generated generated;
static kerf_build build;
static const char *cache, *output;
static int announcements;

static void count_announcement(const char *activity) {
  ck_assert_str_ne(activity, "");
  announcements++;
}

/* The libraries that the probe does not use are empty, so that a test may change them cheaply. */
static void make_prefix(void) {
  prefix.root = test_path("my pr\xc3\xa9"
                          "fix: $HOME, #1");
  const int code = test_shell(
      &output,
      "p='%s' && mkdir -p \"$p/lib/kerf\" && cp -r build/include \"$p\" && "
      "ln -s \"$PWD/build/lib/libkerf.a\" \"$p/lib\" && "
      "cp build/obj/tests/generator/build/libmain_probe.a \"$p/lib/kerf\" && cd build/lib/kerf && "
      "cp -r link.flags device emulator libdevice_*.a \"$p/lib/kerf\" && "
      "ar qc \"$p/lib/kerf/libapps.a\" && ar qc \"$p/lib/kerf/libgenerator.a\"",
      prefix.root);
  ck_assert_msg(code == 0, "%s", output);
}

static void set_up(void) {
  make_prefix();
  cache = test_path("my cache/k\xc3\xa9rf");
  sources[0] = (kerf_source){"probe.h", "#define ANSWER 42\n"};
  sources[1] = (kerf_source){"probe.c", "#include \"probe.h\"\n"
                                        "int probe_answer(void) { return ANSWER; }\n"};
  generated = (kerf_generated){
      .name = "probe_tet_p1_f64",
      .count = KERF_COUNT(sources),
      .sources = sources,
      .table = {"table.c", "#include <kerf/kernel.h>\nconst char kerf_kernels_target[] = \"t\";\n"},
      .flags = "-O0"};
  ASSERT_OK(kerf_target_resolve("avx2", &target, &error));
}

static void tear_down(void) {
  kerf_build_release(&build);
}

static kerf_status build_probe(void) {
  kerf_build_release(&build);
  announcements = 0;
  build = (kerf_build){
      .prefix = &prefix, .target = &target, .cache = cache, .report.announce = count_announcement};
  return kerf_build_program(&build, &generated, "probe", &error);
}

static void assert_builds(const char *answer) {
  const kerf_status status = build_probe();
  ck_assert_msg(status == KERF_OK, "%.2000s\n%.1000s", kerf_text_string(&build.report.log),
                error.message);
  ck_assert_int_eq(test_run((const char *const[]){build.program, NULL}, &output), 0);
  ck_assert_str_eq(output, answer);
}

/* Drafts count too. */
static int count_folders(void) {
  return test_count_files(cache, "*") - test_count_files(cache, ".objects");
}

static void append_to_prefix(const char *file, const char *line) {
  ck_assert_int_eq(test_shell(&output, "echo '%s' >> '%s/%s'", line, prefix.root, file), 0);
}

START_TEST(second_build_starts_no_compiler) {
  assert_builds("t 42\n");
  ck_assert_int_eq(announcements, 2);
  ASSERT_CONTAINS(build.folder, "/probe_tet_p1_f64-avx2-");
  ck_assert_str_eq(test_read(test_format("%s/probe.c", build.folder)), sources[1].text);
  test_replace_tool("ninja", "exit 1");
  assert_builds("t 42\n");
  ck_assert_int_eq(announcements, 0);
  ck_assert_int_eq(count_folders(), 1);
}
END_TEST

START_TEST(manifests_work_by_hand) {
  assert_builds("t 42\n");
  const int code = test_shell(&output,
                              "cd '%s' && ninja && ninja -t clean && ninja && cd probe-* && "
                              "ninja -t clean && ninja && ./probe",
                              build.folder);
  ck_assert_msg(code == 0, "%s", output);
  ASSERT_CONTAINS(output, "no work to do");
  ASSERT_CONTAINS(output, "t 42\n");
}
END_TEST

START_TEST(folder_that_lost_a_product_is_built_again) {
  assert_builds("t 42\n");
  ck_assert_int_eq(test_shell(&output, ": > '%s'", build.program), 0);
  assert_builds("t 42\n");
  ck_assert_int_eq(announcements, 1);
  ck_assert_int_eq(unlink(test_format("%s/probe.o", build.folder)), 0);
  assert_builds("t 42\n");
  ck_assert_int_eq(announcements, 2);
  ck_assert_int_eq(count_folders(), 1);
}
END_TEST

START_TEST(every_ingredient_changes_the_key) {
  int folders = 0;
  assert_builds("t 42\n");
  ck_assert_int_eq(count_folders(), ++folders);

  sources[0].text = "#define ANSWER 43\n";
  assert_builds("t 43\n");
  ck_assert_int_eq(count_folders(), ++folders);

  sources[1].text = "int probe_answer(void) {\n#ifdef __OPTIMIZE__\nreturn 1;\n#endif\nreturn 7; }";
  assert_builds("t 7\n");
  ck_assert_int_eq(count_folders(), ++folders);

  generated.flags = "-O1";
  assert_builds("t 1\n");
  ck_assert_int_eq(count_folders(), ++folders);

  generated.table.text = "const char kerf_kernels_target[] = \"u\";\n";
  assert_builds("u 1\n");
  ck_assert_int_eq(count_folders(), ++folders);

  append_to_prefix("include/kerf/kernel.h", "/* changed */");
  assert_builds("u 1\n");
  ck_assert_int_eq(count_folders(), ++folders);

  test_replace_tool("gcc", "[ \"$1\" != --version ] || echo 'gcc 99'; real \"$@\"");
  assert_builds("u 1\n");
  ck_assert_int_eq(count_folders(), ++folders);

  ASSERT_OK(kerf_target_resolve("emu:avx512", &target, &error));
  assert_builds("u 1\n");
  ck_assert_int_eq(count_folders(), ++folders);
}
END_TEST

START_TEST(folders_share_the_objects_that_they_have_in_common) {
  const char *calls = test_path("calls");
  test_replace_tool("gcc", test_format("for word; do case $word in *.c) echo $word >> '%s';; esac\n"
                                       "done; real \"$@\"",
                                       calls));
  assert_builds("t 42\n");
  test_write("calls", "");
  generated.name = "other_tet_p1_f64";
  assert_builds("t 42\n");
  ck_assert_str_eq(test_read(calls), "");
  sources[0].text = "#define ANSWER 43\n";
  assert_builds("t 43\n");
  ck_assert_str_eq(test_read(calls), "probe.c\n");
  ck_assert_int_eq(count_folders(), 3);

  ck_assert_int_eq(test_shell(&output, "truncate -s 0 '%s'/.objects/*", cache), 0);
  generated.name = "third_tet_p1_f64";
  assert_builds("t 43\n");
}
END_TEST

START_TEST(no_object_outlives_its_headers_flags_or_compiler) {
  const char *store = test_format("%s/.objects", cache);
  assert_builds("t 42\n");
  append_to_prefix("include/kerf/kernel.h", "/* changed */");
  assert_builds("t 42\n");
  generated.flags = "-O1";
  assert_builds("t 42\n");
  test_replace_tool("gcc", "[ \"$1\" != --version ] || echo 'gcc 99'; real \"$@\"");
  assert_builds("t 42\n");
  ck_assert_int_eq(test_count_files(store, "*-probe.o"), 4);
}
END_TEST

START_TEST(native_is_no_architecture) {
  generated.flags = "-O2 -march=native";
  ck_assert_int_eq(build_probe(), KERF_FAILURE);
  ASSERT_CONTAINS(error.message, "name the architecture");
}
END_TEST

START_TEST(new_library_relinks_but_compiles_no_kernel) {
  assert_builds("t 42\n");
  const int code =
      test_shell(&output, "ar q '%s/lib/kerf/libapps.a' '%s/table.o'", prefix.root, build.folder);
  ck_assert_int_eq(code, 0);
  append_to_prefix("include/kerf/mesh.h", "/* no kernel includes this */");
  assert_builds("t 42\n");
  ck_assert_int_eq(announcements, 1);
  ck_assert_int_eq(count_folders(), 1);
  ck_assert_int_eq(test_count_files(build.folder, "probe-*"), 2);
}
END_TEST

START_TEST(failure_gives_the_whole_log_and_publishes_nothing) {
  enum { FAULTS = 300 }; /* far more text than a kerf_error holds */
  kerf_text faults = {0};
  for (int i = 1; i <= FAULTS; i++)
    kerf_text_print(&faults, "#error fault number %d.\n", i);
  sources[1].text = kerf_text_string(&faults);
  for (int attempt = 0; attempt < 2; attempt++) {
    ck_assert_int_eq(build_probe(), KERF_FAILURE);
    ASSERT_CONTAINS(error.message, "compiling probe_tet_p1_f64 for avx2 failed");
    ASSERT_CONTAINS(kerf_text_string(&build.report.log), "fault number 1.");
    ASSERT_CONTAINS(kerf_text_string(&build.report.log), "fault number 300.");
    ck_assert_int_eq(count_folders(), 1);
    ck_assert_int_eq(test_count_files(cache, "*.failed"), 1);
  }
  const char *kept = strstr(error.message, cache);
  ck_assert_ptr_nonnull(kept);
  ck_assert(strcmp(test_read(test_format("%s/build.log", kept)), build.report.log.data) == 0);
  kerf_text_release(&faults);
}
END_TEST

START_TEST(failure_with_a_high_status_is_no_interruption) {
  test_replace_tool("ninja", "real \"$@\" || exit 255");
  sources[1].text = "#error the fault.\n";
  ck_assert_int_eq(build_probe(), KERF_FAILURE);
  ASSERT_CONTAINS(error.message, "compiling probe_tet_p1_f64 for avx2 failed");
  ASSERT_CONTAINS(kerf_text_string(&build.report.log), "the fault.");
}
END_TEST

START_TEST(what_is_missing_is_named) {
  const char *real_cache = cache;
  cache = test_format("%s/cache", test_write("plain file", ""));
  ck_assert_int_eq(build_probe(), KERF_FAILURE);
  ASSERT_CONTAINS(error.message, "KERF_CACHE");

  cache = real_cache;
  ck_assert_int_eq(unlink(test_format("%s/lib/kerf/libapps.a", prefix.root)), 0);
  ck_assert_int_eq(build_probe(), KERF_FAILURE);
  ASSERT_CONTAINS(error.message, "libapps.a");

  setenv("PATH", test_path("nothing"), 1);
  ck_assert_int_eq(build_probe(), KERF_FAILURE);
  ASSERT_CONTAINS(error.message, "install the package gcc");
  ASSERT_OK(kerf_target_resolve("cuda:sm_90", &target, &error));
  ck_assert_int_eq(build_probe(), KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, "install the CUDA Toolkit");
}
END_TEST

static pid_t start_builder(void) {
  const pid_t child = fork();
  ck_assert_int_ge(child, 0);
  if (child == 0)
    _exit(build_probe() == KERF_OK && access(build.program, X_OK) == 0 ? 0 : 1);
  return child;
}

START_TEST(eight_builds_at_once_compile_once) {
  enum { BUILDERS = 8 };
  test_use_all_cores();
  const char *calls = test_path("calls");
  test_replace_tool("ninja", test_format("echo call >> '%s'; real \"$@\"", calls));
  for (int i = 0; i < BUILDERS; i++)
    start_builder();
  for (int i = 0, ending = -1; i < BUILDERS; i++) {
    ck_assert_int_gt(wait(&ending), 0);
    ck_assert_int_eq(ending, 0);
  }
  assert_builds("t 42\n");
  ck_assert_str_eq(test_read(calls), "call\ncall\n"); /* to compile, and to link */
  ck_assert_int_eq(count_folders(), 1);
  ck_assert_int_eq(test_count_files(build.folder, ".draft*"), 0);
}
END_TEST

START_TEST(killed_build_leaves_the_cache_sound) {
  const char *gate = test_path("gate");
  ck_assert_int_eq(mkfifo(gate, S_IRWXU), 0);
  test_replace_tool("ninja", test_format("real \"$@\" table.o; cat '%s'", gate));
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t builder = start_builder();
  const int halfway = open(gate, O_WRONLY);
  ck_assert_int_ge(halfway, 0);
  kill(builder, SIGKILL);
  close(halfway);
  while (wait(NULL) > 0)
    continue;
  ck_assert_int_eq(test_count_files(cache, "probe*"), 0);
  ck_assert_int_eq(test_count_files(cache, ".draft*"), 1);

  test_replace_tool("ninja", "real \"$@\"");
  assert_builds("t 42\n");
  ck_assert_int_eq(count_folders(), 1);
}
END_TEST

static void use_cuda(const char *name) {
  ASSERT_OK(kerf_target_resolve(name, &target, &error));
  generated.flags = "-O1 -arch=sm_80";
  sources[1] =
      (kerf_source){"probe.cu", "#include <cuda_runtime.h>\n#include \"probe.h\"\n"
                                "__global__ void store(int *to) { *to = threadIdx.x; }\n"
                                "extern \"C\" int probe_answer(void) { return ANSWER; }\n"};
}

START_TEST(emulator_builds_cuda_text_and_its_headers_are_in_the_key) {
  use_cuda("emu:cuda");
  assert_builds("t 42\n");
  append_to_prefix("lib/kerf/emulator/cuda_runtime_api.h", "/* changed */");
  assert_builds("t 42\n");
  ck_assert_int_eq(test_count_files(cache, "*-emu_cuda_sm_90-*"), 2);
}
END_TEST

START_TEST(cuda_program_needs_no_toolkit_to_start) {
  use_cuda("cuda:sm_80");
  assert_builds("t 42\n");
  ck_assert_int_eq(test_shell(&output, "ldd '%s'", build.program), 0);
  ck_assert_ptr_null(strstr(output, "libcudart"));

  append_to_prefix("lib/kerf/device/adapter.h", "/* changed */");
  assert_builds("t 42\n");
  ck_assert_int_eq(announcements, 1);
}
END_TEST

static const char *cache_of(const char *root) {
  const char *folder = NULL;
  ASSERT_OK(kerf_prefix_cache(&build.pool, &(kerf_prefix){.root = root}, &folder, &error));
  return folder;
}

START_TEST(cache_is_in_the_checkout_or_else_the_users) {
  const char *checkout = test_path("checkout");
  ASSERT_OK(kerf_folder_make(test_path("checkout/generator/build"), &error));
  test_write("checkout/generator/build/prefix.c", "");
  unsetenv("KERF_CACHE");
  unsetenv("XDG_CACHE_HOME");
  setenv("HOME", "/home/a", 1);
  ck_assert_str_eq(cache_of(test_path("checkout/build")), test_format("%s/generated", checkout));
  ck_assert_str_eq(cache_of(prefix.root), "/home/a/.cache/kerf");
  setenv("XDG_CACHE_HOME", "/caches", 1);
  ck_assert_str_eq(cache_of(prefix.root), "/caches/kerf");
  setenv("KERF_CACHE", "/chosen", 1);
  ck_assert_str_eq(cache_of(test_path("checkout/build")), "/chosen");
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("build cache");
  TCase *tests = test_case(suite, "cache");
  tcase_add_checked_fixture(tests, set_up, tear_down);
  tcase_add_test(tests, second_build_starts_no_compiler);
  tcase_add_test(tests, manifests_work_by_hand);
  tcase_add_test(tests, folder_that_lost_a_product_is_built_again);
  tcase_add_test(tests, every_ingredient_changes_the_key);
  tcase_add_test(tests, folders_share_the_objects_that_they_have_in_common);
  tcase_add_test(tests, no_object_outlives_its_headers_flags_or_compiler);
  tcase_add_test(tests, native_is_no_architecture);
  tcase_add_test(tests, new_library_relinks_but_compiles_no_kernel);
  tcase_add_test(tests, failure_gives_the_whole_log_and_publishes_nothing);
  tcase_add_test(tests, failure_with_a_high_status_is_no_interruption);
  tcase_add_test(tests, what_is_missing_is_named);
  tcase_add_test(tests, eight_builds_at_once_compile_once);
  tcase_add_test(tests, killed_build_leaves_the_cache_sound);
  tcase_add_test(tests, emulator_builds_cuda_text_and_its_headers_are_in_the_key);
  tcase_add_test(tests, cache_is_in_the_checkout_or_else_the_users);
  if (test_has_nvcc("cuda_program_needs_no_toolkit_to_start"))
    tcase_add_test(tests, cuda_program_needs_no_toolkit_to_start);
  return suite;
}
