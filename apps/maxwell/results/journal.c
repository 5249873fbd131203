/* All that the monitors have taken in, as rows of 8 doubles: a monitor from 0, -1 for the
 * energy or -2 for the flux's power; the step; and its values. Checkpoints store these, and a
 * resumed run plays them back, so its tables are whole whatever became of the files. */
#include "apps/maxwell/results/state.h"

#include <errno.h>
#include <string.h>

enum { COLUMNS = 2 + MAXWELL_COMPONENTS };

kerf_status maxwell_journal_add(const maxwell_results *results, int monitor, int64_t step,
                                const double *values, int count, kerf_error *error) {
  double row[COLUMNS] = {monitor, (double)step};
  memcpy(row + 2, values, count * sizeof *values);
  if (results->replaying || fwrite(row, sizeof row, 1, results->run->journal) == 1)
    return KERF_OK;
  return KERF_FAIL(error, "cannot write in %s: %s", results->record.folder, strerror(errno));
}

static kerf_status read_row(const maxwell_results *results, double row[COLUMNS], bool *more,
                            kerf_error *error) {
  *more = fread(row, sizeof *row, COLUMNS, results->run->journal) == COLUMNS;
  if (ferror(results->run->journal))
    return KERF_FAIL(error, "cannot read in %s: %s", results->record.folder, strerror(errno));
  if (*more && !(row[0] >= MAXWELL_DISSIPATION_ROW && row[0] < results->spec->monitor_count &&
                 (row[0] < 0 || !results->spec->monitors[(int)row[0]].frequency_count)))
    return KERF_REFUSE(error, "the checkpoint in %s names a monitor that the case lacks",
                       results->record.folder);
  return KERF_OK;
}

kerf_status maxwell_journal_count(maxwell_results *results, kerf_error *error) {
  double row[COLUMNS];
  rewind(results->run->journal); // NOLINT(*rewind*,*unsafe*): reading shows a failure
  for (bool more = true; more;) {
    KERF_TRY(read_row(results, row, &more, error));
    if (more && row[0] >= 0)
      results->recorders[(int)row[0]].journalled++;
  }
  return KERF_OK;
}

static kerf_status play_row(maxwell_results *results, const double row[COLUMNS],
                            kerf_error *error) {
  const int monitor = (int)row[0];
  if (monitor == MAXWELL_DISSIPATION_ROW)
    return maxwell_results_dissipation(
        results, &(maxwell_dissipation){(int64_t)row[1], row[2], row[3], row[4]}, error);
  if (monitor == MAXWELL_ENERGY_ROW)
    return maxwell_results_energy(results, (int64_t)row[1], row[2], row[3], error);
  if (results->spec->monitors[monitor].type == MAXWELL_FIELDS)
    return maxwell_frame_list(results, monitor, (int64_t)row[1], (int)row[2], error);
  return maxwell_results_sample(results, monitor, row + 2, error);
}

kerf_status maxwell_journal_replay(maxwell_results *results, kerf_error *error) {
  double row[COLUMNS];
  results->replaying = true;
  rewind(results->run->journal); // NOLINT(*rewind*,*unsafe*)
  for (bool more = true; more;) {
    KERF_TRY(read_row(results, row, &more, error));
    if (more)
      KERF_TRY(play_row(results, row, error));
  }
  results->replaying = false;
  for (const maxwell_recorder *each = results->recorders;
       each < results->recorders + results->spec->monitor_count; each++)
    if (each->lost)
      kerf_text_print(&results->model->warnings,
                      "%lld of the %lld frames from before the checkpoint are not in %s, so %s "
                      "leaves them out\n",
                      (long long)each->lost, (long long)each->count, results->record.folder,
                      each->file);
  return KERF_OK;
}
