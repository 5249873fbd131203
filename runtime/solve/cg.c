/* The host looks at the scalars once a batch of iterations. Those that follow convergence within a
 * batch change nothing. */
#include <kerf/krylov.h>

#include <float.h>
#include <math.h>

/* The scalars. RHO + k is r.z before iteration k of a period, and the last one starts the next. */
enum { FLOOR, RHO, CURVATURE = RHO + KERF_CG_BATCH, SCALARS = CURVATURE + KERF_CG_BATCH };

typedef struct {
  kerf_cg *cg;
  kerf_linear matrix, preconditioner;
  kerf_array x, r, p, z; /* z holds the operator times p too */
  kerf_dot dot;
} recording;

static kerf_array scalar(const kerf_cg *cg, int place) {
  return kerf_array_part(cg->scalars, place, 1);
}

static kerf_status record_update(const recording *with, kerf_graph *graph, const char *kernel,
                                 int top, int bottom, kerf_error *error) {
  kerf_cg *cg = with->cg;
  const kerf_binding bindings[] = {{"x", with->x},
                                   {"r", with->r},
                                   {"z", with->z},
                                   {"p", with->p},
                                   {"q", with->z},
                                   {"top", scalar(cg, top)},
                                   {"bottom", scalar(cg, bottom)},
                                   {"floor", scalar(cg, FLOOR)},
                                   {0}};
  return kerf_graph_add(cg->context, graph, kernel, bindings, with->x.count, error);
}

static kerf_status record_iteration(const recording *with, int k, kerf_error *error) {
  kerf_cg *cg = with->cg;
  kerf_graph *graph = &cg->batches[k / cg->batch_size];
  const int next = RHO + (k + 1) % cg->period;
  KERF_TRY(with->matrix.record(with->matrix.self, graph, with->p, with->z, error));
  KERF_TRY(kerf_dot_record(&with->dot, graph, with->p, with->z, scalar(cg, CURVATURE + k), error));
  KERF_TRY(record_update(with, graph, "cg_step", RHO + k, CURVATURE + k, error));
  KERF_TRY(with->preconditioner.record(with->preconditioner.self, graph, with->r, with->z, error));
  KERF_TRY(kerf_dot_record(&with->dot, graph, with->r, with->z, scalar(cg, next), error));
  return record_update(with, graph, "cg_turn", next, RHO + k, error);
}

kerf_status kerf_cg_create_in(kerf_context *context, kerf_linear matrix, kerf_linear preconditioner,
                              const kerf_array vectors[4], kerf_cg *cg, kerf_error *error) {
  const kerf_array x = vectors[0], r = vectors[1];
  recording with = {cg, matrix, preconditioner, x, r, .p = vectors[2], .z = vectors[3]};
  *cg = (kerf_cg){.context = context,
                  .batch_size = preconditioner.costly ? 1 : KERF_CG_BATCH,
                  .period = preconditioner.costly ? 2 : KERF_CG_BATCH};
  if (x.count != r.count || x.memory == r.memory)
    return KERF_FAIL(error,
                     "CG needs a solution and a right side of one size, apart from each other");
  KERF_TRY(kerf_dot_create(context, x.scalar, x.count, &with.dot, error));
  with.dot.ownership = matrix.ownership;
  KERF_TRY(kerf_array_create(context->device, x.scalar, SCALARS, &cg->scalars, error));
  KERF_TRY(kerf_array_mirror(&context->pool, cg->scalars, &cg->mirror, error));

  KERF_TRY(kerf_graph_add(context, &cg->start, "clear", (const kerf_binding[]){{"out", x}, {0}},
                          x.count, error));
  KERF_TRY(preconditioner.record(preconditioner.self, &cg->start, r, with.p, error));
  KERF_TRY(kerf_dot_record(&with.dot, &cg->start, r, with.p, scalar(cg, RHO), error));
  for (int k = 0; k < cg->period; k++)
    KERF_TRY(record_iteration(&with, k, error));
  return KERF_OK;
}

kerf_status kerf_cg_create(kerf_context *context, kerf_linear matrix, kerf_linear preconditioner,
                           kerf_array x, kerf_array r, kerf_cg *cg, kerf_error *error) {
  kerf_array vectors[4] = {x, r};
  for (int i = 2; i < 4; i++)
    KERF_TRY(kerf_vector_create(context, x.scalar, x.count, &vectors[i], error));
  return kerf_cg_create_in(context, matrix, preconditioner, vectors, cg, error);
}

static kerf_status run(kerf_cg *cg, const kerf_graph *graph, kerf_error *error) {
  KERF_TRY(kerf_graph_run(cg->context, graph, error));
  return kerf_array_download(cg->context->device, cg->mirror, cg->scalars, error);
}

