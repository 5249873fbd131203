/* Surfaces that a plane wave enters by, or that a monitor integrates over. */
#ifndef MAXWELL_SURFACE_H
#define MAXWELL_SURFACE_H

#include <kerf/mesh.h>

/* One side of each face, on all ranks together: the side of the cell in front of it, or of the only
 * cell of an outer face. A closed surface faces outwards, and any other along a stated direction.
 */
typedef struct {
  kerf_index count;
  kerf_index *sides; /* rising */
  /* [count]: the surface's normal is this, 1 or -1, times the side's outward one. */
  int8_t *signs;
  bool closed; /* it bounds a region by itself, with no help from walls or periodic faces */
} maxwell_surface;

/* E = amplitude polarization waveform(t - delay(x)), with delay = (direction . x - start) unit /
 * speed. It is zero everywhere in the mesh at t = 0. H = direction x E / impedance. */
typedef struct {
  int source;              /* an index into the case's, or -1 if there is no plane wave */
  double speed, impedance; /* of the medium around its surface, in m/s and ohms */
  double start;            /* in mesh units */
  bool *total;             /* [cell]: it holds the total field, and not the scattered one */
  bool *enters;            /* [side]: it is on the wave's surface */
} maxwell_incidence;

#endif
