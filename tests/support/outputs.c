#include "tests/support/outputs.h"

#include "tests/support/support.h"

#include <math.h>
#include <stdlib.h>

static kerf_pool columns;

static const char *skip_space(const char *at) {
  return at + strspn(at, " \t\r\n");
}

static const char *skip_string(const char *at) {
  for (at++; *at && *at != '"'; at++)
    at += at[0] == '\\' && at[1];
  ck_assert_msg(*at == '"', "a JSON string does not end");
  return at + 1;
}

static const char *skip_value(const char *at) {
  if (!strchr("\"[{", *at))
    return at + strcspn(at, ",]} \t\r\n");
  int depth = 0;
  do {
    if (!*at)
      ck_abort_msg("the JSON ends early");
    depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
    at = *at == '"' ? skip_string(at) : at + 1;
  } while (depth > 0);
  return at;
}

/* An item of an array, or a member of an object. value is NULL past the last. */
typedef struct {
  const char *key, *value;
} entry;

/* The entry after the bracket or comma at `at`. */
static entry entry_after(const char *at) {
  if (!*at || !strchr("[{,", *at))
    return (entry){0};
  at = skip_space(at + 1);
  if (*at == ']' || *at == '}')
    return (entry){0};
  const char *colon = *at == '"' ? skip_space(skip_string(at)) : at;
  return *colon == ':' ? (entry){at + 1, skip_space(colon + 1)} : (entry){NULL, at};
}

static entry next_entry(entry last) {
  return entry_after(skip_space(skip_value(last.value)));
}

static bool has_key(entry member, const char *key, size_t length) {
  return member.key && strncmp(member.key, key, length) == 0 && member.key[length] == '"';
}

static const char *find(const char *json, const char *path) {
  const char *at = skip_space(json);
  while (at && *path) {
    path += *path == '.';
    const size_t length = 1 + strcspn(path + 1, ".[");
    long index = *path == '[' ? strtol(path + 1, NULL, 10) : -1;
    entry child = entry_after(at);
    while (child.value && index-- != 0 && !has_key(child, path, length))
      child = next_entry(child);
    at = child.value;
    path += length;
  }
  return at;
}

static const char *require(const char *json, const char *path) {
  const char *at = find(json, path);
  ck_assert_msg(at != NULL, "no %s in: %.2000s", path, json);
  return at;
}

bool test_json_has(const char *json, const char *path) {
  return find(json, path) != NULL;
}

double test_json_number(const char *json, const char *path) {
  const char *at = require(json, path);
  if (strncmp(at, "null", 4) == 0)
    return NAN;
  char *end = NULL;
  const double value = strtod(at, &end);
  ck_assert_msg(end > at && end == skip_value(at), "%s is not a number: %.80s", path, at);
  return value;
}

const char *test_json_text(const char *json, const char *path) {
  const char *at = require(json, path);
  const int quotes = *at == '"';
  return test_format("%.*s", (int)(skip_value(at) - at) - 2 * quotes, at + quotes);
}

int test_json_count(const char *json, const char *path) {
  const char *at = require(json, path);
  ck_assert_msg(*at == '[' || *at == '{', "%s is not an array or object: %.80s", path, at);
  int count = 0;
  for (entry child = entry_after(at); child.value; child = next_entry(child))
    count++;
  return count;
}

/* The first character of a value, but one for all numbers and one for both booleans. */
static int type_of(const char *value) {
  return strchr("\"[{n", *value) ? *value : strchr("tf", *value) ? 't' : '0';
}

static void compare_types(const char *json, const char *path, const char *earlier) {
  const char *now = require(json, path);
  ck_assert_msg(type_of(now) == type_of(earlier), "%s was %.40s, and is %.40s", path, earlier, now);
  int index = 0;
  for (entry child = entry_after(earlier); child.value; child = next_entry(child), index++)
    compare_types(json,
                  child.key ? test_format("%s.%.*s", path, (int)strcspn(child.key, "\""), child.key)
                            : test_format("%s[%d]", path, index),
                  child.value);
}

void test_json_extends(const char *json, const char *earlier) {
  compare_types(json, "", skip_space(earlier));
}

/* NULL after the last cell of a line. */
static const char *next_cell(const char *cell) {
  cell += strcspn(cell, ",\n");
  return *cell == ',' ? cell + 1 : NULL;
}

static const char *next_line(const char *line) {
  const char *end = strchr(line, '\n');
  return end && end[1] ? end + 1 : NULL;
}

static int column_of(const char *header, const char *name) {
  int column = 0;
  for (const char *cell = header; cell; cell = next_cell(cell), column++)
    if (strcspn(cell, ",\n") == strlen(name) && strncmp(cell, name, strlen(name)) == 0)
      return column;
  ck_abort_msg("no column %s in: %.200s", name, header);
  return -1;
}

static double read_cell(const char *line, int column) {
  const char *cell = line;
  for (int i = 0; cell && i < column; i++)
    cell = next_cell(cell);
  char *end = NULL;
  const double value = cell ? strtod(cell, &end) : NAN;
  if (end == cell || end != cell + strcspn(cell, ",\n"))
    ck_abort_msg("no number in column %d of: %.200s", column + 1, line);
  return value;
}

test_series test_csv_column(const char *path, const char *name) {
  const char *header = test_read(path);
  const int column = column_of(header, name);
  int count = 0;
  for (const char *line = next_line(header); line; line = next_line(line))
    count++;
  kerf_error error;
  double *values = kerf_pool_take(&columns, count, sizeof *values, &error);
  ck_assert_ptr_nonnull(values);
  int row = 0;
  for (const char *line = next_line(header); line; line = next_line(line))
    values[row++] = read_cell(line, column);
  return (test_series){count, values};
}
