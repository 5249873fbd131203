/* What `kerf check` prints. */
#include "apps/maxwell/solver.h"
#include "apps/maxwell/stiffness.h"

#include "runtime/mesh/vector.h"

#include <math.h>

enum { WORST_CELLS = 5 };

static double highest_frequency(const maxwell_case *spec) {
  double highest = 0;
  for (int i = 0; i < spec->source_count; i++)
    highest = fmax(highest, spec->sources[i].band[1]);
  for (int i = 0; i < spec->monitor_count; i++)
    highest = fmax(highest, spec->monitors[i].band[1]);
  return highest;
}

static void describe_cells(const maxwell_solver *solver, kerf_text *text) {
  const char *separator = "";
  for (kerf_shape shape = 0; shape < KERF_SHAPE_COUNT; shape++) {
    const maxwell_batch *batches = solver->space.blocks[shape].batches;
    const double curved = kerf_comm_sum(batches[MAXWELL_CURVED].count);
    const double all = curved + kerf_comm_sum(batches[MAXWELL_STRAIGHT].count);
    if (all == 0)
      continue;
    kerf_text_print(text, "%s %.0f %s", separator, all, kerf_shapes[shape].plural);
    if (curved > 0)
      kerf_text_print(text, " (%.0f curved)", curved);
    separator = ",";
  }
}

static void describe_size(const maxwell_solver *solver, kerf_text *text) {
  const kerf_mesh *mesh = solver->model->mesh;
  const double frequency = highest_frequency(solver->spec);
  double size[3];
  for (int x = 0; x < 3; x++)
    size[x] = (solver->model->high[x] - solver->model->low[x]) * mesh->unit;
  kerf_text_print(text, "mesh       %s:", mesh->name);
  describe_cells(solver, text);
  kerf_text_print(text, " in %.4g x %.4g", size[0], size[1]);
  if (!solver->space.flat)
    kerf_text_print(text, " x %.4g", size[2]);
  kerf_text_print(text, " m\n");
  if (frequency > 0)
    kerf_text_print(text, "           %.3g vacuum wavelengths across at %.4g Hz\n",
                    sqrt(vector_dot(size, size)) * frequency / MAXWELL_LIGHT_SPEED, frequency);
}

static void describe_wave(const maxwell_model *model, kerf_text *text) {
  if (model->incidence.source < 0)
    return;
  double total = 0;
  for (kerf_index cell = 0; cell < model->mesh->cell_count; cell++)
    total += model->incidence.total[cell];
  kerf_text_print(
      text, "wave       %.0f of %lld cells hold the total field; it crosses the mesh in %.4g s\n",
      kerf_comm_sum(total), (long long)model->cells,
      model->spec->sources[model->incidence.source].crossing);
}

/* A wave loses the integral of sigma on its way in, and again on its way out. */
static void describe_layer(const maxwell_model *model, kerf_text *text) {
  if (!model->in_layer)
    return;
  const maxwell_layer *layer = &model->layer;
  double cells = 0, thinnest = INFINITY, weakest = INFINITY;
  for (kerf_index cell = 0; cell < model->mesh->cell_count; cell++)
    cells += model->in_layer[cell];
  for (int i = 0; i < 6; i++)
    if (layer->thickness[i / 3][i % 3] > 0) {
      thinnest = fmin(thinnest, layer->thickness[i / 3][i % 3]);
      weakest = fmin(weakest, 2 * layer->peak[i / 3][i % 3] * layer->thickness[i / 3][i % 3] / 3);
    }
  kerf_text_print(text,
                  "layer      %.0f%% of the cells, at least %.4g m thick; it takes %.0f dB from a "
                  "wave in vacuum that meets it head on\n",
                  100 * kerf_comm_sum(cells) / (double)model->cells, thinnest * model->mesh->unit,
                  20 * weakest / M_LN10);
}

/* Ends a line with a count of cells, and their share as a bar. */
static void draw_bar(const maxwell_solver *solver, int64_t cells, kerf_text *text) {
  static const char bar[] = "########################################";
  const double share = (double)cells / (double)solver->model->cells;
  kerf_text_print(text, " %10lld %5.1f%% %.*s\n", (long long)cells, 100 * share,
                  (int)ceil(share * (sizeof bar - 1)), bar);
}

static void describe_levels(const maxwell_solver *solver, kerf_text *text) {
  const maxwell_levels *levels = solver->run.levels;
  kerf_text_print(text, "\nCells by the step that each would allow, over the shortest:\n");
  for (int i = 0; i < MAXWELL_LEVEL_LIMIT; i++) {
    if (levels->octaves[i] == 0)
      continue;
    if (i + 1 < MAXWELL_LEVEL_LIMIT)
      kerf_text_print(text, "%4d to %-4d", 1 << i, 2 << i);
    else
      kerf_text_print(text, "%4d or more", 1 << i);
    draw_bar(solver, levels->octaves[i], text);
  }
  if (levels->ladder.finest == 0) {
    const char *reason = maxwell_why_global(solver->spec);
    kerf_text_print(text, "All cells take the same step, since %s.\n",
                    reason ? reason : "local stepping would gain too little");
    return;
  }
  kerf_text_print(text, "\nLocal stepping has a predicted gain of %.3g, with these steps:\n",
                  levels->gain);
  for (int level = levels->ladder.finest; level >= 0; level--) {
    kerf_text_print(text, "%10.3e s", ldexp(solver->run.step, -level));
    draw_bar(solver, levels->cells[level], text);
  }
}

static void describe_run(const maxwell_solver *solver, kerf_text *text) {
  const maxwell_run *run = &solver->run;
  const double bytes = (double)run->device_bytes, dofs = (double)run->dofs;
  const double evaluations = (double)run->planned_steps * maxwell_step_work(run);
  kerf_text_print(text, "size       %lld DoFs at order %d, in %s\n", (long long)run->dofs,
                  solver->spec->order, solver->spec->precision);
  kerf_text_print(text, "memory     %.4g MB on %s, %.1f bytes a DoF\n", 1e-6 * bytes, run->device,
                  bytes / dofs);
  if (kerf_ranks() > 1)
    kerf_text_print(text, "ranks      %d, with %lld faces between them\n", kerf_ranks(),
                    (long long)run->seams / 2);
  kerf_text_print(text, "time step  %.6g s; the limit of stability is about %.3g s\n", run->step,
                  run->step_limit);
  kerf_text_print(text, "steps      %lld, to %.6g s%s\n", (long long)run->planned_steps,
                  (double)run->planned_steps * run->step,
                  solver->spec->time.decay > 0 ? ", or fewer if the energy decays" : "");
  kerf_text_print(text, "estimated  %.3g s of stepping, at %.3g GDoF/s\n",
                  evaluations * solver->evaluation_seconds,
                  1e-9 * dofs / solver->evaluation_seconds);
}

kerf_status maxwell_check(maxwell_model *model, kerf_text *digest, kerf_error *error) {
  maxwell_solver solver;
  kerf_status status = maxwell_solver_create(model, NULL, &solver, error);
  if (status == KERF_OK) {
    double ratio = 0;
    describe_size(&solver, digest);
    describe_wave(model, digest);
    describe_layer(model, digest);
    maxwell_ports_print(model->ports, model->spec->port_count, digest);
    describe_run(&solver, digest);
    describe_levels(&solver, digest);
    kerf_text_print(digest, "\nThe worst cells:\n");
    status =
        maxwell_describe_worst_cells(&solver.space.problem, WORST_CELLS, digest, &ratio, error);
  }
  maxwell_solver_release(&solver);
  return status;
}
