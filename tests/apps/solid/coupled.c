#include "tests/apps/solid/coupled.h"

#include <stdarg.h>
#include <stdio.h>

void run_case(const char *file, const char *words, ...) {
  char line[1024];
  va_list arguments;
  va_start(arguments, words);
  const int length = vsnprintf(line, sizeof line, words, arguments);
  va_end(arguments);
  ck_assert_int_lt(length, sizeof line);
  assert_kerf(0, "run", file, settings(line));
}

void expect_close(double value, double exact, double bound, const char *name) {
  expect_below(fabs(value / exact - 1), bound, "%s, %.7g against %.7g", name, value, exact);
}
