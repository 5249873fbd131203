#include "runtime/import/partition.h"

#include <kerf/import.h>
#include <kerf/system.h>
#include <metis.h>
#include <stdint.h>

enum { HEAVIEST = 1 << 29 }; /* METIS adds weights in 32 bits */

/* Sharing out a phase with fewer cells a part would cost more in messages than it saves. */
enum { FEWEST = 64 };

typedef struct {
  int32_t count, parts, faces;
  const int32_t *weights, *neighbours; /* [cell], and [cell][face] */
  const int32_t *phases;               /* [cell], or NULL */
} cell_graph;

/* Without loops or repeated edges, on which METIS fails. An edge weighs its number of faces. */
typedef struct {
  idx_t constraints; /* the weights of a cell */
  idx_t *weights, *starts, *neighbours, *faces;
} metis_graph;

static int faces_between(const cell_graph *graph, int32_t cell, int32_t other, int before) {
  int count = 0;
  for (int f = 0; f < before; f++)
    count += graph->neighbours[graph->faces * cell + f] == other;
  return count;
}

static kerf_status check_graph(const cell_graph *graph, kerf_error *error) {
  for (int32_t c = 0; c < graph->count; c++) {
    if (graph->weights[c] < 0)
      return KERF_REFUSE(error, "cannot partition: cell %d has the weight %d", c,
                         graph->weights[c]);
    if (graph->phases && (graph->phases[c] < 0 || graph->phases[c] >= KERF_PHASE_LIMIT))
      return KERF_REFUSE(error, "cannot partition: cell %d has the phase %d", c, graph->phases[c]);
    for (int f = 0; f < graph->faces; f++) {
      const int32_t other = graph->neighbours[graph->faces * c + f];
      if (other < -1 || other >= graph->count ||
          (other >= 0 && faces_between(graph, c, other, graph->faces) !=
                             faces_between(graph, other, c, graph->faces)))
        return KERF_REFUSE(
            error, "cannot partition: cell %d is not a neighbour of its neighbour %d", c, other);
    }
  }
  return KERF_OK;
}

/* Gathers neighbouring phases until they have enough cells. Returns the number of such groups. */
static int group_phases(const cell_graph *graph, int groups[KERF_PHASE_LIMIT]) {
  int64_t counts[KERF_PHASE_LIMIT] = {0}, gathered = 0, left = 0;
  for (int32_t c = 0; graph->phases && c < graph->count; c++) {
    counts[graph->phases[c]] += graph->weights[c] > 0;
    left += graph->weights[c] > 0;
  }
  int group = 0;
  for (int phase = KERF_PHASE_LIMIT - 1; phase >= 0; phase--) {
    groups[phase] = group;
    gathered += counts[phase];
    left -= counts[phase];
    if (gathered / FEWEST >= graph->parts && left / FEWEST >= graph->parts) {
      group++;
      gathered = 0;
    }
  }
  return group + 1;
}

/* Cells that all weigh nothing weigh the same. */
static void scale_weights(const cell_graph *graph, const int *groups, metis_graph *simple) {
  int64_t total = 0;
  for (int32_t c = 0; c < graph->count; c++)
    total += graph->weights[c];
  const int64_t divisor = total / HEAVIEST + 1;
  for (int32_t c = 0; c < graph->count; c++)
    simple
        ->weights[(size_t)c * simple->constraints + groups[graph->phases ? graph->phases[c] : 0]] =
        total == 0 ? 1 : (idx_t)((graph->weights[c] + divisor - 1) / divisor);
}

static kerf_status simplify(const cell_graph *graph, kerf_pool *pool, metis_graph *simple,
                            kerf_error *error) {
  const size_t count = graph->count;
  int groups[KERF_PHASE_LIMIT];
  simple->constraints = group_phases(graph, groups);
  KERF_TAKE(pool, simple->weights, count * simple->constraints, error);
  KERF_TAKE(pool, simple->starts, count + 1, error);
  KERF_TAKE(pool, simple->neighbours, graph->faces * count, error);
  KERF_TAKE(pool, simple->faces, graph->faces * count, error);
  scale_weights(graph, groups, simple);
  idx_t next = 0;
  for (int32_t c = 0; c < graph->count; c++) {
    for (int f = 0; f < graph->faces; f++) {
      const int32_t other = graph->neighbours[graph->faces * c + f];
      if (other < 0 || other == c || faces_between(graph, c, other, f) > 0)
        continue;
      simple->neighbours[next] = other;
      simple->faces[next++] = faces_between(graph, c, other, graph->faces);
    }
    simple->starts[c + 1] = next;
  }
  return KERF_OK;
}

