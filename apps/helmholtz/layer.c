/* The matched layer's shape and profile. docs/helmholtz.md has the measurements behind them. */
#include "apps/helmholtz/model.h"

#include "runtime/mesh/vector.h"

/* Minus the logarithm of the reflection that a layer is asked for. It grows with the node spacings
 * across the layer, as a steeper profile than they resolve reflects more. */
static const double LEAST_DEPTH = 6, DEPTH_A_SPACING = 0.75, MOST_DEPTH = 36;
static const double ADVISED_SPACINGS = 6;

/* The vertices inside a round layer are at least this share of its radius from the centre. */
static const double ROUNDNESS = 0.9;

static const case_value *first_layer(const helmholtz_case *spec) {
  const helmholtz_material *material = spec->materials;
  while (!material->pml)
    material++;
  return material->on->value;
}

/* Whether it is a side of the layer towards the cells inside. */
static bool is_inner_side(const helmholtz_model *model, kerf_index side) {
  const int32_t beyond = model->beyond[side];
  return model->in_layer[kerf_mesh_side_cell(model->mesh, side)] && beyond != HELMHOLTZ_NONE &&
         !model->spec->materials[beyond].pml && !model->spec->materials[beyond].pec;
}

static bool is_slanted(const kerf_mesh *mesh, kerf_index side) {
  const double *a = helmholtz_side_end(mesh, side, 0), *b = helmholtz_side_end(mesh, side, 1);
  const double dx = fabs(a[0] - b[0]), dy = fabs(a[1] - b[1]);
  return fmin(dx, dy) > 1e-3 * fmax(dx, dy); /* mesh files may round coordinates */
}

static double radius_at(const helmholtz_layer *layer, const double point[2]) {
  return hypot(point[0] - layer->centre[0], point[1] - layer->centre[1]);
}

static void find_centre(const helmholtz_model *model, helmholtz_layer *layer) {
  double *low = layer->shape.box[0], *high = layer->shape.box[1];
  for (int d = 0; d < 3; d++) {
    low[d] = INFINITY;
    high[d] = -INFINITY;
  }
  for (kerf_index side = 0; side < kerf_mesh_side_count(model->mesh); side++)
    for (int end = 0; end < 2 && is_inner_side(model, side); end++)
      vector_enclose(helmholtz_side_end(model->mesh, side, end), low, high);
  for (int d = 0; d < 2; d++)
    layer->centre[d] = (kerf_comm_max(high[d]) - kerf_comm_max(-low[d])) / 2;
}

/* The mean number of cells along a radius. */
static double count_rings(const helmholtz_model *model, double thickness) {
  const kerf_mesh *mesh = model->mesh;
  double sums[2] = {0};
  for (kerf_index cell = 0; cell < mesh->cell_count; cell++) {
    double least = INFINITY, most = 0;
    if (!model->in_layer[cell])
      continue;
    for (int i = 0; i < kerf_shapes[mesh->shape].corner_count; i++) {
      const double r = radius_at(&model->layer, mesh->vertices[kerf_mesh_corners(mesh, cell)[i]]);
      least = fmin(least, r);
      most = fmax(most, r);
    }
    sums[0] += round(0x1p16 * (most - least) / thickness); /* so that the sum is exact */
    sums[1] += 0x1p16;
  }
  kerf_comm_sums(sums, 2);
  return fmax(1, sums[1] / sums[0]);
}

