/* The Lua that a case may use, and --set. */
#include "tests/apps/case/fixture.h"

#include <stdio.h>
#include <unistd.h>

static const char *const true_preludes[] = {
    "assert(not (os or io or require or dofile or loadfile or debug or package or string.dump))",
    "assert(load('return math.max(1, 2)')() == 2)",
    "assert(load('return x', 'x', 't', { x = 5 })() == 5)",
    "assert(select(2, load('\\27Lua', 'x', 'b')):find('binary chunk'))",
    "assert(not load('return os')())",
    "local s = '' for k in pairs({ z = 1, a = 1, [10] = 1, m = 1, [2] = 1 }) do s = s .. k end "
    "assert(s == '210amz')",
    "local s = '' for k in next, { z = 1, a = 1, 5, m = 1 } do s = s .. k end assert(s == '1amz')",
    "local t, n = { a = 1, b = 2, c = 3 }, 0 for _, v in pairs(t) do t.b = nil n = n + v end "
    "assert(n == 4 and next({}) == nil)",
    "local t = {} for i = 1, 1001 do t[i] = i end "
    "table.sort(t, function(a, b) return a % 7 < b % 7 end) "
    "for i = 2, #t do assert(t[i - 1] % 7 * 2000 + t[i - 1] < t[i] % 7 * 2000 + t[i]) end",
    "local t = { 3, 1, 2 } table.sort(t) assert(table.concat(t) == '123')",
    "local a = math.random() math.randomseed() local b = math.random() math.randomseed(0) "
    "assert(a == b and a == math.random())",
    "width = 2 assert(width == 2)",
    "assert(setmetatable({}, { __index = { a = 1 } }).a == 1)",
    "\xEF\xBB\xBF-- a byte order mark",
    "#!/usr/bin/env kerf",
    "local a = 1\r\nlocal b = 2\r\n",
};

START_TEST(a_case_computes_repeatably_and_reaches_nothing_outside) {
  kerf_error error;
  maxwell_case spec;
  ASSERT_OK(fixture_read(fixture_text(true_preludes[_i]), NULL, &spec, &error));
  ck_assert_int_eq(spec.order, 4);
}

static const char *const bad_texts[][2] = {
    {"os.exit(0)", "cases/test.lua:1: attempt to index a nil value (global 'os'); a case has only"},
    {"\r\n\r\nrequire('x')", "cases/test.lua:3: attempt to call a nil value (global 'require'); a"},
    {"#!kerf\nerror('too wide')", "cases/test.lua:2: too wide"},
    {"error({})", "cases/test.lua: error() was given no message"},
    {"return { type = pec }", "test.lua:1: pec is not defined; give it a value first, or write "
                              "\"pec\" for text"},
    {"return { order = 2 * pi }", "pi is not defined; did you mean math.pi?"},
    {"", "cases/test.lua: returns nothing; end it with return {"},
    {"local case = { order = 2 }", "returns nothing"},
    {"return 3", "returns a number"},
    {"-- a cavity\n{ order = 2 }", "cases/test.lua: write `return` before the table"},
    {"local a = 1\n{ order = 2 }", "test.lua:2: unexpected symbol near '{'; is `return`"},
    {"return {\na = 1\nb = 2 }", "cases/test.lua:3: '}' expected"},
    {"return { problem = \xE2\x80\x9Cmaxwell\xE2\x80\x9D }", "look for a curly quote"},
    {"\033Lua", "is binary"},
    {"$MeshFormat\n4.1 0 8\n", "looks like a mesh"},
    {"\nwhile true do pcall(function() while true do end end) end",
     "test.lua:2: still running after 200 million instructions"},
    {"return ('x'):rep(1 << 30)", "out of memory: a case may use 512 MB"},
    {"setmetatable({}, { __gc = print })", "a case cannot use __gc"},
    {"for _ in pairs({ [{}] = 1, [{}] = 2 }) do end", "have no repeatable order"},
    {"local t = {} t.mesh = t return t", "does a table contain itself?"},
    {"return { sources = { {}, nil, {} } }", "sources: item 2 is nil, but more follow"},
    {"return { sources = { [0] = {} } }", "sources: has the key [0]; lists count from 1"},
    {"return { time = setmetatable({}, { __index = {} }) }", "time: inherits through a metatable"},
    {"return { problem = 'max\\0well' }", "problem: has a zero byte"},
    {"return {}", "cases/test.lua: problem: is missing; give \"maxwell\""},
    {"return { problme = 'maxwell' }", "problme: unknown key; did you mean problem?"},
    {"return { problem = 'fluid' }", "\"helmholtz\" or \"solid\""},
    {"return { problem = 'heat' }", "problem: is \"heat\", but must be \"maxwell\""},
    {"return param('N')", "param \"N\" has no default"},
    {"return param('a.b', 1)", "a name has only letters"},
};

