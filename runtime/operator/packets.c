#include <kerf/packets.h>

static kerf_status sort_points(kerf_pool *pool, kerf_pool *scratch, const kerf_index *cells,
                               int64_t point_count, kerf_index cell_count, kerf_packets *made,
                               kerf_error *error) {
  int64_t *next = NULL, total = 0; /* [cell]: its count, and then the place of its next point */
  KERF_TAKE(scratch, next, cell_count, error);
  for (int64_t i = 0; i < point_count; i++) {
    if (cells[i] >= cell_count)
      return KERF_REFUSE(error, "there is no cell %d among %d", cells[i], cell_count);
    if (cells[i] >= 0)
      next[cells[i]]++;
  }
  for (kerf_index cell = 0; cell < cell_count; cell++) {
    const int64_t packets = (next[cell] + made->size - 1) / made->size;
    next[cell] = total * made->size;
    total += packets;
  }
  if (total > INT32_MAX)
    return KERF_REFUSE(error, "a rank has over 2^31 packets of points; use more ranks");
  made->count = (kerf_index)total;
  KERF_TAKE(pool, made->cells, total, error);
  KERF_TAKE(pool, made->points, total * made->size, error);
  for (int64_t i = 0; i < total * made->size; i++)
    made->points[i] = -1;
  for (int64_t i = 0; i < point_count; i++)
    if (cells[i] >= 0) {
      made->cells[next[cells[i]] / made->size] = cells[i];
      made->points[next[cells[i]]++] = i;
    }
  return KERF_OK;
}

kerf_status kerf_packets_create(kerf_pool *pool, const kerf_index *cells, int64_t point_count,
                                kerf_index cell_count, int size, kerf_packets *made,
                                kerf_error *error) {
  kerf_pool scratch = {0};
  *made = (kerf_packets){.size = size};
  if (size < 1)
    return KERF_REFUSE(error, "a packet has 1 point or more, and not %d", size);
  const kerf_status status =
      sort_points(pool, &scratch, cells, point_count, cell_count, made, error);
  kerf_pool_release(&scratch);
  return status;
}

static void copy(const kerf_packets *packets, const kerf_batch *batch, kerf_point_values own,
                 const kerf_array *mirror, bool writes) {
#pragma omp parallel for schedule(static)
  for (kerf_index place = 0; place < packets->count; place++)
    for (int q = 0; q < packets->size; q++) {
      const int64_t point =
          packets->points[(int64_t)batch->coloring.cells[place] * packets->size + q];
      for (int c = 0; point >= 0 && c < mirror->layout->components; c++) {
        const int64_t at = kerf_layout_offset(mirror->layout, place, q, c);
        if (writes)
          kerf_array_set(mirror, at, own.values[point * own.stride + c]);
        else
          own.values[point * own.stride + c] = kerf_array_get(mirror, at);
      }
    }
}

static kerf_status move(const kerf_packets *packets, const kerf_operator *op,
                        const kerf_batch *batch, kerf_point_values own, bool writes,
                        kerf_error *error) {
  kerf_pool scratch = {0};
  kerf_array mirror;
  if (!own.array.layout || own.array.layout->nodes != packets->size ||
      batch->part.count != packets->count)
    return KERF_REFUSE(error,
                       "the array and the packets of %s differ; give both the physics' `packet`",
                       batch->part.name);
  KERF_TRY(kerf_array_mirror(&scratch, own.array, &mirror, error));
  kerf_status status =
      writes ? KERF_OK : kerf_array_download(op->context->device, mirror, own.array, error);
  if (status == KERF_OK)
    copy(packets, batch, own, &mirror, writes);
  if (writes)
    status = kerf_array_upload(op->context->device, own.array, mirror, error);
  kerf_pool_release(&scratch);
  return status;
}

kerf_status kerf_packets_write(const kerf_packets *packets, const kerf_operator *op, int batch,
                               kerf_point_values own, kerf_error *error) {
  return move(packets, op, &op->batches[batch], own, true, error);
}

kerf_status kerf_packets_read(const kerf_packets *packets, const kerf_operator *op, int batch,
                              kerf_point_values own, kerf_error *error) {
  return move(packets, op, &op->batches[batch], own, false, error);
}
