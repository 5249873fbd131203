/* A shared entry's terms lie in the halo's buffers. Their sum is a row of a sparse matrix of ones,
 * whose columns go by rising rank, so that all ranks round alike. */
#include <kerf/space.h>

static kerf_status list_terms(kerf_space *space, kerf_pool *scratch, kerf_error *error) {
  const kerf_numbering *numbering = &space->numbering;
  const int64_t each = space->components, count = numbering->link_count * each;
  const int64_t rows = numbering->shared_count * each;
  kerf_device *device = space->context->device;
  double *offsets = NULL, *starts = NULL, *columns = NULL, *ones = NULL;
  int64_t *next = NULL, *own = NULL;
  KERF_TAKE(scratch, offsets, count, error);
  KERF_TAKE(scratch, starts, rows + 1, error);
  KERF_TAKE(scratch, columns, count + rows, error);
  KERF_TAKE(scratch, ones, count + rows, error);
  KERF_TAKE(scratch, next, rows + 1, error);
  KERF_TAKE(scratch, own, rows, error);
  int64_t lower = 0; /* the terms from lower ranks */
  for (int64_t i = 0; i < count; i++) {
    const int64_t row = numbering->links[i / each].node * each + i % each;
    offsets[i] = (double)row;
    own[row] = i;
    next[row + 1]++;
    lower += numbering->links[i / each].rank < kerf_rank();
  }
  for (int64_t row = 0; row < rows; row++)
    starts[row + 1] = (double)(next[row + 1] += next[row] + 1);
  for (int64_t i = 0; i < count + rows; i++) {
    const int64_t link = i < lower ? i : i - rows;
    ones[i] = 1;
    if (i >= lower && i < lower + rows)
      columns[next[i - lower]++] = (double)own[i - lower];
    else
      columns[next[(int64_t)offsets[link]]++] = (double)(count + link);
  }
  KERF_TRY(kerf_array_of(device, KERF_I64, offsets, count, &space->offsets, error));
  KERF_TRY(kerf_array_of(device, KERF_I64, starts, rows + 1, &space->starts, error));
  KERF_TRY(kerf_array_of(device, KERF_I32, columns, count + rows, &space->columns, error));
  return kerf_array_of(device, space->transport.scalar, ones, count + rows, &space->ones, error);
}

static kerf_status connect(kerf_space *space, kerf_pool *scratch, kerf_error *error) {
  const kerf_numbering *numbering = &space->numbering;
  int32_t *ranks = NULL;
  KERF_TAKE(scratch, ranks, numbering->link_count, error);
  for (kerf_index i = 0; i < numbering->link_count; i++)
    ranks[i] = numbering->links[i].rank;
  KERF_TRY(kerf_halo_connect(space->context, ranks, numbering->link_count, space->components,
                             space->transport, &space->halo, error));
  return list_terms(space, scratch, error);
}

kerf_status kerf_space_create(kerf_context *context, const kerf_numbering *numbering,
                              int components, kerf_transport transport, kerf_space *space,
                              kerf_error *error) {
  kerf_pool scratch = {0};
  *space = (kerf_space){
      context,
      *numbering,
      transport,
      components,
      (int64_t)numbering->node_count * components,
      .ownership = {numbering->spread, .first = (int64_t)numbering->foreign_count * components}};
  const kerf_status status = numbering->spread ? connect(space, &scratch, error) : KERF_OK;
  kerf_pool_release(&scratch);
  return status;
}

void kerf_space_join(const kerf_space *fields, int count, kerf_space *joined) {
  enum { SPARE = 256 }; /* as a dot product reads */
  *joined = (kerf_space){fields->context,      fields->numbering,
                         fields->transport,    .ownership = fields->ownership,
                         .field_count = count, .fields = fields};
  joined->ownership.run_count = count;
  for (int f = 0; f < count; f++) {
    const int64_t start = f == 0 ? 0 : (joined->size / SPARE + 2) * SPARE;
    joined->field_starts[f] = start;
    joined->ownership.runs[f][0] = start + fields[f].ownership.first;
    joined->ownership.runs[f][1] = fields[f].size - fields[f].ownership.first;
    joined->components += fields[f].components;
    joined->size = start + fields[f].size;
  }
  joined->size += SPARE;
}

kerf_array kerf_space_field(const kerf_space *joined, kerf_array vector, int field) {
  return kerf_array_part(vector, joined->field_starts[field], joined->fields[field].size);
}

kerf_status kerf_space_vector(const kerf_space *space, const double *values, kerf_array *vector,
                              kerf_error *error) {
  KERF_TRY(kerf_vector_create(space->context, space->transport.scalar, space->size, vector, error));
  return values ? kerf_array_write(space->context->device, *vector, values, error) : KERF_OK;
}

kerf_status kerf_space_send(const kerf_space *space, kerf_graph *graph, kerf_array vector,
                            kerf_error *error) {
  for (int f = 0; f < space->field_count; f++)
    KERF_TRY(kerf_space_send(&space->fields[f], graph, kerf_space_field(space, vector, f), error));
  if (space->field_count > 0)
    return KERF_OK;
  const kerf_binding bindings[] = {
      {"u", vector}, {"offsets", space->offsets}, {"out", space->halo.packed[0]}, {0}};
  const kerf_launch packing = {"gather", bindings, 0, space->offsets.count, "pack", true};
  return kerf_halo_send(space->context, graph, &space->halo, packing, error);
}

kerf_status kerf_space_collect(const kerf_space *space, kerf_graph *graph, kerf_array vector,
                               kerf_error *error) {
  for (int f = 0; f < space->field_count; f++)
    KERF_TRY(
        kerf_space_collect(&space->fields[f], graph, kerf_space_field(space, vector, f), error));
  if (space->field_count > 0)
    return KERF_OK;
  const kerf_binding bindings[] = {{"starts", space->starts}, {"columns", space->columns},
                                   {"values", space->ones},   {"u", space->halo.buffer},
                                   {"out", vector},           {0}};
  const kerf_launch adding = {"sparse", bindings, 0, space->starts.count - 1, "collect", false};
  return kerf_halo_receive(space->context, graph, &space->halo, adding, error);
}
