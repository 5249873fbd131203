/* Each chunk takes the lowest color that none of its nodes has met yet. */
#include <kerf/numbering.h>

static kerf_status choose_colors(const kerf_numbering *numbering, int chunk, uint64_t *met,
                                 uint8_t *colors, kerf_coloring *coloring, kerf_error *error) {
  const int64_t size = (int64_t)chunk * numbering->cell_nodes;
  const kerf_index whole = numbering->cell_count / chunk;
  for (kerf_index i = 0; i < whole; i++) {
    const kerf_index *nodes = numbering->indices + i * size;
    uint64_t taken = 0;
    for (int64_t k = 0; k < size; k++)
      taken |= nodes[k] < numbering->surface_count ? met[nodes[k]] : 0;
    if (taken == UINT64_MAX)
      return KERF_REFUSE(error,
                         "the mesh needs over %d colors; order its cells so that neighbours "
                         "are close, or use scatter=atomic",
                         KERF_COLOR_LIMIT);
    colors[i] = (uint8_t)__builtin_ctzll(~taken);
    for (int64_t k = 0; k < size; k++)
      if (nodes[k] < numbering->surface_count)
        met[nodes[k]] |= UINT64_C(1) << colors[i];
    coloring->count = colors[i] < coloring->count ? coloring->count : colors[i] + 1;
  }
  if (whole * chunk < numbering->cell_count)
    colors[whole] = (uint8_t)coloring->count++;
  return KERF_OK;
}

static kerf_status color(kerf_pool *scratch, const kerf_numbering *numbering, int chunk,
                         kerf_coloring *coloring, kerf_error *error) {
  uint64_t *met = NULL;
  uint8_t *colors = NULL;
  kerf_index filled[KERF_COLOR_LIMIT + 1] = {0};
  KERF_TAKE(scratch, met, numbering->surface_count, error);
  KERF_TAKE(scratch, colors, numbering->cell_count / chunk + 1, error);
  KERF_TRY(choose_colors(numbering, chunk, met, colors, coloring, error));
  for (kerf_index cell = 0; cell < numbering->cell_count; cell++)
    coloring->starts[colors[cell / chunk] + 1]++;
  for (int i = 0; i < coloring->count; i++)
    coloring->starts[i + 1] += coloring->starts[i];
  for (kerf_index cell = 0; cell < numbering->cell_count; cell++)
    coloring->cells[coloring->starts[colors[cell / chunk]] + filled[colors[cell / chunk]]++] = cell;
  return KERF_OK;
}

kerf_status kerf_color_cells(kerf_pool *pool, const kerf_numbering *numbering, int chunk,
                             kerf_coloring *coloring, kerf_error *error) {
  kerf_pool scratch = {0};
  *coloring = (kerf_coloring){0};
  if (chunk < 1)
    return KERF_REFUSE(error, "cannot color chunks of %d cells; use 1 or more", chunk);
  KERF_TAKE(pool, coloring->cells, numbering->cell_count, error);
  const kerf_status status = color(&scratch, numbering, chunk, coloring, error);
  kerf_pool_release(&scratch);
  return status;
}
