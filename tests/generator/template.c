/* The template engine, and the Lua state that it runs in. */
#include "tests/generator/script.h"

#include <stdlib.h>

/* The template's first line is the script's third. */
static const char *script_of(const char *text) {
  return test_format("local near, far = { n = 2, off = false }, { n = 9, off = true, lines = "
                     "{ 'a;', '', 'b;' } }\n"
                     "local render = template [==[\n%s]==]\n"
                     "return render(near, far)",
                     text);
}

static const struct {
  const char *text, *rendered;
} renderings[] = {
    {"x[${n + 1}] = ${('%d'):format(n)};\n", "x[3] = 2;"},
    {"% for i = 1, n do\n  f(${i});\n  % end\n", "  f(1);\n  f(2);"},
    {"% if off then\nfar\n% else\nnear\n% end\n", "near"},
    {"{\n  ${lines}\n}\n", "{\n  a;\n\n  b;\n}"},
    {"a\n  ${''}\n  ${{}}\n\nb\n", "a\n\nb"},
    {"${#{ 1, { 2 } }} {0}\n", "2 {0}"},
    {"asm(\"%0\\n\", i % 2, $1, '${'%1'}');\n", "asm(\"%0\\n\", i % 2, $1, '%1');"},
    {"${math.max(n, 1)}", "2"},
};

START_TEST(template_renders) {
  ck_assert_str_eq(script_result(script_of(renderings[_i].text)), renderings[_i].rendered);
}
END_TEST

static const struct {
  const char *text, *message;
} mistakes[] = {
    {"fine\n${missing}\n", "script.lua:4: the template has no value named missing"},
    {"\n\n% if missing then\n% end\n", "script.lua:5: the template has no value named missing"},
    {"${lines}\n${lines[7]}\n", "script.lua:4: a template cannot print a nil"},
    {"${off}\n", "script.lua:3: a template cannot print a boolean"},
    {"${{ 'a', false }}\n", "script.lua:3: a template cannot print a boolean"},
    {"fine\n${n.x}\n", "script.lua:4: attempt to index a number"},
    {"fine\n${n +}\n", "script.lua:4: unexpected symbol"},
    {"% for i = 1 do\n% end\n", "script.lua:3: ',' expected"},
    {"fine\n% if n then\nfine\n", "script.lua:5: 'end' expected (to close 'if' at line 4)"},
    {"% if off then\n${n} ${n;\n% end\n", "script.lua:4: a ${ is not closed on its line"},
};

START_TEST(mistake_names_the_file_and_line) {
  const char *message = script_error(script_of(mistakes[_i].text), KERF_FAILURE);
  const char *expected = mistakes[_i].message;
  ck_assert_msg(strncmp(message, expected, strlen(expected)) == 0, "%s", message);
}
END_TEST

START_TEST(line_in_an_embedded_file_is_the_line_on_disk) {
  static const char path[] = "templates/schedules/pieces/gpu.lua";
  const char *message =
      script_error("local config = { arguments = 'u', target = { shared_bytes = 0 } } "
                   "require('schedules.pieces.gpu').launcher(config, { shared_bytes = 0, "
                   "threads = 1 })",
                   KERF_FAILURE);
  ck_assert_msg(strncmp(message, path, strlen(path)) == 0, "%s", message);
  const char *line = test_read(path);
  for (long number = strtol(message + sizeof path, NULL, 10); number > 1; number--)
    line += strcspn(line, "\n") + 1;
  ASSERT_CONTAINS(test_format("%.*s", (int)strcspn(line, "\n"), line),
                  test_format("${%s}", strrchr(message, ' ') + 1));
}
END_TEST

START_TEST(embedded_files_are_the_files_on_disk) {
  const int count = (int)strtol(script_result("return #host.files"), NULL, 10);
  ck_assert_int_gt(count, 1);
  for (int i = 2; i <= count; i++) {
    const char *path = script_result(test_format("return host.files[%d].path", i));
    const char *text = script_result(test_format("return host.files[%d].text", i));
    ck_assert_msg(strcmp(text, test_read(path)) == 0, "%s differs", path);
  }
}
END_TEST

START_TEST(refusal_is_bad_input_without_a_place) {
  ck_assert_str_eq(script_error("host.refuse('use less')", KERF_BAD_INPUT), "use less");
}
END_TEST

START_TEST(modules_come_only_from_the_program) {
  test_write("local.lua", "return 1");
  setenv("LUA_PATH", test_path("?.lua"), 1);
  ASSERT_CONTAINS(script_error("require('local')", KERF_FAILURE), "module 'local' not found");
  ck_assert_str_eq(script_result("return io or os"), "nil");
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("templates");
  TCase *tests = test_case(suite, "template");
  tcase_add_loop_test(tests, template_renders, 0, KERF_COUNT(renderings));
  tcase_add_loop_test(tests, mistake_names_the_file_and_line, 0, KERF_COUNT(mistakes));
  tcase_add_test(tests, line_in_an_embedded_file_is_the_line_on_disk);
  tcase_add_test(tests, embedded_files_are_the_files_on_disk);
  tcase_add_test(tests, refusal_is_bad_input_without_a_place);
  tcase_add_test(tests, modules_come_only_from_the_program);
  return suite;
}
