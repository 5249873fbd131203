/* The host looks at the scalars once a batch of iterations. Those that follow convergence within a
 * batch change nothing. */
#include <kerf/krylov.h>

#include <float.h>
#include <kerf/block.h>
#include <math.h>

/* The scalars. RHO + k is r.z before iteration k of a period, and the last one starts the next. */
enum { FLOOR, RHO, CURVATURE = RHO + KERF_CG_BATCH, SCALARS = CURVATURE + KERF_CG_BATCH };

/* What the host knows of a column's solve. With M for the inverse of the preconditioner, `length`
 * is p.Mp, and `largest` the best lower bound so far on the eigenvalues' greatest. */
typedef struct kerf_cg_column {
  double first, rho, length, largest;
  int iterations;
} progress;

typedef struct {
  kerf_cg *cg;
  kerf_linear matrix, preconditioner;
  kerf_array x, r, p, q; /* q holds the operator times p, and then any preconditioned residual */
  kerf_dot dot;
  kerf_array room; /* of a block's dot products alone */
} recording;

static kerf_array scalar(const kerf_cg *cg, int place) {
  return kerf_block_rows(cg->scalars, cg->width, place, 1);
}

static double scalar_of(const kerf_cg *cg, int place, int column) {
  return kerf_array_get(&cg->mirror, (int64_t)place * cg->width + column);
}

static kerf_array preconditioned(const recording *with) {
  return with->preconditioner.record ? with->q : with->r;
}

static kerf_status record_dot(const recording *with, kerf_graph *graph, kerf_array u, kerf_array v,
                              int place, kerf_error *error) {
  const kerf_reduction sum = {false, u, v, scalar(with->cg, place), with->room};
  return with->room.memory ? kerf_block_reduce(with->cg->context, graph, sum, error)
                           : kerf_dot_record(&with->dot, graph, u, v, sum.out, error);
}

static kerf_status record_update(const recording *with, kerf_graph *graph, bool turns, int top,
                                 int bottom, kerf_error *error) {
  kerf_cg *cg = with->cg;
  const kerf_binding bindings[] = {{"x", with->x},
                                   {"r", with->r},
                                   {"z", preconditioned(with)},
                                   {"p", with->p},
                                   {"q", with->q},
                                   {"top", scalar(cg, top)},
                                   {"bottom", scalar(cg, bottom)},
                                   {"floor", scalar(cg, FLOOR)},
                                   {0}};
  if (with->room.memory)
    return kerf_block_launch(cg->context, graph, turns ? "block_cg_turn" : "block_cg_step",
                             bindings, cg->width, with->x.count / cg->width, NULL, error);
  return kerf_graph_add(cg->context, graph, turns ? "cg_turn" : "cg_step", bindings, with->x.count,
                        error);
}

static kerf_status record_iteration(const recording *with, int k, kerf_error *error) {
  kerf_cg *cg = with->cg;
  kerf_graph *graph = &cg->batches[k / cg->batch_size];
  const int next = RHO + (k + 1) % cg->period;
  KERF_TRY(with->matrix.record(with->matrix.self, graph, with->p, with->q, error));
  KERF_TRY(record_dot(with, graph, with->p, with->q, CURVATURE + k, error));
  KERF_TRY(record_update(with, graph, false, RHO + k, CURVATURE + k, error));
  if (with->preconditioner.record)
    KERF_TRY(
        with->preconditioner.record(with->preconditioner.self, graph, with->r, with->q, error));
  KERF_TRY(record_dot(with, graph, with->r, preconditioned(with), next, error));
  return record_update(with, graph, true, next, RHO + k, error);
}

static kerf_status record_clear(kerf_cg *cg, kerf_array out, kerf_error *error) {
  return kerf_graph_add(cg->context, &cg->start, "clear", (const kerf_binding[]){{"out", out}, {0}},
                        out.count, error);
}

static kerf_status record(kerf_context *context, const recording *with, int width,
                          kerf_error *error) {
  const bool costly = with->preconditioner.costly || with->matrix.costly;
  kerf_cg *cg = with->cg;
  *cg = (kerf_cg){.context = context,
                  .batch_size = costly ? 1 : KERF_CG_BATCH,
                  .period = costly ? 2 : KERF_CG_BATCH,
                  .width = width};
  if (with->x.count != with->r.count || with->x.memory == with->r.memory)
    return KERF_FAIL(error,
                     "CG needs a solution and a right side of one size, apart from each other");
  KERF_TAKE(&context->pool, cg->columns, width, error);
  KERF_TRY(kerf_array_create(context->device, with->x.scalar, (int64_t)SCALARS * width,
                             &cg->scalars, error));
  KERF_TRY(kerf_array_mirror(&context->pool, cg->scalars, &cg->mirror, error));

  KERF_TRY(record_clear(cg, with->x, error));
  if (with->preconditioner.record) {
    KERF_TRY(with->preconditioner.record(with->preconditioner.self, &cg->start, with->r, with->p,
                                         error));
  } else { /* p = r, by a turn whose ratio is zero */
    KERF_TRY(record_clear(cg, with->p, error));
    KERF_TRY(record_update(with, &cg->start, true, FLOOR, FLOOR, error));
  }
  KERF_TRY(record_dot(with, &cg->start, with->r, with->p, RHO, error));
  for (int k = 0; k < cg->period; k++)
    KERF_TRY(record_iteration(with, k, error));
  return KERF_OK;
}

