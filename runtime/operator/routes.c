/* The way from the element matrices to the sparse one. Each entry gathers its terms in a fixed
 * order, so nothing is zeroed first, no two tasks write one place, and every run gives the same
 * bits. */
#include "runtime/operator/workload.h"

typedef struct {
  kerf_assembly *assembly;
  kerf_incidence incidence;
  int each;
  kerf_index *nodes;  /* by owner */
  kerf_index *firsts; /* [term + 1]: into those */
  int64_t *terms;     /* [place among nodes + 1]: the sources before it */
} routing;

/* Rows that no term has come last, and are empty. */
static kerf_status sort_nodes(routing *routes, const int32_t *owners, kerf_pool *scratch,
                              kerf_error *error) {
  const int count = routes->assembly->term_count;
  KERF_TAKE(scratch, routes->firsts, count + 3, error);
  KERF_TAKE(scratch, routes->nodes, routes->incidence.node_count, error);
  for (kerf_index node = 0; node < routes->incidence.node_count; node++)
    routes->firsts[owners[node] + 2]++;
  for (int term = 0; term <= count; term++)
    routes->firsts[term + 2] += routes->firsts[term + 1];
  for (kerf_index node = 0; node < routes->incidence.node_count; node++)
    routes->nodes[routes->firsts[owners[node] + 1]++] = node;
  return KERF_OK;
}

static int64_t count_sources(const routing *routes, kerf_index node) {
  const kerf_incidence *incidence = &routes->incidence;
  const bool *fixed = routes->assembly->fixed;
  int64_t count = 0;
  for (int64_t i = incidence->starts[node]; !fixed[node] && i < incidence->starts[node + 1]; i++) {
    const kerf_use use = incidence->uses[i];
    for (int k = 0; k < incidence->batches[use.batch].numbering.cell_nodes; k++)
      count += !fixed[kerf_use_nodes(incidence, use)[k]];
  }
  return (fixed[node] ? 1 : count * routes->each) * routes->each;
}

/* The part of `elements` that a term's rows are summed from. */
static kerf_array find_read(const routing *routes, int term, int64_t *low) {
  const kerf_assembly *assembly = routes->assembly;
  const kerf_incidence *incidence = &routes->incidence;
  int first = assembly->term_count, last = -1;
  for (kerf_index at = routes->firsts[term]; at < routes->firsts[term + 1]; at++) {
    const int64_t begin = incidence->starts[routes->nodes[at]],
                  end = incidence->starts[routes->nodes[at] + 1];
    if (begin < end && !assembly->fixed[routes->nodes[at]]) {
      first = incidence->uses[begin].batch < first ? incidence->uses[begin].batch : first;
      last = incidence->uses[end - 1].batch > last ? incidence->uses[end - 1].batch : last;
    }
  }
  const struct kerf_workload *all = assembly->workloads;
  *low = last < 0 ? 0 : all[first].offset;
  return kerf_array_part(assembly->elements, *low,
                         last < 0 ? KERF_ELEMENTS_GRAIN
                                  : all[last].offset + all[last].matrices.count - *low);
}

/* With no sources, counts each entry's terms in ends[entry]. With them, appends to each there. */
static void visit_row(const routing *routes, int64_t row, int64_t low, int32_t *ends,
                      int32_t *sources) {
  const kerf_assembly *assembly = routes->assembly;
  const kerf_incidence *incidence = &routes->incidence;
  const int each = routes->each, width = assembly->pattern.is_complex ? 2 : 1;
  for (int64_t i = incidence->starts[row / each]; i < incidence->starts[row / each + 1]; i++) {
    const kerf_use use = incidence->uses[i];
    const struct kerf_workload *from = &assembly->workloads[use.batch];
    const kerf_layout *layout = from->matrices.layout;
    const int64_t start =
        from->offset - low +
        kerf_layout_offset(layout, use.item, use.node * each + (int)(row % each), 0);
    const kerf_index *others = kerf_use_nodes(incidence, use);
    for (int k = 0; k < incidence->batches[use.batch].numbering.cell_nodes; k++) {
      if (assembly->fixed[others[k]])
        continue;
      int32_t *end = ends + kerf_pattern_find(&assembly->pattern, row, others[k] * each);
      for (int c = 0; c < each; end[c++]++)
        if (sources)
          sources[end[c]] =
              (int32_t)(start + layout->component_offsets[(int64_t)(k * each + c) * width]);
    }
  }
}

/* `first` is the count of sources before this node's. A fixed row's source is 0, as it is already.
 */
