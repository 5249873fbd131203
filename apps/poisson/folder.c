/* The names of a Poisson run's files. */
#include "apps/poisson/results.h"

#include <string.h>

const char *poisson_solutions_name(const poisson_case *spec) {
  static const char *const names[] = {NULL, "solutions.npy", "solutions.h5"};
  return names[spec->sides.output];
}

static bool is_of_sides(const poisson_case *spec, const char *name) {
  const char *solutions = poisson_solutions_name(spec);
  return (spec->sides.count > 0 && strcmp(name, POISSON_SIDES) == 0) ||
         (solutions && (strcmp(name, solutions) == 0 || strcmp(name, POISSON_PARTIAL) == 0)) ||
         (spec->sides.output == POISSON_TO_NPY && strcmp(name, POISSON_NODES) == 0);
}

bool poisson_is_result(const void *context, const char *name) {
  const poisson_case *spec = context;
  for (const poisson_monitor *m = spec->monitors; m < spec->monitors + spec->monitor_count; m++) {
    const size_t length = strlen(m->name);
    if (strncmp(name, m->name, length) == 0 &&
        (m->type == POISSON_FIELDS ? record_is_grid_ending(name + length)
                                   : strcmp(name + length, ".csv") == 0))
      return true;
  }
  return strcmp(name, POISSON_CONVERGENCE) == 0 || is_of_sides(spec, name) ||
         record_is_common(&spec->parallel, name);
}
