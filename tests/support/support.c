#include "tests/support/support.h"

#include <dlfcn.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static kerf_pool strings;
static char scratch[] = "/tmp/kerf-test-XXXXXX";
static int skipped;

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

/* A test leaves its fixtures to the end of its process. The programs that it starts are checked. */
int __lsan_is_turned_off(void) {
  return 1;
}
#endif

TCase *test_case(Suite *suite, const char *name) {
  TCase *tests = tcase_create(name);
  tcase_set_timeout(tests, test_is_long() ? 7200 : 900);
  suite_add_tcase(suite, tests);
  return tests;
}

bool test_available(bool available, const char *name, const char *reason) {
  if (!available) {
    printf("SKIPPED %s: %s\n", name, reason);
    skipped++;
  }
  return available;
}

bool test_has_shared_data(const char *name) {
  return test_available(access("../shared/data", R_OK) == 0, name, "there is no ../shared/data");
}

static bool python_runs(const char *python, const char *program) {
  const char *const argv[] = {python, "-c", program, NULL};
  kerf_text output = {0};
  kerf_error error;
  int code = 0;
  const bool found = kerf_process_run(argv, &output, &code, &error) == KERF_OK && code == 0;
  kerf_text_release(&output);
  return found;
}

bool test_has_python(const char *name) {
  return test_available(python_runs("python3", ""), name, "there is no python3 on PATH");
}

bool test_has_vtk(const char *name) {
  return test_available(python_runs(TEST_PYTHON, "import vtkmodules.vtkIOXML"), name,
                        "python3-vtk9 is not installed");
}

bool test_has_scikit_rf(const char *name) {
  return test_available(python_runs(TEST_RF_PYTHON, "import skrf"), name,
                        "scikit-rf is not installed; run .ci/setup");
}

bool test_can_lack_memory(const char *name) {
  return test_available(!dlsym(RTLD_DEFAULT, "__asan_init"), name, "AddressSanitizer is in use");
}

bool test_is_long(void) {
  return getenv("KERF_TEST_LONG") != NULL;
}

bool test_is_large(void) {
  return getenv("KERF_TEST_LARGE") != NULL;
}

void test_add_sample(TCase *tests, const TTest *test, int count, const int *sample, int size) {
  for (int i = 0; i < (test_is_long() ? count : size); i++) {
    const int index = test_is_long() ? i : sample[i];
    if (index >= count)
      abort(); /* the table has shrunk */
    tcase_add_loop_test(tests, test, index, index + 1);
  }
}

void test_use_all_cores(void) {
  const char *runner = getenv("KERF_TEST_RUNNER");
  cpu_set_t cores;
  if (runner && sched_getaffinity((pid_t)strtol(runner, NULL, 10), sizeof cores, &cores) == 0)
    sched_setaffinity(0, sizeof cores, &cores);
}

static const char *keep(const char *string) {
  kerf_error error;
  const char *copy = kerf_pool_format(&strings, &error, "%s", string);
  if (!copy)
    abort();
  return copy;
}

const char *test_format(const char *format, ...) {
  char *string = NULL;
  va_list arguments;
  va_start(arguments, format);
  if (vasprintf(&string, format, arguments) < 0)
    abort();
  va_end(arguments);
  const char *kept = keep(string);
  free(string);
  return kept;
}

const char *test_path(const char *name) {
  kerf_error error;
  const char *folder = test_format("%s/%d", scratch, (int)getpid());
  ASSERT_OK(kerf_folder_make(folder, &error));
  return test_format("%s/%s", folder, name);
}

const char *test_write(const char *name, const char *text) {
  kerf_error error;
  const char *path = test_path(name);
  ASSERT_OK(kerf_file_write(path, text, strlen(text), &error));
  return path;
}

const char *test_read(const char *path) {
  kerf_error error;
  kerf_text text = {0};
  ASSERT_OK(kerf_file_read(path, &text, &error));
  const char *kept = keep(kerf_text_string(&text));
  kerf_text_release(&text);
  return kept;
}

int test_run(const char *const *argv, const char **output) {
  kerf_error error;
  kerf_text text = {0};
  int code = 0;
  ASSERT_OK(kerf_process_run(argv, &text, &code, &error));
  *output = keep(kerf_text_string(&text));
  kerf_text_release(&text);
  return code;
}

int main(void) {
  if (!mkdtemp(scratch)) {
    perror(scratch);
    return EXIT_FAILURE;
  }
  setenv("KERF_TUNING", "none", 1);               /* no test depends on what has been tuned */
  setenv("OMPI_MCA_mpi_yield_when_idle", "1", 0); /* ranks share cores */
  setenv("HWLOC_COMPONENTS", "-pci,-linuxio", 0); /* these two make MPI start sooner */
  setenv("HWLOC_PLUGINS_PATH", "", 0);
  SRunner *runner = srunner_create(test_suite());
  fflush(stdout);
  srunner_run_all(runner, CK_ENV);
  const int failed = srunner_ntests_failed(runner);
  printf("%d passed, %d failed, %d skipped\n", srunner_ntests_run(runner) - failed, failed,
         skipped);
  srunner_free(runner);
  kerf_folder_remove(scratch);
  kerf_pool_release(&strings);
  return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
