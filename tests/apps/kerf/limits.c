/* Each stated limit gives its refusal, within 3 GB of address space and 40 s of processor time. */
#include "tests/apps/kerf/sample.h"

#include <stdlib.h>

static const char *output;

static const char *caps = "ulimit -t 200";

#define POISSON(keys)                                                                              \
  "return { problem = 'poisson', order = 1, source = 1, mesh = " SAMPLE_BOX ", "                   \
  "boundaries = { { on = 'rest', type = 'dirichlet', value = 0 } }, " keys " }"
#define SEARCH "('a'):rep(3000):find('.-.-.-.-b')"

/* The words of a command, the text of its FILE.lua, and the refusal. */
static const char *const excesses[][3] = {
    {"check /dev/zero", "", "/dev/zero is over 64 MB"},
    {"check $FILE", POISSON("order = 9"), "from 1 to 8"},
    {"check $FILE", "local t = {} for d = 1, 10 do t = { t, t, t, t, t, t, t, t } end return t",
     "holds over 2000000 values"},
    {"check $FILE", "local t = {} while true do t[#t + 1] = ('x'):rep(1 << 24) end",
     "may use 512 MB"},
    {"check $FILE", "local function f() return 1 + f() end f()", "stack overflow"},
    {"check $FILE",
     POISSON("source = function(x) for i = 1, 1e6 do x = math.sin(x) end return x end"),
     "over 100000 operations"},
    {"check $FILE", POISSON("mesh = { box = { cells = { 2000, 2000, 2000 } } }"), "8e+09 cells"},
    {"run $FILE -o $FILE.out", POISSON("mesh = { box = { cells = { 600, 600, 600 } } }"), "memory"},
    /* The rest wait for the clock, and are long. */
    {"check $FILE", SEARCH, "excess.lua: still running after 15 seconds"},
    {"check $FILE", POISSON("source = function() table.move({}, 1, 1 << 62, 1) end"),
     "excess.lua: still running after 15 seconds"},
    {"gen $FILE --order 1 -o $FILE.out", "return " SEARCH,
     "excess.lua: still running after 15 seconds"}};

/* These fit a usual machine, and not the cap. An odd box is all one level of multigrid. */
static const char *const beyond_the_cap[][3] = {
    {"run $FILE -o $FILE.out", POISSON("mesh = { box = { cells = { 1801, 1801 } } }"),
     "BoomerAMG needs over 1.3 GB"},
    {"check $FILE", POISSON("order = 8, mesh = { box = { cells = { 60, 60, 60 } } }"),
     "on the host alone"}};

static void expect_refusal(const char *const excess[3]) {
  const char *temporary = sample_temporary_folder();
  setenv("FILE", test_write("excess.lua", excess[1]), 1);
  ASSERT_STATUS(test_shell(&output, "%s; build/bin/kerf %s --target cpu", caps, excess[0]), 2,
                output);
  ASSERT_CONTAINS(output, excess[2]);
  ck_assert_int_eq(test_count_files(temporary, "kerf-*"), 0);
}

START_TEST(excess_is_refused) {
  expect_refusal(excesses[_i]);
}
END_TEST

START_TEST(the_cap_on_memory_is_heeded) {
  expect_refusal(beyond_the_cap[_i]);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("limits");
  TCase *tests = test_case(suite, "limits");
  tcase_add_loop_test(tests, excess_is_refused, 0, KERF_COUNT(excesses) - (test_is_long() ? 0 : 3));
  if (!test_can_lack_memory("the cap on memory"))
    return suite;
  caps = "ulimit -t 40; ulimit -v 3000000";
  tcase_add_loop_test(tests, the_cap_on_memory_is_heeded, 0, KERF_COUNT(beyond_the_cap));
  return suite;
}
