/* docs/scattering.md gives the reasons for the profile. */
#include "apps/maxwell/layer.h"

#include "apps/case/groups.h"
#include "apps/case/layer.h"
#include "apps/maxwell/continuation.h"

#include <kerf/comm.h>
#include <string.h>

/* Minus the logarithm of the reflection that a layer is asked for. It grows with the node spacings
 * across the layer, as a steeper profile than they resolve reflects more. */
static const double LEAST_DEPTH = 5, DEPTH_A_SPACING = 0.75, MOST_DEPTH = 18;
static const double ADVISED_SPACINGS = 6;

/* The shift is at least these shares of the greatest sigma and of the lowest frequency. */
static const double SHIFT_OF_PEAK = 0.005, SHIFT_OF_FREQUENCY = 0.15;

void maxwell_layer_rates(const maxwell_layer *layer, const double point[3], double rates[4]) {
  for (int x = 0; x < 3; x++) {
    rates[x] = 0;
    for (int side = 0; side < 2; side++) {
      const double depth = (side ? 1 : -1) * (point[x] - layer->box[side][x]);
      if (depth > 0 && layer->thickness[side][x] > 0)
        rates[x] = layer->peak[side][x] * pow(fmin(1, depth / layer->thickness[side][x]), 2);
    }
  }
  rates[3] = layer->shift;
}

double maxwell_layer_peak(const maxwell_layer *layer) {
  double peak = 0;
  for (int i = 0; i < 6; i++)
    peak = fmax(peak, layer->peak[i / 3][i % 3]);
  return peak;
}

bool maxwell_layer_has_edges(const maxwell_layer *layer) {
  int axes = 0;
  for (int x = 0; x < 3; x++)
    axes += layer->thickness[0][x] + layer->thickness[1][x] > 0;
  return axes > 1;
}

bool maxwell_layer_is_edge(const maxwell_layer *layer, const kerf_mesh *mesh, kerf_index cell) {
  unsigned axes = 0;
  for (int corner = 0; corner < kerf_shapes[kerf_mesh_shape(mesh, cell)].corner_count; corner++) {
    const double *point = mesh->vertices[kerf_mesh_corners(mesh, cell)[corner]];
    for (int i = 0; i < 6; i++) {
      const double depth = (i / 3 ? 1 : -1) * (point[i % 3] - layer->box[i / 3][i % 3]),
                   thickness = layer->thickness[i / 3][i % 3];
      axes |= (unsigned)(thickness > 0 && depth > CASE_LAYER_ROUNDING * thickness) << i % 3;
    }
  }
  return (axes & (axes - 1)) != 0;
}

static const case_value *entry_of(const maxwell_case *spec, int material) {
  return spec->materials[material].on->value;
}

/* The layer would not match a tensor that it does not commute with. */
static kerf_status check_medium(const maxwell_case *spec, int index, kerf_error *error) {
  const maxwell_material *material = &spec->materials[index];
  bool diagonal = true;
  for (int i = 0; i < 3; i++)
    diagonal = diagonal && material->eps[i][(i + 1) % 3] == 0 && material->mu[i][(i + 1) % 3] == 0;
  if (diagonal && material->decays_evenly)
    return KERF_OK;
  return CASE_REFUSE(entry_of(spec, index), NULL, error,
                     "runs into the matched layer, which continues tensors only if they are "
                     "diagonal and their loss is a multiple of eps_r; end it "
                     "before the layer, or use an \"absorbing\" face");
}

/* Of the fastest medium in the layer, since all must share one profile. */
static kerf_status find_speed(const maxwell_case *spec, const kerf_mesh *mesh, const bool *in_layer,
                              const int32_t *materials, double *speed, kerf_error *error) {
  *speed = 0;
  for (kerf_index cell = 0; cell < mesh->cell_count; cell++) {
    const maxwell_material *material = &spec->materials[materials[cell]];
    if (!in_layer[cell] || material->pec)
      continue;
    KERF_TRY(check_medium(spec, materials[cell], error));
    *speed = fmax(*speed, 1 / sqrt(material->eps_r * material->mu_r));
  }
  *speed = kerf_comm_max(*speed);
  return KERF_OK;
}

static int first_layer(const maxwell_case *spec) {
  int index = 0;
  while (!spec->materials[index].pml)
    index++;
  return index;
}

static void choose_profile(const maxwell_case *spec, const case_layer *found, double speed,
                           double unit, maxwell_layer *layer, kerf_text *warnings) {
  double asked = 0, fewest = INFINITY;
  int thinnest = 0;
  for (int i = 0; i < spec->material_count; i++)
    asked = spec->materials[i].pml ? fmax(asked, spec->materials[i].reflection) : asked;
  for (int i = 0; i < 6; i++) {
    const double thickness = layer->thickness[i / 3][i % 3];
    if (thickness == 0)
      continue;
    const double spacings = spec->order * found->cells[i / 3][i % 3];
    const double depth =
        asked > 0 ? -log(asked) : fmin(MOST_DEPTH, LEAST_DEPTH + DEPTH_A_SPACING * spacings);
    layer->peak[i / 3][i % 3] = 3 * speed * depth / (2 * thickness);
    thinnest = spacings < fewest ? i : thinnest;
    fewest = fmin(fewest, spacings);
  }
  double lowest = INFINITY;
  for (int i = 0; i < spec->source_count; i++)
    lowest = fmin(lowest, 2 * M_PI * spec->sources[i].band[0] * unit / MAXWELL_LIGHT_SPEED);
  layer->shift = fmax(SHIFT_OF_PEAK * maxwell_layer_peak(layer),
                      isfinite(lowest) ? SHIFT_OF_FREQUENCY * lowest : 0);
  if (fewest < ADVISED_SPACINGS - 0.01)
    case_warn(entry_of(spec, first_layer(spec)), NULL, warnings,
              "the matched layer has only about %.2g node spacings across it at %cm%s, so it may "
              "reflect over 0.1%% of a wave; make it %.2g times as thick, or raise the order",
              fewest, "xyz"[thinnest % 3], thinnest < 3 ? "in" : "ax", ADVISED_SPACINGS / fewest);
}

kerf_status maxwell_layer_find(const maxwell_case *spec, const kerf_mesh *mesh,
                               const bool *in_layer, int32_t *materials, maxwell_layer *layer,
                               kerf_text *warnings, kerf_error *error) {
  case_layer found;
  double speed = 0;
  KERF_TRY(case_layer_find(mesh, in_layer, entry_of(spec, first_layer(spec)), &found, error));
  *layer = (maxwell_layer){0};
  memcpy(layer->box, found.box, sizeof found.box);
  memcpy(layer->thickness, found.thickness, sizeof found.thickness);
  KERF_TRY(maxwell_continue_materials(spec, mesh, in_layer, layer, materials, warnings, error));
  KERF_TRY(find_speed(spec, mesh, in_layer, materials, &speed, error));
  choose_profile(spec, &found, speed, mesh->unit, layer, warnings);
  return KERF_OK;
}