/* It starts at the circle around the other cells, and ends at its own nearest wall. */
static kerf_status find_ring(helmholtz_model *model, kerf_error *error) {
  helmholtz_layer *layer = &model->layer;
  const kerf_mesh *mesh = model->mesh;
  double least = INFINITY, most = 0, outer = INFINITY;
  find_centre(model, layer);
  for (kerf_index side = 0; side < kerf_mesh_side_count(mesh); side++)
    for (int end = 0; end < 2; end++) {
      const double r = radius_at(layer, helmholtz_side_end(mesh, side, end));
      if (!model->in_layer[kerf_mesh_side_cell(mesh, side)])
        most = fmax(most, r);
      else if (model->walls[side] != HELMHOLTZ_NONE)
        outer = fmin(outer, r);
      else if (is_inner_side(model, side))
        least = fmin(least, r);
    }
  layer->radius = kerf_comm_max(most);
  const double thickness = -kerf_comm_max(-outer) - layer->radius;
  if (-kerf_comm_max(-least) < ROUNDNESS * layer->radius ||
      thickness <= CASE_LAYER_ROUNDING * layer->radius)
    return CASE_REFUSE(first_layer(model->spec), NULL, error,
                       "a matched layer must lie around a box whose sides are along the axes, or "
                       "all around a circle, and that of %s does neither; draw one inside it, or "
                       "use an \"absorbing\" edge",
                       mesh->name);
  for (int i = 0; i < 4; i++)
    layer->shape.box[i / 2][i % 2] = layer->centre[i % 2] + (i / 2 ? 1 : -1) * layer->radius;
  layer->shape.thickness[1][0] = thickness;
  layer->shape.cells[1][0] = count_rings(model, thickness);
  return KERF_OK;
}

/* A wave that goes in and comes back falls by exp(-2 strength thickness^3 / 3). */
static void choose_profile(helmholtz_model *model) {
  const helmholtz_case *spec = model->spec;
  helmholtz_layer *layer = &model->layer;
  double asked = 0, fewest = INFINITY;
  for (int i = 0; i < spec->material_count; i++)
    asked = fmax(asked, spec->materials[i].reflection);
  for (int i = 0; i < 4; i++) {
    const double thickness = layer->shape.thickness[i / 2][i % 2];
    if (thickness == 0)
      continue;
    const double spacings = spec->order * layer->shape.cells[i / 2][i % 2];
    const double depth =
        asked > 0 ? -log(asked) : fmin(MOST_DEPTH, LEAST_DEPTH + DEPTH_A_SPACING * spacings);
    layer->strength[i / 2][i % 2] = 3 * depth / (2 * pow(thickness, 3));
    layer->reflection = fmax(layer->reflection, exp(-depth));
    fewest = fmin(fewest, spacings);
  }
  if (fewest < ADVISED_SPACINGS - 0.01)
    case_warn(first_layer(spec), NULL, &model->warnings,
              "the matched layer has only about %.2g node spacings across it, so it may reflect "
              "over 0.1%% of a wave; make it %.2g times as thick, or raise the order",
              fewest, ADVISED_SPACINGS / fewest);
}

kerf_status helmholtz_layer_find(helmholtz_model *model, kerf_error *error) {
  helmholtz_layer *layer = &model->layer;
  bool exists = false, slanted = false;
  for (kerf_index side = 0; side < kerf_mesh_side_count(model->mesh); side++) {
    exists |= model->in_layer[kerf_mesh_side_cell(model->mesh, side)];
    slanted |= is_inner_side(model, side) && is_slanted(model->mesh, side);
  }
  layer->exists = kerf_comm_max(exists) > 0;
  layer->round = kerf_comm_max(slanted) > 0;
  if (!layer->exists)
    return KERF_OK;
  KERF_TRY(layer->round ? find_ring(model, error)
                        : case_layer_find(model->mesh, model->in_layer, first_layer(model->spec),
                                          &layer->shape, error));
  choose_profile(model);
  return KERF_OK;
}

bool helmholtz_layer_has(const helmholtz_layer *layer, const double point[2]) {
  for (int i = 0; i < 4; i++) {
    const double thickness = layer->shape.thickness[i / 2][i % 2];
    const double depth = layer->round
                             ? radius_at(layer, point) - layer->radius
                             : (i / 2 ? 1 : -1) * (point[i % 2] - layer->shape.box[i / 2][i % 2]);
    if (thickness > 0 && depth > CASE_LAYER_ROUNDING * thickness)
      return true;
  }
  return false;
}