/* Recursive bisection numbers the parts along its tree, which the k-way method does not promise. */
static kerf_status bisect(const cell_graph *graph, kerf_pool *pool, int32_t *part_of_cell,
                          kerf_error *error) {
  metis_graph simple;
  idx_t count = graph->count, parts = graph->parts, cut = 0, *found = NULL;
  idx_t options[METIS_NOPTIONS];
  KERF_TRY(simplify(graph, pool, &simple, error));
  KERF_TAKE(pool, found, count, error);
  METIS_SetDefaultOptions(options);
  options[METIS_OPTION_SEED] = 1;
  const int status = METIS_PartGraphRecursive(&count, &simple.constraints, simple.starts,
                                              simple.neighbours, simple.weights, NULL, simple.faces,
                                              &parts, NULL, NULL, options, &cut, found);
  if (status != METIS_OK)
    return KERF_FAIL(error, "METIS cannot cut %d cells into %d parts%s", graph->count, graph->parts,
                     status == METIS_ERROR_MEMORY ? ": out of memory" : "");
  for (int32_t c = 0; c < graph->count; c++)
    part_of_cell[c] = (int32_t)found[c];
  return KERF_OK;
}

/* METIS may leave a part empty. This lines the cells up by part, and moves the borders between the
 * parts until each has one. */
static kerf_status fill_empty_parts(const cell_graph *graph, kerf_pool *pool, int32_t *part_of_cell,
                                    kerf_error *error) {
  int32_t *ends = NULL, *line = NULL;
  KERF_TAKE(pool, ends, (size_t)graph->parts + 1, error);
  KERF_TAKE(pool, line, graph->count, error);
  for (int32_t c = 0; c < graph->count; c++)
    ends[part_of_cell[c] + 1]++;
  for (int32_t p = 0; p < graph->parts; p++)
    ends[p + 1] += ends[p];
  for (int32_t c = 0; c < graph->count; c++)
    line[ends[part_of_cell[c]]++] = c;
  for (int32_t p = 0, at = 0; p < graph->parts; p++) {
    const int32_t latest = graph->count - (graph->parts - 1 - p);
    do
      part_of_cell[line[at++]] = p;
    while (at < ends[p] && at < latest);
  }
  return KERF_OK;
}

static kerf_status partition(const cell_graph *graph, kerf_pool *pool, int32_t *part_of_cell,
                             kerf_error *error) {
  KERF_TRY(check_graph(graph, error));
  if (graph->parts == 1 || graph->parts >= graph->count) { /* METIS fails on these */
    for (int32_t c = 0; c < graph->count; c++)
      part_of_cell[c] = (int32_t)((int64_t)c * graph->parts / graph->count);
    return KERF_OK;
  }
  KERF_TRY(bisect(graph, pool, part_of_cell, error));
  return fill_empty_parts(graph, pool, part_of_cell, error);
}

static kerf_status answer(const char *path, const kerf_text *bytes, kerf_pool *pool,
                          kerf_error *error) {
  const int32_t *numbers = (const int32_t *)bytes->data;
  const size_t length = bytes->length / sizeof *numbers;
  const size_t plain = length < 3 ? 0 : 3 + (1 + (size_t)numbers[2]) * numbers[0];
  if (length < 3 || numbers[0] < 1 || numbers[1] < 1 || numbers[2] < 1 ||
      numbers[0] > INT32_MAX / numbers[2] || (length != plain && length != plain + numbers[0]))
    return KERF_FAIL(error, "%s does not hold a graph of at most %d sides", path, INT32_MAX);
  const cell_graph graph = {.count = numbers[0],
                            .parts = numbers[1],
                            .faces = numbers[2],
                            .weights = numbers + 3,
                            .neighbours = numbers + 3 + numbers[0],
                            .phases = length > plain ? numbers + plain : NULL};
  int32_t *part_of_cell = NULL;
  KERF_TAKE(pool, part_of_cell, graph.count, error);
  KERF_TRY(partition(&graph, pool, part_of_cell, error));
  return kerf_file_write(path, part_of_cell, graph.count * sizeof *part_of_cell, error);
}

kerf_status partition_file(const char *path, kerf_pool *pool, kerf_error *error) {
  kerf_text bytes = {0};
  kerf_status status = kerf_file_read(path, &bytes, error);
  if (status == KERF_OK)
    status = answer(path, &bytes, pool, error);
  kerf_text_release(&bytes);
  return status;
}
