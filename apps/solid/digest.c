/* A solid's run, for the terminal. */
#include "apps/solid/cloud.h"

#include <inttypes.h>

enum { POINTS_SHOWN = 10 };

void solid_describe_set_up(const solid_run *run, kerf_text *text) {
  const solid_solver *solver = &run->solver;
  const solid_analysis *analysis = &run->spec->analysis;
  const kerf_mesh *mesh = run->model->mesh;
  kerf_text_print(text, "mesh       %s: %" PRId64 " %s, %.4g m across\n", mesh->name,
                  run->model->cells, kerf_shapes[mesh->shape].plural, solver->size);
  kerf_text_print(text, "size       %" PRId64 " DoFs at order %d\n", solver->dofs,
                  run->spec->order);
  kerf_text_print(text, "memory     %.4g MB on %s, %.1f bytes a DoF\n",
                  1e-6 * (double)run->machine.device_bytes, run->machine.device,
                  (double)run->machine.device_bytes / (double)solver->dofs);
  kerf_text_print(text, "analysis   %s, in %" PRId64 " step%s\n",
                  solid_analysis_names[analysis->type], analysis->steps,
                  analysis->steps > 1 ? "s" : "");
  kerf_text_print(text, "solver     Newton's method, by %s\n", solid_method_name(solver));
  if (run->cloud)
    kerf_text_print(text, "points     %" PRId64 "\n", run->cloud->total);
  for (int t = run->cloud != NULL; t < run->model->body_count; t++) {
    const int item = run->model->terms[t].material;
    const solid_law *law = &run->spec->materials[item].law;
    kerf_text_print(
        text, "material   %d: %s; a point stores %d values for the derivative and %d of history\n",
        item + 1, law->name, solver->op.batches[t].factors.layout->components, law->history);
  }
  for (const solid_level *own = solver->levels; own < solver->levels + solver->level_count; own++) {
    kerf_text_print(text, "level      %sorder %d, %" PRId64 " DoFs, ",
                    own->field ? "second field, " : "", own->order, own->dofs);
    kerf_text_print(text, own->smoothing ? "smoothing of degree %d\n" : "BoomerAMG\n",
                    own->smoothing);
  }
}

static void describe_tables(const solid_run *run, kerf_text *text) {
  if (run->spec->boundary_count > 0)
    kerf_text_print(text, "Forces on the body (N):\n");
  for (int b = 0; b < run->spec->boundary_count; b++) {
    const double *row = solid_row_of_boundary(run, b);
    kerf_text_print(text, "  %-16s%15.7g%15.7g%15.7g\n", run->spec->boundaries[b].name, row[0],
                    row[1], row[2]);
  }
  for (int m = 0; m < run->spec->monitor_count; m++) {
    const solid_monitor *own = &run->spec->monitors[m];
    if (!own->is_fields)
      kerf_text_print(text, "Displacements \"%s\" (m):\n", own->name);
    for (int p = 0; p < own->point_count && p < POINTS_SHOWN; p++) {
      const double *row = run->row + run->recorders[m].first + SOLID_AT_WIDTH * p;
      kerf_text_print(text, "  %-16s%15.7g%15.7g%15.7g\n", case_point(own->points[p].at).text,
                      row[0], row[1], row[2]);
    }
  }
}

void solid_describe_outcome(const solid_run *run, kerf_text *text) {
  const solid_progress *at = &run->solver.progress;
  describe_tables(run, text);
  kerf_text_print(text, "Strain energy: %s\n",
                  kerf_quantity_format(run->row[SOLID_ROW_STRAIN], 10, "J").text);
  kerf_text_print(
      text,
      "Run %s: %.0f of %" PRId64 " steps of %" PRId64
      " DoFs in %.3g s on %s, with %.0f Newton iterations, %.0f linear ones and %.0f cuts\n",
      run->record.status, at->done, run->spec->analysis.steps, run->solver.dofs, at->seconds,
      run->machine.target, at->newton_iterations, at->linear_iterations, at->cuts);
  kerf_text_print(text, "Results in %s: report.html, summary.json", run->record.folder);
  for (int i = 0; i < SOLID_CSV_COUNT; i++)
    kerf_text_print(text, ", %s", solid_csv_names[i]);
  for (int m = 0; m < run->spec->monitor_count; m++)
    if (run->recorders[m].file)
      kerf_text_print(text, ", %s", run->recorders[m].file);
  kerf_text_print(text, "\n");
}
