/* Weak forms by plain loops over every node and point, with their physics written out by hand. */
#ifndef TESTS_REFERENCE_H
#define TESTS_REFERENCE_H

#include "tests/runtime/operator/box.h"

#include <complex.h>

enum { REFERENCE_COMPONENT_LIMIT = 3 };

/* Rows are components, each with its value and its three derivatives. The numbers are complex so
 * that a tiny imaginary step gives a derivative to rounding. */
typedef void pointwise(const double x[3], double complex state[][4], double complex results[][4]);

typedef struct {
  const char *name; /* of its file in this folder */
  pointwise *at;
  int components, parameter_count, extra_points;
  bool lobatto;
} reference_physics;

extern const double reference_parameters[2];
extern const reference_physics reference_transport, reference_solid, reference_functions,
    reference_swap, reference_copies;

/* Adds the form of u, its derivative along v, and that derivative's diagonal. */
void reference_apply(const reference_physics *physics, const box *mesh, const double *u,
                     const double *v, double *form, double *derivative, double *diagonal);

/* The L2 norm of u - exact. */
double reference_distance(const box *mesh, const double *u, double (*exact)(const double x[3]));

#endif