static void route_node(const routing *routes, kerf_index node, int64_t low, int32_t first,
                       int32_t *starts, int32_t *sources) {
  const kerf_assembly *assembly = routes->assembly;
  for (int64_t row = (int64_t)node * routes->each; row < (node + (int64_t)1) * routes->each;
       row++) {
    int32_t *ends = starts + assembly->places[row] + 1;
    if (assembly->fixed[node]) {
      *ends = ++first;
      continue;
    }
    visit_row(routes, row, low, ends, NULL);
    for (int64_t k = 0; k < assembly->pattern.starts[row + 1] - assembly->pattern.starts[row];
         k++) {
      const int32_t count = ends[k];
      ends[k] = first;
      first += count;
    }
    visit_row(routes, row, low, ends, sources);
  }
}

static kerf_status measure(routing *routes, kerf_pool *scratch, kerf_error *error) {
  kerf_assembly *assembly = routes->assembly;
  const kerf_index count = routes->incidence.node_count;
  KERF_TAKE(scratch, routes->terms, (size_t)count + 1, error);
  KERF_TAKE(&assembly->op->context->pool, assembly->places, assembly->pattern.row_count, error);
#pragma omp parallel for schedule(static)
  for (kerf_index at = 0; at < count; at++)
    routes->terms[at + 1] = count_sources(routes, routes->nodes[at]);
  for (int64_t at = 0, place = 0; at < count; at++) {
    routes->terms[at + 1] += routes->terms[at];
    for (int64_t c = 0, row = (int64_t)routes->nodes[at] * routes->each; c < routes->each;
         c++, row++) {
      assembly->places[row] = place;
      place += assembly->pattern.starts[row + 1] - assembly->pattern.starts[row];
    }
  }
  return KERF_OK;
}

static int64_t first_entry(const routing *routes, int term) {
  const kerf_assembly *assembly = routes->assembly;
  const kerf_index at = routes->firsts[term];
  return at < routes->incidence.node_count
             ? assembly->places[(int64_t)routes->nodes[at] * routes->each]
             : assembly->pattern.starts[assembly->pattern.row_count];
}

static kerf_status fill(const routing *routes, kerf_pool *scratch, kerf_error *error) {
  kerf_assembly *assembly = routes->assembly;
  kerf_device *device = assembly->op->context->device;
  const int64_t entries = first_entry(routes, assembly->term_count);
  const int width = assembly->pattern.is_complex ? 2 : 1;
  kerf_array starts, sources, mirrors[2];
  KERF_TRY(kerf_array_create(device, assembly->elements.scalar, width * entries, &assembly->values,
                             error));
  KERF_TRY(kerf_array_create(device, KERF_I32, entries + 1, &starts, error));
  KERF_TRY(kerf_array_create(device, KERF_I32, routes->terms[routes->incidence.node_count],
                             &sources, error));
  KERF_TRY(kerf_array_mirror(scratch, starts, &mirrors[0], error));
  KERF_TRY(kerf_array_mirror(scratch, sources, &mirrors[1], error));
  for (int term = 0; term < assembly->term_count; term++) {
    struct kerf_workload *own = &assembly->workloads[term];
    const int64_t first = first_entry(routes, term), count = first_entry(routes, term + 1) - first;
    int64_t low = 0;
    own->read = find_read(routes, term, &low);
    own->starts = kerf_array_part(starts, first, count + 1);
    own->sources = sources;
    own->rows = kerf_array_part(assembly->values, width * first, width * count);
#pragma omp parallel for schedule(dynamic, 1024)
    for (kerf_index at = routes->firsts[term]; at < routes->firsts[term + 1]; at++)
      route_node(routes, routes->nodes[at], low, (int32_t)routes->terms[at], mirrors[0].memory,
                 mirrors[1].memory);
  }
  KERF_TRY(kerf_array_upload(device, starts, mirrors[0], error));
  return kerf_array_upload(device, sources, mirrors[1], error);
}

kerf_status kerf_assembly_route(kerf_assembly *assembly, const int32_t *owners, kerf_pool *scratch,
                                kerf_error *error) {
  const kerf_operator *op = assembly->op;
  routing routes = {assembly, .each = op->kernel->is_complex ? 1 : op->components};
  KERF_TRY(kerf_incidence_create(assembly->batches, assembly->term_count,
                                 op->space.numbering.node_count, scratch, &routes.incidence,
                                 error));
  KERF_TRY(kerf_pattern_create(&routes.incidence, routes.each, assembly->fixed, &op->context->pool,
                               &assembly->pattern, error));
  assembly->pattern.is_complex = op->kernel->is_complex;
  KERF_TRY(sort_nodes(&routes, owners, scratch, error));
  KERF_TRY(measure(&routes, scratch, error));
  return fill(&routes, scratch, error);
}
