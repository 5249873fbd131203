/* All that the monitors have taken in, as rows of 8 doubles: a monitor from 0, or one of the kinds
 * in state.h; the step; and six values. A longer record goes on in further rows that start alike.
 * Checkpoints store these, and a resumed run plays them back, so its tables are whole whatever
 * became of the files. An excitation that has ended leaves its spectra and pictures here too. */
#include "apps/maxwell/results/network.h"

#include <errno.h>
#include <string.h>

enum { COLUMNS = 2 + MAXWELL_COMPONENTS };

/* The columns of the row that ends an excitation. */
enum { STEPS = 1, STEP, SECONDS, DECAYED, LEFT, L2_ERROR, RELATIVE_L2_ERROR };

static size_t bytes_of(int64_t count) {
  return (count < MAXWELL_COMPONENTS ? count : MAXWELL_COMPONENTS) * sizeof(double);
}

kerf_status maxwell_journal_add(const maxwell_results *results, int monitor, int64_t step,
                                const double *values, int64_t count, kerf_error *error) {
  for (int64_t i = 0; !results->replaying && i < count; i += MAXWELL_COMPONENTS) {
    double row[COLUMNS] = {monitor, (double)step};
    memcpy(row + 2, values + i, bytes_of(count - i));
    if (fwrite(row, sizeof row, 1, results->run->journal) != 1)
      return KERF_FAIL(error, "cannot write in %s: %s", results->record->folder, strerror(errno));
  }
  return KERF_OK;
}

static int64_t pixel_count(const maxwell_results *results) {
  return (int64_t)results->slice->pixels[0] * results->slice->pixels[1];
}

kerf_status maxwell_journal_close(const maxwell_results *results, kerf_error *error) {
  for (int m = 0; m < results->spec->monitor_count; m++) {
    const maxwell_recorder *recorder = &results->recorders[m];
    KERF_TRY(maxwell_journal_add(results, MAXWELL_TABLE_ROW, m, recorder->spectrum.values,
                                 recorder->count * recorder->spectrum.columns, error));
    for (int i = 0; i < recorder->picture_count; i++) {
      const maxwell_picture *picture = &recorder->pictures[i];
      KERF_TRY(maxwell_journal_add(results, MAXWELL_PICTURE_ROW, m, &picture->label, 1, error));
      KERF_TRY(maxwell_journal_add(results, MAXWELL_PICTURE_ROW, m, picture->sizes,
                                   pixel_count(results), error));
    }
  }
  const double end[COLUMNS] = {
      [STEP] = results->run->step,         [SECONDS] = results->run->seconds,
      [DECAYED] = results->ending.decayed, [LEFT] = results->ending.left,
      [L2_ERROR] = results->l2_error,      [RELATIVE_L2_ERROR] = results->relative_l2_error};
  return maxwell_journal_add(results, MAXWELL_END_ROW, results->run->steps, end + 2,
                             MAXWELL_COMPONENTS, error);
}

static bool suits(const maxwell_case *spec, const double row[COLUMNS]) {
  const bool by_monitor = row[0] == MAXWELL_TABLE_ROW || row[0] == MAXWELL_PICTURE_ROW;
  const double monitor = by_monitor ? row[1] : row[0];
  if (!by_monitor && row[0] < 0)
    return row[0] >= (spec->port_count ? MAXWELL_END_ROW : MAXWELL_DISSIPATION_ROW);
  if (!(monitor >= 0 && monitor < spec->monitor_count))
    return false;
  const maxwell_monitor *named = &spec->monitors[(int)monitor];
  const bool tabled = named->frequency_count && !maxwell_has_frames(named);
  return tabled == (row[0] == MAXWELL_TABLE_ROW);
}

typedef struct {
  FILE *file;
  const char *folder;
  const maxwell_case *spec;
  double row[COLUMNS];
  bool more; /* the row is one */
} reader;

static kerf_status refuse(const reader *from, kerf_error *error) {
  return KERF_REFUSE(error, "the checkpoint in %s names a monitor or a port that the case lacks",
                     from->folder);
}

static kerf_status read_row(reader *from, kerf_error *error) {
  from->more = fread(from->row, sizeof *from->row, COLUMNS, from->file) == COLUMNS;
  if (ferror(from->file))
    return KERF_FAIL(error, "cannot read in %s: %s", from->folder, strerror(errno));
  return from->more && !suits(from->spec, from->row) ? refuse(from, error) : KERF_OK;
}

static reader start_reading(FILE *file, const char *folder, const maxwell_case *spec) {
  rewind(file); // NOLINT(*rewind*,*unsafe*): reading shows a failure
  return (reader){file, folder, spec, .more = true};
}

/* The record that starts in the row just read. */
static kerf_status read_record(reader *from, double *values, int64_t count, kerf_error *error) {
  const double kind = from->row[0];
  for (int64_t i = 0; i < count; i += MAXWELL_COMPONENTS) {
    if (i > 0)
      KERF_TRY(read_row(from, error));
    if (!from->more || from->row[0] != kind)
      return refuse(from, error);
    memcpy(values + i, from->row + 2, bytes_of(count - i));
  }
  return KERF_OK;
}

