/* The names of a run's files, and which of an earlier run's it keeps. */
#include "apps/maxwell/results/network.h"

#include "apps/case/keys.h"

#include <inttypes.h>
#include <kerf/checkpoint.h>
#include <stdlib.h>
#include <string.h>

static const char *extension(const maxwell_monitor *monitor) {
  return maxwell_has_frames(monitor) ? ".pvd" : ".csv";
}

kerf_quantity maxwell_files_suffix(const maxwell_case *spec, int port) {
  kerf_quantity suffix = {""};
  if (port != maxwell_next_excited(spec, -1))
    snprintf(suffix.text, sizeof suffix.text, ".port%d", port + 1);
  return suffix;
}

/* What follows the stem and the suffix at the start of a name, or "/" if they are not there. */
static const char *after(const char *name, const char *stem, const char *suffix) {
  if (strncmp(name, stem, strlen(stem)) != 0)
    return "/";
  name += strlen(stem);
  return strncmp(name, suffix, strlen(suffix)) == 0 ? name + strlen(suffix) : "/";
}

static int64_t frame_of(const maxwell_monitor *monitor, const char *suffix, const char *name) {
  return maxwell_has_frames(monitor) ? record_frame_of(after(name, monitor->name, suffix)) : -1;
}

static bool is_of_excitation(const maxwell_case *spec, const char *suffix, const char *name) {
  for (const maxwell_monitor *m = spec->monitors; m < spec->monitors + spec->monitor_count; m++)
    if (frame_of(m, suffix, name) >= 0 || strcmp(after(name, m->name, suffix), extension(m)) == 0)
      return true;
  return strcmp(after(name, "energy", suffix), ".csv") == 0 ||
         (spec->port_count && strcmp(after(name, "ports", suffix), ".csv") == 0);
}

static bool is_result(const void *context, const char *name) {
  const maxwell_case *spec = context;
  for (int port = 0; port < spec->port_count; port++)
    if (spec->ports[port].excite &&
        (is_of_excitation(spec, maxwell_files_suffix(spec, port).text, name) ||
         (spec->frequency_count && strcmp(name, maxwell_touchstone_name(spec).text) == 0)))
      return true;
  return is_of_excitation(spec, "", name) || record_is_common(&spec->parallel, name);
}

static bool ends_in(const char *name, const char *suffix) {
  return strlen(name) > strlen(suffix) && strcmp(name + strlen(name) - strlen(suffix), suffix) == 0;
}

/* Refuses a monitor that has the name which another takes in a later excitation. */
static kerf_status check_names(const maxwell_case *spec, kerf_error *error) {
  const maxwell_monitor *end = spec->monitors + spec->monitor_count;
  for (int port = maxwell_next_excited(spec, maxwell_next_excited(spec, -1)); port >= 0;
       port = maxwell_next_excited(spec, port)) {
    const kerf_quantity suffix = maxwell_files_suffix(spec, port);
    for (const maxwell_monitor *m = spec->monitors; m < end; m++) {
      if (!ends_in(m->name, suffix.text))
        continue;
      for (const maxwell_monitor *other = spec->monitors; other < end; other++)
        if (!*after(m->name, other->name, suffix.text))
          return CASE_REFUSE(
              m->entry, "name", error,
              "\"%s\" is what \"%s\" is called while port %d is excited; choose another", m->name,
              other->name, port + 1);
    }
  }
  return KERF_OK;
}

static bool is_wanted(const void *context, const char *name) {
  return is_result(context, name) || record_is_checkpoint(name);
}

kerf_status maxwell_results_check(const char *folder, const maxwell_case *spec, problem_start start,
                                  bool *resumes, kerf_error *error) {
  KERF_TRY(check_names(spec, error));
  return record_check_resumable(folder, is_result, spec, start, resumes, error);
}

/* The checkpoints, and the frames from before the one that is resumed. */
static bool is_kept(const void *context, const char *name) {
  for (const maxwell_results *each = context; each; each = each->next)
    for (int m = 0; m < each->spec->monitor_count; m++) {
      const int64_t frame = frame_of(&each->spec->monitors[m], each->suffix, name);
      if (frame >= 0 && frame < each->recorders[m].journalled)
        return true;
    }
  return record_is_checkpoint(name);
}

static kerf_status open_recorder(maxwell_results *results, maxwell_recorder *recorder,
                                 kerf_error *error) {
  const maxwell_monitor *monitor = recorder->spec;
  KERF_FORMAT(&results->pool, recorder->file, error, "%s%s", recorder->name, extension(monitor));
  KERF_TRY(kerf_output_claim(results->record->output, recorder->file, &recorder->path, error));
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

kerf_status maxwell_files_take(maxwell_results *results, maxwell_run *run, kerf_error *error) {
  run_record *record = results->record;
  const char *path = NULL;
  int tables = 0;
  for (int m = 0; m < results->spec->monitor_count; m++)
    tables += !maxwell_has_frames(&results->spec->monitors[m]);
  KERF_TRY(record_allow_tables(record, tables, error));
  if (run->resumed) {
    KERF_TRY(maxwell_journal_count(results, run, error));
    KERF_TRY(kerf_output_resume(record->folder, is_kept, results->first, &record->output, error));
  } else {
    KERF_TRY(kerf_output_open(record->folder, is_wanted, results->spec, &record->output, error));
    KERF_TRY(kerf_journal_open(record->folder, &run->journal, error));
  }
  KERF_TRY(kerf_output_claim(record->output, RECORD_CHECKPOINT, &path, error));
  KERF_TRY(kerf_output_claim(record->output, RECORD_PREVIOUS_CHECKPOINT, &path, error));
  return record_claim_pages(record, error);
}

static kerf_status claim_table(maxwell_results *results, const char *stem, const char **path,
                               kerf_error *error) {
  const char *name = NULL;
  KERF_FORMAT(&results->pool, name, error, "%s%s.csv", stem, results->suffix);
  return kerf_output_claim(results->record->output, name, path, error);
}

kerf_status maxwell_files_open(maxwell_results *results, kerf_error *error) {
  const char *path = NULL;
  const char *heading = maxwell_results_are_plane(results)
                            ? "time_s,energy_j_per_m,electric_j_per_m,magnetic_j_per_m"
                            : "time_s,energy_j,electric_j,magnetic_j";
  KERF_TRY(claim_table(results, "energy", &path, error));
  KERF_TRY(kerf_csv_open(&results->energy_csv, path, heading, error));
  for (int m = 0; m < results->spec->monitor_count; m++)
    KERF_TRY(open_recorder(results, &results->recorders[m], error));
  if (results->spec->port_count == 0)
    return KERF_OK;
  KERF_TRY(claim_table(results, "ports", &path, error));
  return maxwell_waves_open(results, path, error);
}

kerf_status maxwell_files_frame(kerf_pool *pool, const maxwell_recorder *recorder,
                                const char **stem, kerf_error *error) {
  KERF_FORMAT(pool, *stem, error, "%s_%0*" PRId64, recorder->name, RECORD_FRAME_DIGITS,
              recorder->count);
  return KERF_OK;
}
