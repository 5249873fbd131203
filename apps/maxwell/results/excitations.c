/* A run's excitations, one after another. Each has results of its own, and they share the folder.
 * The first one's files have plain names, and a later one's names end in ".portN". */
#include "apps/maxwell/results/network.h"

#include <string.h>

static kerf_status name_excitation(maxwell_results *results, kerf_error *error) {
  KERF_FORMAT(&results->pool, results->suffix, error, "%s",
              maxwell_files_suffix(results->spec, results->port).text);
  KERF_TAKE(&results->pool, results->recorders, results->spec->monitor_count, error);
  for (int m = 0; m < results->spec->monitor_count; m++) {
    maxwell_recorder *recorder = &results->recorders[m];
    recorder->spec = &results->spec->monitors[m];
    KERF_FORMAT(&results->pool, recorder->name, error, "%s%s", recorder->spec->name,
                results->suffix);
    if (maxwell_has_series(recorder->spec))
      KERF_TAKE(&results->pool, recorder->traces, MAXWELL_COMPONENTS, error);
  }
  return KERF_OK;
}

kerf_status maxwell_excitations_create(maxwell_results *first, kerf_error *error) {
  const maxwell_results blank = *first;
  first->port = maxwell_next_excited(first->spec, -1);
  for (maxwell_results *each = first; each; each = each->next) {
    const int port = maxwell_next_excited(first->spec, each->port);
    KERF_TRY(name_excitation(each, error));
    if (port < 0)
      break;
    KERF_TAKE(&each->pool, each->next, 1, error);
    *each->next = blank;
    each->next->pool = (kerf_pool){0};
    each->next->port = port;
  }
  return KERF_OK;
}

kerf_status maxwell_excitation_begin(maxwell_results *results, maxwell_run *run,
                                     kerf_error *error) {
  results->run = run;
  if (results->port >= 0)
    maxwell_case_excite(results->spec, results->port);
  for (int m = 0; m < results->spec->monitor_count; m++)
    if (results->spec->monitors[m].type == MAXWELL_RESONANCES)
      maxwell_resonances_start(results, &results->recorders[m].ringing);
  KERF_TRY(maxwell_ending_start(results, error));
  return results->record->output ? maxwell_files_open(results, error) : KERF_OK;
}

/* Names the excitation in each warning from that byte on. */
static void mark_warnings(const maxwell_results *results, size_t from) {
  kerf_text *warnings = &results->model->warnings, marked = {0};
  kerf_text_append(&marked, kerf_text_string(warnings), from);
  for (const char *line = kerf_text_string(warnings) + from; *line;) {
    const int length = (int)strcspn(line, "\n");
    kerf_text_print(&marked, "%.*s (with port %d excited)\n", length, line, results->port + 1);
    line += length + (line[length] == '\n');
  }
  marked.failed |= warnings->failed;
  kerf_text_release(warnings);
  *warnings = marked;
}

void maxwell_excitation_conclude(maxwell_results *results, record_end *end) {
  const size_t warned = results->model->warnings.length;
  const bool failed = results->record->status && strcmp(results->record->status, "failed") == 0;
  if (results->concluded)
    return;
  results->concluded = true;
  if (results->finished)
    maxwell_ending_warn(results);
  record_end_note(end, kerf_csv_close(&results->energy_csv, &end->latest));
  record_end_note(end, kerf_csv_close(&results->ports.csv, &end->latest));
  for (int m = 0; m < results->spec->monitor_count; m++) {
    maxwell_recorder *recorder = &results->recorders[m];
    if (recorder->spec->type == MAXWELL_RESONANCES)
      record_end_note(end, maxwell_resonances_find(results, recorder, failed, &end->latest));
    if (results->finished && maxwell_is_antenna(results, recorder))
      record_end_note(end, maxwell_antenna_warn(results, recorder, &end->latest));
    if (recorder->spec->frequency_count && recorder->count == 0 && !failed)
      kerf_text_print(&results->model->warnings,
                      "\"%s\" is empty, as the run ended before its source began\n",
                      recorder->name);
    record_end_note(end, kerf_csv_close(&recorder->csv, &end->latest));
  }
  if (results->first->next)
    mark_warnings(results, warned);
}

kerf_status maxwell_excitation_retire(maxwell_results *results, kerf_error *error) {
  run_record unwritten = {.status = "done"};
  record_end end = {.record = &unwritten};
  results->finished = true;
  if (results->record->output)
    maxwell_excitation_conclude(results, &end);
  if (end.status != KERF_OK)
    *error = end.first;
  return end.status;
}

kerf_status maxwell_results_retire(maxwell_results *results, kerf_error *error) {
  results->kept = *results->run;
  KERF_FORMAT(&results->pool, results->kept.device, error, "%s", results->run->device);
  results->run = &results->kept;
  if (results->record->output)
    KERF_TRY(maxwell_journal_close(results, error));
  return maxwell_excitation_retire(results, error);
}

kerf_status maxwell_results_advance(maxwell_results **results, maxwell_run *run,
                                    kerf_error *error) {
  *results = (*results)->next;
  return maxwell_excitation_begin(*results, run, error);
}

maxwell_run maxwell_whole_run(const maxwell_results *results) {
  maxwell_run whole = *results->run;
  whole.steps = whole.first_step = 0;
  whole.seconds = 0;
  whole.resumed = false;
  for (const maxwell_results *each = results->first; each && each->run; each = each->next) {
    if (each->run->resumed)
      whole.first_step = whole.steps + each->run->first_step;
    whole.resumed |= each->run->resumed;
    whole.steps += each->run->steps;
    whole.seconds += each->run->seconds;
  }
  return whole;
}
