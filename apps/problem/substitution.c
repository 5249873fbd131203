#include "apps/problem/substitution.h"

typedef struct {
  kerf_context *context;
  kerf_direct *factors;
  const double *free;
  double *b, *x; /* [entry] */
} inverse;

static kerf_status substitute(const void *context, kerf_array b, kerf_array x, kerf_error *error) {
  const inverse *self = context;
  for (int64_t i = 0; i < b.count; i++)
    self->b[i] = self->free[i] != 0 ? kerf_array_get(&b, i) : 0;
  KERF_TRY(kerf_direct_solve(self->factors, self->b, self->x, error));
  for (int64_t i = 0; i < x.count; i++)
    kerf_array_set(&x, i, self->free[i] != 0 ? self->x[i] : 0);
  return KERF_OK;
}

static kerf_status record(const void *context, kerf_graph *graph, kerf_array u, kerf_array out,
                          kerf_error *error) {
  const inverse *self = context;
  return kerf_graph_call(self->context, graph,
                         (kerf_call){"substitution", substitute, self, u, out}, error);
}

kerf_status problem_substitution_create(const case_file *file, const kerf_operator *op,
                                        const kerf_direct_spec *spec, const double *free,
                                        kerf_direct **factors, kerf_linear *made,
                                        kerf_error *error) {
  kerf_pool *pool = &op->context->pool;
  inverse *self = NULL;
  KERF_TAKE(pool, self, 1, error);
  *self = (inverse){op->context, .free = free};
  KERF_TAKE(pool, self->b, op->size, error);
  KERF_TAKE(pool, self->x, op->size, error);
  const kerf_status status = kerf_direct_analyze(pool, spec, &self->factors, error);
  if (status != KERF_OK)
    kerf_error_prefix(error, "%s: the direct solver", case_path(file));
  *factors = self->factors;
  *made = (kerf_linear){record, self, op->space.ownership, true};
  return status;
}
