/* Each chunk takes the lowest color that none of its nodes has met yet. */
#include <kerf/numbering.h>

#include <string.h>

enum { NO_COLOR = -1 };

typedef struct {
  const kerf_numbering *numbering;
  int chunk;
  kerf_index *line; /* the cells, those with a shared node first */
  int32_t *colors;  /* [chunk of the line] */
  uint64_t *met;    /* [surface node]: of the 64 colors in hand; NULL if chunks may share nodes */
  int count;
} painting;

static bool is_early(const kerf_numbering *numbering, kerf_index cell) {
  const kerf_index *nodes = numbering->indices + (int64_t)cell * numbering->cell_nodes;
  for (int k = 0; numbering->shared_count > 0 && k < numbering->cell_nodes; k++)
    if (nodes[k] < numbering->shared_count)
      return true;
  return false;
}

/* Returns the colors that a chunk's nodes have met, and then adds more. */
static uint64_t meet(const painting *job, kerf_index chunk, uint64_t more) {
  const kerf_numbering *numbering = job->numbering;
  uint64_t taken = 0;
  for (int i = 0; job->met && i < job->chunk; i++) {
    const kerf_index *nodes =
        numbering->indices + (int64_t)job->line[chunk * job->chunk + i] * numbering->cell_nodes;
    for (int k = 0; k < numbering->cell_nodes; k++)
      if (nodes[k] < numbering->surface_count) {
        taken |= job->met[nodes[k]];
        job->met[nodes[k]] |= more;
      }
  }
  return taken;
}

static void paint(painting *job, kerf_index first, kerf_index end) {
  for (kerf_index i = first; i < end; i++)
    job->colors[i] = NO_COLOR;
  for (kerf_index left = end - first; left > 0;) {
    const int base = job->count;
    if (job->met)
      memset(job->met, 0, job->numbering->surface_count * sizeof *job->met);
    for (kerf_index i = first; i < end; i++) {
      const uint64_t open = job->colors[i] == NO_COLOR ? ~meet(job, i, 0) : 0;
      if (!open)
        continue;
      meet(job, i, open & -open);
      job->colors[i] = base + __builtin_ctzll(open);
      job->count = job->colors[i] < job->count ? job->count : job->colors[i] + 1;
      left--;
    }
  }
}

static kerf_status arrange(painting *job, kerf_pool *pool, kerf_pool *scratch,
                           kerf_coloring *coloring, kerf_error *error) {
  const kerf_index cells = job->numbering->cell_count, chunk = job->chunk, whole = cells / chunk;
  kerf_index early = 0, *filled = NULL;
  KERF_TAKE(scratch, job->line, cells, error);
  KERF_TAKE(scratch, job->colors, whole + 1, error);
  for (kerf_index cell = 0; cell < cells; cell++)
    if (is_early(job->numbering, cell))
      job->line[early++] = cell;
  for (kerf_index cell = 0, passed = 0; cell < cells; cell++)
    if (passed < early && job->line[passed] == cell)
      passed++;
    else
      job->line[early + cell - passed] = cell;

  const kerf_index early_chunks = (early + chunk - 1) / chunk;
  paint(job, 0, early_chunks < whole ? early_chunks : whole);
  coloring->early = job->count;
  paint(job, early_chunks, whole);
  if (whole * chunk < cells) /* a short chunk comes last */
    job->colors[whole] = !job->met && early_chunks < whole ? job->count - 1 : job->count++;
  coloring->count = job->count;
  coloring->early = early_chunks > whole ? job->count : coloring->early;

  KERF_TAKE(pool, coloring->starts, job->count + 1, error);
  KERF_TAKE(pool, coloring->cells, cells, error);
  KERF_TAKE(scratch, filled, job->count, error);
  for (kerf_index i = 0; i < cells; i++)
    coloring->starts[job->colors[i / chunk] + 1]++;
  for (int i = 0; i < job->count; i++)
    coloring->starts[i + 1] += coloring->starts[i];
  for (kerf_index i = 0; i < cells; i++) {
    const int color = job->colors[i / chunk];
    coloring->cells[coloring->starts[color] + filled[color]++] = job->line[i];
  }
  return KERF_OK;
}

static kerf_status sort_cells(kerf_pool *pool, painting job, bool colored, kerf_coloring *coloring,
                              kerf_error *error) {
  kerf_pool scratch = {0};
  *coloring = (kerf_coloring){0};
  if (job.chunk < 1)
    return KERF_REFUSE(error, "cannot sort chunks of %d cells; use 1 or more", job.chunk);
  if (colored)
    KERF_TAKE(&scratch, job.met, job.numbering->surface_count, error);
  const kerf_status status = arrange(&job, pool, &scratch, coloring, error);
  kerf_pool_release(&scratch);
  return status;
}

kerf_status kerf_order_cells(kerf_pool *pool, const kerf_numbering *numbering, int chunk,
                             kerf_coloring *coloring, kerf_error *error) {
  return sort_cells(pool, (painting){.numbering = numbering, .chunk = chunk}, false, coloring,
                    error);
}

kerf_status kerf_color_cells(kerf_pool *pool, const kerf_numbering *numbering, int chunk,
                             kerf_coloring *coloring, kerf_error *error) {
  return sort_cells(pool, (painting){.numbering = numbering, .chunk = chunk}, true, coloring,
                    error);
}
