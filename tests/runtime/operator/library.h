/* A physics file's kernels, generated, compiled and loaded into the test, on this program's device.
 */
#ifndef TESTS_LIBRARY_H
#define TESTS_LIBRARY_H

#include "tests/runtime/operator/box.h"

#include <kerf/operator.h>

/* On a CPU, AVX-512's text in place of AVX2's; and the solver's kernels compiled too. */
enum { LIBRARY_WIDE = 1, LIBRARY_SOLVER = 2 };

/* For NAME.lua of this folder. */
kerf_context *library_open(const char *name, int order, const char *options, int extras);

kerf_operator library_operator(kerf_context *context, const char *name, const box *mesh,
                               const double *parameters, int count);

/* These last until the test ends. */
double *library_zeros(int64_t count);
kerf_array library_upload(const kerf_operator *op, const double *values);
double *library_download(const kerf_operator *op, kerf_array vector);

#endif
