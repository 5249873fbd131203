/* From a spec to the graphs that condense loads onto the skeleton, and expand its values. */
#include "runtime/prehandle/prehandling.h"

enum { DEFAULT_ITERATIONS = 1000 };

static kerf_status choose_functions(kerf_prehandling *self, kerf_pool *scratch, kerf_error *error) {
  const kerf_macro *macro = &self->tiling.macro;
  self->interior = kerf_macro_select(macro, KERF_SITES_INTERIOR, NULL);
  self->boundary = kerf_macro_select(macro, KERF_SITES_BOUNDARY, NULL);
  KERF_TAKE(scratch, self->sites, self->interior + self->boundary, error);
  kerf_macro_select(macro, KERF_SITES_INTERIOR, self->sites);
  kerf_macro_select(macro, KERF_SITES_BOUNDARY, self->sites + self->interior);
  self->loads_inside = macro->firsts[macro->depth + 1];
  KERF_TAKE(scratch, self->places, self->loads_inside, error);
  KERF_TAKE(scratch, self->loaded_list, self->boundary, error);
  for (int64_t g = 0; g < self->boundary; g++) {
    self->places[self->sites[self->interior + g]] = g;
    if (kerf_site_is_new(kerf_macro_site(macro, self->sites[self->interior + g])))
      self->loaded_list[self->loaded++] = g;
  }
  self->values_around = self->loads_inside + self->interior;
  self->values_inside = self->values_around + self->boundary;
  self->loads_around = self->values_inside + self->interior;
  return kerf_tiling_unknowns(scratch, &self->tiling, self->sites + self->interior, self->boundary,
                              true, &self->skeleton, error);
}

static kerf_status make_arena(kerf_prehandling *self, kerf_error *error) {
  kerf_device *device = self->context->device;
  const kerf_dense_shapes shapes = kerf_prehandling_shapes(&self->spec);
  kerf_dense_spec inverse = shapes.inward;
  inverse.depth = self->spec.direct ? self->skeleton.count : 1;
  int64_t rows = 0, room = kerf_dense_room_bytes(inverse, self->spec.width);
  for (int g = 0; g < self->grouping.count; g++) {
    kerf_similars *group = &self->grouping.groups[g];
    group->start = rows;
    rows += kerf_block_aligned((self->loads_around + self->loaded) * group->cell_count);
    const int64_t own = kerf_prehandling_room(&shapes, kerf_prehandling_width(self, group));
    room = own > room ? own : room;
  }
  if (rows > INT32_MAX)
    return KERF_REFUSE(error, "the mesh is too large to prehandle on one rank; use multigrid");
  KERF_TRY(kerf_array_create(device, KERF_F32, (room + 3) / 4, &self->room, error));
  KERF_TRY(kerf_array_of(device, KERF_F64, &(double){1}, 1, &self->ones[0], error));
  KERF_TRY(kerf_array_of(device, KERF_F32, &(double){1}, 1, &self->ones[1], error));
  return kerf_array_create(device, kerf_precision_scalar(self->spec.precision),
                           rows * self->spec.width, &self->arena, error);
}

static kerf_status make_blocks(kerf_prehandled *solver, kerf_pool *scratch, kerf_error *error) {
  kerf_prehandling *self = solver->inner;
  kerf_device *device = self->context->device;
  const int64_t width = self->spec.width, nodes = self->spec.hierarchy.numbering->node_count;
  kerf_array mask;
  KERF_TRY(kerf_array_create(device, KERF_F64, nodes * width, &solver->loads, error));
  KERF_TRY(kerf_array_create(device, KERF_F64, nodes * width, &solver->solutions, error));
  KERF_TRY(kerf_array_create(device, KERF_F64, kerf_reduction_room(nodes, width), &self->reductions,
                             error));
  KERF_TRY(kerf_array_create(device, KERF_F64, KERF_SCALE_ROWS * width, &self->scales, error));
  KERF_TAKE(&self->context->pool, self->read_scales, self->scales.count, error);
  KERF_TRY(kerf_array_create(device, KERF_F32, nodes, &self->mask, error));
  KERF_TRY(kerf_array_mirror(scratch, self->mask, &mask, error));
  for (int64_t node = 0; node < nodes; node++)
    kerf_array_set(&mask, node, !self->spec.hierarchy.fixed[node]);
  return kerf_array_upload(device, self->mask, mask, error);
}

