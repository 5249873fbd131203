/* The names of a Helmholtz run's files. */
#include "apps/helmholtz/results.h"

#include <stdio.h>
#include <string.h>

case_phrase helmholtz_stem(const char *name, int index, int count) {
  case_phrase stem;
  snprintf(stem.text, sizeof stem.text, count > 1 ? "%s_%04d" : "%s", name, index + 1);
  return stem;
}

/* What follows the stem of one of `count` files, or "" if the name has no such stem. */
static const char *ending_of(const char *name, const char *base, int count) {
  const size_t length = strlen(base);
  if (strncmp(name, base, length) != 0)
    return "";
  name += length;
  if (count == 1)
    return name;
  return *name == '_' ? name + 1 + strspn(name + 1, "0123456789") : "";
}

bool helmholtz_is_result(const void *context, const char *name) {
  const helmholtz_case *spec = context;
  const int solves = helmholtz_solve_count(spec);
  for (const helmholtz_monitor *m = spec->monitors; m < spec->monitors + spec->monitor_count; m++) {
    const char *ending = ending_of(name, m->name, 1);
    if (m->type == HELMHOLTZ_FIELDS ? record_is_grid_ending(ending_of(name, m->name, solves)) ||
                                          (solves > 1 && strcmp(ending, ".pvd") == 0)
                                    : strcmp(ending, ".csv") == 0)
      return true;
  }
  return record_is_common(&spec->parallel, name) ||
         (spec->solver.exports &&
          strcmp(ending_of(name, HELMHOLTZ_MATRIX, helmholtz_matrix_count(spec)), ".mtx") == 0);
}
