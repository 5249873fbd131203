/* Reads the JSON and CSV that kerf writes. What is missing or malformed fails the test. */
#ifndef TESTS_OUTPUTS_H
#define TESTS_OUTPUTS_H

#include <stdbool.h>

/* json is the text itself, from test_read or test_run. A path reads "totals.l2_error" or
 * "results.modes[0].q", and "" is the whole. */
bool test_json_has(const char *json, const char *path);

/* NAN for null. */
double test_json_number(const char *json, const char *path);

/* The value as it is written, but a string without its quotes. */
const char *test_json_text(const char *json, const char *path);

/* The items of an array, or the members of an object. */
int test_json_count(const char *json, const char *path);

/* Fails unless json has every key and item of earlier, at any depth, with a value of the same type.
 */
void test_json_extends(const char *json, const char *earlier);

/* Its values last until the program ends. */
typedef struct {
  int count;
  const double *values;
} test_series;

/* The column of this name in the CSV file at path. */
test_series test_csv_column(const char *path, const char *name);

#endif
