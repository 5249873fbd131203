/* Recursive bisection across the longest axis. A cut takes whole layers, then whole rows of the
 * next layer, then bricks of the next row, so it meets any count exactly. */
#include "runtime/mesh/bricks.h"

int64_t kerf_block_size(const kerf_block *block) {
  int64_t size = 1;
  for (int d = 0; d < 3; d++)
    size *= block->high[d] > block->low[d] ? block->high[d] - block->low[d] : 0;
  return size;
}

static kerf_block overlap(kerf_block a, const kerf_block *b) {
  for (int d = 0; d < 3; d++) {
    a.low[d] = a.low[d] > b->low[d] ? a.low[d] : b->low[d];
    a.high[d] = a.high[d] < b->high[d] ? a.high[d] : b->high[d];
  }
  return a;
}

kerf_block kerf_bricks_hull(const kerf_bricks *bricks) {
  kerf_block hull = bricks->count > 0 ? bricks->blocks[0] : (kerf_block){0};
  for (int b = 1; b < bricks->count; b++)
    for (int d = 0; d < 3; d++) {
      const kerf_block *block = &bricks->blocks[b];
      hull.low[d] = hull.low[d] < block->low[d] ? hull.low[d] : block->low[d];
      hull.high[d] = hull.high[d] > block->high[d] ? hull.high[d] : block->high[d];
    }
  return hull;
}

static int64_t count_below(const kerf_bricks *bricks, kerf_block window, int axis, int64_t plane) {
  int64_t count = 0;
  window.high[axis] = plane;
  for (int b = 0; b < bricks->count; b++) {
    const kerf_block shared = overlap(window, &bricks->blocks[b]);
    count += kerf_block_size(&shared);
  }
  return count;
}

/* The last layer of the window that has at most `wanted` bricks below it. */
static int64_t find_layer(const kerf_bricks *bricks, kerf_block window, int axis, int64_t wanted) {
  int64_t low = window.low[axis], high = window.high[axis];
  while (high - low > 1) {
    const int64_t middle = low + (high - low) / 2;
    if (count_below(bricks, window, axis, middle) <= wanted)
      low = middle;
    else
      high = middle;
  }
  return low;
}

static void keep_within(const kerf_bricks *all, const kerf_block *window, kerf_bricks *kept) {
  for (int b = 0; b < all->count; b++) {
    const kerf_block shared = overlap(all->blocks[b], window);
    const int64_t size = kerf_block_size(&shared);
    if (size > 0)
      kept->blocks[kept->count++] = shared;
    kept->size += size;
  }
}

static int longest_axis(const kerf_block *block) {
  int axis = 0;
  for (int d = 1; d < 3; d++)
    if (block->high[d] - block->low[d] >= block->high[axis] - block->low[axis])
      axis = d;
  return axis;
}

/* Keeps the first `wanted` bricks, which are fewer than all; or with `upper`, the others. */
static kerf_status cut(kerf_bricks *bricks, int64_t wanted, bool upper, kerf_pool *pool,
                       kerf_error *error) {
  kerf_bricks kept = {0};
  kerf_block window = kerf_bricks_hull(bricks);
  KERF_TAKE(pool, kept.blocks, 4 * (size_t)bricks->count, error);
  for (int step = 0; step < 3; step++) {
    const int axis = longest_axis(&window);
    const int64_t layer = find_layer(bricks, window, axis, wanted);
    kerf_block side = window;
    if (upper)
      side.low[axis] = layer + 1;
    else
      side.high[axis] = layer;
    keep_within(bricks, &side, &kept);
    wanted -= count_below(bricks, window, axis, layer);
    window.low[axis] = layer;
    window.high[axis] = layer + 1;
    if (wanted == 0)
      break;
  }
  if (upper)
    keep_within(bricks, &window, &kept);
  *bricks = kept;
  return KERF_OK;
}

static int64_t bricks_before(int64_t total, int part, int parts) {
  return total / parts * part + total % parts * part / parts;
}

kerf_status kerf_bricks_share(const int cells[3], int part, int parts, kerf_pool *pool,
                              kerf_bricks *share, kerf_error *error) {
  KERF_TAKE(pool, share->blocks, 1, error);
  share->blocks[0] = (kerf_block){.high = {cells[0], cells[1], cells[2]}};
  share->count = 1;
  const int64_t total = share->size = kerf_block_size(share->blocks);
  for (int first = 0, end = parts; end - first > 1 && share->size > 0;) {
    const int middle = first + (end - first) / 2;
    const int64_t wanted = bricks_before(total, middle, parts) - bricks_before(total, first, parts);
    if (wanted < share->size)
      KERF_TRY(cut(share, wanted, part >= middle, pool, error));
    else if (part >= middle)
      *share = (kerf_bricks){0};
    if (part >= middle)
      first = middle;
    else
      end = middle;
  }
  return KERF_OK;
}
