/* A run of many right sides. Each rank takes a range of them, and works alone on the whole mesh. */
#include "apps/poisson/results.h"

#include <errno.h>
#include <kerf/system.h>
#include <string.h>

/* A row of the table. The points of the monitors follow. */
enum { INDEX, ITERATIONS, RESIDUAL, LEAST, MOST, ENERGY, L2_ERROR, POINTS };

typedef struct {
  poisson_run *run;
  kerf_pool pool;
  int64_t first, columns;
  double *table;          /* [side][column] */
  kerf_index *order;      /* [place in a file]: its node; NULL if there is no file */
  double *listed, *given; /* values by place, and by node */
  const char *partial;    /* the file of solutions until it is whole, or NULL */
  int64_t offset;
} sweep;

int64_t poisson_sides_before(const poisson_case *spec, int rank) {
  return (spec->sides.count * rank + kerf_ranks() - 1) / kerf_ranks();
}

static kerf_status get_side(void *context, int64_t i, poisson_side *side, kerf_error *error) {
  sweep *self = context;
  const poisson_case *spec = self->run->spec;
  case_arguments_at(spec->file, self->first + i + 1, side->arguments);
  side->values = spec->sides.stack.path ? self->given : NULL;
  if (!side->values)
    return KERF_OK;
  KERF_TRY(kerf_stack_read(&spec->sides.stack, self->first + i, self->listed, error));
#pragma omp parallel for
  for (int64_t place = 0; place < spec->sides.stack.length; place++)
    self->given[self->order[place]] = self->listed[place];
  return KERF_OK;
}

static kerf_status write_solution(const sweep *self, int64_t index, kerf_error *error) {
  const poisson_solution *solution = &self->run->solution;
#pragma omp parallel for
  for (int64_t place = 0; place < solution->dofs; place++)
    self->listed[place] = solution->values[self->order[place]];
  return kerf_stack_write(self->partial,
                          self->offset + index * solution->dofs * (int64_t)sizeof(double),
                          self->listed, solution->dofs, error);
}

static kerf_status keep_side(void *context, int64_t i, kerf_error *error) {
  sweep *self = context;
  const poisson_solution *solution = &self->run->solution;
  const poisson_case *spec = self->run->spec;
  const int64_t index = self->first + i;
  double *row = self->table + index * self->columns, *points = row + POINTS;
  memcpy(row,
         (double[POINTS]){(double)index + 1, solution->iterations, solution->residual,
                          solution->min_value, solution->max_value, solution->energy,
                          solution->l2_error},
         sizeof(double[POINTS]));
  for (int m = 0; m < spec->monitor_count; points += spec->monitors[m++].point_count)
    KERF_TRY(poisson_points_sample(self->run, m, points, error));
  if (index == 0)
    KERF_TRY(poisson_monitors_write(self->run, error));
  return self->partial ? write_solution(self, index, error) : KERF_OK;
}

/* For rank 0. */
static kerf_status start_files(sweep *self, const double *positions, kerf_error *error) {
  const poisson_run *run = self->run;
  const bool hdf5 = run->spec->sides.output == POISSON_TO_HDF5;
  const int dimension = kerf_mesh_dimension(run->model->meshes[0].mesh);
  const char *path = NULL;
  int64_t offset = 0;
  KERF_TRY(kerf_output_claim(run->record.output, POISSON_PARTIAL, &path, error));
  if (!hdf5)
    KERF_TRY(kerf_output_claim(run->record.output, POISSON_NODES, &path, error));
  KERF_TRY(kerf_stack_reserve(path, hdf5 ? "nodes" : NULL, run->solution.dofs, dimension, &offset,
                              error));
  KERF_TRY(kerf_stack_write(path, offset, positions, run->solution.dofs * dimension, error));
  return kerf_stack_reserve(self->partial, hdf5 ? "solutions" : NULL, run->spec->sides.count,
                            run->solution.dofs, &self->offset, error);
}

static kerf_status prepare(sweep *self, kerf_error *error) {
  const poisson_run *run = self->run;
  const poisson_sides *sides = &run->spec->sides;
  double *positions = NULL;
  self->columns = POINTS;
  for (int m = 0; m < run->spec->monitor_count; m++)
    self->columns += run->spec->monitors[m].point_count;
  KERF_TAKE(&self->pool, self->table, sides->count * self->columns, error);
  if (!sides->stack.path && sides->output == POISSON_TO_NONE)
    return KERF_OK;
  KERF_TAKE(&self->pool, self->order, run->solution.dofs, error);
  KERF_TAKE(&self->pool, positions, 3 * run->solution.dofs, error);
  KERF_TRY(poisson_solution_order(&run->solution, self->order, positions, error));
  self->listed = positions;
  self->given = positions + run->solution.dofs;
  if (sides->output == POISSON_TO_NONE)
    return KERF_OK;
  KERF_FORMAT(&self->pool, self->partial, error, "%s/" POISSON_PARTIAL, run->record.folder);
  if (kerf_rank() == 0)
    KERF_TRY(start_files(self, positions, error));
  kerf_comm_share(&self->offset, sizeof self->offset);
  return KERF_OK;
}

