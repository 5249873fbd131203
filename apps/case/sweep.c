/* Lists of frequencies, wavelengths and angles. */
#include "apps/case/monitors.h"

enum { SWEEP_LIMIT = 100000 };

static kerf_status read_steps(case_value *sweep, case_range range, double **values, int *count,
                              kerf_error *error) {
  double from = 0, to = 0;
  int64_t total = 0;
  KERF_TRY(case_keys(sweep, "from to count", "", error));
  KERF_TRY(case_number(sweep, "from", range, CASE_REQUIRED, &from, error));
  KERF_TRY(case_number(sweep, "to", range, CASE_REQUIRED, &to, error));
  KERF_TRY(
      case_integer(sweep, "count", from == to ? 1 : 2, SWEEP_LIMIT, CASE_REQUIRED, &total, error));
  KERF_TAKE(case_pool(sweep->file), *values, total, error);
  *count = (int)total;
  for (int i = 0; i < *count; i++)
    (*values)[i] = i == *count - 1 ? to : from + (to - from) * i / (*count - 1);
  return KERF_OK;
}

kerf_status case_sweep(case_value *table, const char *key, case_range range, double **values,
                       int *count, kerf_error *error) {
  static const char forms[] = "a list of numbers, or { from = ..., to = ..., count = ... }";
  case_value *sweep = case_find(table, key);
  if (!sweep)
    return CASE_REFUSE(table, key, error, "is missing; give %s", forms);
  if (sweep->type != CASE_NUMBER && (sweep->type != CASE_TABLE || !sweep->first))
    return CASE_REFUSE(sweep, NULL, error, "is %s, but must be %s", case_describe(sweep).text,
                       forms);
  if (sweep->type == CASE_TABLE && sweep->item_count == 0)
    return read_steps(sweep, range, values, count, error);
  *count = sweep->type == CASE_NUMBER ? 1 : sweep->item_count;
  KERF_TAKE(case_pool(table->file), *values, *count, error);
  return sweep->type == CASE_NUMBER ? case_number(table, key, range, CASE_REQUIRED, *values, error)
                                    : case_numbers(table, key, *count, range, NULL, *values, error);
}
