/* An element's matrices before rounding, and the three ways to make them. */
#ifndef KERF_ELEMENT_OPERATORS_H
#define KERF_ELEMENT_OPERATORS_H

#include "generator/element/nodes.h"

/* The fields are those of kerf_element. All lie in memory of the pool that they were made with. */
typedef struct {
  int dimension, node_count, mode_count, point_count, sample_count;
  long double (*nodes)[3], *inverse_vandermonde;
  long double *derivatives, *mass, *inverse_mass;
  double (*points)[3], (*samples)[3];
  long double *weights, *to_points, *from_points, *from_samples;
} kerf_operators;

/* Takes room for all but the samples, by the counts. */
kerf_status kerf_operators_take(kerf_pool *pool, kerf_operators *made, kerf_error *error);

/* A line, triangle or tetrahedron. */
kerf_status kerf_simplex_create(kerf_pool *pool, kerf_numbering numbering, int order,
                                kerf_operators *made, kerf_error *error);

/* A base times a line, with the base's nodes, modes and points the fastest. With ends_first the
 * nodes are those of the two ends, and then the rest with the line's the fastest. */
kerf_status kerf_product_create(kerf_pool *pool, const kerf_operators *base,
                                const kerf_operators *line, bool ends_first, kerf_operators *made,
                                kerf_error *error);

#endif
