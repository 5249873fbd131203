#include "tests/apps/poisson/runs.h"

#include <stdlib.h>

const char *output;

void assert_kerf(int expected, const char *command, const char *file, const char *words) {
  const char *target = getenv("KERF_TEST_TARGET") ? getenv("KERF_TEST_TARGET") : "cpu";
  const char *line =
      test_format("build/bin/kerf %s '%s' %s %s %s", command, file, words,
                  strstr(words, "--target") ? "" : test_format("--target %s", target),
                  strcmp(command, "run") == 0 ? test_format("-o '%s'", test_path("out")) : "");
  const int status = test_run((const char *const[]){"sh", "-c", line, NULL}, &output);
  ck_assert_msg(status == expected, "%s: status %d: %.2000s", words, status, output);
}

double number(const char *key) {
  return test_json_number(test_read(test_path("out/summary.json")), key);
}

test_series column_of(const char *name, const char *heading) {
  return test_csv_column(test_path(test_format("out/%s.csv", name)), heading);
}

const char *settings(const char *words) {
  const char *line = "";
  for (int length = 0; *(words += strspn(words, " ")); words += length) {
    length = (int)strcspn(words, " ");
    line =
        test_format("%s %s%.*s", line, memchr(words, '=', length) ? "--set " : "", length, words);
  }
  return line;
}
