/* What the commands on single kernels share: gen, bench, tune and roofline. */
#ifndef KERF_SERIES_H
#define KERF_SERIES_H

#include "apps/kerf/command.h"
#include "generator/element/element.h"

/* One kernel at several orders. */
typedef struct {
  invocation *call;
  kerf_request request;                      /* without an order */
  int order_count, orders[KERF_ORDER_LIMIT]; /* rising */
  bool is_operator; /* it is on continuous elements, and so has companions */
  long long dofs;   /* 0 for the usual size */
  const char *mesh; /* that of --mesh, once it is prepared */
  bool curved;      /* some cell of that mesh is; false for an operator */
} kernel_series;

/* From the command line. Unless --order is needed, it defaults to the usual orders of the kernel.
 */
kerf_status series_read(invocation *call, bool needs_order, kernel_series *series,
                        kerf_error *error);

/* Sets mesh and curved, if there is a --mesh. It does the work once. */
kerf_status series_prepare_mesh(kernel_series *series, kerf_error *error);

#endif
