/* Weak forms by plain loops over every node and point, with their physics written again in C. */
#ifndef TESTS_REFERENCE_H
#define TESTS_REFERENCE_H

#include "tests/runtime/operator/box.h"

#include <complex.h>

enum { REFERENCE_COMPONENT_LIMIT = 4 };

/* In 2D all that lies along z is zero. */
typedef struct {
  double x[3], normal[3], properties[2];
} reference_point;

/* Rows are components, each with its value and its three derivatives. The numbers are complex so
 * that a tiny imaginary step gives a derivative to rounding. */
typedef void pointwise(const reference_point *at, double complex state[][4],
                       double complex results[][4]);

typedef struct {
  const char *name; /* of its file in this folder */
  pointwise *volume, *boundary;
  void (*prescribed)(const reference_point *at, double *values);
  int components, parameter_count, extra_points;
  bool lobatto;
  int points; /* along an edge; or 0, for those that extra_points gives */
} reference_physics;

extern const double reference_parameters[2];
extern const reference_physics reference_transport, reference_solid, reference_functions,
    reference_swap, reference_copies, reference_radiation;

/* The form of u, its derivative along v, that derivative's diagonal, and all of it, [row][column].
 */
typedef struct {
  double *form, *derivative, *diagonal, *matrix;
} reference_results;

reference_results reference_apply(const reference_physics *physics, const box *mesh,
                                  const double *u, const double *v, bool with_matrix);

/* Points at any places: three reference coordinates and a weight, and for a box its widths. */
typedef struct {
  int count;
  kerf_index *cells; /* negative for a point that is left out */
  double (*places)[7];
} reference_cloud;

/* The same with the volume term summed over those points, whose widths it ignores. */
reference_results reference_apply_at(const reference_physics *physics, const box *mesh,
                                     const reference_cloud *cloud, const double *u, const double *v,
                                     bool with_matrix);

/* The L2 norm of u - exact. */
double reference_distance(const box *mesh, const double *u, double (*exact)(const double x[3]));

/* Returns the determinant. */
double complex reference_cofactors(double complex m[3][3], double complex c[3][3]);

#endif
