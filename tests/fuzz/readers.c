/* The readers of text take a changed sample, or refuse it in words. They do nothing else. */
#include "apps/problem/problem.h"
#include "generator/build/winners.h"
#include "tests/fuzz/mutate.h"
#include "tests/generator/script.h"

#include <glob.h>
#include <math.h>

static kerf_error error;
static glob_t examples;

static bool is_taken(kerf_status status, unsigned seed, const char *text) {
  if (status != KERF_OK && (status != KERF_BAD_INPUT || !error.message[0]))
    ck_abort_msg("seed %u: status %d, \"%.500s\", for: %.2500s", seed, status, error.message, text);
  error.message[0] = '\0';
  return status == KERF_OK;
}

/* Changes to comments would be wasted. */
static const char *without_comments(const char *text) {
  const char *code = "";
  for (const char *comment; (comment = strstr(text, "--")); text = comment + strcspn(comment, "\n"))
    code = test_format("%s%.*s", code, (int)(comment - text), text);
  return test_format("%s%s", code, text);
}

START_TEST(a_changed_case_is_read_or_refused) {
  static const char *const words[] = {"0",
                                      "-1",
                                      "0.5",
                                      "1e308",
                                      "1e-320",
                                      "0/0",
                                      "1/0",
                                      "2^31",
                                      "2^63",
                                      "1000000",
                                      "nil",
                                      "true",
                                      "false",
                                      "{}",
                                      "{ {} }",
                                      "{ 1 }",
                                      "{ 0, 0, 0 }",
                                      "{ 'a', 'b' }",
                                      "{ re = 1 }",
                                      "{ from = 1, to = 0, count = 1 }",
                                      "''",
                                      "'rest'",
                                      "'%s%n'",
                                      "math.sin",
                                      "('x'):rep(5000)",
                                      "print",
                                      "error",
                                      "{ a = {} }",
                                      "{ 1, 2, 3, 4 }",
                                      "function() end",
                                      NULL};
  const char *path = examples.gl_pathv[_i], *sample = without_comments(test_read(path));
  unsigned taken = 0;
  for (unsigned seed = 0; seed < fuzz_seeds(40); seed++) {
    kerf_text text = fuzz_mutate(sample, words, seed);
    case_file *file = NULL;
    problem_case posed = {0};
    kerf_status status = case_open(path, kerf_text_string(&text), NULL, &file, &error);
    if (status == KERF_OK)
      status = problem_read(file, &posed, &error);
    taken += is_taken(status, seed, kerf_text_string(&text));
    case_close(file);
    kerf_text_release(&text);
  }
  ck_assert_msg(taken > 0 && taken < fuzz_seeds(40), "%s: %u were taken", path, taken);
}
END_TEST

START_TEST(a_changed_tuning_database_is_read_or_refused) {
  static const char *const words[] = {"|", " | ", "\n", "\r\n", "#",     "end", "=",
                                      " ", "-1",  "2",  "nan",  "1e999", "%s",  NULL};
  const char *sample = test_read("generator/build/winners.txt");
  unsigned taken = 0;
  for (unsigned seed = 0; seed < fuzz_seeds(2000); seed++) {
    kerf_text text = fuzz_mutate(sample, words, seed);
    kerf_pool pool = {0};
    kerf_winner *winners = NULL;
    const kerf_status status = kerf_winners_parse(&pool, kerf_text_string(&text), &winners, &error);
    taken += is_taken(status, seed, kerf_text_string(&text));
    ck_assert(status == KERF_OK || !winners);
    for (const kerf_winner *winner = winners; winner; winner = winner->next)
      ck_assert_msg(*winner->target && *winner->kernel && isfinite(winner->speed_up), "seed %u",
                    seed);
    kerf_pool_release(&pool);
    kerf_text_release(&text);
  }
  ck_assert(taken > 0 && taken < fuzz_seeds(2000));
}
END_TEST

/* All go through one Lua state, which gives the messages that lack their place. */
START_TEST(a_changed_template_renders_or_names_its_line) {
  static const char *const words[] = {"${", "}",  "{",  "\n% ", "\n",  "%",   "$",  "\"", "'",
                                      "\\", "\r", "--", "[[",   "end", "nil", "\t", NULL};
  static const char sample[] =
      "% for i = 1, n do\n  f(${i}, \"%d\\n\", ${('%d'):format(i)});\n"
      "  % if i > 1 then\n  ${lines}\n  % else\n{ ${#{ 1 }} }\n% end\n% end\n";
  kerf_text script = {0};
  kerf_text_print(&script, "local lost, rendered = {}, 0\nfor _, text in ipairs {");
  for (unsigned seed = 0; seed < fuzz_seeds(300); seed++) {
    kerf_text text = fuzz_mutate(sample, words, seed);
    kerf_text_print(&script, "[==[%s]==],", kerf_text_string(&text));
    kerf_text_release(&text);
  }
  kerf_text_print(&script, "%s",
                  "} do\nlocal ok, message = pcall(function()\n"
                  "local render = template(text) return (render { n = 2, lines = { 'a;' } }) end)\n"
                  "if ok then rendered = rendered + 1 elseif not message:find('^[%a.]+:%d+: ') "
                  "then lost[#lost + 1] = message .. ' for ' .. text end end\n"
                  "return lost[1] or rendered > 0 and 'all placed'");
  const char *result = script_result(kerf_text_string(&script));
  kerf_text_release(&script);
  ck_assert_msg(strcmp(result, "all placed") == 0, "%.2000s", result);
}
END_TEST

Suite *test_suite(void) {
  Suite *suite = suite_create("fuzzed readers");
  TCase *tests = test_case(suite, "readers");
  glob("apps/*/examples/*.lua", GLOB_NOCHECK, NULL, &examples);
  tcase_add_loop_test(tests, a_changed_case_is_read_or_refused, 0, (int)examples.gl_pathc);
  tcase_add_test(tests, a_changed_tuning_database_is_read_or_refused);
  tcase_add_test(tests, a_changed_template_renders_or_names_its_line);
  return suite;
}
