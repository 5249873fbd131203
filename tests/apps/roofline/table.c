#include "tests/apps/roofline/table.h"

#include "tests/support/support.h"

#include <stdlib.h>

static const char *after(const char *text, char separator, int count) {
  for (; count > 0; count--, text++) {
    text = strchr(text, separator);
    ck_assert_ptr_nonnull(text);
  }
  return text;
}

static const char *cell(const char *line, int index) {
  const char *start = after(line, ',', index);
  return test_format("%.*s", (int)strcspn(start, ",\n"), start);
}

const char *table_text(const char *csv, int row, const char *column) {
  int index = 0;
  while (strcmp(cell(csv, index), column) != 0)
    index++;
  return cell(after(csv, '\n', row + 1), index);
}

double table_number(const char *csv, int row, const char *column) {
  const char *text = table_text(csv, row, column);
  char *end = NULL;
  const double number = strtod(text, &end);
  ck_assert_msg(end != text && !*end, "%s of row %d is \"%s\"", column, row, text);
  return number;
}

int count_of(const char *text, const char *part) {
  int count = 0;
  for (; (text = strstr(text, part)); text++)
    count++;
  return count;
}
