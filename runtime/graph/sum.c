#include <kerf/sum.h>

/* An item of `fold` adds FOLD terms, and its items come 32 at a time. */
enum { FOLD = 64, BLOCK = 32 * FOLD };

static kerf_status create_padded(kerf_context *context, kerf_scalar scalar, int64_t count,
                                 kerf_array *array, kerf_error *error) {
  const int64_t padded = (count + BLOCK - 1) / BLOCK * BLOCK;
  return kerf_array_create(context->device, scalar, padded, array, error);
}

kerf_status kerf_sum_create(kerf_context *context, const kerf_slot *slot, int64_t cells,
                            kerf_sum *sum, kerf_error *error) {
  *sum = (kerf_sum){0};
  const int64_t count = kerf_layout_size(slot->layout, cells);
  KERF_TRY(create_padded(context, slot->scalar, count, &sum->terms, error));
  sum->terms.layout = slot->layout;
  sum->rest = sum->terms;
  while (sum->rest.count > BLOCK) {
    const kerf_array terms = sum->rest;
    KERF_TRY(create_padded(context, slot->scalar, terms.count / FOLD, &sum->rest, error));
    const kerf_binding bindings[] = {{"u", terms}, {"out", sum->rest}, {0}};
    KERF_TRY(kerf_graph_add(context, &sum->folds, "fold", bindings, terms.count / FOLD, error));
  }
  return kerf_array_mirror(&context->pool, sum->rest, &sum->mirror, error);
}

kerf_status kerf_sum_read(const kerf_context *context, const kerf_sum *sum, double *total,
                          kerf_error *error) {
  KERF_TRY(kerf_graph_run(context, &sum->folds, error));
  KERF_TRY(kerf_array_download(context->device, sum->mirror, sum->rest, error));
  long double running = 0;
  for (int64_t i = 0; i < sum->mirror.count; i++)
    running += kerf_array_get(&sum->mirror, i);
  *total = (double)running;
  return KERF_OK;
}
