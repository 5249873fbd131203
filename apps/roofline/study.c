/* The rows of a study, and the figures that follow from them. */
#include "apps/roofline/study.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The record is flat, and a quotation mark inside a string is escaped, so only a key can match. */
static kerf_status find_value(const char *line, const char *key, const char **value,
                              kerf_error *error) {
  char pattern[64];
  const int length = snprintf(pattern, sizeof pattern, "\"%s\":", key);
  const char *found = strstr(line, pattern);
  if (!found)
    return KERF_FAIL(error, "the bench program gave no \"%s\" in: %.1000s", key, line);
  *value = found + length + strspn(found + length, " ");
  return KERF_OK;
}

/* null gives NAN. */
static kerf_status read_number(const char *line, const char *key, double *number,
                               kerf_error *error) {
  const char *value = NULL;
  char *end = NULL;
  KERF_TRY(find_value(line, key, &value, error));
  *number = strtod(value, &end);
  *number = end == value ? NAN : *number;
  return KERF_OK;
}

/* null gives NULL. */
static kerf_status read_string(kerf_pool *pool, const char *line, const char *key,
                               const char **string, kerf_error *error) {
  const char *value = NULL;
  char *copy = NULL;
  *string = NULL;
  KERF_TRY(find_value(line, key, &value, error));
  if (*value++ != '"')
    return KERF_OK;
  KERF_TAKE(pool, copy, strlen(value) + 1, error);
  for (*string = copy; *value && *value != '"'; value++) {
    value += value[0] == '\\' && (value[1] == '"' || value[1] == '\\');
    *copy++ = *value;
  }
  return KERF_OK;
}

kerf_status roofline_read_row(kerf_pool *pool, const char *line, roofline_row *row,
                              kerf_error *error) {
  double order = 0;
  const struct {
    const char *key;
    double *number;
  } numbers[] = {{"order", &order},
                 {"dofs", &row->dofs},
                 {"seconds", &row->seconds},
                 {"useful_flops", &row->useful_flops},
                 {"executed_flops", &row->executed_flops},
                 {"compulsory_bytes", &row->bytes},
                 {"error", &row->deviation},
                 {"joules", &row->joules},
                 {"watts", &row->watts}};
  for (int i = 0; i < KERF_COUNT(numbers); i++)
    KERF_TRY(read_number(line, numbers[i].key, numbers[i].number, error));
  if (!(row->seconds > 0 && row->bytes > 0 && order >= 1))
    return KERF_FAIL(error, "the bench program gave no measurement in: %.1000s", line);
  row->order = (int)order;
  KERF_TRY(read_string(pool, line, "kernel", &row->kernel, error));
  KERF_TRY(read_string(pool, line, "schedule", &row->schedule, error));
  KERF_TRY(read_string(pool, line, "device", &row->device, error));
  KERF_TRY(read_string(pool, line, "meter", &row->meter, error));
  return read_string(pool, line, "no_energy_because", &row->no_energy, error);
}

roofline_row roofline_update(const roofline_row *triad, const roofline_row *fused) {
  const double scale = fused->dofs / triad->dofs;
  roofline_row update = *triad;
  update.kernel = "update";
  update.order = fused->order;
  update.dofs = fused->dofs;
  update.seconds *= scale;
  update.useful_flops *= scale;
  update.executed_flops *= scale;
  update.bytes *= scale;
  update.joules *= scale;
  return update;
}

double roofline_fraction(const roofline_study *study, const roofline_row *row) {
  const double peak = fmax(study->plain_peak, study->matrix_peak);
  return fmax(row->useful_flops / peak, row->bytes / roofline_bandwidth(study)) / row->seconds;
}

double roofline_separate_seconds(const roofline_row rows[ROOFLINE_PARTS]) {
  double seconds = 0;
  for (int part = 0; part < ROOFLINE_FUSED; part++)
    seconds += rows[part].seconds;
  return seconds;
}
