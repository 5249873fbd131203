/* A Helmholtz run, for the terminal. */
#include "apps/helmholtz/results.h"

#include <inttypes.h>
#include <kerf/plot.h>
#include <stdio.h>

enum { LINES_SHOWN = 10 };

case_phrase helmholtz_solve_name(const helmholtz_model *model, int solve) {
  const helmholtz_case *spec = model->spec;
  const helmholtz_setting setting = helmholtz_setting_of(model, solve);
  const kerf_quantity tone =
      spec->in_hertz ? kerf_quantity_format(setting.frequency, 5, "Hz")
                     : kerf_quantity_format(setting.wavelength * model->mesh->unit, 5, "m");
  char material[64] = "";
  case_phrase name;
  if (spec->swept >= 0) {
    const double complex eps = spec->materials[spec->swept].eps_r[setting.step];
    snprintf(material, sizeof material, cimag(eps) != 0 ? ", eps_r %g%+gj" : ", eps_r %g",
             creal(eps), cimag(eps));
  }
  snprintf(name.text, sizeof name.text, "%s%s, %g°", tone.text, material, setting.angle);
  return name;
}

static const char *plural(int count) {
  return count == 1 ? "" : "s";
}

static void describe_mesh(const helmholtz_model *model, kerf_text *text) {
  const kerf_mesh *mesh = model->mesh;
  const double wavelength = helmholtz_setting_of(model, 0).wavelength;
  double low[3], high[3];
  kerf_whole_bounds(mesh, low, high);
  kerf_text_print(text,
                  "mesh       %s: %" PRId64 " %s of degree %d in %.4g x %.4g m, or %.4g x %.4g "
                  "wavelengths of vacuum\n",
                  mesh->name, model->cells, kerf_shapes[mesh->shape].plural, mesh->degree,
                  (high[0] - low[0]) * mesh->unit, (high[1] - low[1]) * mesh->unit,
                  (high[0] - low[0]) / wavelength, (high[1] - low[1]) / wavelength);
  if (model->layer.exists)
    kerf_text_print(text, "layer      around a %s, made to reflect %.1e\n",
                    model->layer.round ? "circle" : "box", model->layer.reflection);
}

void helmholtz_describe_set_up(const helmholtz_run *run, kerf_text *text) {
  const helmholtz_solver *solver = &run->solver;
  const int matrices = helmholtz_matrix_count(run->spec), solves = helmholtz_solve_count(run->spec);
  describe_mesh(run->model, text);
  kerf_text_print(text,
                  "size       %" PRId64 " DoFs of %s at order %d, with %.3g points a wavelength at "
                  "least\n",
                  solver->dofs, helmholtz_field_name(run->spec), run->spec->order,
                  run->model->points_a_wavelength);
  kerf_text_print(text, "matrix     %" PRId64 " entries from %d terms\n", solver->entries,
                  solver->assembly.term_count);
  kerf_text_print(text, "memory     %.4g MB on %s\n", 1e-6 * (double)run->machine.device_bytes,
                  run->machine.device);
  record_describe_factors(kerf_direct_describe(solver->direct), text);
  if (kerf_ranks() > 1)
    kerf_text_print(text, "ranks      %d\n", kerf_ranks());
  kerf_text_print(text, "work       %d factorisation%s and %d solve%s, from %s\n", matrices,
                  plural(matrices), solves, plural(solves),
                  helmholtz_solve_name(run->model, 0).text);
  kerf_text_print(text, "set-up     %.3g s, then %.3g s to assemble and %.3g s to analyse\n",
                  solver->set_up_seconds, solver->first.assembly, solver->analysis_seconds);
}

static void describe_points(const helmholtz_run *run, int m, kerf_text *text) {
  const helmholtz_monitor *monitor = &run->spec->monitors[m];
  const double complex *values = run->readings[m].values;
  kerf_text_print(text, "Points \"%s\" at %s:\n", monitor->name,
                  helmholtz_solve_name(run->model, 0).text);
  for (int p = 0; p < monitor->count && p < LINES_SHOWN; p++)
    kerf_text_print(text, "  %s(%.7g, %.7g) = %.8g %+.8gj\n", helmholtz_field_name(run->spec),
                    monitor->points[p].at[0], monitor->points[p].at[1], creal(values[p]),
                    cimag(values[p]));
  if (monitor->count > LINES_SHOWN || run->solved > 1)
    kerf_text_print(text, "  and more in %s\n", run->readings[m].file);
}

static void describe_widths(const helmholtz_run *run, int m, kerf_text *text) {
  const helmholtz_widths *totals = run->readings[m].totals;
  kerf_text_print(text, "Total widths \"%s\":\n", run->spec->monitors[m].name);
  for (int solve = 0; solve < run->solved && solve < LINES_SHOWN; solve++)
    kerf_text_print(text, "  at %s: scattering %.8g m, absorption %.3g m\n",
                    helmholtz_solve_name(run->model, solve).text, totals[solve].scattering,
                    totals[solve].absorption);
  if (run->solved > LINES_SHOWN)
    kerf_text_print(text, "  and more in %s\n", run->readings[m].file);
}

void helmholtz_describe_outcome(const helmholtz_run *run, kerf_text *text) {
  const helmholtz_cost cost = helmholtz_total_cost(run);
  for (int m = 0; m < run->spec->monitor_count && run->solved > 0; m++)
    if (run->spec->monitors[m].type == HELMHOLTZ_POINTS)
      describe_points(run, m, text);
    else if (run->spec->monitors[m].type == HELMHOLTZ_FAR_FIELD)
      describe_widths(run, m, text);
  kerf_text_print(text,
                  "Run %s: %d solve%s of %" PRId64 " DoFs in %.3g s on %s, after %.3g s of set-up\n"
                  "  assembly %.3g s, analysis %.3g s, factorisation %.3g s, solving %.3g s\n",
                  run->record.status, run->solved, plural(run->solved), run->solver.dofs,
                  helmholtz_run_seconds(run), run->machine.target, run->solver.set_up_seconds,
                  cost.assembly, run->solver.analysis_seconds, cost.factor, cost.solve);
  kerf_text_print(text, "Results in %s: report.html, summary.json", run->record.folder);
  for (int m = 0; m < run->spec->monitor_count; m++)
    if (run->readings[m].file)
      kerf_text_print(text, ", %s", run->readings[m].file);
  kerf_text_print(text, "\n");
}
