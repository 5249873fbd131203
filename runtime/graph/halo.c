#include <kerf/halo.h>

#include "runtime/device/adapter.h"

#include <stdlib.h>

/* A staged message goes in pieces, so that its two copies and its transfer overlap. */
enum { PIECE_BYTES = 2 << 20, DIRECT_PIECE_BYTES = 1 << 30 };
enum { OUTGOING, INCOMING };

/* Two ranks send each other as many values, so a piece is the same range of both buffers. */
struct kerf_piece {
  int peer, tag;
  int64_t first, count;
};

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

static kerf_status cut_pieces(kerf_context *context, const kerf_halo_shape *shape,
                              const entry *order, kerf_halo *halo, kerf_error *error) {
  const kerf_index seams = shape->seams->count;
  const bool whole = shape->exchange == KERF_BLOCKING || !halo->staged[OUTGOING].memory;
  const int64_t most =
      (whole ? DIRECT_PIECE_BYTES : PIECE_BYTES) / (int64_t)kerf_scalar_size(shape->scalar);
  for (kerf_index i = 0; i < seams; i++)
    halo->peer_count += i == 0 || order[i].rank != order[i - 1].rank;
  KERF_TAKE(&context->pool, halo->pieces, halo->peer_count + halo->plus.count / most, error);
  for (int64_t first = 0, end = 0; first < seams; first = end) {
    while (end < seams && order[end].rank == order[first].rank)
      end++;
    const int64_t values = (end - first) * shape->width, count = (values + most - 1) / most;
    for (int tag = 0; tag < count; tag++)
      halo->pieces[halo->piece_count++] =
          (struct kerf_piece){order[first].rank, tag, first * shape->width + values * tag / count,
                              values * (tag + 1) / count - values * tag / count};
  }
  return KERF_OK;
}

static kerf_status create_buffers(kerf_context *context, const kerf_halo_shape *shape,
                                  kerf_halo *halo, kerf_error *error) {
  const bool can_read = kerf_adapter_is_host || kerf_comm_is_gpu_aware();
  if (shape->staging == KERF_STAGING_DIRECT && !can_read)
    return KERF_REFUSE(error, "this MPI library does not take a GPU's memory; use \"pinned\"");
  const bool staged = shape->staging == KERF_STAGING_PINNED || !can_read;
  for (int direction = OUTGOING; direction <= INCOMING; direction++) {
    kerf_array *packed = &halo->packed[direction];
    KERF_TRY(kerf_array_create(context->device, shape->scalar, halo->plus.count, packed, error));
    if (!staged)
      continue;
    halo->staged[direction] = *packed;
    KERF_TRY(kerf_adapter_pin(kerf_device_adapter(context->device), kerf_array_bytes(*packed),
                              &halo->staged[direction].memory, error));
  }
  return KERF_OK;
}

static kerf_status create(kerf_context *context, kerf_pool *scratch, const kerf_halo_shape *shape,
                          kerf_halo *halo, kerf_error *error) {
  const int64_t width = shape->width, count = shape->seams->count * width;
  entry *order = NULL;
  double *plus = NULL;
  KERF_TAKE(scratch, order, shape->seams->count, error);
  KERF_TAKE(scratch, plus, 3 * count + width, error);
  double *minus = plus + count, *ghosts = minus + count, *unused = ghosts + count;
  sort_seams(shape->seams, OUTGOING, order);
  for (int64_t i = 0; i < shape->seams->count; i++)
    shape->offsets(shape->context, order[i].seam, plus + i * width, minus + i * width, unused);
  sort_seams(shape->seams, INCOMING, order);
  for (int64_t i = 0; i < shape->seams->count; i++)
    shape->offsets(shape->context, order[i].seam, unused, unused, ghosts + i * width);
  KERF_TRY(kerf_array_of(context->device, KERF_I64, plus, count, &halo->plus, error));
  KERF_TRY(kerf_array_of(context->device, KERF_I64, minus, count, &halo->minus, error));
  KERF_TRY(kerf_array_of(context->device, KERF_I64, ghosts, count, &halo->ghosts, error));
  KERF_TRY(create_buffers(context, shape, halo, error));
  return cut_pieces(context, shape, order, halo, error);
}

