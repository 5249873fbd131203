/* The names of a solid's files, and the headings of its tables. */
#include "apps/solid/results.h"

#include <inttypes.h>
#include <kerf/checkpoint.h>
#include <string.h>

const char *const solid_csv_names[] = {"energy.csv", "forces.csv", "convergence.csv"};

/* What follows a monitor's name at the start of a file's, or "/". */
static const char *ending_of(const solid_monitor *monitor, const char *name) {
  const size_t length = strlen(monitor->name);
  return strncmp(name, monitor->name, length) == 0 ? name + length : "/";
}

bool solid_is_result(const void *context, const char *name) {
  const solid_case *spec = context;
  for (const solid_monitor *m = spec->monitors; m < spec->monitors + spec->monitor_count; m++) {
    const char *ending = ending_of(m, name);
    if (!m->is_fields   ? strcmp(ending, ".csv") == 0
        : m->every == 0 ? record_is_grid_ending(ending)
                        : strcmp(ending, ".pvd") == 0 || record_frame_of(ending) >= 0)
      return true;
  }
  for (int i = 0; i < SOLID_CSV_COUNT; i++)
    if (strcmp(name, solid_csv_names[i]) == 0)
      return true;
  return record_is_common(&spec->parallel, name);
}

static bool is_wanted(const void *spec, const char *name) {
  return solid_is_result(spec, name) || record_is_checkpoint(name);
}

/* The checkpoints, and the frames from before the one that is resumed. */
static bool is_kept(const void *context, const char *name) {
  const solid_run *run = context;
  for (int m = 0; m < run->spec->monitor_count; m++) {
    const int64_t frame = record_frame_of(ending_of(&run->spec->monitors[m], name));
    if (frame >= 0 && frame < run->recorders[m].frame_count)
      return true;
  }
  return record_is_checkpoint(name);
}

kerf_status solid_frame_stem(kerf_pool *pool, const solid_run *run, int monitor, const char **stem,
                             kerf_error *error) {
  KERF_FORMAT(pool, *stem, error, "%s_%0*" PRId64, run->spec->monitors[monitor].name,
              RECORD_FRAME_DIGITS, run->recorders[monitor].frame_count);
  return KERF_OK;
}

/* It releases the heading. */
static kerf_status open_table(solid_run *run, const char *name, kerf_text *heading, kerf_csv *csv,
                              kerf_error *error) {
  kerf_status status = kerf_text_check(heading, error);
  if (status == KERF_OK)
    status = record_open_table(&run->record, name, heading->data, csv, error);
  kerf_text_release(heading);
  return status;
}

static kerf_status open_monitor(solid_run *run, const solid_monitor *monitor,
                                solid_recorder *recorder, kerf_error *error) {
  kerf_text heading = {0};
  if (monitor->is_fields && monitor->every == 0)
    return KERF_OK;
  KERF_FORMAT(&run->context.pool, recorder->file, error, "%s.%s", monitor->name,
              monitor->is_fields ? "pvd" : "csv");
  if (monitor->is_fields)
    return kerf_output_claim(run->record.output, recorder->file, &recorder->frames.path, error);
  kerf_text_print(&heading, "time_s");
  for (int p = 1; p <= monitor->point_count; p++)
    kerf_text_print(&heading,
                    run->spec->coupling == SOLID_DAMAGED ? ",ux%d,uy%d,uz%d,p%d,d%d"
                                                         : ",ux%d,uy%d,uz%d,p%d",
                    p, p, p, p, p);
  return open_table(run, recorder->file, &heading, &recorder->csv, error);
}

static kerf_status open_tables(solid_run *run, kerf_error *error) {
  static const char *const headings[] = {
      "time_s,strain_energy_j,kinetic_energy_j", "time_s",
      "time_s,iteration,residual_n,linear_iterations,step_length"};
  static const char *const columns[] = {"fx", "fy", "fz", "ux", "uy", "uz"};
  const solid_case *spec = run->spec;
  for (int i = 0; i < SOLID_CSV_COUNT; i++) {
    kerf_text heading = {0};
    kerf_text_print(&heading, "%s%s", headings[i],
                    i == SOLID_ENERGY_CSV && spec->coupling == SOLID_DAMAGED ? ",fracture_energy_j"
                                                                             : "");
    for (int k = 0; i == SOLID_FORCES_CSV && k < 6 * spec->boundary_count; k++)
      kerf_text_print(&heading, ",%s_%s", spec->boundaries[k / 6].name, columns[k % 6]);
    KERF_TRY(open_table(run, solid_csv_names[i], &heading, &run->tables[i], error));
  }
  for (int m = 0; m < spec->monitor_count; m++)
    KERF_TRY(open_monitor(run, &spec->monitors[m], &run->recorders[m], error));
  return KERF_OK;
}

kerf_status solid_folder_open(solid_run *run, kerf_error *error) {
  const solid_case *spec = run->spec;
  run_record *record = &run->record;
  const char *path = NULL;
  KERF_TAKE(&run->context.pool, run->curves,
            SOLID_CURVE_HEAD + 6 * spec->boundary_count + 3 * spec->monitor_count, error);
  int tables = 0;
  for (int m = 0; m < spec->monitor_count; m++)
    tables += !spec->monitors[m].is_fields;
  KERF_TRY(record_allow_tables(record, tables, error));
  if (run->resumed) {
    KERF_TRY(solid_journal_replay(run, true, error));
    KERF_TRY(kerf_output_resume(record->folder, is_kept, run, &record->output, error));
  } else {
    KERF_TRY(kerf_output_open(record->folder, is_wanted, spec, &record->output, error));
    KERF_TRY(kerf_journal_open(record->folder, &run->journal, error));
  }
  KERF_TRY(kerf_output_claim(record->output, RECORD_CHECKPOINT, &path, error));
  KERF_TRY(kerf_output_claim(record->output, RECORD_PREVIOUS_CHECKPOINT, &path, error));
  KERF_TRY(record_claim_pages(record, error));
  KERF_TRY(open_tables(run, error));
  return run->resumed ? solid_journal_replay(run, false, error) : KERF_OK;
}