static kerf_array scales_of(const kerf_prehandling *self, int row) {
  return kerf_block_rows(self->scales, self->spec.width, row, 1);
}

static kerf_status record_largest(const kerf_prehandling *self, kerf_graph *graph, kerf_array u,
                                  int row, kerf_error *error) {
  const kerf_reduction largest = {true, u, self->mask, scales_of(self, row), self->reductions};
  return kerf_block_reduce(self->context, graph, largest, error);
}

/* Some rows of a matrix within a cell, for all of a group. */
static kerf_status record_rows(const kerf_prehandling *self, kerf_graph *graph,
                               const kerf_similars *group, kerf_sparse matrix, int64_t first,
                               int64_t end, kerf_error *error) {
  return kerf_sparse_record(kerf_sparse_rows(matrix, first, end - first), graph,
                            kerf_prehandling_rows(self, group, 0, self->loads_around),
                            kerf_prehandling_rows(self, group, first, end - first),
                            kerf_prehandling_width(self, group), error);
}

static kerf_status record_condensing(const kerf_prehandling *self, kerf_graph *graph,
                                     kerf_array loads, kerf_error *error) {
  const kerf_macro *macro = &self->tiling.macro;
  KERF_TRY(record_largest(self, graph, loads, KERF_SCALE_LOAD, error));
  for (int g = 0; g < self->grouping.count; g++) {
    const kerf_similars *group = &self->grouping.groups[g];
    KERF_TRY(kerf_sparse_record_scaled(
        kerf_sparse_rows(self->enter, group->before * macro->nodes,
                         group->cell_count * macro->nodes),
        graph, "block_enter", loads, scales_of(self, KERF_SCALE_LOAD),
        kerf_prehandling_rows(self, group, macro->firsts[macro->depth], macro->nodes), error));
    for (int level = macro->depth - 1; level >= 0; level--)
      KERF_TRY(record_rows(self, graph, group, self->down, macro->firsts[level],
                           macro->firsts[level + 1], error));
    KERF_TRY(record_rows(self, graph, group, self->down, self->loads_inside, self->values_around,
                         error));
    KERF_TRY(
        kerf_dense_record(&group->outward, graph,
                          kerf_prehandling_rows(self, group, self->loads_inside, self->interior),
                          kerf_prehandling_rows(self, group, self->loads_around, self->loaded),
                          kerf_prehandling_width(self, group), self->room, error));
  }
  return kerf_skeleton_gather(self, graph, self->collect, self->g, error);
}

static kerf_status record_expanding(const kerf_prehandling *self, kerf_graph *graph, kerf_array out,
                                    kerf_error *error) {
  const kerf_macro *macro = &self->tiling.macro;
  KERF_TRY(kerf_skeleton_spread(self, graph, self->spread, self->x, error));
  for (int g = 0; g < self->grouping.count; g++) {
    const kerf_similars *group = &self->grouping.groups[g];
    KERF_TRY(kerf_dense_record(
        &group->inward, graph,
        kerf_prehandling_rows(self, group, self->loads_inside, self->interior + self->boundary),
        kerf_prehandling_rows(self, group, self->values_inside, self->interior),
        kerf_prehandling_width(self, group), self->room, error));
    for (int level = 0; level <= macro->depth; level++)
      KERF_TRY(record_rows(self, graph, group, self->up, macro->firsts[level],
                           macro->firsts[level + 1], error));
  }
  return kerf_sparse_record_scaled(self->leave, graph, "block_leave", self->arena,
                                   scales_of(self, KERF_SCALE_SOLUTION), out, error);
}

