/* The matrices of a prehandled whole system, on the host. */
#ifndef RUNTIME_PREHANDLE_SYSTEM_H
#define RUNTIME_PREHANDLE_SYSTEM_H

#include <kerf/multilevel.h>

typedef struct {
  kerf_matrix functions, scaling; /* S, and T by which it is then multiplied */
  kerf_matrix matrix;             /* T^T S^T A S T, with its entries rounded */
} kerf_transformed;

/* The last matrix lies in `kept`, and the rest in `scratch`. */
kerf_status kerf_multilevel_transform(kerf_pool *kept, kerf_pool *scratch,
                                      const kerf_multilevel_spec *spec, kerf_transformed *made,
                                      kerf_error *error);

#endif
