/* A solid's part of summary.json. */
#include "apps/solid/results.h"

double solid_run_rate(const solid_run *run) {
  const solid_progress *at = &run->solver.progress;
  return at->seconds > 0 ? (double)run->solver.dofs * at->linear_iterations / at->seconds / 1e9 : 0;
}

static void add_facts(const void *context, kerf_json *json) {
  const solid_run *run = context;
  const solid_solver *solver = &run->solver;
  record_add_size(&run->machine, run->model->mesh, run->model->cells, solver->dofs, json);
  kerf_json_string(json, "method", solid_method_name(solver));
  kerf_json_integer(json, "steps", (int64_t)solver->progress.done);
  kerf_json_number(json, "set_up_seconds", solver->set_up_seconds);
  kerf_json_number(json, "seconds", solver->progress.seconds);
  kerf_json_number(json, "gdofs_per_s", solid_run_rate(run));
}

static void add_reactions(const solid_run *run, kerf_json *json) {
  kerf_json_array(json, "reactions");
  for (int b = 0; b < run->spec->boundary_count; b++) {
    const solid_boundary *own = &run->spec->boundaries[b];
    const double *row = solid_row_of_boundary(run, b);
    kerf_json_object(json, NULL);
    kerf_json_string(json, "name", own->name);
    kerf_json_string(json, "type", solid_condition_names[own->type]);
    record_add_numbers(json, "force", row + SOLID_ON_FORCE, 3);
    record_add_numbers(json, "displacement", row + SOLID_ON_SHIFT, 3);
    if (own->type == SOLID_CONTACT)
      kerf_json_number(json, "peak_pressure", row[SOLID_ON_PEAK]);
    kerf_json_end(json);
  }
  kerf_json_end(json);
}

static void add_totals(const void *context, kerf_json *json) {
  const solid_run *run = context;
  const solid_progress *at = &run->solver.progress;
  kerf_json_number(json, "time", run->row[SOLID_ROW_TIME]);
  kerf_json_number(json, "strain_energy", run->row[SOLID_ROW_STRAIN]);
  if (solid_is_dynamic(run->spec))
    kerf_json_number(json, "kinetic_energy", run->row[SOLID_ROW_KINETIC]);
  if (run->spec->coupling == SOLID_DAMAGED)
    kerf_json_number(json, "fracture_energy", run->row[SOLID_ROW_FRACTURE]);
  if (run->cloud) {
    kerf_json_integer(json, "points", (int64_t)run->row[SOLID_ROW_POINTS]);
    kerf_json_number(json, "mass", run->row[SOLID_ROW_MASS]);
    kerf_json_integer(json, "empty_cells", (int64_t)run->row[SOLID_ROW_EMPTY]);
  }
  kerf_json_number(json, "max_displacement", run->row[SOLID_ROW_SHIFT]);
  kerf_json_number(json, "max_von_mises", run->row[SOLID_ROW_MISES]);
  kerf_json_integer(json, "newton_iterations", (int64_t)at->newton_iterations);
  kerf_json_integer(json, "linear_iterations", (int64_t)at->linear_iterations);
  kerf_json_integer(json, "most_linear_iterations", (int64_t)at->most_linear_iterations);
  kerf_json_integer(json, "cuts", (int64_t)at->cuts);
  add_reactions(run, json);
}

static void add_monitors(const void *context, kerf_json *json) {
  const solid_run *run = context;
  for (int m = 0; m < run->spec->monitor_count; m++) {
    const solid_monitor *monitor = &run->spec->monitors[m];
    const double *row = run->row + run->recorders[m].first;
    (monitor->is_fields ? kerf_json_object : kerf_json_array)(json, monitor->name);
    if (monitor->is_fields)
      kerf_json_string(json, "file", run->recorders[m].file);
    for (int p = 0; p < monitor->point_count; p++, row += SOLID_AT_WIDTH) {
      kerf_json_object(json, NULL);
      record_add_numbers(json, "displacement", row + SOLID_AT_SHIFT, 3);
      kerf_json_number(json, "pressure", row[SOLID_AT_PRESSURE]);
      if (run->spec->coupling == SOLID_DAMAGED)
        kerf_json_number(json, "damage", row[SOLID_AT_DAMAGE]);
      record_add_numbers(json, "stress", row + SOLID_AT_STRESS, 6);
      kerf_json_end(json);
    }
    kerf_json_end(json);
  }
}

kerf_status solid_pages_write(void *context, const char *cause, kerf_text *digest,
                              kerf_error *error) {
  solid_run *run = context;
  const record_pages pages = {run, add_facts, add_totals, add_monitors, solid_print_report};
  record_end end;
  record_end_begin(&end, &run->record,
                   !cause             ? "done"
                   : run->interrupted ? "interrupted"
                                      : "failed",
                   cause);
  for (int i = 0; i < SOLID_CSV_COUNT; i++)
    record_end_note(&end, kerf_csv_close(&run->tables[i], &end.latest));
  for (int m = 0; m < run->spec->monitor_count; m++)
    record_end_note(&end, kerf_csv_close(&run->recorders[m].csv, &end.latest));
  KERF_TRY(record_end_finish(&end, &pages, error));
  solid_describe_outcome(run, digest);
  return KERF_OK;
}
