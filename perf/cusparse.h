/* cuSPARSE's CSR product, as a kernel named `sparse` whose rows start at 32-bit offsets. */
#ifndef PERF_CUSPARSE_H
#define PERF_CUSPARSE_H

#include <kerf/graph.h>

/* The arrays are starts, columns, values, u and out, in that order. `way` is 0 or 1, for its two
 * algorithms. The kernel lasts until the next call. */
kerf_status cusparse_product(kerf_device *device, const kerf_binding *arrays, int way,
                             const kerf_kernel **kernel, kerf_error *error);

#endif
