/* Cases as people save and type them, and names that could be taken for markup or commands. */
#include "tests/apps/kerf/sample.h"
#include "tests/support/outputs.h"

#include <stdlib.h>

static const char *output;

/* Runs the sample case on two cells, after a filter of the shell has rewritten it. */
static int run_through(const char *filter, const char *folder) {
  test_write("two.msh", sample_mesh(SAMPLE_NODES, SAMPLE_ELEMENTS));
  const char *clean = sample_case(SAMPLE_FILE("two.msh")), *typed = test_path("typed.lua");
  return test_shell(&output, "(%s) <%s >%s && build/bin/kerf run %s --target cpu -o %s", filter,
                    clean, typed, typed, test_path(folder));
}

static const char *const harmless[] = {"sed 's/$/\\r/'", "tr '\\n' '\\r'",
                                       "printf '\\357\\273\\277'; cat",
                                       "printf '\\357\\273\\277-- cavité\\r\\n'; tr ' ' '\\t'"};

START_TEST(another_way_of_saving_gives_the_same_result) {
  ASSERT_STATUS(run_through("cat", "clean"), 0, output);
  ASSERT_STATUS(run_through(harmless[_i], "typed"), 0, output);
  ck_assert_double_gt(
      test_json_number(test_read(test_path("clean/summary.json")), "totals.energy_j"), 0);
  ck_assert(strcmp(test_read(test_path("typed/p.csv")), test_read(test_path("clean/p.csv"))) == 0);
}
END_TEST

static const char *const slips[][2] = {
    {"iconv -t UTF-16", "UTF-16; a case is Lua text, saved as UTF-8"},
    {"iconv -t UTF-16BE", "UTF-16; a case is Lua text, saved as UTF-8"},
    {"sed s/return//", "write `return` before the table"},
    {"sed s/order/Order/", "did you mean order?"},
    {"sed s/maxwell/Maxwell/", "or \"solid\"; letter case matters"},
    {"sed s/pec/PEC/", "; letter case matters"},
    {"sed 's/\"m\"/\"M\"/'",
     "mesh.unit: is \"M\", but must be \"m\", \"cm\", \"mm\", \"um\" or \"nm\"; letter case"},
    {"sed \"s/rest', eps/Air', eps/\"", "it has 1 \"air\"; letter case matters"},
    {"sed \"s/rest', eps/1', eps/\"", "it has 1 \"air\"; write a group's number with no quotes"},
    {"sed \"s/order = 1/order = '1'/\"",
     "order: is \"1\", but must be a whole number from 1 to 8, with no quotes"},
    {"sed \"s/3e8/'3e8'/\"",
     "sources[1].band[2]: is \"3e8\", but must be a finite number, 0 or more, with no quotes"},
    {"sed \"s/3e8/'300 MHz'/\"", "is \"300 MHz\", but must be a finite number, 0 or more\n"},
    {"sed \"s/'pec'/“pec”/\"",
     "typed.lua:4: unexpected symbol near '<\\226>'; look for a curly quote"}};

START_TEST(a_slip_is_named) {
  ASSERT_STATUS(run_through(slips[_i][0], "typed"), 2, output);
  ASSERT_CONTAINS(output, slips[_i][1]);
}
END_TEST

#define ODD "<b>&$(touch ran)`touch ran`;%s%n*,'é"

/* The case, the mesh, its group and the output folder all have that name. */
START_TEST(odd_names_stay_text) {
  test_write("two.msh", sample_mesh(SAMPLE_NODES, SAMPLE_ELEMENTS));
  test_write(ODD ".lua", "return { problem = 'poisson', order = 2, source = 1,\n"
                         "  mesh = { file = [[" ODD ".msh]], unit = 'm' },\n"
                         "  boundaries = { { on = [[" ODD "]], type = 'dirichlet', value = 0 },\n"
                         "                 { on = 'rest', type = 'dirichlet', value = 0 } },\n"
                         "  monitors = { { type = 'fields', name = 'u' } } }\n");
  setenv("ODD", ODD, 1);
  const int code = test_shell(&output,
                              "kerf=$PWD/build/bin/kerf && cd %s && awk '/wall/ { $3 = \"\\\"\" "
                              "ENVIRON[\"ODD\"] \"\\\"\" } 1' "
                              "two.msh >\"$ODD.msh\" && $kerf run \"$ODD.lua\" --target cpu -n 2",
                              test_path(""));
  ASSERT_STATUS(code, 0, output);
  ck_assert_int_eq(test_count_files(test_path(""), "ran"), 0);
  const char *report = test_read(test_path(ODD ".out/report.html"));
  ASSERT_CONTAINS(report, "&lt;b&gt;&amp;$(touch ran)`touch ran`;%s%n*,");
  ck_assert_ptr_null(strstr(report, "<b>&"));
  const char *summary = test_read(test_path(ODD ".out/summary.json"));
  ck_assert_str_eq(test_json_text(summary, "case.boundaries[0].on"), ODD);
  ck_assert_ptr_null(strstr(test_read(test_path(ODD ".out/u.pvtu")), "touch"));
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("typed cases");
  TCase *tests = test_case(suite, "typed");
  tcase_add_loop_test(tests, another_way_of_saving_gives_the_same_result, 0, KERF_COUNT(harmless));
  tcase_add_loop_test(tests, a_slip_is_named, 0, KERF_COUNT(slips));
  tcase_add_test(tests, odd_names_stay_text);
  return suite;
}
