/* The solver's state in a checkpoint. A node has the covariant components of E and Z0 H, in V/m
 * times mesh units, and under leapfrog then those of H a step earlier. The scales are powers of
 * two, so the values pass exactly. In 2D it has only those of the polarisation, with z as a plain
 * component. Zeros follow a cell that has fewer nodes than the largest. */
#include "apps/maxwell/ports/device.h"
#include "apps/maxwell/transforms.h"

#include <kerf/checkpoint.h>
#include <math.h>

typedef struct {
  maxwell_solver *solver;
  bool loads;
  double steps;
  double port; /* that is excited, from 1 */
} transfer;

/* Component c of a node is the state's up to 6, and from there on that of H a step earlier. */
static bool is_stored(const maxwell_solver *solver, int c) {
  return (c < 6 || solver->spec->leapfrog) &&
         maxwell_space_holds(&solver->space, c < 6 ? c : c - 3);
}

static int cell_width(const maxwell_solver *solver) {
  int width = 0;
  for (int c = 0; c < 9; c++)
    width += is_stored(solver, c);
  return width * maxwell_most_nodes(solver);
}

static void visit_cell(const void *context, kerf_index cell, double *values) {
  const transfer *job = context;
  const maxwell_solver *solver = job->solver;
  const maxwell_space *space = &solver->space;
  const double *end = values + cell_width(solver);
  for (int node = 0; node < maxwell_element_of(&space->problem, cell)->node_count; node++)
    for (int c = 0; c < 9; values += is_stored(solver, c++)) {
      if (!is_stored(solver, c))
        continue;
      const kerf_array *mirror = &solver->mirrors[c / 6];
      const int64_t offset = maxwell_space_offset(space, cell, node, c < 6 ? c : c - 3);
      const double scale = solver->field_scale * maxwell_space_unit(space, c);
      if (job->loads)
        kerf_array_set(mirror, offset, *values / scale);
      else
        *values = kerf_array_get(mirror, offset) * scale;
    }
  while (!job->loads && values < end)
    *values++ = 0;
}

/* A table has the cells of one set of memories. A node has the layer's vectors and then the poles',
 * in the order of their kernel's components, and in units in which a cell is `length` long. */
typedef struct {
  const transfer *job;
  kerf_index *cells;
  int width;
} memory_table;

static void visit_memory(const void *context, kerf_index row, double *values) {
  const memory_table *table = context;
  const maxwell_solver *solver = table->job->solver;
  const maxwell_range *range = maxwell_space_range(&solver->space, table->cells[row]);
  const kerf_layout *layout = range->memory.layout;
  const kerf_index place = maxwell_space_place_of(&solver->space, table->cells[row]) - range->begin;
  for (int i = 0; i < table->width; i++) {
    const bool exists = i < layout->nodes * layout->components;
    const int64_t offset =
        exists ? range->memory_offset + kerf_layout_offset(layout, place, i / layout->components,
                                                           i % layout->components)
               : 0;
    if (!table->job->loads)
      values[i] = exists ? kerf_array_get(&solver->mirrors[0], offset) * solver->field_scale : 0;
    else if (exists)
      kerf_array_set(&solver->mirrors[0], offset, values[i] / solver->field_scale);
  }
}

/* Appends those that any rank has cells for. */
static kerf_status list_memories(const transfer *job, kerf_pool *scratch,
                                 kerf_checkpoint_table *tables, int *count, kerf_error *error) {
  static const char *const names[MAXWELL_MEMORIES] = {NULL, "layer", "poles", "layer_poles",
                                                      NULL, "edge",  NULL,    "edge_poles"};
  const maxwell_problem *problem = &job->solver->space.problem;
  for (int memories = 1; memories < MAXWELL_MEMORIES; memories++) {
    kerf_index rows = 0;
    for (kerf_index cell = 0; cell < problem->mesh->cell_count; cell++)
      rows += maxwell_memories_of(problem, cell) == memories;
    if (kerf_comm_max(rows) == 0)
      continue;
    const int components =
        (memories & MAXWELL_EDGE ? 2 : memories & MAXWELL_LAYER) *
            (job->solver->space.flat ? 3 : 6) +
        (memories & MAXWELL_POLES ? 6 * problem->pairs[memories & MAXWELL_LAYER] : 0);
    memory_table *own = NULL;
    kerf_id *ids = NULL;
    KERF_TAKE(scratch, own, 1, error);
    KERF_TAKE(scratch, ids, rows, error);
    *own = (memory_table){.job = job, .width = components * maxwell_most_nodes(job->solver)};
    KERF_TAKE(scratch, own->cells, rows, error);
    for (kerf_index cell = 0, row = 0; row < rows; cell++) {
      own->cells[row] = cell;
      ids[row] = problem->mesh->cell_ids[cell];
      row += maxwell_memories_of(problem, cell) == memories;
    }
    tables[(*count)++] =
        (kerf_checkpoint_table){names[memories], rows, ids, own->width, visit_memory, own};
  }
  return KERF_OK;
}

