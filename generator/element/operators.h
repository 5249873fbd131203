/* An element's matrices before rounding, and the three ways to make them. */
#ifndef KERF_ELEMENT_OPERATORS_H
#define KERF_ELEMENT_OPERATORS_H

#include "generator/element/nodes.h"

/* The fields are those of kerf_element. All lie in memory of the pool that they were made with. */
typedef struct {
  int dimension, node_count, point_count, sample_count;
  long double (*nodes)[3], *inverse_vandermonde;
  long double *derivatives, *mass, *inverse_mass;
  double (*points)[3]; /* the first sample_count are the samples, unless that is 0 */
  long double *weights, *to_points, *from_points;
} kerf_operators;

/* Takes room by the counts. */
kerf_status kerf_operators_take(kerf_pool *pool, kerf_operators *made, kerf_error *error);

/* Fills the masses and the maps between nodes, modes and points, given the weights and orthonormal
 * modes at_nodes[node][mode] and at_points[point][mode]. With V the first, the mass is (V V')^-1.
 * With `fast`, the maps to and from the points are summed in double precision. */
kerf_status kerf_operators_from_modes(kerf_pool *pool, const long double *at_nodes,
                                      const long double *at_points, bool fast, kerf_operators *made,
                                      kerf_error *error);

/* A line, triangle or tetrahedron. */
kerf_status kerf_simplex_create(kerf_pool *pool, kerf_numbering numbering, int order,
                                kerf_operators *made, kerf_error *error);

/* A base times a line, with the base's nodes, modes and points the fastest. With ends_first the
 * nodes are those of the two ends, and then the rest with the line's the fastest. */
kerf_status kerf_product_create(kerf_pool *pool, const kerf_operators *base,
                                const kerf_operators *line, bool ends_first, kerf_operators *made,
                                kerf_error *error);

/* Each face has nodes of its own, which come in the order of the faces. */
kerf_status kerf_pyramid_create(kerf_pool *pool, int order, const kerf_operators *triangle,
                                const kerf_operators *square, kerf_operators *made,
                                kerf_error *error);

#endif
