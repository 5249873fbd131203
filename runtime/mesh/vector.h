/* Arithmetic on points in space. */
#ifndef RUNTIME_MESH_VECTOR_H
#define RUNTIME_MESH_VECTOR_H

#include <math.h>

static inline void vector_subtract(const double a[3], const double b[3], double difference[3]) {
  for (int d = 0; d < 3; d++)
    difference[d] = a[d] - b[d];
}

static inline double vector_dot(const double a[3], const double b[3]) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline void vector_cross(const double a[3], const double b[3], double product[3]) {
  product[0] = a[1] * b[2] - a[2] * b[1];
  product[1] = a[2] * b[0] - a[0] * b[2];
  product[2] = a[0] * b[1] - a[1] * b[0];
}

static inline double vector_triple(const double a[3], const double b[3], const double c[3]) {
  double product[3];
  vector_cross(b, c, product);
  return vector_dot(a, product);
}

static inline double vector_length(const double a[3]) {
  return sqrt(vector_dot(a, a));
}

static inline double vector_distance_squared(const double a[3], const double b[3]) {
  double difference[3];
  vector_subtract(a, b, difference);
  return vector_dot(difference, difference);
}

/* Widens the box from low to high until it holds point. */
static inline void vector_enclose(const double point[3], double low[3], double high[3]) {
  for (int d = 0; d < 3; d++) {
    low[d] = point[d] < low[d] ? point[d] : low[d];
    high[d] = point[d] > high[d] ? point[d] : high[d];
  }
}

#endif
