/* A flood fill across ranks. Each rank reduces its cells to connected patches, and then only the
 * patches' labels cross the seams, until none changes. */
#include <kerf/whole.h>

#include <stdlib.h>

typedef struct {
  int32_t rank;
  kerf_id id; /* of the side that it is for */
  int64_t label;
} notice;

typedef struct {
  const kerf_mesh *mesh;
  const uint8_t *crossings;
  int64_t *labels;   /* a patch's is at its root */
  kerf_index *roots; /* [cell] */
  bool *odd;         /* [cell]: the way from its root flips the label */
  kerf_seam *by_id;  /* the seams that are not blocked */
  kerf_index count;
} flood;

static int64_t label_of(const flood *fill, kerf_index cell) {
  return fill->labels[fill->roots[cell]] ^ fill->odd[cell];
}

/* Returns whether the cell's patch took it. */
static bool offer(flood *fill, kerf_index cell, int64_t label) {
  int64_t *held = &fill->labels[fill->roots[cell]];
  if (label >> 1 >= *held >> 1)
    return false;
  *held = label ^ fill->odd[cell];
  return true;
}

static void grow_patch(flood *fill, kerf_index root, kerf_index *queue) {
  const int stride = kerf_mesh_face_stride(fill->mesh);
  queue[0] = fill->roots[root] = root;
  for (kerf_index next = 0, end = 1; next < end; next++)
    for (kerf_index side = stride * queue[next]; side < stride * (queue[next] + 1); side++) {
      const kerf_index across = kerf_mesh_across(fill->mesh, side), cell = across / stride;
      if (across < 0 || fill->crossings[side] == KERF_BLOCKS || fill->roots[cell] >= 0)
        continue;
      fill->roots[cell] = root;
      fill->odd[cell] = fill->odd[queue[next]] != (fill->crossings[side] == KERF_FLIPS);
      offer(fill, cell, fill->labels[cell]);
      queue[end++] = cell;
    }
}

static int by_id(const void *left, const void *right) {
  const kerf_seam *a = left, *b = right;
  return (a->id > b->id) - (a->id < b->id);
}

static kerf_status trade(flood *fill, kerf_pool *scratch, bool *changed, kerf_error *error) {
  notice *sent = NULL;
  kerf_parcel received;
  KERF_TAKE(scratch, sent, fill->count, error);
  for (kerf_index i = 0; i < fill->count; i++) {
    const kerf_seam *seam = &fill->by_id[i];
    sent[i] = (notice){seam->rank, seam->other_id,
                       label_of(fill, kerf_mesh_side_cell(fill->mesh, seam->side)) ^
                           (fill->crossings[seam->side] == KERF_FLIPS)};
  }
  KERF_TRY(
      kerf_comm_route(scratch, (kerf_parcel){sent, fill->count}, sizeof *sent, &received, error));
  const notice *notices = received.items;
  bool any = false;
  for (int64_t i = 0; i < received.count; i++) {
    const kerf_seam key = {.id = notices[i].id};
    const kerf_seam *seam = bsearch(&key, fill->by_id, fill->count, sizeof key, by_id);
    any |= seam && offer(fill, kerf_mesh_side_cell(fill->mesh, seam->side), notices[i].label);
  }
  *changed = kerf_comm_max(any) > 0;
  return KERF_OK;
}

static kerf_status spread(flood *fill, const kerf_seams *seams, kerf_pool *scratch,
                          kerf_error *error) {
  const kerf_index cells = fill->mesh->cell_count;
  kerf_index *queue = NULL;
  KERF_TAKE(scratch, queue, cells, error);
  KERF_TAKE(scratch, fill->roots, cells, error);
  KERF_TAKE(scratch, fill->odd, cells, error);
  KERF_TAKE(scratch, fill->by_id, seams->count, error);
  for (kerf_index cell = 0; cell < cells; cell++)
    fill->roots[cell] = -1;
  for (kerf_index cell = 0; cell < cells; cell++)
    if (fill->roots[cell] < 0)
      grow_patch(fill, cell, queue);
  for (kerf_index i = 0; i < seams->count; i++)
    if (fill->crossings[seams->items[i].side] != KERF_BLOCKS)
      fill->by_id[fill->count++] = seams->items[i];
  qsort(fill->by_id, fill->count, sizeof *fill->by_id, by_id);
  for (bool changed = true; changed;) {
    kerf_pool round = {0};
    const kerf_status status = trade(fill, &round, &changed, error);
    kerf_pool_release(&round);
    KERF_TRY(status);
  }
  for (kerf_index cell = 0; cell < cells; cell++)
    fill->labels[cell] = label_of(fill, cell);
  return KERF_OK;
}

kerf_status kerf_whole_spread(const kerf_mesh *mesh, const kerf_seams *seams,
                              const uint8_t *crossings, int64_t *labels, kerf_error *error) {
  kerf_pool scratch = {0};
  flood fill = {.mesh = mesh, .crossings = crossings};
  fill.labels = labels;
  const kerf_status status = spread(&fill, seams, &scratch, error);
  kerf_pool_release(&scratch);
  return status;
}
