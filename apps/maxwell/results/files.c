/* The names of a run's files, and which of an earlier run's it keeps. */
#include "apps/maxwell/results/spectra.h"

#include <inttypes.h>
#include <kerf/checkpoint.h>
#include <stdlib.h>
#include <string.h>

static const char energy_name[] = "energy.csv", digits[] = "0123456789";

enum { FRAME_DIGITS = 6 };

static const char *extension(const maxwell_monitor *monitor) {
  return maxwell_has_frames(monitor) ? ".pvd" : ".csv";
}

/* The frame that NAME_FRAME.vtu, NAME_FRAME.pvtu or NAME_FRAME.RANK.vtu belongs to, or -1. */
static int64_t frame_of(const maxwell_monitor *monitor, const char *name) {
  const size_t length = strlen(monitor->name);
  if (!maxwell_has_frames(monitor) || strncmp(name, monitor->name, length) != 0 ||
      name[length] != '_' || strspn(name + length + 1, digits) < FRAME_DIGITS)
    return -1;
  char *rest;
  const int64_t frame = strtoll(name + length + 1, &rest, 10);
  return record_is_grid_ending(rest) ? frame : -1;
}

static bool is_checkpoint(const char *name) {
  return strcmp(name, RECORD_CHECKPOINT) == 0 || strcmp(name, RECORD_PREVIOUS_CHECKPOINT) == 0;
}

static bool is_result(const void *context, const char *name) {
  const maxwell_case *spec = context;
  for (const maxwell_monitor *m = spec->monitors; m < spec->monitors + spec->monitor_count; m++)
    if (frame_of(m, name) >= 0 || (strncmp(name, m->name, strlen(m->name)) == 0 &&
                                   strcmp(name + strlen(m->name), extension(m)) == 0))
      return true;
  return strcmp(name, energy_name) == 0 || record_is_common(&spec->parallel, name);
}

static bool is_wanted(const void *context, const char *name) {
  return is_result(context, name) || is_checkpoint(name);
}

kerf_status maxwell_results_check(const char *folder, const maxwell_case *spec, problem_start start,
                                  bool *resumes, kerf_error *error) {
  char path[PATH_MAX];
  if (start == PROBLEM_RESTART)
    kerf_output_await(folder);
  const bool saved = record_has_checkpoint(folder, path);
  *resumes = saved && start == PROBLEM_RESTART;
  KERF_TRY(kerf_output_check(folder, *resumes ? is_result : is_wanted, spec, error));
  if (saved && start == PROBLEM_FRESH && !record_has_finished(folder))
    return KERF_REFUSE(error,
                       "%s is the checkpoint of a run that did not finish; resume it with "
                       "--restart, replace it with --overwrite, or name another folder with -o",
                       path);
  return KERF_OK;
}

/* The checkpoints, and the frames from before the one that is resumed. */
static bool is_kept(const void *context, const char *name) {
  const maxwell_results *results = context;
  for (int m = 0; m < results->spec->monitor_count; m++) {
    const int64_t frame = frame_of(&results->spec->monitors[m], name);
    if (frame >= 0 && frame < results->recorders[m].journalled)
      return true;
  }
  return is_checkpoint(name);
}

static kerf_status open_recorder(maxwell_results *results, maxwell_recorder *recorder,
                                 kerf_error *error) {
  const maxwell_monitor *monitor = recorder->spec;
  KERF_FORMAT(&results->pool, recorder->file, error, "%s%s", monitor->name, extension(monitor));
  KERF_TRY(kerf_output_claim(results->record.output, recorder->file, &recorder->path, error));
  if (maxwell_has_frames(monitor)) {
    recorder->collection.path = recorder->path;
    return KERF_OK;
  }
  const char *heading = monitor->frequency_count ? maxwell_spectrum_heading(results, monitor)
                        : monitor->type == MAXWELL_PROBE
                            ? "time_s,Ex,Ey,Ez,Hx,Hy,Hz"
                            : "frequency_hz,q,amplitude,error,q_scheme,q_physical,q_estimated";
  return kerf_csv_open(&recorder->csv, recorder->path, heading, error);
}

static kerf_status take_folder(maxwell_results *results, kerf_error *error) {
  const char *path = NULL;
  if (results->run->resumed) {
    KERF_TRY(maxwell_journal_count(results, error));
    KERF_TRY(kerf_output_resume(results->record.folder, is_kept, results, &results->record.output,
                                error));
  } else {
    KERF_TRY(kerf_output_open(results->record.folder, is_wanted, results->spec,
                              &results->record.output, error));
    KERF_TRY(kerf_journal_open(results->record.folder, &results->run->journal, error));
  }
  KERF_TRY(kerf_output_claim(results->record.output, RECORD_CHECKPOINT, &path, error));
  return kerf_output_claim(results->record.output, RECORD_PREVIOUS_CHECKPOINT, &path, error);
}

kerf_status maxwell_files_open(maxwell_results *results, kerf_error *error) {
  const char *energy_path;
  const char *heading = maxwell_results_are_plane(results)
                            ? "time_s,energy_j_per_m,electric_j_per_m,magnetic_j_per_m"
                            : "time_s,energy_j,electric_j,magnetic_j";
  KERF_TRY(take_folder(results, error));
  KERF_TRY(record_claim_pages(&results->record, error));
  KERF_TRY(kerf_output_claim(results->record.output, energy_name, &energy_path, error));
  KERF_TRY(kerf_csv_open(&results->energy_csv, energy_path, heading, error));
  for (int m = 0; m < results->spec->monitor_count; m++)
    KERF_TRY(open_recorder(results, &results->recorders[m], error));
  return results->run->resumed ? maxwell_journal_replay(results, error) : KERF_OK;
}

kerf_status maxwell_files_frame(kerf_pool *pool, const maxwell_recorder *recorder,
                                const char **stem, kerf_error *error) {
  KERF_FORMAT(pool, *stem, error, "%s_%0*" PRId64, recorder->spec->name, FRAME_DIGITS,
              recorder->count);
  return KERF_OK;
}
