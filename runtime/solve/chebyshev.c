/* Chebyshev's polynomial of the first kind in the operator over its diagonal. It is least on the
 * upper part of the spectrum, which a coarser level cannot represent. */
#include <kerf/multigrid.h>

#include <math.h>

enum { LANCZOS_STEPS = 2 * KERF_CG_BATCH };

/* The estimate lies below the largest eigenvalue, and the polynomial grows quickly above its range.
 */
static const double MARGIN = 1.1;

void dsterf_(const int *count, double *diagonal, double *beside, int *fault);

/* CG's coefficients are those of Lanczos' tridiagonal matrix. */
static double largest_ritz_value(const kerf_cg *cg) {
  double diagonal[LANCZOS_STEPS] = {1}, beside[LANCZOS_STEPS];
  int fault = 0;
  for (int k = 0; k < cg->iterations; k++) {
    const double before = k > 0 ? beside[k - 1] * beside[k - 1] * cg->steps[k - 1] : 0;
    diagonal[k] = 1 / cg->steps[k] + before;
    beside[k] = cg->history[k + 1] / cg->history[k] / cg->steps[k];
  }
  dsterf_(&cg->iterations, diagonal, beside, &fault);
  return fault ? NAN : diagonal[cg->iterations > 0 ? cg->iterations - 1 : 0];
}

/* Noise times the root of the diagonal holds every eigenvector alike, whatever the coefficients. */
static kerf_status write_noise(const kerf_space *space, kerf_pool *scratch, kerf_array inverse,
                               kerf_array b, kerf_error *error) {
  const int each = space->components;
  double *values = NULL, *noise = NULL;
  KERF_TAKE(scratch, values, space->size, error);
  KERF_TAKE(scratch, noise, space->numbering.node_count, error);
  KERF_TRY(kerf_array_read(space->context->device, values, inverse, error));
  for (int c = 0; c < each; c++) {
    const uint64_t seed = kerf_scramble((uint64_t)kerf_rank() * each + c);
#pragma omp parallel for
    for (kerf_index node = 0; node < space->numbering.node_count; node++)
      noise[node] = (double)(kerf_scramble(seed + node) >> 11) * 0x1p-52 - 1;
    KERF_TRY(kerf_numbering_sum(&space->numbering, noise, error));
#pragma omp parallel for
    for (int64_t i = c; i < space->size; i += each)
      values[i] = values[i] == 0 ? 0 : noise[i / each] / sqrt(fabs(values[i]));
  }
  return kerf_array_write(space->context->device, b, values, error);
}

static kerf_status estimate(kerf_chebyshev *self, kerf_error *error) {
  double history[LANCZOS_STEPS + 1], steps[LANCZOS_STEPS + 1];
  kerf_pool scratch = {0};
  kerf_cg *cg = self->lanczos;
  kerf_status status =
      write_noise(self->space, &scratch, self->jacobi.diagonal, self->noise, error);
  kerf_pool_release(&scratch);
  cg->history = history;
  cg->steps = steps;
  if (status == KERF_OK)
    status = kerf_cg_iterate(cg, 1e-4, LANCZOS_STEPS, error);
  self->largest = status == KERF_OK ? largest_ritz_value(cg) : NAN;
  cg->history = cg->steps = NULL;
  KERF_TRY(status);
  if (self->largest > 0)
    return KERF_OK;
  cg->context->breakdowns++;
  return KERF_FAIL(error, "cannot estimate the operator's spectrum");
}

kerf_status kerf_chebyshev_update(kerf_chebyshev *self, kerf_error *error) {
  const int degree = self->degree;
  KERF_TRY(estimate(self, error));

  /* That range gave the fewest iterations of multigrid, for degrees from 2 to 12. */
  const double top = MARGIN * self->largest, bottom = top / (2 + degree * degree);
  const double centre = (top + bottom) / 2, radius = (top - bottom) / 2;
  double steps[KERF_CHEBYSHEV_LIMIT][2] = {{0, 1 / centre}}, rho = radius / centre;
  for (int k = 1; k < degree; k++) {
    const double next = 1 / (2 * centre / radius - rho);
    steps[k][0] = next * rho;
    steps[k][1] = 2 * next / radius;
    rho = next;
  }
  return kerf_array_write(self->space->context->device, self->steps, (const double *)steps, error);
}

kerf_status kerf_chebyshev_create(const kerf_space *space, kerf_linear matrix, kerf_jacobi jacobi,
                                  int degree, const kerf_array lent[2], kerf_chebyshev *made,
                                  kerf_error *error) {
  kerf_context *context = space->context;
  if (degree < 1 || degree > KERF_CHEBYSHEV_LIMIT)
    return KERF_REFUSE(error, "Chebyshev's degree is %d; use 1 to %d", degree,
                       KERF_CHEBYSHEV_LIMIT);
  *made = (kerf_chebyshev){matrix, jacobi, degree, .space = space, .noise = lent[1]};
  KERF_TRY(kerf_space_vector(space, NULL, &made->change, error));
  KERF_TRY(kerf_space_vector(space, NULL, &made->product, error));
  KERF_TRY(
      kerf_array_create(context->device, space->transport.scalar, 2 * degree, &made->steps, error));
  KERF_TAKE(&context->pool, made->lanczos, 1, error);
  const kerf_array vectors[] = {lent[0], lent[1], made->change, made->product};
  KERF_TRY(kerf_cg_create_in(context, matrix, kerf_jacobi_linear(&made->jacobi), vectors,
                             made->lanczos, error));
  return kerf_chebyshev_update(made, error);
}

kerf_status kerf_chebyshev_record(const kerf_chebyshev *self, kerf_graph *graph, kerf_array b,
                                  kerf_array x, bool from_zero, kerf_error *error) {
  for (int k = 0; k < self->degree; k++) {
    const bool first = k == 0 && from_zero;
    const kerf_binding bindings[] = {{"b", b},
                                     {"x", x},
                                     {"d", self->change},
                                     {"product", self->product},
                                     {"weights", self->jacobi.diagonal},
                                     {"steps", kerf_array_part(self->steps, 2 * k, 2)},
                                     {0}};
    if (!first)
      KERF_TRY(self->matrix.record(self->matrix.self, graph, x, self->product, error));
    KERF_TRY(kerf_graph_add(self->jacobi.context, graph, first ? "smooth_first" : "smooth",
                            bindings, x.count, error));
  }
  return KERF_OK;
}

static kerf_status record_from_zero(const void *self, kerf_graph *graph, kerf_array u,
                                    kerf_array out, kerf_error *error) {
  return kerf_chebyshev_record(self, graph, u, out, true, error);
}

kerf_linear kerf_chebyshev_linear(const kerf_chebyshev *self) {
  return (kerf_linear){record_from_zero, self, self->matrix.ownership, true};
}
