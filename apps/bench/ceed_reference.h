/* The mass operator and the Laplacian on one hexahedron, by plain loops over every point and node.
 */
#ifndef BENCH_CEED_REFERENCE_H
#define BENCH_CEED_REFERENCE_H

#include "generator/element/line.h"

/* Adds the cell's matrix times u to out; both are [node][components]. `map` is the basis of the
 * geometry, at the same points, and `coordinates` are those of its nodes. */
void ceed_reference(const kerf_line *basis, const kerf_line *map, double (*coordinates)[3],
                    bool laplacian, int components, const double *u, double *out);

#endif