static kerf_status check_residual(const kerf_cg *cg, double rho, kerf_error *error) {
  if (!isfinite(rho))
    return KERF_FAIL(error,
                     "CG: the residual is not finite after %d iterations; look for a zero on the "
                     "diagonal, an inverted cell, or a value that overflows",
                     cg->iterations);
  if (rho < 0)
    return KERF_FAIL(error,
                     "CG: the preconditioner is not positive definite; look for a coefficient "
                     "that is not positive, or an inverted cell");
  return KERF_OK;
}

/* What the host knows of a solve. With M for the inverse of the preconditioner, `length` is p.Mp,
 * and `largest` the best lower bound so far on the eigenvalues' greatest. */
typedef struct {
  double first, rho, length, largest;
} progress;

/* Rounding gives a singular operator a tiny eigenvalue of either sign. CG would solve for it, and
 * its own residual would fall while the true one did not. */
static kerf_status check_curvature(const kerf_cg *cg, double curvature, progress *so_far,
                                   kerf_error *error) {
  const double epsilon = cg->scalars.scalar == KERF_F32 ? FLT_EPSILON : DBL_EPSILON;
  if (!isfinite(curvature))
    return KERF_FAIL(error,
                     "CG: the operator's result is not finite in iteration %d; look for a flat "
                     "cell, a function outside its domain, or a value that overflows",
                     cg->iterations + 1);
  so_far->largest = fmax(so_far->largest, curvature / so_far->rho);
  if (curvature / so_far->length <= 4 * epsilon * so_far->largest)
    return KERF_FAIL(
        error,
        "CG: the operator is singular or not positive definite, as iteration %d shows; "
        "fix some values, or make every coefficient positive",
        cg->iterations + 1);
  return KERF_OK;
}

/* Reads iteration k of a period, whose batch has just run. */
static kerf_status take_iteration(kerf_cg *cg, int k, progress *so_far, kerf_error *error) {
  const double curvature = kerf_array_get(&cg->mirror, CURVATURE + k);
  KERF_TRY(check_curvature(cg, curvature, so_far, error));
  if (cg->steps)
    cg->steps[cg->iterations] = so_far->rho / curvature;
  const double rho = kerf_array_get(&cg->mirror, RHO + (k + 1) % cg->period);
  so_far->length = rho + pow(rho / so_far->rho, 2) * so_far->length;
  so_far->rho = rho;
  cg->iterations++;
  cg->reduction = sqrt(fabs(rho) / so_far->first);
  if (cg->history)
    cg->history[cg->iterations] = cg->reduction;
  /* Once the residual is rounding alone, a preconditioner that projects gives it either sign. */
  return -rho <= kerf_array_get(&cg->mirror, FLOOR) && rho < 0 ? KERF_OK
                                                               : check_residual(cg, rho, error);
}

kerf_status kerf_cg_iterate(kerf_cg *cg, double tolerance, int limit, kerf_error *error) {
  cg->iterations = 0;
  if (!(tolerance > 0))
    return KERF_REFUSE(error, "CG: the tolerance is %g; use a positive one", tolerance);
  KERF_TRY(run(cg, &cg->start, error));
  const double first = kerf_array_get(&cg->mirror, RHO);
  progress so_far = {.first = first, .rho = first, .length = first};
  cg->reduction = first > 0;
  if (cg->history)
    cg->history[0] = cg->reduction;
  KERF_TRY(check_residual(cg, first, error));
  kerf_array_set(&cg->mirror, FLOOR, tolerance * tolerance * first);
  KERF_TRY(kerf_array_upload(cg->context->device, cg->scalars, cg->mirror, error));
  while (so_far.rho > kerf_array_get(&cg->mirror, FLOOR) && cg->iterations < limit) {
    const int k = cg->iterations % cg->period;
    if (k % cg->batch_size == 0)
      KERF_TRY(run(cg, &cg->batches[k / cg->batch_size], error));
    KERF_TRY(take_iteration(cg, k, &so_far, error));
  }
  return KERF_OK;
}

kerf_status kerf_cg_solve(kerf_cg *cg, double tolerance, int limit, kerf_error *error) {
  KERF_TRY(kerf_cg_iterate(cg, tolerance, limit, error));
  if (cg->iterations < limit || cg->reduction <= tolerance)
    return KERF_OK;
  return KERF_FAIL(
      error,
      "CG: the residual is %.3g of its start after %d iterations, and not %.3g; allow more, "
      "or check that the problem is not singular",
      cg->reduction, cg->iterations, tolerance);
}
