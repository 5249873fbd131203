#include "runtime/solve/reduced.h"

#include <kerf/comm.h>
#include <limits.h>

double kerf_reduced_total(const kerf_reduced *system, double value) {
  return system->spec.numbering->spread ? kerf_comm_sum(value) : value;
}

double kerf_reduced_largest(const kerf_reduced *system, double value) {
  return system->spec.numbering->spread ? kerf_comm_max(value) : value;
}

kerf_status kerf_reduced_agree(const kerf_reduced *system, kerf_status status, kerf_error *error) {
  if (!system->spec.numbering->spread || kerf_comm_max(status) == KERF_OK)
    return status;
  kerf_comm_best(status != KERF_OK, error, sizeof *error);
  kerf_comm_best(status != KERF_OK, &status, sizeof status);
  return status;
}

kerf_status kerf_reduced_sum(const kerf_reduced *system, int each, double *values,
                             kerf_error *error) {
  const kerf_numbering *numbering = system->spec.numbering;
  const int64_t stride = (int64_t)each * system->components;
  for (int k = 0; k < stride && numbering->spread; k++) {
    for (kerf_index node = 0; node < numbering->shared_count; node++)
      system->shared[node] = values[node * stride + k];
    KERF_TRY(kerf_numbering_sum(numbering, system->shared, error));
    for (kerf_index node = 0; node < numbering->shared_count; node++)
      values[node * stride + k] = system->shared[node];
  }
  return KERF_OK;
}

static bool is_free(const kerf_reduced *system, kerf_index node) {
  return !system->spec.fixed || !system->spec.fixed[node];
}

static kerf_status take_rows(kerf_pool *pool, kerf_reduced *system, kerf_error *error) {
  const kerf_numbering *numbering = system->spec.numbering;
  const int64_t rows = system->spec.matrix->row_count;
  if (rows != (int64_t)numbering->node_count * system->components)
    return KERF_REFUSE(error, "a matrix of %lld rows does not fit a numbering of %d nodes",
                       (long long)rows, numbering->node_count);
  for (kerf_index node = numbering->surface_count; node < numbering->node_count; node++)
    if (!is_free(system, node))
      return KERF_REFUSE(error, "node %d is fixed, but lies inside a cell", node);
  system->foreign_rows = (int64_t)numbering->foreign_count * system->components;
  system->surface_rows = (int64_t)numbering->surface_count * system->components;
  KERF_TAKE(pool, system->ids, system->surface_rows, error);
  KERF_TAKE(pool, system->starts, system->surface_rows, error);
  KERF_TAKE(pool, system->shared, numbering->shared_count, error);
  return KERF_OK;
}

/* Each rank numbers its own in turn, and a sum takes those numbers to the others. */
static kerf_status number_unknowns(kerf_reduced *system, kerf_error *error) {
  const kerf_numbering *numbering = system->spec.numbering;
  const int each = system->components;
  int64_t own = 0;
  for (kerf_index node = numbering->foreign_count; node < numbering->surface_count; node++)
    own += is_free(system, node) ? each : 0;
  const double size = kerf_reduced_total(system, (double)own);
  if (size * system->width > INT_MAX)
    return KERF_REFUSE(error,
                       "%.0f unknowns remain after condensation, too many for MUMPS; use a coarser "
                       "mesh",
                       size);
  system->size = (int)size;
  system->own = (int)own;
  system->first = numbering->spread ? (int)kerf_comm_before(own) : 0;
  int last = system->first;
  for (int64_t row = system->foreign_rows; row < system->surface_rows; row++)
    system->ids[row] = is_free(system, (kerf_index)(row / each)) ? ++last : 0;
  for (kerf_index node = 0; node < numbering->shared_count; node++)
    system->shared[node] = system->ids[(int64_t)node * each];
  KERF_TRY(kerf_numbering_sum(numbering, system->shared, error));
  for (int64_t row = 0; row < system->foreign_rows; row++) {
    const int id = (int)system->shared[row / each];
    system->ids[row] = id ? id + (int)(row % each) : 0;
  }
  return KERF_OK;
}

static kerf_status list_entries(kerf_pool *pool, kerf_reduced *system, kerf_error *error) {
  const kerf_matrix *matrix = system->spec.matrix;
  for (int64_t row = 0; row < system->surface_rows; row++) {
    system->starts[row] = system->count;
    for (int64_t k = matrix->starts[row]; k < matrix->starts[row + 1]; k++)
      system->count += kerf_reduced_keeps(system, row, matrix->columns[k]);
  }
  KERF_TAKE(pool, system->rows, system->count, error);
  KERF_TAKE(pool, system->columns, system->count, error);
#pragma omp parallel for schedule(dynamic, 1024)
  for (int64_t row = 0; row < system->surface_rows; row++)
    for (int64_t k = matrix->starts[row], next = system->starts[row]; k < matrix->starts[row + 1];
         k++)
      if (kerf_reduced_keeps(system, row, matrix->columns[k])) {
        system->rows[next] = system->ids[row];
        system->columns[next++] = system->ids[matrix->columns[k]];
      }
  return KERF_OK;
}

kerf_status kerf_reduced_create(kerf_pool *pool, const kerf_direct_spec *spec, kerf_reduced *system,
                                kerf_error *error) {
  const kerf_index nodes = spec->numbering->node_count;
  const int64_t each = nodes > 0 ? spec->matrix->row_count / nodes : 0;
  *system = (kerf_reduced){.spec = *spec, .width = spec->matrix->is_complex ? 2 : 1};
  system->components = (int)kerf_reduced_largest(system, each > 1 ? (double)each : 1);
  KERF_TRY(kerf_reduced_agree(system, take_rows(pool, system, error), error));
  KERF_TRY(number_unknowns(system, error));
  return kerf_reduced_agree(system, list_entries(pool, system, error), error);
}
