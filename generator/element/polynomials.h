/* Jacobi polynomials, and the orthonormal bases made of them, in extended precision. */
#ifndef KERF_ELEMENT_POLYNOMIALS_H
#define KERF_ELEMENT_POLYNOMIALS_H

enum { KERF_RULE_LIMIT = 24 }; /* points */

typedef struct {
  long double value, slope;
} kerf_sloped;

/* w^n P_n(u / w) for the weight (1 - u)^a (1 + u)^b, and its derivative by u. The factor w^n makes
 * it a polynomial in u and w, so collapsed coordinates need no special case at a vertex. */
kerf_sloped kerf_jacobi(int a, int b, int n, long double u, long double w);

/* The polynomial that is 1 at nodes[own], and 0 at the others. */
kerf_sloped kerf_lagrange(const long double *nodes, int count, int own, long double x);

/* The Gauss rule for the weight (1 - x)^alpha on [0, 1], with its points rising. */
void kerf_gauss_rule(int alpha, int count, long double *points, long double *weights);

/* points[order + 1]: the Gauss-Lobatto points of [0, 1], rising. */
void kerf_lobatto_points(int order, long double *points);

/* The rule with `count` of those points. */
void kerf_lobatto_rule(int count, long double *points, long double *weights);

/* The orthonormal basis of the reference simplex of dimension 1 to 3, up to degree
 * `order`, at the point with these dimension + 1 barycentric weights. slopes may be NULL; it
 * receives the derivatives from vertex 0 towards vertex 1. */
void kerf_simplex_modes(int dimension, int order, const long double *weights, long double *values,
                        long double *slopes);

#endif
