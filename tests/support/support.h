/* What every test program shares. Tests run from the root of the checkout. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <check.h>
#include <kerf/pool.h>
#include <kerf/system.h>
#include <string.h>

/* Each test program defines this; main is here. */
Suite *test_suite(void);

/* A test case with a time limit that only a hang reaches. */
TCase *test_case(Suite *suite, const char *name);

/* Returns `available`. If it is false, the tests of that name are reported as skipped: ask while
 * building the suite, and leave them out. */
bool test_available(bool available, const char *name, const char *reason);

/* test_available for the tests that read ../shared/data. */
bool test_has_shared_data(const char *name);

/* And for those that run a script of perf/. */
bool test_has_python(const char *name);

/* And for those that read VTU files with TEST_PYTHON, the one that sees Debian's python3-vtk9. */
bool test_has_vtk(const char *name);
#define TEST_PYTHON "/usr/bin/python3"

/* And for those that read Touchstone files with TEST_RF_PYTHON. */
bool test_has_scikit_rf(const char *name);
#define TEST_RF_PYTHON ".ci/rf-python"

/* test_available for tests that AddressSanitizer would spoil: it reserves terabytes, and ends a
 * program whose operator new fails. */
bool test_can_lack_memory(const char *name);

/* True under `tests/run --long`, which adds the long validation. */
bool test_is_long(void);

/* True with KERF_TEST_LARGE, which adds what takes up to 20 GB, or hours on a core. */
bool test_is_large(void);

/* Adds a loop test over the listed indices, or in a long run over all from 0 to count - 1. */
void test_add_sample(TCase *tests, const TTest *test, int count, const int *sample, int size);
#define TEST_ADD_SAMPLE(tests, test, count, ...)                                                   \
  test_add_sample(tests, test, count, (const int[]){__VA_ARGS__},                                  \
                  sizeof((const int[]){__VA_ARGS__}) / sizeof(int))

/* tests/run keeps a program on half of the cores, which may be one. A test that looks for races
 * calls this before it starts its threads or processes. */
void test_use_all_cores(void);

/* A path in a folder of this test's own, which goes when the program ends. Strings from here and
 * below last until then too. */
const char *test_path(const char *name);

/* Writes a file at test_path(name), and returns that path. */
const char *test_write(const char *name, const char *text);

const char *test_read(const char *path);
const char *test_format(const char *format, ...) KERF_PRINTF(1);

/* Runs a command and returns its exit status; *output is all that it printed. */
int test_run(const char *const *argv, const char **output);
#define TEST_KERF(output, ...)                                                                     \
  test_run((const char *const[]){"build/bin/kerf", __VA_ARGS__, NULL}, output)

/* For calls that fill a kerf_error named `error`. */
#define ASSERT_OK(call)                                                                            \
  do {                                                                                             \
    const kerf_status test_status = (call);                                                        \
    ck_assert_msg(test_status == KERF_OK, "%.2000s", error.message);                               \
  } while (0)

#define ASSERT_CONTAINS(text, part)                                                                \
  ck_assert_msg(strstr(text, part) != NULL, "no \"%s\" in: %.2000s", part, text)

#endif