kerf_status kerf_halo_create(kerf_context *context, const kerf_halo_shape *shape, kerf_halo *halo,
                             kerf_error *error) {
  kerf_pool scratch = {0};
  *halo = (kerf_halo){.exchange = shape->exchange};
  const kerf_status status =
      shape->seams->count > 0 ? create(context, &scratch, shape, halo, error) : KERF_OK;
  kerf_pool_release(&scratch);
  return status;
}

/* The piece of the buffer that MPI sees. */
static kerf_array on_wire(const kerf_halo *halo, int direction, const struct kerf_piece *piece) {
  const kerf_array *buffers = halo->staged[direction].memory ? halo->staged : halo->packed;
  return kerf_array_part(buffers[direction], piece->first, piece->count);
}

/* The small pieces of several neighbours share a copy, since each costs microseconds to start. */
static kerf_status record_copies(kerf_context *context, kerf_graph *graph, const kerf_halo *halo,
                                 int direction, kerf_error *error) {
  const int64_t most = PIECE_BYTES / (int64_t)kerf_scalar_size(halo->packed[direction].scalar);
  for (int i = 0; halo->staged[direction].memory && i < halo->piece_count;) {
    struct kerf_piece run = halo->pieces[i];
    for (i++; i < halo->piece_count && run.count + halo->pieces[i].count <= most; i++)
      run.count += halo->pieces[i].count;
    const kerf_array host = on_wire(halo, direction, &run);
    const kerf_array device = kerf_array_part(halo->packed[direction], run.first, run.count);
    KERF_TRY(direction == OUTGOING ? kerf_graph_copy(context, graph, host, device, true, error)
                                   : kerf_graph_copy(context, graph, device, host, false, error));
  }
  return KERF_OK;
}

static kerf_status record_messages(kerf_context *context, kerf_graph *graph, const kerf_halo *halo,
                                   bool sends, bool receives, kerf_error *error) {
  for (const struct kerf_piece *piece = halo->pieces; piece < halo->pieces + halo->piece_count;
       piece++) {
    const kerf_message message = {piece->peer, piece->tag,
                                  sends ? on_wire(halo, OUTGOING, piece) : (kerf_array){0},
                                  receives ? on_wire(halo, INCOMING, piece) : (kerf_array){0}};
    KERF_TRY(kerf_graph_message(context, graph, message, error));
  }
  return KERF_OK;
}

kerf_status kerf_halo_begin(kerf_context *context, kerf_graph *graph, const kerf_halo *halo,
                            kerf_array source, kerf_error *error) {
  const bool blocking = halo->exchange == KERF_BLOCKING;
  const kerf_binding bindings[] = {{"u", source},
                                   {"plus", halo->plus},
                                   {"minus", halo->minus},
                                   {"out", halo->packed[OUTGOING]},
                                   {0}};
  if (halo->piece_count == 0)
    return KERF_OK;
  KERF_TRY(record_messages(context, graph, halo, false, !blocking, error));
  KERF_TRY(kerf_graph_launch(
      context, graph, (kerf_launch){"pack", bindings, 0, halo->plus.count, NULL, true}, error));
  KERF_TRY(record_copies(context, graph, halo, OUTGOING, error));
  return record_messages(context, graph, halo, true, blocking, error);
}

kerf_status kerf_halo_finish(kerf_context *context, kerf_graph *graph, const kerf_halo *halo,
                             kerf_array ghosts, kerf_error *error) {
  const kerf_binding bindings[] = {
      {"u", ghosts}, {"offsets", halo->ghosts}, {"values", halo->packed[INCOMING]}, {0}};
  if (halo->piece_count == 0)
    return KERF_OK;
  KERF_TRY(record_copies(context, graph, halo, INCOMING, error));
  return kerf_graph_launch(
      context, graph, (kerf_launch){"unpack", bindings, 0, halo->plus.count, NULL, true}, error);
}
