/* Materials with pml = true: their keys, and the box that their cells lie around. */
#ifndef CASE_LAYER_H
#define CASE_LAYER_H

#include "apps/case/keys.h"

/* A side is thinner than this share of the mesh only by rounding. */
#define CASE_LAYER_ROUNDING 1e-6

/* Reads `pml` of an item of `materials`. If it is a layer, also reads `reflection`, which is 0 for
 * automatic, and refuses the keys of a medium. */
kerf_status case_layer_read(case_value *entry, bool *is_layer, double *reflection,
                            kerf_error *error);

/* In mesh units. Sides are low and high. */
typedef struct {
  double box[2][3];
  double thickness[2][3]; /* where it is thinnest; 0 on a side with no layer */
  double cells[2][3];     /* about how many lie across that, and 1 at least */
} case_layer;

/* Collective. in_layer[cell] marks its cells, and some rank has one. A fault is about `blamed`. */
kerf_status case_layer_find(const kerf_mesh *mesh, const bool *in_layer, const case_value *blamed,
                            case_layer *layer, kerf_error *error);

#endif
