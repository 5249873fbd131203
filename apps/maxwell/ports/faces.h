/* One side of a port on the host, and the sparse rows that are made from it. */
#ifndef MAXWELL_PORTS_FACES_H
#define MAXWELL_PORTS_FACES_H

#include "apps/maxwell/ports/device.h"

enum { MAXWELL_FACE_VALUE_LIMIT = 2 * KERF_FACE_NODE_LIMIT };

/* A value is E along an edge of the face at one of its nodes. In 2D a node has only one. */
typedef struct {
  const maxwell_space *space;
  const maxwell_port *port;
  kerf_index side, cell;
  int count, edges;  /* of values, and of those a node */
  int64_t variables; /* its first in a vector. They are [value][pole][real or imaginary part]. */
  double share;      /* the flux's E is this times twice the wave that leaves the cell, and more */
  double impedance;  /* the cell's */
  double metrics[KERF_FACE_NODE_LIMIT][3];
  /* The port's field for one volt, at a field scale of 1 V/m. The integral of its product with
   * another field, in SI units, is the sum of that one's values times the duals. */
  double mode[MAXWELL_FACE_VALUE_LIMIT], duals[MAXWELL_FACE_VALUE_LIMIT];
} maxwell_face;

void maxwell_face_of(const maxwell_solver *solver, int port, kerf_index member, maxwell_face *face);

/* The part of the port's admittance and its cells' together that is the port's. */
static inline double maxwell_face_load(const maxwell_face *face) {
  return face->share * face->impedance * MAXWELL_IMPEDANCE / face->port->surface;
}

/* Adds what the side's own cell gives to a value of the flux's E. */
void maxwell_rows_add_outgoing(maxwell_row_list *list, const maxwell_face *face, int value,
                               double weight);

/* Adds the E that a guide's variables give to its ghost, with columns counted from `origin`. */
void maxwell_rows_add_returning(maxwell_row_list *list, const maxwell_face *face, int value,
                                int64_t origin, double weight);

#endif