START_TEST(bad_lua_is_refused_with_its_place) {
  fixture_refuses(bad_texts[_i][0], NULL, bad_texts[_i][1]);
}

START_TEST(a_name_is_found_again_among_very_many_monitors) {
  const char *text = test_format(
      "local case = (function() %s end)()\n"
      "for i = 1, 200000 do case.monitors[i] = { type = 'fields', name = 'f' .. i } end\n"
      "case.monitors[200000].name = 'F123456' return case",
      fixture_text(""));
  fixture_refuses(text, NULL, "monitors[200000].name: \"F123456\" is taken by monitors[123456];");
}

START_TEST(a_case_is_read_from_its_file) {
  kerf_error error;
  case_file *file = NULL;
  ASSERT_OK(case_open(test_write("a.lua", fixture_text("")), NULL, NULL, &file, &error));
  ck_assert_str_eq(case_problem(file), "maxwell");
  case_close(file);

  ck_assert_int_eq(case_open(test_path("b.lua"), NULL, NULL, &file, &error), KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, "b.lua: No such file");
  ck_assert_ptr_null(file);

  ASSERT_OK(kerf_file_write(test_path("b.lua"), "\xFF\xFEr\0e\0", 6, &error));
  ck_assert_int_eq(case_open(test_path("b.lua"), NULL, NULL, &file, &error), KERF_BAD_INPUT);
  ASSERT_CONTAINS(error.message, "saved as UTF-8");
}

START_TEST(print_goes_to_standard_error) {
  kerf_error error;
  maxwell_case spec;
  const int original = dup(STDERR_FILENO);
  ck_assert_ptr_nonnull(freopen(test_path("log"), "w", stderr));
  const kerf_status status = fixture_read(fixture_text("print('n', 2)"), NULL, &spec, &error);
  fflush(stderr);
  dup2(original, STDERR_FILENO);
  ASSERT_OK(status);
  ck_assert_str_eq(test_read(test_path("log")), "n\t2\n");
}

START_TEST(settings_change_params_and_paths_in_order) {
  const maxwell_case spec = fixture_case(
      SETTINGS("L=9", "L = 0x10", "order=2", "order=3", "materials[1].eps_r=2.5e0", "flux=centered",
               "precision='f32'", "sources[1].at[2]=-0.25", "sources[1].band={1e8, 3e8}",
               "monitors[2].type=fields", "monitors[2].name=2024-01", "monitors[1]=nil",
               "time.check_step=false"));
  ck_assert_double_eq(spec.mesh.size[0], 16);
  ck_assert_int_eq(spec.order, 3);
  ck_assert_double_eq(spec.materials[0].eps_r, 2.5);
  ck_assert(spec.centered && !spec.time.check_step);
  ck_assert_str_eq(spec.precision, "f32");
  ck_assert_double_eq(spec.sources[0].at[1], -0.25);
  ck_assert_double_eq(spec.sources[0].band[1], 3e8);
  ck_assert_int_eq(spec.monitor_count, 1);
  ck_assert_str_eq(spec.monitors[0].name, "2024-01");
}

