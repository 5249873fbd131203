/* Where geometry and materials enter the operator: the inverse mass, and the faces' penalties. */
#ifndef MAXWELL_METRICS_H
#define MAXWELL_METRICS_H

#include "apps/maxwell/space.h"

/* A medium's tensors as the kernels take them, in Cartesian components. With dY/dt as in
 * maxwell_update, `inverses` multiply the scale, and `loss` the decay of E. */
typedef struct {
  double inverses[2][3][3], loss[3][3];
} maxwell_response;

/* `step` is as for maxwell_space_table. */
maxwell_response maxwell_response_of(const maxwell_space *space, kerf_index cell, double step);

/* G = J' A J / det J, which turns a curl in the reference cell into covariant components. */
void maxwell_metric(const maxwell_geometry *geometry, const double A[3][3], double G[3][3]);

/* The same for the nodal values of a cell, as its kernel does it, in place. */
void maxwell_weigh(const maxwell_space *space, kerf_index cell, double step, double (*values)[6]);

/* metrics[face node]: the products aa, ab and bb of a face's edges, over their area. A curved cell
 * takes those of the face's centre, since any that both sides share penalise jumps. But where a
 * wall takes energy they must follow the face. Returns the share of their variation that is kept
 * there, which is 1 unless so much could make the wall give energy. */
double maxwell_face_metrics(const maxwell_space *space, kerf_index side, double (*metrics)[3]);

#endif
