/* Which kernels the Maxwell solver is built from. */
#include "apps/maxwell/solver.h"

static bool has_own_absorbing_face(const maxwell_model *model) {
  for (kerf_index cell = 0; cell < model->mesh->cell_count; cell++)
    for (int face = 0; face < 4; face++)
      if (model->walls[cell][face] == MAXWELL_ABSORBING)
        return true;
  return false;
}

const char *maxwell_stage_kernel(const maxwell_model *model) {
  const maxwell_case *spec = model->spec;
  if (spec->leapfrog)
    return spec->centered && kerf_comm_max(has_own_absorbing_face(model)) == 0 ? "leapfrog"
                                                                               : "leapfrog_damped";
  for (int i = 0; i < spec->material_count; i++)
    if (spec->materials[i].conductivity > 0)
      return "maxwell_lossy";
  return "maxwell";
}

const char *maxwell_energy_kernel(const maxwell_case *spec) {
  return spec->leapfrog ? "leapfrog_energy" : "energy";
}

void maxwell_requests(const maxwell_model *model, kerf_request requests[MAXWELL_REQUEST_LIMIT],
                      int *count) {
  const maxwell_case *spec = model->spec;
  const char *const kernels[] = {maxwell_stage_kernel(model),
                                 maxwell_energy_kernel(spec),
                                 "fold",
                                 "gather",
                                 "scatter",
                                 "pack",
                                 "unpack"};
  /* The first two share their layouts, and so their knobs. */
  for (*count = 0; *count < KERF_COUNT(kernels); ++*count)
    requests[*count] = (kerf_request){.kernel = kernels[*count],
                                      .element = "tet",
                                      .precision = spec->precision,
                                      .order = spec->order,
                                      .knobs = *count < 2 ? spec->knobs : NULL,
                                      .follows = *count == 1};
}
