/* What fills a matched layer: at each point, the material at the nearest point of its box. */
#ifndef MAXWELL_CONTINUATION_H
#define MAXWELL_CONTINUATION_H

#include "apps/maxwell/layer.h"

/* Collective. Sets materials[cell] in the layer, whose box and thicknesses are known. */
kerf_status maxwell_continue_materials(const maxwell_case *spec, const kerf_mesh *mesh,
                                       const bool *in_layer, const maxwell_layer *layer,
                                       int32_t *materials, kerf_text *warnings, kerf_error *error);

#endif
