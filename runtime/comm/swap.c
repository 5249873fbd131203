/* One number across each seam, at set-up. */
#include <kerf/whole.h>

#include <stdlib.h>

typedef struct {
  int32_t rank;
  kerf_id id; /* of the side that it is for */
  int64_t value;
} notice;

static int by_id(const void *left, const void *right) {
  const notice *a = left, *b = right;
  return (a->id > b->id) - (a->id < b->id);
}

static kerf_status swap(const kerf_seams *seams, int64_t *values, kerf_pool *scratch,
                        kerf_error *error) {
  notice *sent = NULL;
  kerf_parcel received;
  KERF_TAKE(scratch, sent, seams->count, error);
  for (kerf_index i = 0; i < seams->count; i++)
    sent[i] = (notice){seams->items[i].rank, seams->items[i].other_id, values[i]};
  KERF_TRY(
      kerf_comm_route(scratch, (kerf_parcel){sent, seams->count}, sizeof *sent, &received, error));
  qsort(received.items, received.count, sizeof *sent, by_id);
  for (kerf_index i = 0; i < seams->count; i++) {
    const notice key = {.id = seams->items[i].id};
    const notice *found = bsearch(&key, received.items, received.count, sizeof key, by_id);
    values[i] = found ? found->value : values[i];
  }
  return KERF_OK;
}

kerf_status kerf_seams_swap(const kerf_seams *seams, int64_t *values, kerf_error *error) {
  kerf_pool scratch = {0};
  const kerf_status status = swap(seams, values, &scratch, error);
  kerf_pool_release(&scratch);
  return status;
}