START_TEST(a_param_hides_the_key_of_its_name) {
  kerf_error error;
  maxwell_case spec;
  ASSERT_OK(fixture_read(fixture_text("assert(param('order', 1) == 7)"), SETTINGS("order=7"), &spec,
                         &error));
  ck_assert_int_eq(spec.order, 4);
}

START_TEST(a_setting_displaces_the_alternative_to_its_key) {
  const maxwell_case spec = fixture_case(SETTINGS("time.steps=1e3", "mesh.file=a=b.h5"));
  ck_assert_int_eq(spec.time.steps, 1000);
  ck_assert_double_eq(spec.time.stop, 0);
  ck_assert_str_eq(spec.mesh.import.file, "cases/a=b.h5");
}

START_TEST(a_param_of_the_wrong_type_is_named) {
  fixture_refuses(fixture_text("param('lossy', true)"), SETTINGS("lossy=False"),
                  "--set lossy=False: param \"lossy\" must be true or false");
  fixture_refuses(fixture_text("local a = 2 * param('w', 1)"), SETTINGS("w=1,5"),
                  "--set w=1,5 does not give a number");
}

static const fixture_fault bad_settings[] = {
    {{"order"}, "--set order: write KEY=VALUE"},
    {{"=3"}, "\"\" is not a key"},
    {{"time..stop=1"}, "\"time..stop\" is not a key"},
    {{"materials[one].eps_r=1"}, "is not a key"},
    {{"materials[1]eps_r=1"}, "is not a key"},
    {{"materials[0].eps_r=2"}, "materials: has no item 0 for --set materials[0].eps_r=2; it has 1"},
    {{"materials[3].eps_r=2"}, "materials: has no item 3"},
    {{"materials.eps_r=2"}, "needs a position, as in materials[1]"},
    {{"order.x=2"}, "order: is 4, so --set order.x=2 finds nothing inside it"},
    {{"monitors[2]={type='probe'}", "monitors[1]=nil"}, "monitors[1].name: is missing"},
    {{"ordr=nil"}, "ordr: is not in the case"},
    {{"order=1+1"}, "order: is \"1+1\", but must be a whole number from 1 to 8 (from --set order"},
    {{"order="}, "order: is \"\", but must be"},
    {{"l=2"}, "l: unknown key; did you mean L? (from --set l=2)"},
    {{"radius=2"}, "and the case's params are L"},
};

START_TEST(a_bad_setting_is_refused) {
  fixture_refuses(fixture_text(""), bad_settings[_i].settings, bad_settings[_i].message);
}

Suite *test_suite(void) {
  Suite *suite = suite_create("case language");
  TCase *tests = test_case(suite, "sandbox");
  tcase_add_loop_test(tests, a_case_computes_repeatably_and_reaches_nothing_outside, 0,
                      KERF_COUNT(true_preludes));
  tcase_add_loop_test(tests, bad_lua_is_refused_with_its_place, 0, KERF_COUNT(bad_texts));
  tcase_add_test(tests, a_case_is_read_from_its_file);
  tcase_add_test(tests, print_goes_to_standard_error);
  tests = test_case(suite, "settings");
  tcase_add_test(tests, settings_change_params_and_paths_in_order);
  tcase_add_test(tests, a_param_hides_the_key_of_its_name);
  tcase_add_test(tests, a_setting_displaces_the_alternative_to_its_key);
  tcase_add_test(tests, a_param_of_the_wrong_type_is_named);
  tcase_add_loop_test(tests, a_bad_setting_is_refused, 0, KERF_COUNT(bad_settings));
  tests = test_case(suite, "long lists");
  tcase_set_timeout(tests, FIXTURE_LINEAR_SECONDS);
  tcase_add_test(tests, a_name_is_found_again_among_very_many_monitors);
  return suite;
}