static const char FINEST[] = "finest_level", SLACK[] = "level_slack";

static kerf_status peek_ladder(const maxwell_case *spec, const char *folder, kerf_pool *scratch,
                               maxwell_ladder *ladder, kerf_error *error) {
  const char *path = NULL, *previous = NULL;
  double finest = 0, slack = 0;
  KERF_FORMAT(scratch, path, error, "%s/%s", folder, RECORD_CHECKPOINT);
  KERF_FORMAT(scratch, previous, error, "%s/%s", folder, RECORD_PREVIOUS_CHECKPOINT);
  if (maxwell_can_step_locally(spec)) /* or else the identity tells that the scheme has changed */
    kerf_checkpoint_peek((const kerf_named_number[]){{FINEST, &finest}, {SLACK, &slack}, {0}}, path,
                         previous);
  if (!(finest >= 0 && finest < MAXWELL_LEVEL_LIMIT && slack >= 0 && slack < MAXWELL_NOTCHES))
    return KERF_REFUSE(error,
                       "the checkpoint %s is damaged: its levels of time steps are out of range; "
                       "start afresh with --overwrite",
                       path);
  *ladder = (maxwell_ladder){(int)finest, (int)slack};
  return KERF_OK;
}

kerf_status maxwell_state_ladder(const maxwell_case *spec, const char *folder,
                                 maxwell_ladder *ladder, kerf_error *error) {
  kerf_pool scratch = {0};
  const kerf_status status = peek_ladder(spec, folder, &scratch, ladder, error);
  kerf_pool_release(&scratch);
  return status;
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
  double finest = run->levels->ladder.finest, slack = run->levels->ladder.slack;
  kerf_named_number numbers[9] = {{"steps", &job->steps},
                                  {"time_step_s", &run->step},
                                  {"time_step_limit_s", &run->step_limit},
                                  {"field_scale", &solver->field_scale},
                                  {"seconds", &run->seconds}};
  kerf_named_number *optional = numbers + 5;
  if (job->port > 0)
    *optional++ = (kerf_named_number){"excited_port", &job->port};
  if (finest > 0) {
    optional[0] = (kerf_named_number){FINEST, &finest};
    optional[1] = (kerf_named_number){SLACK, &slack};
  }
  kerf_checkpoint_table *tables = NULL;
  int table_count = 0;
  KERF_TAKE(scratch, tables, MAXWELL_MEMORIES + solver->spec->port_count + solver->transform_count,
            error);
  KERF_TRY(list_memories(job, scratch, tables, &table_count, error));
  KERF_TRY(maxwell_ports_tables(solver, job->loads, scratch, tables, &table_count, error));
  KERF_TRY(maxwell_transforms_tables(solver, job->loads, scratch, tables + table_count, error));
  const kerf_checkpoint state = {.identity = kerf_text_string(&solver->identity),
                                 .numbers = numbers,
                                 .journal = run->journal,
                                 .mesh = solver->model->mesh,
                                 .width = cell_width(solver),
                                 .visit = visit_cell,
                                 .context = job,
                                 .tables = tables,
                                 .table_count = table_count + solver->transform_count};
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
  return move(
      &(transfer){solver, false, (double)solver->run.steps, maxwell_case_excited(solver->spec) + 1},
      folder, error);
}

kerf_status maxwell_state_load(maxwell_solver *solver, const char *folder, kerf_error *error) {
  const int vectors = solver->spec->leapfrog ? 2 : 1;
  transfer job = {solver, true, 0, maxwell_case_excited(solver->spec) + 1};
  if (kerf_rank() == 0)
    KERF_TRY(kerf_journal_open(folder, &solver->run.journal, error));
  for (int i = 0; i < vectors; i++)
    KERF_TRY(
        kerf_array_mirror(&solver->context.pool, solver->vectors[i], &solver->mirrors[i], error));
  KERF_TRY(move(&job, folder, error));
  if (job.port > 0 && maxwell_next_excited(solver->spec, (int)job.port - 2) != (int)job.port - 1)
    return KERF_REFUSE(error,
                       "the checkpoint in %s excites port %g, which this case does not; start "
                       "afresh with --overwrite",
                       folder, job.port);
  if (job.port > 0)
    maxwell_case_excite(solver->spec, (int)job.port - 1);
  solver->run.resumed = true;
  solver->run.steps = solver->run.first_step = (int64_t)job.steps;
  for (int i = 0; i < vectors; i++)
    KERF_TRY(kerf_array_upload(solver->context.device, solver->vectors[(solver->run.steps + i) % 2],
                               solver->mirrors[i], error));
  return KERF_OK;
}
