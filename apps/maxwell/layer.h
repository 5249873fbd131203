/* The matched layer: the box that it surrounds, its profile, and the materials that it continues.
 */
#ifndef MAXWELL_LAYER_H
#define MAXWELL_LAYER_H

#include "apps/maxwell/case.h"

#include <kerf/mesh.h>

/* In mesh units, and in times of a mesh unit over the speed of light. Sides are low and high. */
typedef struct {
  double box[2][3];
  double thickness[2][3]; /* where it is thinnest; 0 on a side with no layer */
  double peak[2][3];      /* sigma at that depth, and beyond */
  double shift;           /* of the frequency, below which it stretches space and absorbs no more */
} maxwell_layer;

/* rates[4]: sigma along x, y and z at a point, and the shift. */
void maxwell_layer_rates(const maxwell_layer *layer, const double point[3], double rates[4]);

double maxwell_layer_peak(const maxwell_layer *layer);

/* Whether sigma is above 0 along two axes at once: anywhere, or in the box around a cell's corners.
 */
bool maxwell_layer_has_edges(const maxwell_layer *layer);
bool maxwell_layer_is_edge(const maxwell_layer *layer, const kerf_mesh *mesh, kerf_index cell);

/* Collective. in_layer[cell] marks the cells whose material is a layer, and some rank has one.
 * Replaces their entries of materials[cell] by those of the materials that they continue. */
kerf_status maxwell_layer_find(const maxwell_case *spec, const kerf_mesh *mesh,
                               const bool *in_layer, int32_t *materials, maxwell_layer *layer,
                               kerf_text *warnings, kerf_error *error);

#endif
