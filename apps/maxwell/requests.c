/* Which kernels the Maxwell solver is built from. */
#include "apps/maxwell/solver.h"

#include <stdio.h>

static bool has_own_lossy_wall(const maxwell_model *model) {
  for (kerf_index side = 0; side < kerf_mesh_side_count(model->mesh); side++)
    if (maxwell_wall_takes_energy(model->walls[side]))
      return true;
  return false;
}

static bool is_anisotropic(const maxwell_case *spec) {
  for (int i = 0; i < spec->material_count; i++)
    if (spec->materials[i].anisotropic)
      return true;
  return false;
}

static bool has_frequencies(const maxwell_case *spec) {
  for (int i = 0; i < spec->monitor_count; i++)
    if (spec->monitors[i].frequency_count)
      return true;
  return false;
}

const char *maxwell_stage_kernel(const maxwell_model *model) {
  const maxwell_case *spec = model->spec;
  if (is_anisotropic(spec))
    return spec->leapfrog ? "leapfrog_anisotropic" : "maxwell_anisotropic";
  if (spec->leapfrog)
    return spec->centered && kerf_comm_max(has_own_lossy_wall(model)) == 0 ? "leapfrog"
                                                                           : "leapfrog_damped";
  for (int i = 0; i < spec->material_count; i++)
    if (spec->materials[i].conductivity > 0)
      return "maxwell_lossy";
  return "maxwell";
}

const char *maxwell_energy_kernel(const maxwell_case *spec) {
  if (is_anisotropic(spec))
    return spec->leapfrog ? "leapfrog_energy_anisotropic" : "energy_anisotropic";
  return spec->leapfrog ? "leapfrog_energy" : "energy";
}

maxwell_suffix maxwell_suffix_of(int memories, int pairs) {
  maxwell_suffix suffix;
  const int length = snprintf(suffix.text, sizeof suffix.text, "%s",
                              memories & MAXWELL_EDGE    ? "_edge"
                              : memories & MAXWELL_LAYER ? "_layer"
                                                         : "");
  if (memories & MAXWELL_POLES)
    snprintf(suffix.text + length, sizeof suffix.text - length, "_poles%d", pairs);
  return suffix;
}

/* The pairs of variables that its poles take, and in the layer its conduction too. */
static int pairs_of(const maxwell_material *material, bool in_layer) {
  int variables = in_layer && material->conductivity > 0;
  for (int i = 0; i < material->pole_count; i++)
    variables += material->poles[i].first_order ? 1 : 2;
  return (variables + 1) / 2;
}

int maxwell_most_pairs(const maxwell_case *spec, bool in_layer) {
  int most = 0;
  for (int i = 0; i < spec->material_count; i++)
    most = pairs_of(&spec->materials[i], in_layer) > most ? pairs_of(&spec->materials[i], in_layer)
                                                          : most;
  return most;
}

typedef double range_marks[MAXWELL_GEOMETRIES][MAXWELL_MEMORIES];

/* Sets used[shape] for what any rank has, or will have once its pyramids are refined. */
static void find_ranges(const maxwell_model *model, range_marks used[KERF_SHAPE_COUNT]) {
  const kerf_mesh *mesh = model->mesh;
  const bool has_edges = maxwell_layer_has_edges(&model->layer);
  for (kerf_index cell = 0; cell < mesh->cell_count; cell++) {
    const kerf_shape shape = kerf_mesh_shape(mesh, cell);
    const int geometry = kerf_mesh_is_affine(mesh, cell) ? MAXWELL_STRAIGHT : MAXWELL_CURVED;
    const bool in_layer = model->in_layer && model->in_layer[cell];
    const int memories =
        in_layer * MAXWELL_LAYER +
        (pairs_of(&model->spec->materials[model->materials[cell]], in_layer) > 0) * MAXWELL_POLES;
    /* Refining a cell may give some that lie along an edge, and some that do not. */
    for (int edge = 0; edge <= (in_layer && has_edges ? MAXWELL_EDGE : 0); edge += MAXWELL_EDGE) {
      used[shape][geometry][memories + edge] = 1;
      if (shape == KERF_PYRAMID && model->will_refine)
        used[KERF_TET][geometry][memories + edge] = 1;
    }
  }
  kerf_comm_maxima(**used, KERF_SHAPE_COUNT * MAXWELL_GEOMETRIES * MAXWELL_MEMORIES);
}