static kerf_status write_table(sweep *self, kerf_text *heading, kerf_csv *csv, kerf_error *error) {
  const poisson_case *spec = self->run->spec;
  kerf_text_print(heading, "index,iterations,residual,min_value,max_value,energy%s",
                  spec->has_exact ? ",l2_error" : "");
  for (int m = 0; m < spec->monitor_count; m++)
    for (int p = 1; p <= spec->monitors[m].point_count; p++)
      kerf_text_print(heading, ",%s_%d", spec->monitors[m].name, p);
  KERF_TRY(kerf_text_check(heading, error));
  KERF_TRY(
      record_open_table(&self->run->record, POISSON_SIDES, kerf_text_string(heading), csv, error));
  for (double *row = self->table; row < self->table + spec->sides.count * self->columns;
       row += self->columns) {
    if (!spec->has_exact)
      memmove(row + L2_ERROR, row + POINTS, (self->columns - POINTS) * sizeof *row);
    KERF_TRY(kerf_csv_row(csv, row, error));
  }
  return KERF_OK;
}

/* For rank 0, once all ranks have written. */
static kerf_status finish_files(sweep *self, kerf_error *error) {
  const char *name = poisson_solutions_name(self->run->spec), *path = NULL;
  kerf_text heading = {0};
  kerf_csv csv = {0};
  if (name) {
    KERF_TRY(kerf_output_claim(self->run->record.output, name, &path, error));
    if (rename(self->partial, path) != 0)
      return KERF_FAIL(error, "cannot name %s: %s", path, strerror(errno));
  }
  const kerf_status status = write_table(self, &heading, &csv, error);
  kerf_text_release(&heading);
  return record_close_table(&csv, status, error);
}

/* The run's totals are the extremes over all right sides. Only one rank has each row. */
static void take_totals(const sweep *self) {
  poisson_run *run = self->run;
  poisson_solution *solution = &run->solution;
  const int64_t total = run->spec->sides.count * self->columns, piece = 1 << 24;
  double most[POINTS] = {0}, least = INFINITY;
  for (int64_t done = 0; done < total; done += piece)
    kerf_comm_sums(self->table + done, (int)(total - done < piece ? total - done : piece));
  memcpy(most, self->table, sizeof most);
  for (const double *row = self->table; row < self->table + total; row += self->columns) {
    for (int column = 0; column < POINTS; column++)
      most[column] = fmax(most[column], row[column]);
    least = fmin(least, row[LEAST]);
  }
  solution->iterations = (int)most[ITERATIONS];
  solution->residual = most[RESIDUAL];
  solution->min_value = least;
  solution->max_value = most[MOST];
  solution->energy = most[ENERGY];
  solution->l2_error = most[L2_ERROR];
  solution->total_iterations = (int64_t)kerf_comm_sum((double)solution->total_iterations);
  solution->seconds = kerf_comm_max(solution->seconds);
}

static kerf_status sweep_sides(sweep *self, kerf_error *error) {
  poisson_run *run = self->run;
  const double start = kerf_clock_seconds();
  self->first = poisson_sides_before(run->spec, kerf_rank());
  const poisson_feed feed = {self, get_side, keep_side, self->first + 1,
                             poisson_sides_before(run->spec, kerf_rank() + 1) - self->first};
  KERF_TRY(prepare(self, error));
  kerf_comm_stand_alone(true);
  const kerf_status status = poisson_solve(&run->solution, &feed, error);
  kerf_comm_stand_alone(false);
  KERF_TRY(status);
  take_totals(self);
  if (kerf_rank() == 0)
    KERF_TRY(finish_files(self, error));
  run->sides_seconds = kerf_clock_seconds() - start;
  return KERF_OK;
}

kerf_status poisson_sides_solve(poisson_run *run, kerf_error *error) {
  sweep self = {.run = run};
  const kerf_status status = sweep_sides(&self, error);
  kerf_pool_release(&self.pool);
  return status;
}
