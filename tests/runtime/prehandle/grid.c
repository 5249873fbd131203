#include "tests/runtime/prehandle/grid.h"

#include <math.h>
#include <omp.h>

#define BOTH                                                                                       \
  "block_sparse block_enter block_leave block_dot block_sum block_cg_step block_cg_turn clear "    \
  "add "

static const char *libraries[2];

void grid_build_kernels(void) {
  libraries[0] = library_build(
      (library_spec){KERF_QUAD, 1, .vectors = BOTH "block_largest block_largest_of narrow widen"});
  libraries[1] = library_build(
      (library_spec){KERF_QUAD, 1, true,
                     .vectors = BOTH "block_split_tf32 block_split_f16 block_largest block_times"});
  omp_pause_resource_all(omp_pause_hard); /* a forked test would wait for the generator's threads */
}

kerf_context *grid_context(void) {
  kerf_context *context = library_load(libraries[0]);
  const kerf_kernel **all = box_take(64, sizeof *all), **next = all;
  for (int i = 0; i < 2; i++)
    for (const kerf_kernel *const *each = i ? library_load(libraries[1])->kernels
                                            : context->kernels;
         *each; each++)
      *next++ = *each;
  context->kernels = all;
  return context;
}

/* With no fine mesh, which would take more memory than the solver. */
static void number_cell(const kerf_mesh *mesh, kerf_index cell, int depth, int fine,
                        kerf_index *indices) {
  const int dimension = kerf_mesh_dimension(mesh);
  const double *origin = mesh->vertices[kerf_mesh_corners(mesh, cell)[0]];
  for (int64_t entry = 0; entry < INT64_C(1) << dimension * (depth + 1); entry++) {
    kerf_index node = 0;
    for (int d = dimension - 1; d >= 0; d--) {
      int at = (int)lround(origin[d] * fine) + (int)(entry >> d & 1);
      for (int bit = 0; bit < depth; bit++)
        at += (int)(entry >> (dimension * (bit + 1) + d) & 1) << bit;
      node = node * (fine + 1) + at;
    }
    indices[((int64_t)cell << dimension * (depth + 1)) + entry] = node;
  }
}

kerf_hierarchy grid_create(int dimension, int coarse, int fine) {
  const int depth = ilogb((double)fine / coarse);
  kerf_error error;
  kerf_mesh *mesh = NULL;
  kerf_numbering *numbering = box_take(1, sizeof *numbering);
  ASSERT_OK(kerf_mesh_box_of(dimension == 2 ? KERF_QUAD : KERF_HEX, (int[]){coarse, coarse, coarse},
                             (double[]){1, 1, 1}, 1, 0, 1, &mesh, &error));
  *numbering = (kerf_numbering){.order = 1,
                                .cell_count = (kerf_index)pow(fine, dimension),
                                .node_count = (kerf_index)pow(fine + 1, dimension)};
  numbering->indices = box_take((int64_t)numbering->cell_count << dimension, sizeof(kerf_index));
  for (kerf_index cell = 0; cell < mesh->cell_count; cell++)
    number_cell(mesh, cell, depth, fine, numbering->indices);
  bool *fixed = box_take(numbering->node_count, sizeof *fixed);
  for (kerf_index node = 0; node < numbering->node_count; node++)
    for (int d = 0, rest = node; d < dimension; d++, rest /= fine + 1)
      fixed[node] |= rest % (fine + 1) % fine == 0;
  return (kerf_hierarchy){mesh, depth, numbering, fixed};
}
