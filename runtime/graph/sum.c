#include <kerf/sum.h>

#include <kerf/comm.h>

/* An item of `fold` adds FOLD terms, and one of `dot` PRODUCTS. Their items come 32 at a time. */
enum { FOLD = 64, PRODUCTS = 8, BLOCK = 32 * FOLD };

static int64_t padded(int64_t count) {
  return (count + BLOCK - 1) / BLOCK * BLOCK;
}

static kerf_status create_padded(kerf_context *context, kerf_scalar scalar, int64_t count,
                                 kerf_array *array, kerf_error *error) {
  return kerf_array_create(context->device, scalar, padded(count), array, error);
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

kerf_status kerf_vector_create(kerf_context *context, kerf_scalar scalar, int64_t count,
                               kerf_array *vector, kerf_error *error) {
  KERF_TRY(create_padded(context, scalar, count + 32 * PRODUCTS, vector, error));
  vector->count = count;
  return KERF_OK;
}

/* The last level has 32 sums. */
kerf_status kerf_dot_create(kerf_context *context, kerf_scalar scalar, int64_t size, kerf_dot *dot,
                            kerf_error *error) {
  *dot = (kerf_dot){.context = context, .size = size};
  for (int64_t count = padded(size) / PRODUCTS;; count = padded(count) / FOLD) {
    KERF_TRY(kerf_vector_create(context, scalar, count > 32 ? count : 32,
                                &dot->levels[dot->level_count++], error));
    if (count <= 32)
      return KERF_OK;
  }
}

static kerf_status sum_ranks(const void *self, kerf_array own, kerf_array total,
                             kerf_error *error) {
  (void)self, (void)error;
  kerf_array_set(&total, 0, kerf_comm_sum(kerf_array_get(&own, 0)));
  return KERF_OK;
}

kerf_status kerf_dot_record(const kerf_dot *dot, kerf_graph *graph, kerf_array u, kerf_array v,
                            kerf_array result, kerf_error *error) {
  const kerf_array *level = dot->levels;
  const kerf_ownership *owned = &dot->ownership;
  if (u.count != dot->size || v.count != dot->size)
    return KERF_FAIL(error, "a dot product of %lld entries was given another size",
                     (long long)dot->size);
  for (int64_t i = 0, done = 0; i == 0 || i < owned->run_count; i++) {
    const int64_t first = owned->run_count ? owned->runs[i][0] : owned->first;
    const int64_t count = owned->run_count ? owned->runs[i][1] : dot->size - first;
    const int64_t items = (count + 32 * PRODUCTS - 1) / (32 * PRODUCTS) * 32;
    const kerf_binding products[] = {{"u", kerf_array_part(u, first, count)},
                                     {"v", kerf_array_part(v, first, count)},
                                     {"out", kerf_array_part(*level, done, level->count - done)},
                                     {0}};
    KERF_TRY(kerf_graph_add(dot->context, graph, "dot", products, items, error));
    done += items;
  }
  for (; level + 1 < dot->levels + dot->level_count; level++) {
    const kerf_binding bindings[] = {{"u", level[0]}, {"out", level[1]}, {0}};
    KERF_TRY(kerf_graph_add(dot->context, graph, "fold", bindings, level[1].count, error));
  }
  const kerf_binding last[] = {{"u", *level}, {"out", result}, {0}};
  KERF_TRY(kerf_graph_add(dot->context, graph, "total", last, 1, error));
  const kerf_call call = {"sum over ranks", sum_ranks, NULL, result, result};
  return dot->ownership.spread ? kerf_graph_call(dot->context, graph, call, error) : KERF_OK;
}
