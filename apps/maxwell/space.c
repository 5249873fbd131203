/* Making a space, and finding values in its vectors. */
#include "apps/maxwell/space.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static double typical_length(const kerf_mesh *mesh, double cells) {
  double low[3], high[3];
  kerf_whole_bounds(mesh, low, high);
  const double diagonal = hypot(hypot(high[0] - low[0], high[1] - low[1]), high[2] - low[2]);
  return exp2(round(log2(diagonal / (kerf_mesh_dimension(mesh) == 2 ? sqrt(cells) : cbrt(cells)))));
}

const kerf_kernel *maxwell_find_kernel(const kerf_context *context, const char *name,
                                       kerf_shape shape, int geometry, bool second) {
  char whole[96];
  snprintf(whole, sizeof whole, "%s%s%s", name, geometry == MAXWELL_CURVED ? "_curved" : "",
           second ? "_second" : "");
  const kerf_kernel *const *each = context->kernels;
  while (*each && (strcmp((*each)->name, whole) != 0 || !(*each)->element ||
                   strcmp((*each)->element, kerf_shapes[shape].name) != 0))
    each++;
  return *each;
}

static void find_kernels(maxwell_space *space, const char *name, kerf_shape shape) {
  maxwell_block *block = &space->blocks[shape];
  for (int geometry = 0; geometry < MAXWELL_GEOMETRIES; geometry++) {
    maxwell_batch *batch = &block->batches[geometry];
    for (int memories = MAXWELL_MEMORIES - 1; memories >= 0; memories--) {
      maxwell_range *range = &batch->ranges[memories];
      char whole[48];
      if ((memories & MAXWELL_EDGE) && !(memories & MAXWELL_LAYER))
        continue;
      snprintf(whole, sizeof whole, "%s%s", name,
               maxwell_suffix_of(memories, space->problem.pairs[memories & MAXWELL_LAYER]).text);
      range->kernel = maxwell_find_kernel(space->context, whole, shape, geometry, false);
      range->second = maxwell_find_kernel(space->context, whole, shape, geometry, true);
      if (range->kernel) {
        batch->kernel = range->kernel;
        batch->second = range->second;
      }
    }
    if (!batch->kernel)
      continue;
    const kerf_slot *field = kerf_kernel_slot(batch->kernel, "u");
    field = field ? field : kerf_kernel_slot(batch->kernel, "out");
    block->element = space->problem.elements.of[shape];
    block->layout = field->layout;
    space->kernel = batch->kernel;
    space->real = field->scalar;
    space->parts = space->flat ? 1 : 6 / field->layout->components;
  }
}

kerf_status maxwell_space_create(kerf_context *context, const maxwell_problem *problem,
                                 const char *kernel, maxwell_space *space, kerf_error *error) {
  const kerf_mesh *mesh = problem->mesh;
  *space = (maxwell_space){.context = context,
                           .problem = *problem,
                           .length = typical_length(mesh, kerf_comm_sum(mesh->cell_count)),
                           .flat = kerf_mesh_dimension(mesh) == 2};
  for (kerf_shape shape = 0; shape < KERF_SHAPE_COUNT; shape++)
    if (problem->elements.of[shape])
      find_kernels(space, kernel, shape);
  if (!space->kernel)
    return KERF_FAIL(error, "this program was built without the kernel %s for %s", kernel,
                     kerf_shapes[mesh->shape].plural);
  KERF_TRY(maxwell_space_place(space, error));
  int64_t nodes = 0;
  for (kerf_index cell = 0; cell < mesh->cell_count; cell++)
    nodes += maxwell_element_of(problem, cell)->node_count;
  space->dofs = (space->flat ? 3 : 6) * (int64_t)kerf_comm_sum((double)nodes);
  KERF_TRY(maxwell_kinds_create(problem, space->length, &context->pool, &space->kinds, error));
  KERF_TRY(maxwell_space_remember(space, error));
  return maxwell_space_fill(space, error);
}

kerf_status maxwell_space_vector(const maxwell_space *space, kerf_array *vector,
                                 kerf_error *error) {
  return kerf_array_create(space->context->device, space->real, space->size, vector, error);
}

kerf_array maxwell_space_part(const maxwell_space *space, kerf_array vector, int field) {
  return kerf_array_part(vector, field % space->parts * space->part_size, space->part_size);
}

kerf_array maxwell_space_view(const maxwell_space *space, const maxwell_block *block,
                              kerf_array vector, int field) {
  kerf_array view =
      kerf_array_part(maxwell_space_part(space, vector, field), block->offset, block->size);
  view.layout = block->layout;
  return view;
}

int64_t maxwell_space_offset(const maxwell_space *space, kerf_index cell, int node, int component) {
  const maxwell_block *block = maxwell_space_block(space, cell);
  const int each = block->layout->components;
  return component / each % space->parts * space->part_size + block->offset +
         kerf_layout_offset(block->layout, maxwell_space_place_of(space, cell), node,
                            component % each);
}

void maxwell_space_read(const maxwell_space *space, const kerf_array *mirror, kerf_index cell,
                        double (*values)[6]) {
  const kerf_layout *layout = maxwell_space_block(space, cell)->layout;
  for (int c = 0; c < 6; c++) {
    const int64_t start = maxwell_space_offset(space, cell, 0, c) - layout->node_offsets[0];
    const bool held = maxwell_space_holds(space, c);
    for (int node = 0; node < layout->nodes; node++)
      values[node][c] = held ? kerf_array_get(mirror, start + layout->node_offsets[node]) : 0;
  }
}

void maxwell_space_write(const maxwell_space *space, const kerf_array *mirror, kerf_index cell,
                         double (*values)[6]) {
  const kerf_layout *layout = maxwell_space_block(space, cell)->layout;
  for (int c = 0; c < 6; c++) {
    const int64_t start = maxwell_space_offset(space, cell, 0, c) - layout->node_offsets[0];
    for (int node = 0; maxwell_space_holds(space, c) && node < layout->nodes; node++)
      kerf_array_set(mirror, start + layout->node_offsets[node], values[node][c]);
  }
}

void maxwell_space_noise(const maxwell_space *space, uint64_t seed, kerf_index cell,
                         double (*values)[6]) {
  const uint64_t start = kerf_scramble(seed << 56 ^ space->problem.mesh->cell_ids[cell]);
  const int nodes = maxwell_element_of(&space->problem, cell)->node_count;
  for (int node = 0; node < nodes; node++)
    for (int c = 0; c < 6; c++) {
      const uint64_t bits = kerf_scramble(start + 6 * node + c);
      values[node][c] = maxwell_space_holds(space, c) ? (double)(bits >> 11) * 0x1p-52 - 1 : 0;
    }
}