static kerf_status record_correction(const kerf_prehandled *solver, kerf_error *error) {
  kerf_prehandling *self = solver->inner;
  kerf_graph *before = &self->condense[1], *after = &self->expand[1];
  KERF_TRY(kerf_prehandling_residual(self, before, solver->loads, solver->solutions, error));
  KERF_TRY(record_condensing(self, before, self->residual, error));
  KERF_TRY(record_expanding(self, after, self->residual, error));
  KERF_TRY(kerf_prehandling_add(self, after, self->residual, solver->solutions, error));
  KERF_TRY(record_largest(self, after, self->residual, KERF_SCALE_CHANGE, error));
  return record_largest(self, after, solver->solutions, KERF_SCALE_SOLUTION, error);
}

/* So that the first solve costs no more than the others. */
static kerf_status prepare_graphs(const kerf_prehandling *self, kerf_error *error) {
  const kerf_graph *const graphs[] = {&self->condense[0],   &self->condense[1],  &self->expand[0],
                                      &self->expand[1],     &self->direct,       &self->cg.start,
                                      &self->cg.batches[0], &self->cg.batches[1]};
  for (int i = 0; i < KERF_COUNT(graphs); i++) {
    KERF_TRY(kerf_graph_prepare(self->context, graphs[i], error));
    KERF_TRY(kerf_graph_run(self->context, graphs[i], error));
  }
  return kerf_device_wait(self->context->device, error);
}

static kerf_status set_up(kerf_prehandled *solver, kerf_pool *scratch, kerf_error *error) {
  kerf_prehandling *self = solver->inner;
  const kerf_prehandled_spec *spec = &self->spec;
  KERF_TRY(kerf_grouping_create(&self->context->pool, spec->hierarchy.coarse, spec->coefficients,
                                &self->grouping, error));
  KERF_TRY(
      kerf_tiling_create(scratch, &spec->hierarchy, self->grouping.turns, &self->tiling, error));
  KERF_TRY(choose_functions(self, scratch, error));
  solver->skeleton = self->skeleton.count;
  for (int g = 0; g < self->grouping.count; g++)
    KERF_TRY(kerf_prehandling_eliminate(self, scratch, &self->grouping.groups[g], error));
  KERF_TRY(make_arena(self, error));
  KERF_TRY(kerf_skeleton_scale(self, scratch, error));
  KERF_TRY(kerf_prehandling_connect(self, error));
  KERF_TRY(kerf_skeleton_prepare(self, scratch, error));
  KERF_TRY(make_blocks(solver, scratch, error));
  KERF_TRY(record_condensing(self, &self->condense[0], solver->loads, error));
  KERF_TRY(record_expanding(self, &self->expand[0], solver->solutions, error));
  if (spec->remedy == KERF_REMEDY_REFINE)
    KERF_TRY(record_correction(solver, error));
  return prepare_graphs(self, error);
}

kerf_status kerf_prehandled_create(kerf_context *context, const kerf_prehandled_spec *spec,
                                   kerf_prehandled *solver, kerf_error *error) {
  kerf_pool scratch = {0};
  *solver = (kerf_prehandled){0};
  if (spec->width < 1 || !(spec->tolerance >= 0 && spec->tolerance < 1) || spec->max_iterations < 0)
    return KERF_REFUSE(error, "prehandling needs a right side, a tolerance between 0 and 1, and a "
                              "limit on iterations that is not negative");
  KERF_TRY(kerf_prehandled_measure(context->device, spec, &solver->size, error));
  KERF_TAKE(&context->pool, solver->inner, 1, error);
  kerf_prehandled_spec *own = &solver->inner->spec;
  solver->inner->context = context;
  *own = *spec;
  own->max_iterations = spec->max_iterations ? spec->max_iterations : DEFAULT_ITERATIONS;
  own->remedy = solver->size.remedy;
  own->tolerance = solver->size.tolerance;
  KERF_TRY(kerf_prehandling_check_room(context->device, own, &solver->size, spec->width, error));
  KERF_TAKE(&context->pool, solver->iterations, spec->width, error);
  KERF_TAKE(&context->pool, solver->history, (size_t)KERF_PASS_LIMIT * own->max_iterations + 1,
            error);
  const kerf_status status = set_up(solver, &scratch, error);
  kerf_pool_release(&scratch);
  return status;
}
