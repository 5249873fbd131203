/* A Helmholtz run's part of summary.json, and the end of a run. */
#include "apps/helmholtz/results.h"

helmholtz_cost helmholtz_total_cost(const helmholtz_run *run) {
  helmholtz_cost sum = {0};
  for (const helmholtz_cost *own = run->costs; own < run->costs + run->solved; own++)
    sum = (helmholtz_cost){sum.assembly + own->assembly, sum.transfer + own->transfer,
                           sum.factor + own->factor, sum.solve + own->solve,
                           fmax(sum.residual, own->residual)};
  return sum;
}

double helmholtz_run_seconds(const helmholtz_run *run) {
  const helmholtz_cost sum = helmholtz_total_cost(run);
  return run->solver.analysis_seconds + sum.assembly + sum.transfer + sum.factor + sum.solve;
}

static void add_complex(kerf_json *json, const char *key, double complex value) {
  kerf_json_object(json, key);
  kerf_json_number(json, "re", creal(value));
  kerf_json_number(json, "im", cimag(value));
  kerf_json_end(json);
}

static void add_cost(kerf_json *json, helmholtz_cost cost) {
  kerf_json_number(json, "assembly_seconds", cost.assembly);
  kerf_json_number(json, "transfer_seconds", cost.transfer);
  kerf_json_number(json, "factor_seconds", cost.factor);
  kerf_json_number(json, "solve_seconds", cost.solve);
  kerf_json_number(json, "residual", cost.residual);
}

static void add_solves(kerf_json *json, const helmholtz_run *run) {
  kerf_json_array(json, "solves");
  for (int solve = 0; solve < run->solved; solve++) {
    const helmholtz_setting setting = helmholtz_setting_of(run->model, solve);
    kerf_json_object(json, NULL);
    kerf_json_number(json, "frequency_hz", setting.frequency);
    kerf_json_number(json, "wavelength_m", setting.wavelength * run->model->mesh->unit);
    kerf_json_number(json, "angle_deg", setting.angle);
    if (run->spec->swept >= 0)
      add_complex(json, "eps_r", run->spec->materials[run->spec->swept].eps_r[setting.step]);
    add_cost(json, run->costs[solve]);
    kerf_json_end(json);
  }
  kerf_json_end(json);
}

static void add_facts(const void *context, kerf_json *json) {
  const helmholtz_run *run = context;
  const double seconds = helmholtz_run_seconds(run);
  record_add_size(&run->machine, run->model->mesh, run->model->cells, run->solver.dofs, json);
  kerf_json_integer(json, "matrix_entries", run->solver.entries);
  kerf_json_number(json, "points_a_wavelength", run->model->points_a_wavelength);
  kerf_json_integer(json, "steps", run->solved);
  kerf_json_number(json, "set_up_seconds", run->solver.set_up_seconds);
  kerf_json_number(json, "seconds", seconds);
  kerf_json_number(json, "gdofs_per_s", (double)run->solver.dofs * run->solved / seconds / 1e9);
  record_add_factors(kerf_direct_describe(run->solver.direct), json);
  add_solves(json, run);
}

static void add_totals(const void *context, kerf_json *json) {
  const helmholtz_run *run = context;
  kerf_json_number(json, "analysis_seconds", run->solver.analysis_seconds);
  add_cost(json, helmholtz_total_cost(run));
  if (run->spec->solver.replays > 0)
    kerf_json_number(json, "replay_seconds", run->replay_seconds);
}

static void add_reading(kerf_json *json, const char *key, const helmholtz_monitor *monitor,
                        const helmholtz_reading *reading, int solve) {
  const size_t first = (size_t)solve * monitor->count;
  if (monitor->type == HELMHOLTZ_POINTS) {
    kerf_json_array(json, key);
    for (int p = 0; p < monitor->count; p++)
      add_complex(json, NULL, reading->values[first + p]);
  } else {
    const helmholtz_widths *total = &reading->totals[solve];
    kerf_json_object(json, key);
    kerf_json_number(json, "scattering_m", total->scattering);
    kerf_json_number(json, "absorption_m", total->absorption);
    kerf_json_number(json, "extinction_m", total->scattering + total->absorption);
    record_add_numbers(json, "phi_deg", monitor->phi, monitor->count);
    record_add_numbers(json, "width_m", reading->widths + first, monitor->count);
  }
  kerf_json_end(json);
}

static void add_monitors(const void *context, kerf_json *json) {
  const helmholtz_run *run = context;
  for (int m = 0; m < run->spec->monitor_count; m++) {
    const helmholtz_monitor *monitor = &run->spec->monitors[m];
    if (monitor->type == HELMHOLTZ_FIELDS) {
      kerf_json_object(json, monitor->name);
      kerf_json_string(json, "file", run->readings[m].file);
      kerf_json_end(json);
    } else if (helmholtz_solve_count(run->spec) > 1) {
      kerf_json_array(json, monitor->name);
      for (int solve = 0; solve < run->solved; solve++)
        add_reading(json, NULL, monitor, &run->readings[m], solve);
      kerf_json_end(json);
    } else if (run->solved > 0) {
      add_reading(json, monitor->name, monitor, &run->readings[m], 0);
    } else {
      kerf_json_null(json, monitor->name);
    }
  }
}

kerf_status helmholtz_pages_write(void *context, const char *cause, kerf_text *digest,
                                  kerf_error *error) {
  helmholtz_run *run = context;
  const record_pages pages = {run, add_facts, add_totals, add_monitors, helmholtz_report_print};
  record_end end;
  record_end_begin(&end, &run->record, cause ? "failed" : "done", cause);
  for (int m = 0; m < run->spec->monitor_count; m++)
    if (run->spec->monitors[m].type != HELMHOLTZ_FIELDS)
      record_end_note(&end, helmholtz_table_write(run, m, &end.latest));
  KERF_TRY(record_end_finish(&end, &pages, error));
  helmholtz_describe_outcome(run, digest);
  return KERF_OK;
}
