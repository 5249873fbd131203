/* The Maxwell kernels, on a deformed box or a user's mesh. */
#include "apps/bench/trial.h"
#include "apps/maxwell/bench_trial.h"

#include <math.h>

/* A box whose vertices are moved, so that no two cells have the same shape. */
static kerf_status make_box(double dofs, const kerf_element *element, kerf_mesh **mesh,
                            kerf_error *error) {
  const double bricks = dofs / (36.0 * element->node_count);
  const double side = fmax(1, round(cbrt(bricks)));
  const int cells[3] = {(int)side, (int)side, (int)fmax(1, round(bricks / (side * side)))};
  const double size[3] = {cells[0], cells[1], cells[2]};
  KERF_TRY(kerf_mesh_box(cells, size, 1, mesh, error));
  for (kerf_index v = 0; v < (*mesh)->vertex_count; v++)
    for (int x = 0; x < 3; x++)
      (*mesh)->vertices[v][x] += 0.1 * sin(1 + 2.4 * v * (x + 1));
  return KERF_OK;
}

static kerf_status set_up(kerf_context *context, const char *kernel, const kerf_mesh *mesh,
                          const kerf_element *element, bench_trial *trial, kerf_error *error) {
  maxwell_trial own;
  KERF_TRY(kerf_mesh_require_straight_tets(mesh, "the Maxwell kernels", error));
  KERF_TRY(maxwell_trial_create(context, kernel, mesh, element, &own, error));
  *trial = (bench_trial){.kernel = own.space.kernel,
                         .graph = own.graph,
                         .real = own.space.real,
                         .cells = mesh->cell_count,
                         .dofs = own.space.dofs,
                         .items = (int64_t)own.space.parts * mesh->cell_count};
  return maxwell_trial_check(&own, &trial->deviation, error);
}

kerf_status bench_maxwell(kerf_context *context, const bench_options *options, bench_shared *shared,
                          bench_trial *trial, kerf_error *error) {
  const kerf_request *request = &options->request;
  if (!shared->mesh) {
    const double dofs = (double)bench_usual_dofs(context, options);
    KERF_TRY(kerf_element_create(request->element, request->order, &shared->element, error));
    KERF_TRY(options->mesh ? kerf_mesh_read(options->mesh, &shared->mesh, error)
                           : make_box(dofs, shared->element, &shared->mesh, error));
  }
  return set_up(context, request->kernel, shared->mesh, shared->element, trial, error);
}
