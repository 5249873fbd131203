/* A run's results from start to finish, and its series. */
#include "apps/maxwell/results/network.h"

#include <kerf/system.h>
#include <math.h>
#include <string.h>

/* The series reach their files this often, in seconds, so that a run can be watched. */
static const double flush_gap = 1;

static kerf_status share(maxwell_results *first, const char *folder, kerf_error *error) {
  KERF_TAKE(&first->pool, first->record, 1, error);
  KERF_TAKE(&first->pool, first->slice, 1, error);
  KERF_TAKE(&first->pool, first->network, 1, error);
  *first->record = (run_record){.file = first->spec->file, .warnings = &first->model->warnings};
  KERF_FORMAT(&first->pool, first->record->folder, error, "%s", folder);
  return maxwell_excitations_create(first, error);
}

static kerf_status prepare(maxwell_results *results, maxwell_run *run, kerf_error *error) {
  for (int m = 0; results != results->first && m < results->spec->monitor_count; m++)
    if (maxwell_has_frames(&results->spec->monitors[m])) /* the journal has its pictures */
      KERF_TRY(maxwell_slice_prepare(results, error));
  if (kerf_rank() == 0)
    KERF_TRY(maxwell_files_take(results, run, error));
  return kerf_rank() == 0 && run->resumed ? maxwell_journal_replay(results, run, error)
                                          : maxwell_excitation_begin(results, run, error);
}

kerf_status maxwell_results_open(const char *folder, maxwell_model *model,
                                 const maxwell_elements *elements, maxwell_run *run,
                                 maxwell_results **results, kerf_error *error) {
  kerf_pool pool = {0};
  maxwell_results *opened;
  *results = NULL;
  KERF_TAKE(&pool, opened, 1, error);
  *opened = (maxwell_results){.pool = pool,
                              .model = model,
                              .spec = model->spec,
                              .elements = elements,
                              .first = opened,
                              .energy = NAN,
                              .l2_error = NAN,
                              .relative_l2_error = NAN};
  kerf_status status = share(opened, folder, error);
  while (opened->next && opened->port != maxwell_case_excited(model->spec))
    opened = opened->next;
  if (status == KERF_OK)
    status = prepare(opened, run, error);
  if (status == KERF_OK)
    *results = opened;
  else
    maxwell_results_close(opened);
  return status;
}

kerf_status maxwell_results_sample(maxwell_results *results, int monitor, const double field[6],
                                   kerf_error *error) {
  maxwell_recorder *recorder = &results->recorders[monitor];
  if (!results->record->output)
    return KERF_OK;
  KERF_TRY(
      maxwell_journal_add(results, monitor, recorder->count, field, MAXWELL_COMPONENTS, error));
  double row[1 + MAXWELL_COMPONENTS] = {(double)recorder->count * results->run->step};
  for (int c = 0; c < MAXWELL_COMPONENTS; c++) {
    row[1 + c] = field[c];
    kerf_trace_add(&recorder->traces[c], row[0], field[c]);
  }
  if (recorder->spec->type == MAXWELL_PROBE)
    KERF_TRY(kerf_csv_row(&recorder->csv, row, error));
  else
    KERF_TRY(maxwell_resonances_add(recorder, field, error));
  recorder->count++;
  return KERF_OK;
}

static kerf_status flush_series(maxwell_results *results, kerf_error *error) {
  results->flushed = kerf_clock_seconds();
  for (int m = 0; m < results->spec->monitor_count; m++)
    KERF_TRY(kerf_csv_flush(&results->recorders[m].csv, error));
  KERF_TRY(kerf_csv_flush(&results->ports.csv, error));
  return kerf_csv_flush(&results->energy_csv, error);
}

kerf_status maxwell_results_energy(maxwell_results *results, int64_t step, double electric,
                                   double magnetic, kerf_error *error) {
  if (!results->record->output)
    return KERF_OK;
  KERF_TRY(maxwell_journal_add(results, MAXWELL_ENERGY_ROW, step,
                               (const double[]){electric, magnetic}, 2, error));
  const double time = (double)step * results->run->step;
  results->energy = electric + magnetic;
  results->peak_energy = fmax(results->peak_energy, results->energy);
  KERF_TRY(maxwell_ending_note(results, step, error));
  const double row[1 + MAXWELL_ENERGIES] = {time, results->energy, electric, magnetic};
  for (int kind = 0; kind < MAXWELL_ENERGIES; kind++)
    kerf_trace_add(&results->energy_traces[kind], time, row[1 + kind]);
  KERF_TRY(kerf_csv_row(&results->energy_csv, row, error));
  const bool due = kerf_clock_seconds() > results->flushed + flush_gap;
  return due ? flush_series(results, error) : KERF_OK;
}

const run_record *maxwell_results_record(const maxwell_results *results) {
  return results->record;
}

kerf_status maxwell_results_finish(maxwell_results *results, const char *status, const char *cause,
                                   kerf_text *digest, kerf_error *error) {
  const record_pages pages = {results, maxwell_summary_facts, maxwell_summary_totals,
                              maxwell_summary_monitors, maxwell_report_print};
  record_end end;
  if (!results->record->output)
    return KERF_OK;
  record_end_begin(&end, results->record, status, cause);
  results->finished |= strcmp(status, "done") == 0;
  maxwell_excitation_conclude(results, &end);
  record_end_note(&end, maxwell_network_find(results, &end.latest));
  KERF_TRY(record_end_finish(&end, &pages, error));
  maxwell_digest_print(results, digest);
  return KERF_OK;
}

static void release(maxwell_results *results) {
  kerf_error unheard; /* a table that is still open belongs to a run that has failed already */
  if (results->next)
    release(results->next);
  kerf_csv_close(&results->energy_csv, &unheard);
  kerf_csv_close(&results->ports.csv, &unheard);
  for (int m = 0; results->recorders && m < results->spec->monitor_count; m++) {
    kerf_csv_close(&results->recorders[m].csv, &unheard);
    kerf_text_release(&results->recorders[m].ringing.record);
  }
  kerf_text_release(&results->ports.samples);
  kerf_text_release(&results->dissipation);
  kerf_text_release(&results->ending.energies);
  if (results == results->first && results->record)
    kerf_output_close(results->record->output);
  kerf_pool_release(&results->pool);
}

void maxwell_results_close(maxwell_results *results) {
  if (results)
    release(results->first);
}
