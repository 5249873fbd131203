#include "tests/apps/solid/solving.h"

#include <stdarg.h>
#include <stdio.h>

void solve_solid(const char *keys, ...) {
  char text[4096];
  va_list arguments;
  va_start(arguments, keys);
  const int length = vsnprintf(text, sizeof text, keys, arguments);
  va_end(arguments);
  ck_assert_int_lt(length, sizeof text);
  const char *whole = test_format("local case = { problem = 'solid', %s }\n"
                                  "case.order = case.order or 2\n"
                                  "case.mesh = case.mesh or { box = { cells = { 1, 1, 1 } } }\n"
                                  "return case\n",
                                  text);
  assert_kerf(0, "run", test_write("case.lua", whole), "");
}

void solve_example(const char *name, const char *changes) {
  assert_kerf(0, "run", test_format(EXAMPLES "%s.lua", name), settings(changes));
}

void expect_near(double value, double exact, double bound, const char *name) {
  expect_below(fabs(value / exact - 1), bound, "%s: %.10g for %.10g", name, value, exact);
}
