/* summary.json. docs/results.md describes its keys. */
#include "apps/maxwell/results/network.h"

double maxwell_run_rate(const maxwell_run *run) {
  const double work = (double)run->dofs * (double)run->steps * maxwell_step_work(run);
  return run->seconds > 0 ? work / run->seconds / 1e9 : 0;
}

static void add_ending(const maxwell_results *results, kerf_json *json) {
  kerf_json_string(json, "ended_by", maxwell_ending_cause(results));
  if (maxwell_ending_cause(results))
    kerf_json_number(json, "energy_left", results->ending.left);
}

/* A run that is done ends as the excitation that left the most energy. */
static void add_worst_ending(const maxwell_results *results, kerf_json *json) {
  const maxwell_results *worst = results;
  for (const maxwell_results *each = results->first; each != results; each = each->next)
    worst = each->ending.left > worst->ending.left ? each : worst;
  if (*results->record->cause.message)
    kerf_json_null(json, "ended_by");
  else
    add_ending(worst, json);
}

static void add_totals(const maxwell_results *results, kerf_json *json) {
  kerf_json_number(json, maxwell_results_are_plane(results) ? "energy_j_per_m" : "energy_j",
                   results->energy);
  if (results->spec->exact) {
    kerf_json_number(json, "l2_error", results->l2_error);
    kerf_json_number(json, "relative_l2_error", results->relative_l2_error);
  }
}

static void add_excitations(const maxwell_results *results, kerf_json *json) {
  kerf_json_array(json, "excitations");
  for (const maxwell_results *each = results->first; each != results->next; each = each->next) {
    kerf_json_object(json, NULL);
    kerf_json_integer(json, "port", each->port + 1);
    kerf_json_string(json, "suffix", each->suffix);
    kerf_json_integer(json, "steps", each->run->steps);
    kerf_json_number(json, "time_step_s", each->run->step);
    kerf_json_number(json, "seconds", each->run->seconds);
    add_ending(each, json);
    add_totals(each, json);
    kerf_json_end(json);
  }
  kerf_json_end(json);
}

void maxwell_summary_facts(const void *context, kerf_json *json) {
  const maxwell_results *results = context;
  const maxwell_run whole = maxwell_whole_run(results), *run = &whole;
  kerf_json_string(json, "target", run->target);
  kerf_json_string(json, "device", run->device);
  kerf_json_string(json, "schedule", run->schedule);
  kerf_json_integer(json, "ranks", kerf_ranks());
  kerf_json_integer(json, "dimension", kerf_mesh_dimension(results->model->mesh));
  kerf_json_integer(json, "cells", results->model->cells);
  kerf_json_integer(json, "exchanged_faces", run->seams / 2);
  kerf_json_integer(json, "dofs", run->dofs);
  kerf_json_integer(json, "device_bytes", (int64_t)run->device_bytes);
  kerf_json_integer(json, "peak_host_bytes", (int64_t)run->host_bytes);
  kerf_json_integer(json, "steps", run->steps);
  add_worst_ending(results, json);
  if (run->resumed)
    kerf_json_integer(json, "resumed_from_step", run->first_step);
  kerf_json_number(json, "time_step_s", run->step);
  if (run->levels && run->levels->ladder.finest > 0) {
    kerf_json_array(json, "cells_by_level");
    for (int level = 0; level <= run->levels->ladder.finest; level++)
      kerf_json_integer(json, NULL, run->levels->cells[level]);
    kerf_json_end(json);
  }
  kerf_json_number(json, "time_step_limit_s", run->step_limit);
  kerf_json_integer(json, "step_estimate_evaluations", run->estimate_evaluations);
  kerf_json_number(json, "seconds", run->seconds);
  kerf_json_number(json, "gdofs_per_s", maxwell_run_rate(run));
  if (results->port >= 0)
    add_excitations(results, json);
}

void maxwell_summary_totals(const void *context, kerf_json *json) {
  const maxwell_results *results = context;
  add_totals(results->first, json);
}

static void add_mode(kerf_json *json, const maxwell_ringing *ringing, int index) {
  const kerf_mode *mode = &ringing->found.modes[index];
  kerf_json_object(json, NULL);
  kerf_json_number(json, "frequency_hz", mode->frequency);
  kerf_json_number(json, "q", kerf_mode_quality(mode));
  kerf_json_number(json, "amplitude", mode->amplitude);
  kerf_json_number(json, "error", mode->error);
  kerf_json_number(json, "q_scheme", ringing->damping[index].scheme);
  kerf_json_number(json, "q_physical", ringing->damping[index].physical);
  kerf_json_boolean(json, "q_estimated", ringing->estimated);
  kerf_json_end(json);
}

static void add_monitor(kerf_json *json, const maxwell_recorder *recorder) {
  if (recorder->spec->type == MAXWELL_RESONANCES) {
    kerf_json_array(json, recorder->name);
    for (int i = 0; i < recorder->ringing.found.count; i++)
      add_mode(json, &recorder->ringing, i);
  } else if (recorder->spec->frequency_count && !maxwell_has_frames(recorder->spec)) {
    kerf_json_array(json, recorder->name);
    maxwell_spectrum_summarise(recorder, json);
  } else {
    const bool probe = recorder->spec->type == MAXWELL_PROBE;
    const int64_t count = recorder->count - recorder->lost;
    kerf_json_object(json, recorder->name);
    kerf_json_string(json, "file", probe || count > 0 ? recorder->file : NULL);
    kerf_json_integer(json, probe ? "samples" : "frames", count);
    if (recorder->spec->frequency_count) {
      kerf_json_array(json, "frequencies_hz");
      for (int f = 0; f < count; f++)
        kerf_json_number(json, NULL, recorder->spec->frequencies[f]);
      kerf_json_end(json);
    }
  }
  kerf_json_end(json);
}

void maxwell_summary_monitors(const void *context, kerf_json *json) {
  const maxwell_results *results = context;
  if (results->spec->port_count)
    maxwell_network_summarise(results, json);
  for (const maxwell_results *each = results->first; each != results->next; each = each->next)
    for (int m = 0; m < results->spec->monitor_count; m++)
      add_monitor(json, &each->recorders[m]);
}