kerf_status kerf_cg_create_in(kerf_context *context, kerf_linear matrix, kerf_linear preconditioner,
                              const kerf_array vectors[4], kerf_cg *cg, kerf_error *error) {
  const kerf_array x = vectors[0], r = vectors[1];
  recording with = {cg, matrix, preconditioner, x, r, .p = vectors[2], .q = vectors[3]};
  KERF_TRY(kerf_dot_create(context, x.scalar, x.count, &with.dot, error));
  with.dot.ownership = matrix.ownership;
  return record(context, &with, 1, error);
}

kerf_status kerf_cg_create_block(kerf_context *context, kerf_linear matrix,
                                 kerf_linear preconditioner, kerf_array x, kerf_array r, int width,
                                 kerf_cg *cg, kerf_error *error) {
  recording with = {cg, matrix, preconditioner, x, .r = r};
  if (width < 1 || x.count % width != 0 || matrix.ownership.spread)
    return KERF_FAIL(error, "CG on a block needs whole rows, all on this rank");
  KERF_TRY(kerf_array_create(context->device, x.scalar, x.count, &with.p, error));
  KERF_TRY(kerf_array_create(context->device, x.scalar, x.count, &with.q, error));
  KERF_TRY(kerf_array_create(context->device, x.scalar, kerf_reduction_room(x.count / width, width),
                             &with.room, error));
  return record(context, &with, width, error);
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

static kerf_status check_residual(const progress *so_far, double rho, kerf_error *error) {
  if (!isfinite(rho))
    return KERF_FAIL(error,
                     "CG: the residual is not finite after %d iterations; look for a zero on the "
                     "diagonal, an inverted cell, or a value that overflows",
                     so_far->iterations);
  if (rho < 0)
    return KERF_FAIL(error,
                     "CG: the preconditioner is not positive definite; look for a coefficient "
                     "that is not positive, or an inverted cell");
  return KERF_OK;
}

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

static bool is_open(const kerf_cg *cg, int column) {
  return cg->columns[column].rho > scalar_of(cg, FLOOR, column);
}

/* Reads iteration k of a period, whose batch has just run. */
static kerf_status take_iteration(kerf_cg *cg, int k, int column, kerf_error *error) {
  progress *so_far = &cg->columns[column];
  const double curvature = scalar_of(cg, CURVATURE + k, column);
  KERF_TRY(check_curvature(cg, curvature, so_far, error));
  if (cg->steps && column == 0)
    cg->steps[cg->iterations] = so_far->rho / curvature;
  const double rho = scalar_of(cg, RHO + (k + 1) % cg->period, column);
  so_far->length = rho + pow(rho / so_far->rho, 2) * so_far->length;
  so_far->rho = rho;
  so_far->iterations++;
  /* Once the residual is rounding alone, a preconditioner that projects gives it either sign. */
  return -rho <= scalar_of(cg, FLOOR, column) && rho < 0 ? KERF_OK
                                                         : check_residual(so_far, rho, error);
}

/* Notes how far the slowest column has come, and gives whether any must go on. */
static bool take_stock(kerf_cg *cg) {
  bool open = false;
  cg->reduction = 0;
  for (int column = 0; column < cg->width; column++) {
    const progress *so_far = &cg->columns[column];
    const double reduction = so_far->first > 0 ? sqrt(fabs(so_far->rho) / so_far->first) : 0;
    cg->reduction = reduction <= cg->reduction ? cg->reduction : reduction;
    cg->iterations = so_far->iterations > cg->iterations ? so_far->iterations : cg->iterations;
    open = open || is_open(cg, column);
  }
  if (cg->history)
    cg->history[cg->iterations] = cg->reduction;
  return open;
}

kerf_status kerf_cg_iterate(kerf_cg *cg, double tolerance, int limit, kerf_error *error) {
  kerf_status status = KERF_OK;
  cg->iterations = 0;
  if (!(tolerance > 0))
    return KERF_REFUSE(error, "CG: the tolerance is %g; use a positive one", tolerance);
  KERF_TRY(run(cg, &cg->start, error));
  for (int column = 0; column < cg->width; column++) {
    const double first = scalar_of(cg, RHO, column);
    cg->columns[column] = (progress){.first = first, .rho = first, .length = first};
    kerf_array_set(&cg->mirror, FLOOR * cg->width + column, tolerance * tolerance * first);
    status = status == KERF_OK ? check_residual(&cg->columns[column], first, error) : status;
  }
  KERF_TRY(kerf_array_upload(cg->context->device, cg->scalars, cg->mirror, error));
  while (take_stock(cg) && status == KERF_OK && cg->iterations < limit) {
    const int k = cg->iterations % cg->period;
    if (k % cg->batch_size == 0)
      KERF_TRY(run(cg, &cg->batches[k / cg->batch_size], error));
    for (int column = 0; column < cg->width && status == KERF_OK; column++)
      status = is_open(cg, column) ? take_iteration(cg, k, column, error) : KERF_OK;
  }
  cg->context->breakdowns += status != KERF_OK;
  return status;
}

int kerf_cg_iterations(const kerf_cg *cg, int column) {
  return cg->columns[column].iterations;
}

kerf_status kerf_cg_solve(kerf_cg *cg, double tolerance, int limit, kerf_error *error) {
  KERF_TRY(kerf_cg_iterate(cg, tolerance, limit, error));
  if (cg->iterations < limit || cg->reduction <= tolerance)
    return KERF_OK;
  cg->context->breakdowns++;
  return KERF_FAIL(
      error,
      "CG: the residual is %.3g of its start after %d iterations, and not %.3g; allow more, "
      "or check that the problem is not singular",
      cg->reduction, cg->iterations, tolerance);
}
