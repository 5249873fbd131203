#include "tests/apps/helmholtz/runs.h"

#include "tests/apps/kerf/sample.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum { LINE_LIMIT = 8000 };

#define PRINT_LINE(line, format)                                                                   \
  do {                                                                                             \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    ck_assert_int_lt(vsnprintf(line, LINE_LIMIT, format, arguments), LINE_LIMIT);                  \
    va_end(arguments);                                                                             \
  } while (0)

static char root[PATH_MAX];

void runs_set_up(void) {
  const char *output = NULL;
  if (!*root)
    ck_assert_ptr_nonnull(getcwd(root, sizeof root));
  ASSERT_STATUS(
      test_shell(&output, "cd '%s' && cp apps/helmholtz/examples/* tests/apps/helmholtz/*.geo '%s'",
                 root, test_path("")),
      0, output);
  ck_assert_int_eq(chdir(test_path("")), 0);
}

const char *runs_root(void) {
  return root;
}

const char *runs_kerf(int expected, const char *format, ...) {
  char line[LINE_LIMIT];
  const char *output = NULL;
  PRINT_LINE(line, format);
  const int status = test_shell(&output, "'%s/build/bin/kerf' %s", root, line);
  ck_assert_msg(status == expected, "kerf %.500s: exit status %d, not %d: %.1500s", line, status,
                expected, output);
  return output;
}

const char *runs_solve(const char *format, ...) {
  char line[LINE_LIMIT];
  PRINT_LINE(line, format);
  runs_kerf(0, "run -o out %s%s", line, strstr(line, "--target") ? "" : " --target cpu");
  return test_read("out/summary.json");
}

double complex runs_complex(const char *summary, const char *format, ...) {
  char path[LINE_LIMIT];
  PRINT_LINE(path, format);
  return test_json_number(summary, test_format("%s.re", path)) +
         I * test_json_number(summary, test_format("%s.im", path));
}