typedef struct {
  const maxwell_case *spec;
  kerf_pool *pool;
  kerf_request *items;
  int count;
} request_list;

/* The kernels of a shape share their layouts, and so their knobs. Any others are over plain arrays.
 */
static kerf_status add(request_list *list, const char *kernel, int geometry, int memories,
                       const char *shape, kerf_error *error) {
  const char *first = list->count > 0 ? list->items[0].element : shape;
  kerf_request *request = &list->items[list->count];
  *request = (kerf_request){.element = shape ? shape : first,
                            .precision = list->spec->precision,
                            .order = list->spec->order,
                            .knobs = shape ? list->spec->knobs : NULL,
                            .follows = list->count > 0 && shape == first};
  list->count++;
  KERF_FORMAT(
      list->pool, request->kernel, error, "%s%s%s", kernel,
      maxwell_suffix_of(memories, maxwell_most_pairs(list->spec, memories & MAXWELL_LAYER)).text,
      geometry == MAXWELL_CURVED ? "_curved" : "");
  return KERF_OK;
}

kerf_status maxwell_requests(const maxwell_model *model, kerf_pool *pool, kerf_request **requests,
                             int *count, kerf_error *error) {
  static const char *const plain[] = {"fold",  "gather", "scatter", "pack",    "unpack",
                                      "clear", "dot",    "total",   "cg_step", "cg_turn"};
  static const char *const for_ports[] = {"rescale", "store_rows", "advance_rows"};
  enum { WITHOUT_CG = 5 };
  const char *const names[] = {maxwell_stage_kernel(model), maxwell_energy_kernel(model->spec)};
  range_marks used[KERF_SHAPE_COUNT] = {{{0}}};
  find_ranges(model, used);
  request_list list = {.spec = model->spec, .pool = pool};
  KERF_TAKE(pool, list.items,
            KERF_SHAPE_COUNT * MAXWELL_GEOMETRIES * (MAXWELL_MEMORIES + 1) + KERF_COUNT(plain) +
                KERF_COUNT(for_ports) + 3,
            error);
  bool solves = false;
  for (kerf_shape shape = 0; shape < KERF_SHAPE_COUNT; shape++) {
    for (int geometry = MAXWELL_STRAIGHT; geometry >= MAXWELL_CURVED; geometry--) {
      const int before = list.count;
      for (int memories = 0; memories < MAXWELL_MEMORIES; memories++)
        if (used[shape][geometry][memories])
          KERF_TRY(add(&list, names[0], geometry, memories, kerf_shapes[shape].name, error));
      if (list.count > before)
        KERF_TRY(add(&list, names[1], geometry, 0, kerf_shapes[shape].name, error));
    }
    solves = solves || (model->spec->leapfrog && used[shape][MAXWELL_CURVED][0] &&
                        shape != KERF_HEX && shape != KERF_QUAD);
  }
  for (int i = 0; i < (solves ? KERF_COUNT(plain) : WITHOUT_CG); i++)
    KERF_TRY(add(&list, plain[i], MAXWELL_STRAIGHT, 0, NULL, error));
  if (maxwell_can_step_locally(model->spec))
    KERF_TRY(add(&list, "blend", MAXWELL_STRAIGHT, 0, NULL, error));
  if (model->incidence.source >= 0)
    KERF_TRY(add(&list, "inject", MAXWELL_STRAIGHT, 0, NULL, error));
  if (has_frequencies(model->spec))
    KERF_TRY(add(&list, "transform", MAXWELL_STRAIGHT, 0, NULL, error));
  for (int i = 0; model->spec->port_count > 0 && i < KERF_COUNT(for_ports); i++)
    KERF_TRY(add(&list, for_ports[i], MAXWELL_STRAIGHT, 0, NULL, error));
  *requests = list.items;
  *count = list.count;
  return KERF_OK;
}
