/* A record of the journal is its kind and then its numbers. Reporting one and reading it back take
 * the same path to the tables, so a resumed run's files are those of one that never stopped. */
#include "apps/solid/results.h"

#include <errno.h>
#include <string.h>

typedef enum {
  ROW,
  UNREPORTED_ROW,
  ITERATE, /* the columns of convergence.csv */
  FRAME,   /* its monitor and time, and the ranks that wrote it */
  KIND_COUNT
} kind;

static size_t size_of(const solid_run *run, kind which) {
  return which == ITERATE ? 5 : which == FRAME ? 3 : (size_t)run->width;
}

static kerf_status take_boundaries(solid_run *run, double *line, kerf_error *error) {
  for (int b = 0; b < run->spec->boundary_count; b++) {
    const double *own = solid_row_of_boundary(run, b);
    memcpy(line + 1 + 6 * b, own, 6 * sizeof *own);
    for (int d = 0; d < 3; d++) {
      kerf_trace_add(&solid_boundary_curves(run, b)[d], line[0], own[SOLID_ON_FORCE + d]);
      kerf_trace_add(&solid_boundary_curves(run, b)[3 + d], own[SOLID_ON_SHIFT + d],
                     own[SOLID_ON_FORCE + d]);
    }
  }
  return kerf_csv_row(&run->tables[SOLID_FORCES_CSV], line, error);
}

static kerf_status take_points(solid_run *run, int monitor, double *line, kerf_error *error) {
  const double *own = run->row + run->recorders[monitor].first;
  const int columns = solid_point_columns(run->spec);
  for (int d = 0; d < 3; d++)
    kerf_trace_add(&solid_monitor_curves(run, monitor)[d], line[0], own[SOLID_AT_SHIFT + d]);
  for (int p = 0; p < run->spec->monitors[monitor].point_count; p++)
    memcpy(line + 1 + columns * p, own + SOLID_AT_WIDTH * p, columns * sizeof *own);
  return kerf_csv_row(&run->recorders[monitor].csv, line, error);
}

static kerf_status take_row(solid_run *run, kerf_pool *scratch, kerf_error *error) {
  double *line = NULL;
  KERF_TAKE(scratch, line, run->width, error);
  line[0] = run->row[SOLID_ROW_TIME];
  kerf_trace_add(&run->curves[SOLID_CURVE_STRAIN], line[0], run->row[SOLID_ROW_STRAIN]);
  kerf_trace_add(&run->curves[SOLID_CURVE_KINETIC], line[0], run->row[SOLID_ROW_KINETIC]);
  const double energies[] = {line[0], run->row[SOLID_ROW_STRAIN], run->row[SOLID_ROW_KINETIC],
                             run->row[SOLID_ROW_FRACTURE]};
  KERF_TRY(kerf_csv_row(&run->tables[SOLID_ENERGY_CSV], energies, error));
  KERF_TRY(take_boundaries(run, line, error));
  for (int m = 0; m < run->spec->monitor_count; m++)
    if (!run->spec->monitors[m].is_fields)
      KERF_TRY(take_points(run, m, line, error));
  return KERF_OK;
}

static kerf_status take_frame(solid_run *run, const double *values, bool lists, kerf_pool *scratch,
                              kerf_error *error) {
  solid_recorder *recorder = &run->recorders[(int)values[0]];
  const char *stem = NULL, *name = NULL;
  KERF_TRY(solid_frame_stem(scratch, run, (int)values[0], &stem, error));
  KERF_TRY(record_grid_name(scratch, stem, (int)values[2], -1, &name, error));
  recorder->frame_count++;
  recorder->shown = values[1];
  return lists ? kerf_pvd_add(&recorder->frames, values[1], name, error) : KERF_OK;
}

/* Unless it `writes`, it only counts the frames. A row is run->row. */
static kerf_status take(solid_run *run, kind which, const double *values, bool writes,
                        kerf_error *error) {
  kerf_pool scratch = {0};
  kerf_status status = KERF_OK;
  if (which == FRAME) {
    status = take_frame(run, values, writes, &scratch, error);
  } else if (which == ROW && writes) {
    status = take_row(run, &scratch, error);
  } else if (which == ITERATE && writes) {
    kerf_trace_add(&run->curves[SOLID_CURVE_RESIDUAL], (double)run->iterate_count++, values[2]);
    status = kerf_csv_row(&run->tables[SOLID_CONVERGENCE_CSV], values, error);
  }
  kerf_pool_release(&scratch);
  return status;
}

static kerf_status report(solid_run *run, kind which, const double *values, kerf_error *error) {
  const double mark = which;
  if (run->journal &&
      (fwrite(&mark, sizeof mark, 1, run->journal) != 1 ||
       fwrite(values, sizeof *values, size_of(run, which), run->journal) != size_of(run, which)))
    return KERF_FAIL(error, "cannot write in %s: %s", run->record.folder, strerror(errno));
  return take(run, which, values, run->journal != NULL, error);
}

kerf_status solid_report_row(solid_run *run, kerf_error *error) {
  KERF_TRY(report(run, ROW, run->row, error));
  for (int i = 0; i < SOLID_CSV_COUNT; i++)
    KERF_TRY(kerf_csv_flush(&run->tables[i], error));
  for (int m = 0; m < run->spec->monitor_count; m++)
    KERF_TRY(kerf_csv_flush(&run->recorders[m].csv, error));
  return KERF_OK;
}

kerf_status solid_journal_row(solid_run *run, kerf_error *error) {
  return report(run, UNREPORTED_ROW, run->row, error);
}

kerf_status solid_report_iterates(solid_run *run, solid_step step, kerf_error *error) {
  const double time = run->spec->analysis.type == SOLID_STATIC ? step.factor : step.time;
  for (int i = 0; i < run->solver.iterate_count; i++) {
    const solid_iterate *own = &run->solver.iterates[i];
    KERF_TRY(report(run, ITERATE,
                    (const double[]){time, i, own->residual, own->linear_iterations, own->length},
                    error));
  }
  return KERF_OK;
}

kerf_status solid_report_frame(solid_run *run, int monitor, kerf_error *error) {
  return report(run, FRAME, (const double[]){monitor, solid_time(&run->solver), kerf_ranks()},
                error);
}

kerf_status solid_journal_replay(solid_run *run, bool counting, kerf_error *error) {
  double mark = 0, numbers[8] = {0};
  for (int m = 0; m < run->spec->monitor_count; m++)
    run->recorders[m].frame_count = 0;
  rewind(run->journal);
  while (fread(&mark, sizeof mark, 1, run->journal) == 1) {
    const kind which = mark >= 0 && mark < KIND_COUNT ? (kind)mark : KIND_COUNT;
    double *values = which <= UNREPORTED_ROW ? run->row : numbers;
    if (which == KIND_COUNT ||
        fread(values, sizeof *values, size_of(run, which), run->journal) != size_of(run, which) ||
        (which == FRAME && !(values[0] >= 0 && values[0] < run->spec->monitor_count)))
      return KERF_REFUSE(error,
                         "the checkpoint in %s has a journal that this kerf cannot read; start "
                         "afresh with --overwrite",
                         run->record.folder);
    KERF_TRY(take(run, which, values, !counting, error));
  }
  return fseek(run->journal, 0, SEEK_END) == 0 && !ferror(run->journal)
             ? KERF_OK
             : KERF_FAIL(error, "cannot read the journal in %s: %s", run->record.folder,
                         strerror(errno));
}
