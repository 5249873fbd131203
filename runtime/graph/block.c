#include <kerf/block.h>

/* Each stage of a reduction leaves this part of the rows. */
enum { FOLD = 32 };

kerf_status kerf_block_launch(kerf_context *context, kerf_graph *graph, const char *kernel,
                              const kerf_binding *bindings, int64_t width, int64_t rows,
                              const int64_t more[2], kerf_error *error) {
  const int64_t sizes[] = {width, rows, more ? more[0] : 0, more ? more[1] : 0};
  kerf_binding all[KERF_SLOT_LIMIT + 1] = {{.slot = "size"}};
  for (int i = 0; bindings[i].slot && i + 1 < KERF_SLOT_LIMIT; i++)
    all[i + 1] = bindings[i];
  KERF_TRY(kerf_context_sizes(context, sizes, KERF_COUNT(sizes), &all[0].array, error));
  return kerf_graph_add(context, graph, kernel, all, rows * width, error);
}

kerf_status kerf_sparse_create(kerf_context *context, const kerf_matrix *matrix, kerf_scalar scalar,
                               kerf_sparse *sparse, kerf_error *error) {
  kerf_device *device = context->device;
  const int64_t count = matrix->starts[matrix->row_count];
  sparse->context = context;
  KERF_TRY(kerf_array_create(device, KERF_I64, matrix->row_count + 1, &sparse->starts, error));
  KERF_TRY(kerf_array_create(device, KERF_I32, count, &sparse->columns, error));
  KERF_TRY(kerf_device_upload(device, sparse->starts.memory, matrix->starts,
                              kerf_array_bytes(sparse->starts), error));
  KERF_TRY(kerf_device_upload(device, sparse->columns.memory, matrix->columns,
                              kerf_array_bytes(sparse->columns), error));
  return kerf_array_of(device, scalar, matrix->values, count, &sparse->values, error);
}

kerf_status kerf_sparse_build(kerf_context *context, int64_t rows, kerf_lister *list,
                              const void *self, kerf_scalar scalar, kerf_sparse *sparse,
                              kerf_error *error) {
  kerf_pool scratch = {0};
  kerf_matrix matrix;
  kerf_status status = kerf_matrix_build(&scratch, rows, list, self, &matrix, error);
  if (status == KERF_OK)
    status = kerf_sparse_create(context, &matrix, scalar, sparse, error);
  kerf_pool_release(&scratch);
  return status;
}

kerf_sparse kerf_sparse_rows(kerf_sparse sparse, int64_t first, int64_t count) {
  sparse.starts = kerf_array_part(sparse.starts, first, count + 1);
  return sparse;
}

kerf_status kerf_sparse_record_scaled(kerf_sparse sparse, kerf_graph *graph, const char *kernel,
                                      kerf_array u, kerf_array scales, kerf_array out,
                                      kerf_error *error) {
  const int64_t rows = sparse.starts.count - 1, width = scales.count;
  const kerf_binding bindings[] = {{"starts", sparse.starts},
                                   {"columns", sparse.columns},
                                   {"values", sparse.values},
                                   {"u", u},
                                   {"scales", scales},
                                   {"out", kerf_block_rows(out, width, 0, rows)},
                                   {0}};
  if (out.count < rows * width)
    return KERF_FAIL(error, "a block has fewer rows than the matrix that writes it");
  return kerf_block_launch(sparse.context, graph, kernel, bindings, width, rows, NULL, error);
}

kerf_status kerf_sparse_record(kerf_sparse sparse, kerf_graph *graph, kerf_array u, kerf_array out,
                               int64_t width, kerf_error *error) {
  return kerf_sparse_record_scaled(sparse, graph, "block_sparse", u, (kerf_array){.count = width},
                                   out, error);
}

static int64_t folded(int64_t rows) {
  return rows > FOLD ? (rows + FOLD - 1) / FOLD : 1;
}

int64_t kerf_reduction_room(int64_t rows, int64_t width) {
  int64_t total = 0;
  while ((rows = folded(rows)) > 1)
    total += rows;
  return total * width;
}

kerf_status kerf_block_reduce(kerf_context *context, kerf_graph *graph, kerf_reduction reduction,
                              kerf_error *error) {
  static const char *const kernels[2][2] = {{"block_sum", "block_dot"},
                                            {"block_largest", "block_largest_of"}};
  const int64_t width = reduction.out.count;
  kerf_array u = reduction.u, weights = reduction.weights;
  if (reduction.room.count < kerf_reduction_room(u.count / width, width))
    return KERF_FAIL(error, "a reduction has too little room");
  for (int64_t used = 0, rows = 0; rows != 1; used += rows) {
    rows = folded(u.count / width);
    const kerf_array out =
        rows > 1 ? kerf_block_rows(reduction.room, width, used, rows) : reduction.out;
    const kerf_binding bindings[] = {
        {"u", u}, {"v", weights}, {"mask", weights}, {"out", out}, {0}};
    KERF_TRY(kerf_block_launch(context, graph, kernels[reduction.largest][weights.memory != NULL],
                               bindings, width, rows, (const int64_t[2]){u.count / width}, error));
    u = out;
    weights = (kerf_array){0};
  }
  return KERF_OK;
}
