/* Which kernels the Maxwell programs are built from. */
#include "apps/maxwell/bench.h"
#include "apps/maxwell/solver.h"

#include <string.h>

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
    requests[*count] = (kerf_request){kernels[*count], "tet", spec->precision, spec->order,
                                      *count < 2 ? spec->knobs : NULL};
}

kerf_status maxwell_bench_requests(const maxwell_bench_options *options,
                                   kerf_request requests[MAXWELL_BENCH_REQUEST_LIMIT], int *count,
                                   kerf_error *error) {
  static const char *const checked[] = {"curl",          "flux",     "lift",           "maxwell",
                                        "maxwell_lossy", "leapfrog", "leapfrog_damped"};
  static const char *const ceilings[] = {"triad", "peak"};
  requests[0] = options->request;
  for (*count = 1; options->repeats > 0 && *count <= KERF_COUNT(ceilings); ++*count) {
    requests[*count] = options->request;
    requests[*count].kernel = ceilings[*count - 1];
    requests[*count].knobs = NULL;
  }
  for (int i = 0; i < KERF_COUNT(checked); i++)
    if (strcmp(checked[i], options->request.kernel) == 0)
      return KERF_OK;
  kerf_error_set(error, "no benchmark for a kernel \"%s\"; there is one for %s",
                 options->request.kernel, checked[0]);
  for (int i = 1; i < KERF_COUNT(checked); i++)
    kerf_error_set(error, "%s, %s", error->message, checked[i]);
  return KERF_BAD_INPUT;
}
