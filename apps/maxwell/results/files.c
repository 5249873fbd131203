/* The names of a run's files. */
#include "apps/maxwell/results/state.h"

#include <inttypes.h>
#include <string.h>

static const char summary_name[] = "summary.json", report_name[] = "report.html",
                  energy_name[] = "energy.csv";

enum { FRAME_DIGITS = 6 };

static const char *extension(const maxwell_monitor *monitor) {
  return monitor->type == MAXWELL_FIELDS ? ".pvd" : ".csv";
}

static bool is_monitor_file(const maxwell_monitor *monitor, const char *name) {
  const size_t length = strlen(monitor->name);
  if (strncmp(name, monitor->name, length) != 0)
    return false;
  const char *rest = name + length;
  if (monitor->type != MAXWELL_FIELDS || *rest != '_')
    return strcmp(rest, extension(monitor)) == 0;
  const size_t digits = strspn(rest + 1, "0123456789");
  return digits >= FRAME_DIGITS && strcmp(rest + 1 + digits, ".vtu") == 0;
}

static bool is_wanted(const void *context, const char *name) {
  const maxwell_case *spec = context;
  for (int m = 0; m < spec->monitor_count; m++)
    if (is_monitor_file(&spec->monitors[m], name))
      return true;
  return strcmp(name, summary_name) == 0 || strcmp(name, report_name) == 0 ||
         strcmp(name, energy_name) == 0;
}

kerf_status maxwell_results_check(const char *folder, const maxwell_case *spec, kerf_error *error) {
  return kerf_output_check(folder, is_wanted, spec, error);
}

static kerf_status open_recorder(maxwell_results *results, maxwell_recorder *recorder,
                                 kerf_error *error) {
  const maxwell_monitor *monitor = recorder->spec;
  KERF_FORMAT(&results->pool, recorder->file, error, "%s%s", monitor->name, extension(monitor));
  KERF_TRY(kerf_output_claim(results->output, recorder->file, &recorder->path, error));
  if (monitor->type == MAXWELL_FIELDS) {
    recorder->collection.path = recorder->path;
    return KERF_OK;
  }
  const char *heading = monitor->type == MAXWELL_PROBE ? "time_s,Ex,Ey,Ez,Hx,Hy,Hz"
                                                       : "frequency_hz,q,amplitude,error";
  return kerf_csv_open(&recorder->csv, recorder->path, heading, error);
}

kerf_status maxwell_files_open(maxwell_results *results, kerf_error *error) {
  const char *energy_path;
  KERF_TRY(kerf_output_open(results->folder, is_wanted, results->spec, &results->output, error));
  if (!kerf_output_is_locked(results->output))
    kerf_text_print(
        &results->model->warnings,
        "the file system of the output folder has no locks, so kerf cannot tell whether "
        "another run is using it; give each run its own folder with -o\n");
  KERF_TRY(kerf_output_claim(results->output, summary_name, &results->summary_path, error));
  KERF_TRY(kerf_output_claim(results->output, report_name, &results->report_path, error));
  KERF_TRY(kerf_output_claim(results->output, energy_name, &energy_path, error));
  KERF_TRY(kerf_csv_open(&results->energy_csv, energy_path, "time_s,energy_j,electric_j,magnetic_j",
                         error));
  for (int m = 0; m < results->spec->monitor_count; m++)
    KERF_TRY(open_recorder(results, &results->recorders[m], error));
  return KERF_OK;
}

kerf_status maxwell_files_claim_frame(maxwell_results *results, const maxwell_recorder *recorder,
                                      const char **name, const char **path, kerf_error *error) {
  KERF_FORMAT(&results->pool, *name, error, "%s_%0*" PRId64 ".vtu", recorder->spec->name,
              FRAME_DIGITS, recorder->count);
  return kerf_output_claim(results->output, *name, path, error);
}
