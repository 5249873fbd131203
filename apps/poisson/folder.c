/* The names of a Poisson run's files. */
#include "apps/poisson/results.h"

#include <string.h>

static bool is_wanted(const void *context, const char *name) {
  const poisson_case *spec = context;
  for (const poisson_monitor *m = spec->monitors; m < spec->monitors + spec->monitor_count; m++) {
    const size_t length = strlen(m->name);
    if (strncmp(name, m->name, length) == 0 &&
        (m->type == POISSON_FIELDS ? record_is_grid_ending(name + length)
                                   : strcmp(name + length, ".csv") == 0))
      return true;
  }
  return strcmp(name, POISSON_CONVERGENCE) == 0 || record_is_common(&spec->parallel, name);
}

kerf_status poisson_folder_check(const poisson_case *spec, const char *folder, problem_start start,
                                 kerf_error *error) {
  return record_check_folder(folder, is_wanted, spec, start, error);
}

kerf_status poisson_folder_open(poisson_run *run, kerf_error *error) {
  KERF_TRY(kerf_output_open(run->record.folder, is_wanted, run->spec, &run->record.output, error));
  return record_claim_pages(&run->record, error);
}