kerf_status maxwell_results_fall_short(const char *folder, const maxwell_case *spec,
                                       const maxwell_run *run, int *port, kerf_error *error) {
  reader from = start_reading(run->journal, folder, spec);
  for (*port = maxwell_next_excited(spec, -1); from.more;) {
    KERF_TRY(read_row(&from, error));
    if (!from.more || from.row[0] != MAXWELL_END_ROW)
      continue;
    const double planned = spec->time.steps ? (double)spec->time.steps
                                            : spec->time.stop / from.row[STEP] * (1 - 1e-12);
    if (planned > from.row[STEPS] && !(from.row[DECAYED] > 0 && from.row[LEFT] <= spec->time.decay))
      return KERF_OK;
    *port = maxwell_next_excited(spec, *port);
  }
  *port = -1;
  return KERF_OK;
}

kerf_status maxwell_journal_count(maxwell_results *results, const maxwell_run *run,
                                  kerf_error *error) {
  maxwell_results *each = results->first;
  reader from = start_reading(run->journal, results->record->folder, results->spec);
  while (from.more) {
    KERF_TRY(read_row(&from, error));
    if (from.more && from.row[0] >= 0)
      each->recorders[(int)from.row[0]].journalled++;
    if (!from.more || from.row[0] != MAXWELL_END_ROW)
      continue;
    if (each == results)
      return refuse(&from, error);
    each->kept = *run;
    each->kept.resumed = false;
    each->kept.steps = each->kept.planned_steps = (int64_t)from.row[STEPS];
    each->kept.step = from.row[STEP];
    each->kept.seconds = from.row[SECONDS];
    each = each->next;
  }
  return each == results ? KERF_OK : refuse(&from, error);
}

static kerf_status play_ports(maxwell_results *results, reader *from, kerf_error *error) {
  double values[results->spec->port_count][2];
  KERF_TRY(read_record(from, *values, 2 * results->spec->port_count, error));
  return maxwell_results_ports(results, (const double(*)[2])values, error);
}

static kerf_status play_table(maxwell_results *results, reader *from, kerf_error *error) {
  maxwell_recorder *recorder = &results->recorders[(int)from->row[1]];
  maxwell_spectrum table;
  KERF_TRY(maxwell_spectrum_create(results, recorder->spec, &table, error));
  KERF_TRY(read_record(from, table.values, table.rows * table.columns, error));
  return maxwell_spectrum_write(results, recorder, &table, error);
}

static kerf_status play_picture(maxwell_results *results, reader *from, kerf_error *error) {
  maxwell_recorder *recorder = &results->recorders[(int)from->row[1]];
  maxwell_picture picture = {.label = from->row[2]};
  if (recorder->picture_count == MAXWELL_PICTURE_LIMIT)
    return refuse(from, error);
  KERF_TAKE(&results->pool, picture.sizes, pixel_count(results), error);
  KERF_TRY(read_row(from, error));
  KERF_TRY(read_record(from, picture.sizes, pixel_count(results), error));
  recorder->pictures[recorder->picture_count++] = picture;
  return KERF_OK;
}

static kerf_status play_row(maxwell_results *results, reader *from, kerf_error *error) {
  const double *row = from->row;
  const int monitor = (int)row[0];
  switch (monitor) {
  case MAXWELL_END_ROW:
    results->ending.decayed = row[DECAYED] > 0;
    results->ending.left = row[LEFT];
    results->l2_error = row[L2_ERROR];
    results->relative_l2_error = row[RELATIVE_L2_ERROR];
    return maxwell_excitation_retire(results, error);
  case MAXWELL_PICTURE_ROW:
    return play_picture(results, from, error);
  case MAXWELL_TABLE_ROW:
    return play_table(results, from, error);
  case MAXWELL_PORTS_ROW:
    return play_ports(results, from, error);
  case MAXWELL_DISSIPATION_ROW:
    return maxwell_results_dissipation(
        results, &(maxwell_dissipation){(int64_t)row[1], row[2], row[3], row[4]}, error);
  case MAXWELL_ENERGY_ROW:
    return maxwell_results_energy(results, (int64_t)row[1], row[2], row[3], error);
  default:
    return maxwell_has_frames(&results->spec->monitors[monitor])
               ? maxwell_frame_list(results, monitor, (int64_t)row[1], (int)row[2], error)
               : maxwell_results_sample(results, monitor, row + 2, error);
  }
}

static kerf_status play_excitation(maxwell_results *results, reader *from, kerf_error *error) {
  results->replaying = true;
  while (from->more && !results->finished) {
    KERF_TRY(read_row(from, error));
    if (from->more)
      KERF_TRY(play_row(results, from, error));
  }
  results->replaying = false;
  for (const maxwell_recorder *each = results->recorders;
       each < results->recorders + results->spec->monitor_count; each++)
    if (each->lost)
      kerf_text_print(&results->model->warnings,
                      "%lld of the %lld frames from before the checkpoint are not in %s, so %s "
                      "leaves them out\n",
                      (long long)each->lost, (long long)each->count, results->record->folder,
                      each->file);
  return KERF_OK;
}

kerf_status maxwell_journal_replay(maxwell_results *results, maxwell_run *run, kerf_error *error) {
  reader from = start_reading(run->journal, results->record->folder, results->spec);
  for (maxwell_results *each = results->first; each != results->next; each = each->next) {
    KERF_TRY(maxwell_excitation_begin(each, each == results ? run : &each->kept, error));
    KERF_TRY(play_excitation(each, &from, error));
  }
  return KERF_OK;
}
