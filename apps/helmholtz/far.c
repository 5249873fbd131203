/* The far field and the powers, from the cells around all that scatters. There the cutoff c falls
 * from 1 to 0, and the flux of a field f with no divergence is minus the integral of f . grad c.
 * That needs no contour in the mesh, and converges faster than the gradient does on one. */
#include "apps/helmholtz/results.h"

enum { POINT_LIMIT = (KERF_ORDER_LIMIT + 2) * (KERF_ORDER_LIMIT + 2) };

typedef struct {
  const helmholtz_solver *solver;
  kerf_quadrature rule;
  helmholtz_table field[3], map[3], corners[3]; /* values, and the two derivatives */
  int count;
  double (*directions)[2];
  double complex *amplitudes; /* [direction] */
  double powers[2];           /* of the scattered field, and of the total one */
} ring;

/* The scattered field at one point of the rule. */
typedef struct {
  const double *place;
  double fall[2];          /* grad c, times the weight */
  double complex u, slope; /* the second is grad u . fall */
} sample;

/* Green's formula pairs u with the plane wave w = exp(j k direction . x). */
static void add_sample(ring *job, const sample *at) {
  const helmholtz_setting *setting = &job->solver->setting;
  const double *d = setting->direction, k = setting->k;
  const double complex wave = helmholtz_incident(setting, at->place);
  const double complex wave_slope = -I * k * (d[0] * at->fall[0] + d[1] * at->fall[1]) * wave;
  job->powers[0] += cimag(conj(at->u) * at->slope);
  job->powers[1] += cimag(conj(at->u + wave) * (at->slope + wave_slope));
  for (int i = 0; i < job->count; i++) {
    const double *out = job->directions[i];
    const double complex w = cexp(I * k * (out[0] * at->place[0] + out[1] * at->place[1]));
    job->amplitudes[i] +=
        w * (I * k * (out[0] * at->fall[0] + out[1] * at->fall[1]) * at->u - at->slope);
  }
}

static void add_cell(ring *job, kerf_index cell, const double *cutoff) {
  const int corners = job->corners[0].node_count;
  double complex u[3][POINT_LIMIT];
  double x[3][POINT_LIMIT][2];
  for (int axis = 0; axis < 3; axis++) {
    helmholtz_scattered_at(job->solver, &job->field[axis], cell, u[axis]);
    helmholtz_places_at(job->solver, &job->map[axis], cell, x[axis]);
  }
  for (int p = 0; p < job->rule.count; p++) {
    const double *r = x[1][p], *s = x[2][p], determinant = r[0] * s[1] - r[1] * s[0];
    double c[2] = {0};
    for (int i = 0; i < 2 * corners; i++)
      c[i / corners] += job->rule.weights[p] * cutoff[i % corners] *
                        job->corners[1 + i / corners].values[p * corners + i % corners];
    sample at = {x[0][p], {s[1] * c[0] - r[1] * c[1], r[0] * c[1] - s[0] * c[0]}, u[0][p], 0};
    at.slope = ((s[1] * u[1][p] - r[1] * u[2][p]) * at.fall[0] +
                (r[0] * u[2][p] - s[0] * u[1][p]) * at.fall[1]) /
               determinant;
    add_sample(job, &at);
  }
}

static kerf_status tabulate(ring *job, kerf_pool *scratch, kerf_error *error) {
  const helmholtz_solver *solver = job->solver;
  const kerf_quadrature *rule = &job->rule;
  kerf_basis linear;
  KERF_TRY(kerf_basis_create(scratch, solver->basis.shape, 1, &linear, error));
  KERF_TRY(kerf_quadrature_create(scratch, solver->basis.shape, solver->basis.order + 2, false,
                                  &job->rule, error));
  const kerf_basis *const bases[] = {&solver->basis, &solver->map, &linear};
  helmholtz_table *const tables[] = {job->field, job->map, job->corners};
  for (int i = 0; i < 9; i++)
    KERF_TRY(helmholtz_tabulate(scratch, bases[i / 3], i % 3, rule->points, rule->count,
                                &tables[i / 3][i % 3], error));
  return KERF_OK;
}

kerf_status helmholtz_far_field(const helmholtz_solver *solver, const helmholtz_monitor *monitor,
                                kerf_pool *scratch, double *widths, helmholtz_widths *totals,
                                kerf_error *error) {
  const kerf_mesh *mesh = solver->model->mesh;
  const int corners = kerf_shapes[mesh->shape].corner_count;
  const double metres = mesh->unit / solver->setting.k;
  ring job = {.solver = solver, .count = monitor->count};
  KERF_TRY(tabulate(&job, scratch, error));
  KERF_TAKE(scratch, job.directions, job.count, error);
  KERF_TAKE(scratch, job.amplitudes, job.count, error);
  for (int i = 0; i < job.count; i++) {
    job.directions[i][0] = cos(monitor->phi[i] * M_PI / 180);
    job.directions[i][1] = sin(monitor->phi[i] * M_PI / 180);
  }
  for (kerf_index cell = 0; cell < mesh->cell_count; cell++) {
    const double *cutoff = solver->model->cutoff + (int64_t)corners * cell;
    bool falls = false;
    for (int i = 1; i < corners; i++)
      falls |= cutoff[i] != cutoff[0];
    if (falls)
      add_cell(&job, cell, cutoff);
  }
  kerf_comm_sums((double *)job.amplitudes, 2 * job.count);
  kerf_comm_sums(job.powers, 2);
  for (int i = 0; i < job.count; i++)
    widths[i] = metres * pow(cabs(job.amplitudes[i]), 2) / 4;
  *totals = (helmholtz_widths){metres * job.powers[0], -metres * job.powers[1]};
  return KERF_OK;
}
