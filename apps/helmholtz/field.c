/* The solution and the cells' maps, away from their nodes. */
#include "apps/helmholtz/solver.h"

kerf_status helmholtz_tabulate(kerf_pool *pool, const kerf_basis *basis, int axis,
                               const double (*references)[3], int count, helmholtz_table *table,
                               kerf_error *error) {
  *table = (helmholtz_table){.point_count = count, .node_count = basis->node_count};
  KERF_TAKE(pool, table->values, (size_t)count * basis->node_count, error);
  for (int p = 0; p < count; p++)
    kerf_basis_evaluate(basis, references[p], axis, table->values + (size_t)p * basis->node_count);
  return KERF_OK;
}

static double complex combine(const helmholtz_table *table, int point, const double complex *own) {
  const double *weights = table->values + (size_t)point * table->node_count;
  double complex sum = 0;
  for (int node = 0; node < table->node_count; node++)
    sum += weights[node] * own[node];
  return sum;
}

void helmholtz_scattered_at(const helmholtz_solver *solver, const helmholtz_table *table,
                            kerf_index cell, double complex *values) {
  double complex own[table->node_count];
  for (int node = 0; node < table->node_count; node++)
    own[node] = solver->u[solver->numbering.indices[(int64_t)cell * table->node_count + node]];
  for (int p = 0; p < table->point_count; p++)
    values[p] = combine(table, p, own);
}

void helmholtz_places_at(const helmholtz_solver *solver, const helmholtz_table *table,
                         kerf_index cell, double (*places)[2]) {
  double complex own[table->node_count]; /* x + j y */
  for (int node = 0; node < table->node_count; node++) {
    double point[3];
    solver->wanted.position(solver, cell, node, point);
    own[node] = point[0] + I * point[1];
  }
  for (int p = 0; p < table->point_count; p++) {
    const double complex place = combine(table, p, own);
    places[p][0] = creal(place);
    places[p][1] = cimag(place);
  }
}
