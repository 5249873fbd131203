#include <kerf/halo.h>

#include "runtime/device/adapter.h"

/* A staged message goes in pieces, so that its two copies and its transfer overlap. */
enum { PIECE_BYTES = 2 << 20, DIRECT_PIECE_BYTES = 1 << 30 };
enum { OUTGOING, INCOMING };

/* A tag tells so many halos apart. */
enum { CHANNELS = 256 };

/* Two ranks send each other as many values, so a piece is the same range of both buffers. */
struct kerf_piece {
  int peer, tag;
  int64_t first, count;
};

static kerf_status cut_pieces(kerf_context *context, const int32_t *ranks, int64_t items, int width,
                              int channel, kerf_halo *halo, kerf_error *error) {
  const bool whole = halo->exchange == KERF_BLOCKING || !halo->staged[OUTGOING].memory;
  const int64_t most =
      (whole ? DIRECT_PIECE_BYTES : PIECE_BYTES) / (int64_t)kerf_scalar_size(halo->buffer.scalar);
  for (int64_t i = 0; i < items; i++)
    halo->peer_count += i == 0 || ranks[i] != ranks[i - 1];
  KERF_TAKE(&context->pool, halo->pieces, halo->peer_count + items * width / most, error);
  for (int64_t first = 0, end = 0; first < items; first = end) {
    while (end < items && ranks[end] == ranks[first])
      end++;
    const int64_t values = (end - first) * width, count = (values + most - 1) / most;
    for (int i = 0; i < count; i++)
      halo->pieces[halo->piece_count++] = (struct kerf_piece){
          ranks[first], i * CHANNELS + channel, first * width + values * i / count,
          values * (i + 1) / count - values * i / count};
  }
  return KERF_OK;
}

static kerf_status create_buffers(kerf_context *context, int64_t count, kerf_transport transport,
                                  kerf_halo *halo, kerf_error *error) {
  const bool can_read = kerf_adapter_is_host || kerf_comm_is_gpu_aware(kerf_adapter_runtime);
  if (transport.staging == KERF_STAGING_DIRECT && !can_read)
    return KERF_REFUSE(error, "this MPI library does not take a GPU's memory; use \"pinned\"");
  KERF_TRY(kerf_array_create(context->device, transport.scalar, 2 * count, &halo->buffer, error));
  for (int direction = OUTGOING; direction <= INCOMING; direction++) {
    const kerf_array packed = halo->packed[direction] =
        kerf_array_part(halo->buffer, direction * count, count);
    if (transport.staging != KERF_STAGING_PINNED && can_read)
      continue;
    halo->staged[direction] = packed;
    KERF_TRY(kerf_adapter_pin(kerf_device_adapter(context->device), kerf_array_bytes(packed),
                              &halo->staged[direction].memory, error));
  }
  return KERF_OK;
}

kerf_status kerf_halo_connect(kerf_context *context, const int32_t *ranks, int64_t count, int width,
                              kerf_transport transport, kerf_halo *halo, kerf_error *error) {
  const int channel = context->halo_count++ % CHANNELS;
  *halo = (kerf_halo){.exchange = transport.exchange};
  if (count == 0)
    return KERF_OK;
  KERF_TRY(create_buffers(context, count * width, transport, halo, error));
  return cut_pieces(context, ranks, count, width, channel, halo, error);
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

kerf_status kerf_halo_send(kerf_context *context, kerf_graph *graph, const kerf_halo *halo,
                           kerf_launch packing, kerf_error *error) {
  const bool blocking = halo->exchange == KERF_BLOCKING;
  if (halo->piece_count == 0)
    return KERF_OK;
  KERF_TRY(record_messages(context, graph, halo, false, !blocking, error));
  KERF_TRY(kerf_graph_launch(context, graph, packing, error));
  KERF_TRY(record_copies(context, graph, halo, OUTGOING, error));
  return record_messages(context, graph, halo, true, blocking, error);
}

kerf_status kerf_halo_receive(kerf_context *context, kerf_graph *graph, const kerf_halo *halo,
                              kerf_launch unpacking, kerf_error *error) {
  if (halo->piece_count == 0)
    return KERF_OK;
  KERF_TRY(record_copies(context, graph, halo, INCOMING, error));
  return kerf_graph_launch(context, graph, unpacking, error);
}
