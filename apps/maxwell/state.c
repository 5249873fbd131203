/* The solver's state in a checkpoint. A node has the covariant components of E and Z0 H, in V/m
 * times mesh units, and under leapfrog then those of H a step earlier. The scales are powers of
 * two, so the values pass exactly. */
#include "apps/maxwell/solver.h"

#include <kerf/checkpoint.h>
#include <math.h>

typedef struct {
  maxwell_solver *solver;
  bool loads;
  double steps;
} transfer;

static int node_width(const maxwell_solver *solver) {
  return solver->spec->leapfrog ? 9 : 6;
}

static void visit_cell(const void *context, kerf_index cell, double *values) {
  const transfer *job = context;
  const maxwell_solver *solver = job->solver;
  const maxwell_space *space = &solver->space;
  const double scale = solver->field_scale * space->length;
  for (int node = 0; node < space->layout->nodes; node++)
    for (int c = 0; c < node_width(solver); c++, values++) {
      const kerf_array *mirror = &solver->mirrors[c / 6];
      const int64_t offset = maxwell_space_offset(space, cell, node, c < 6 ? c : c - 3);
      if (job->loads)
        kerf_array_set(mirror, offset, *values / scale);
      else
        *values = kerf_array_get(mirror, offset) * scale;
    }
}

static kerf_status move_state(transfer *job, const char *folder, kerf_pool *scratch,
                              kerf_error *error) {
  maxwell_solver *solver = job->solver;
  maxwell_run *run = &solver->run;
  const char *path = NULL, *previous = NULL;
  KERF_FORMAT(scratch, path, error, "%s/%s", folder, RECORD_CHECKPOINT);
  KERF_FORMAT(scratch, previous, error, "%s/%s", folder, RECORD_PREVIOUS_CHECKPOINT);
  if (!solver->identity.length)
    maxwell_identity(solver->model, &solver->identity);
  KERF_TRY(kerf_text_check(&solver->identity, error));
  const kerf_named_number numbers[] = {{"steps", &job->steps},
                                       {"time_step_s", &run->step},
                                       {"time_step_limit_s", &run->step_limit},
                                       {"field_scale", &solver->field_scale},
                                       {"seconds", &run->seconds},
                                       {0}};
  const kerf_checkpoint state = {.identity = kerf_text_string(&solver->identity),
                                 .numbers = numbers,
                                 .journal = run->journal,
                                 .mesh = solver->model->mesh,
                                 .width = node_width(solver) * solver->element->node_count,
                                 .visit = visit_cell,
                                 .context = job};
  return (job->loads ? kerf_checkpoint_read : kerf_checkpoint_write)(&state, path, previous, error);
}

static kerf_status move(transfer *job, const char *folder, kerf_error *error) {
  kerf_pool scratch = {0};
  const kerf_status status = move_state(job, folder, &scratch, error);
  kerf_pool_release(&scratch);
  return status;
}

kerf_status maxwell_state_save(maxwell_solver *solver, const char *folder, kerf_error *error) {
  maxwell_snapshot unused;
  KERF_TRY(maxwell_take_snapshot(solver, solver->run.steps, &unused, error));
  kerf_comm_share(&solver->run.seconds, sizeof solver->run.seconds);
  return move(&(transfer){solver, false, (double)solver->run.steps}, folder, error);
}

kerf_status maxwell_state_load(maxwell_solver *solver, const char *folder, kerf_error *error) {
  const int vectors = solver->spec->leapfrog ? 2 : 1;
  transfer job = {solver, true, 0};
  if (kerf_rank() == 0)
    KERF_TRY(kerf_journal_open(folder, &solver->run.journal, error));
  for (int i = 0; i < vectors; i++)
    KERF_TRY(
        kerf_array_mirror(&solver->context.pool, solver->vectors[i], &solver->mirrors[i], error));
  KERF_TRY(move(&job, folder, error));
  solver->run.resumed = true;
  solver->run.steps = solver->run.first_step = (int64_t)job.steps;
  for (int i = 0; i < vectors; i++)
    KERF_TRY(kerf_array_upload(solver->context.device, solver->vectors[(solver->run.steps + i) % 2],
                               solver->mirrors[i], error));
  return KERF_OK;
}
