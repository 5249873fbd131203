#include "apps/case/running.h"

#include "apps/case/keys.h"

enum { TIMELINE_LIMIT = 1000 };

/* The words are in the order of their enumerations. */
kerf_status case_parallel_read(case_file *file, case_parallel *parallel, kerf_error *error) {
  case_value *table = NULL;
  int exchange = 0, staging = 0, executor = 0;
  KERF_TRY(case_table(case_root(file), "parallel", NULL, &table, error));
  KERF_TRY(
      case_keys(table, "exchange staging executor seed loopback graphviz timeline", "", error));
  KERF_TRY(case_choice(table, "exchange", "overlap nonblocking blocking", "", "overlap", &exchange,
                       error));
  KERF_TRY(case_choice(table, "staging", "auto pinned direct", "", "auto", &staging, error));
  KERF_TRY(case_choice(table, "executor", "graph streams in_order random", "", "graph", &executor,
                       error));
  *parallel = (case_parallel){.exchange = (kerf_exchange)exchange,
                              .staging = (kerf_staging)staging,
                              .executor = (kerf_executor)executor};
  KERF_TRY(case_integer(table, "seed", 0, INT32_MAX, 0, &parallel->seed, error));
  KERF_TRY(case_flag(table, "loopback", false, &parallel->loopback, error));
  KERF_TRY(case_flag(table, "graphviz", false, &parallel->graphviz, error));
  return case_integer(table, "timeline", 0, TIMELINE_LIMIT, 0, &parallel->timeline_steps, error);
}

kerf_status case_checkpoint_read(case_file *file, case_checkpoint *checkpoint, kerf_error *error) {
  case_value *table = NULL;
  *checkpoint = (case_checkpoint){0};
  KERF_TRY(case_table(case_root(file), "checkpoint", NULL, &table, error));
  KERF_TRY(case_keys(table, "every_steps every_wall_seconds", "", error));
  if (case_find(table, "every_steps"))
    KERF_TRY(case_integer(table, "every_steps", 1, INT64_C(1) << 50, CASE_REQUIRED,
                          &checkpoint->every_steps, error));
  if (case_find(table, "every_wall_seconds"))
    KERF_TRY(case_number(table, "every_wall_seconds", CASE_POSITIVE, CASE_REQUIRED,
                         &checkpoint->every_wall_seconds, error));
  return KERF_OK;
}
