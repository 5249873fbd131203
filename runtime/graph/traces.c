/* The halo of a discontinuous field: its traces on the seams. */
#include <kerf/halo.h>

#include <stdlib.h>

enum { OUTGOING, INCOMING };

typedef struct {
  int rank;
  kerf_id sender; /* the id of the side that sends, by which both ranks order a message */
  kerf_index seam;
} entry;

static int by_rank_and_sender(const void *left, const void *right) {
  const entry *a = left, *b = right;
  return a->rank != b->rank ? a->rank - b->rank : (a->sender > b->sender) - (a->sender < b->sender);
}

static void sort_seams(const kerf_seams *seams, int direction, entry *order) {
  for (kerf_index i = 0; i < seams->count; i++) {
    const kerf_seam *seam = &seams->items[i];
    order[i] = (entry){seam->rank, direction == OUTGOING ? seam->id : seam->other_id, i};
  }
  qsort(order, seams->count, sizeof *order, by_rank_and_sender);
}

static int width_of(const kerf_halo_shape *shape, kerf_index seam) {
  return shape->width_of ? shape->width_of(shape->context, seam) : shape->width;
}

/* The two sides of a face are as wide, so each rank's values take the same range in both
 * directions. */
static kerf_status create(kerf_context *context, kerf_pool *scratch, const kerf_halo_shape *shape,
                          kerf_halo *halo, kerf_error *error) {
  const kerf_index seams = shape->seams->count;
  int64_t count = 0;
  for (kerf_index i = 0; i < seams; i++)
    count += width_of(shape, i);
  entry *order = NULL;
  double *plus = NULL;
  int32_t *ranks = NULL;
  KERF_TAKE(scratch, order, seams, error);
  KERF_TAKE(scratch, plus, 3 * count + shape->width, error);
  KERF_TAKE(scratch, ranks, count, error);
  double *minus = plus + count, *ghosts = minus + count, *unused = ghosts + count;
  sort_seams(shape->seams, OUTGOING, order);
  for (int64_t i = 0, at = 0; i < seams; at += width_of(shape, order[i++].seam))
    shape->offsets(shape->context, order[i].seam, plus + at, minus + at, unused);
  sort_seams(shape->seams, INCOMING, order);
  for (int64_t i = 0, at = 0; i < seams; i++) {
    shape->offsets(shape->context, order[i].seam, unused, unused, ghosts + at);
    for (const int64_t end = at + width_of(shape, order[i].seam); at < end; at++)
      ranks[at] = order[i].rank;
  }
  KERF_TRY(kerf_halo_connect(context, ranks, count, 1,
                             (kerf_transport){shape->scalar, shape->exchange, shape->staging}, halo,
                             error));
  if (count == 0)
    return KERF_OK;
  KERF_TRY(kerf_array_of(context->device, KERF_I64, plus, count, &halo->plus, error));
  KERF_TRY(kerf_array_of(context->device, KERF_I64, minus, count, &halo->minus, error));
  return kerf_array_of(context->device, KERF_I64, ghosts, count, &halo->ghosts, error);
}

kerf_status kerf_halo_create(kerf_context *context, const kerf_halo_shape *shape, kerf_halo *halo,
                             kerf_error *error) {
  kerf_pool scratch = {0};
  const kerf_status status = create(context, &scratch, shape, halo, error);
  kerf_pool_release(&scratch);
  return status;
}

kerf_status kerf_halo_begin(kerf_context *context, kerf_graph *graph, const kerf_halo *halo,
                            kerf_array source, kerf_error *error) {
  const kerf_binding bindings[] = {{"u", source},
                                   {"plus", halo->plus},
                                   {"minus", halo->minus},
                                   {"out", halo->packed[OUTGOING]},
                                   {0}};
  return kerf_halo_send(context, graph, halo,
                        (kerf_launch){"pack", bindings, 0, halo->plus.count, NULL, true}, error);
}

kerf_status kerf_halo_finish(kerf_context *context, kerf_graph *graph, const kerf_halo *halo,
                             kerf_array ghosts, kerf_error *error) {
  const kerf_binding bindings[] = {
      {"u", ghosts}, {"offsets", halo->ghosts}, {"values", halo->packed[INCOMING]}, {0}};
  return kerf_halo_receive(context, graph, halo,
                           (kerf_launch){"unpack", bindings, 0, halo->plus.count, NULL, true},
                           error);
}
