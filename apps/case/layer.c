#include "apps/case/layer.h"

#include "apps/case/groups.h"
#include "runtime/mesh/vector.h"

#include <kerf/comm.h>

kerf_status case_layer_read(case_value *entry, bool *is_layer, double *reflection,
                            kerf_error *error) {
  *is_layer = false;
  if (case_find(entry, "pml"))
    KERF_TRY(case_flag(entry, "pml", false, is_layer, error));
  if (!*is_layer && case_find(entry, "reflection"))
    return CASE_REFUSE(entry, "reflection", error,
                       "has no meaning without pml = true; add that, or remove it");
  if (!*is_layer)
    return KERF_OK;
  KERF_TRY(case_allow_only(entry, "on pml reflection",
                           "pml = true, since a layer continues the materials that it touches",
                           error));
  KERF_TRY(case_number(entry, "reflection", CASE_NOT_NEGATIVE, 0, reflection, error));
  if (*reflection >= 1)
    return CASE_REFUSE(entry, "reflection", error,
                       "is %g, but must be an amplitude below 1, such as 1e-6, or 0 for automatic",
                       *reflection);
  return KERF_OK;
}

/* Of the corners of the cells in the layer, or of the others. */
static void enclose(const kerf_mesh *mesh, const bool *in_layer, bool inside, double box[2][3]) {
  for (int x = 0; x < 3; x++) {
    box[0][x] = INFINITY;
    box[1][x] = -INFINITY;
  }
  for (kerf_index cell = 0; cell < mesh->cell_count; cell++)
    for (int i = 0;
         in_layer[cell] == inside && i < kerf_shapes[kerf_mesh_shape(mesh, cell)].corner_count; i++)
      vector_enclose(mesh->vertices[kerf_mesh_corners(mesh, cell)[i]], box[0], box[1]);
  for (int x = 0; x < 3; x++) {
    box[0][x] = -kerf_comm_max(-box[0][x]);
    box[1][x] = kerf_comm_max(box[1][x]);
  }
}

/* A layer that is round outside is thinnest at the box's corners. Returns how far it reaches beyond
 * those, as a share of how far it does along the axes. */
static double reach_at_corners(const kerf_mesh *mesh, const bool *in_layer,
                               const case_layer *layer) {
  double reaches[8] = {0}, least = 1;
  for (kerf_index cell = 0; cell < mesh->cell_count; cell++)
    for (int i = 0; in_layer[cell] && i < kerf_shapes[kerf_mesh_shape(mesh, cell)].corner_count;
         i++) {
      const double *point = mesh->vertices[kerf_mesh_corners(mesh, cell)[i]];
      double reach = 1;
      int corner = 0;
      for (int x = 0; x < 3; x++) {
        const int side = layer->thickness[1][x] > 0 &&
                         (layer->thickness[0][x] == 0 || point[x] > layer->box[1][x]);
        if (layer->thickness[side][x] > 0)
          reach = fmin(reach, (side ? 1 : -1) * (point[x] - layer->box[side][x]) /
                                  layer->thickness[side][x]);
        corner |= side << x;
      }
      reaches[corner] = fmax(reaches[corner], reach);
    }
  kerf_comm_maxima(reaches, KERF_COUNT(reaches));
  for (int corner = 0; corner < KERF_COUNT(reaches); corner++)
    least = reaches[corner] > CASE_LAYER_ROUNDING ? fmin(least, reaches[corner]) : least;
  return least;
}

/* Adds to spans[side][x] the extent along x of each cell that lies beyond that side, and its count.
 */
static kerf_status survey(const kerf_mesh *mesh, const bool *in_layer, const case_value *blamed,
                          const case_layer *layer, double spans[2][3][2], kerf_error *error) {
  for (kerf_index cell = 0; cell < mesh->cell_count; cell++) {
    if (!in_layer[cell])
      continue;
    double centre[3], low[3] = {INFINITY, INFINITY, INFINITY},
                      high[3] = {-INFINITY, -INFINITY, -INFINITY};
    bool is_outside = false;
    case_member_centre(mesh, kerf_mesh_dimension(mesh), cell, centre);
    for (int i = 0; i < kerf_shapes[kerf_mesh_shape(mesh, cell)].corner_count; i++)
      vector_enclose(mesh->vertices[kerf_mesh_corners(mesh, cell)[i]], low, high);
    for (int i = 0; i < 6; i++) {
      const int side = i / 3, x = i % 3;
      if (layer->thickness[side][x] == 0 ||
          (side ? 1 : -1) * (centre[x] - layer->box[side][x]) <= 0)
        continue;
      is_outside = true;
      spans[side][x][0] += round(0x1p16 * (high[x] - low[x]) /
                                 layer->thickness[side][x]); /* so that the sum is exact */
      spans[side][x][1]++;
    }
    if (!is_outside)
      return CASE_REFUSE(
          blamed, NULL, error,
          "a matched layer must lie around a box whose sides are along the axes, but its cell at "
          "%s is within the box of the other "
          "cells, from %s to %s; draw such a box inside it, or use an \"absorbing\" face",
          case_point(centre).text, case_point(layer->box[0]).text, case_point(layer->box[1]).text);
  }
  kerf_comm_sums(**spans, 12);
  return KERF_OK;
}

kerf_status case_layer_find(const kerf_mesh *mesh, const bool *in_layer, const case_value *blamed,
                            case_layer *layer, kerf_error *error) {
  double outer[2][3], spans[2][3][2] = {{{0}}};
  *layer = (case_layer){0};
  enclose(mesh, in_layer, false, layer->box);
  enclose(mesh, in_layer, true, outer);
  if (layer->box[0][0] > layer->box[1][0])
    return CASE_REFUSE(
        blamed, NULL, error,
        "every cell of %s is in the matched layer; give the cells inside it a material",
        mesh->name);
  const double size = sqrt(vector_distance_squared(outer[0], outer[1]));
  for (int i = 0; i < 6; i++) {
    const double thickness = (i / 3 ? 1 : -1) * (outer[i / 3][i % 3] - layer->box[i / 3][i % 3]);
    layer->thickness[i / 3][i % 3] = thickness > CASE_LAYER_ROUNDING * size ? thickness : 0;
  }
  const double reach = reach_at_corners(mesh, in_layer, layer);
  for (int i = 0; i < 6; i++)
    layer->thickness[i / 3][i % 3] *= reach;
  KERF_TRY(survey(mesh, in_layer, blamed, layer, spans, error));
  for (int i = 0; i < 6; i++) {
    const double *span = spans[i / 3][i % 3];
    layer->cells[i / 3][i % 3] = fmax(1, span[1] > 0 ? 0x1p16 * span[1] / span[0] : 1);
  }
  return KERF_OK;
}
