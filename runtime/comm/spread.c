/* A flood fill across ranks. Each rank reduces its cells to connected patches, and then only the
 * patches' labels cross the seams, until none changes. */
#include <kerf/whole.h>

typedef struct {
  const kerf_mesh *mesh;
  const uint8_t *crossings;
  int64_t *labels;   /* a patch's is at its root */
  kerf_index *roots; /* [cell] */
  bool *odd;         /* [cell]: the way from its root flips the label */
  kerf_seams open;   /* those that are not blocked */
  int64_t *offers;   /* for each of those */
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

static kerf_status trade(flood *fill, bool *changed, kerf_error *error) {
  const kerf_seam *seams = fill->open.items;
  for (kerf_index i = 0; i < fill->open.count; i++)
    fill->offers[i] = label_of(fill, kerf_mesh_side_cell(fill->mesh, seams[i].side)) ^
                      (fill->crossings[seams[i].side] == KERF_FLIPS);
  KERF_TRY(kerf_seams_swap(&fill->open, fill->offers, error));
  bool any = false;
  for (kerf_index i = 0; i < fill->open.count; i++)
    any |= offer(fill, kerf_mesh_side_cell(fill->mesh, seams[i].side), fill->offers[i]);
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
  KERF_TAKE(scratch, fill->open.items, seams->count, error);
  KERF_TAKE(scratch, fill->offers, seams->count, error);
  for (kerf_index cell = 0; cell < cells; cell++)
    fill->roots[cell] = -1;
  for (kerf_index cell = 0; cell < cells; cell++)
    if (fill->roots[cell] < 0)
      grow_patch(fill, cell, queue);
  for (kerf_index i = 0; i < seams->count; i++)
    if (fill->crossings[seams->items[i].side] != KERF_BLOCKS)
      fill->open.items[fill->open.count++] = seams->items[i];
  for (bool changed = true; changed;)
    KERF_TRY(trade(fill, &changed, error));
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
