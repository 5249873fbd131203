/* A term of an assembly, from the inside. */
#ifndef RUNTIME_OPERATOR_WORKLOAD_H
#define RUNTIME_OPERATOR_WORKLOAD_H

#include "runtime/operator/pattern.h"

#include <kerf/assembly.h>

/* `elements` starts with a 1 and zeros, which fixed rows take. Each term's matrices start at a
 * multiple of this too. */
enum { KERF_ELEMENTS_GRAIN = 64 };

struct kerf_workload {
  kerf_term term; /* with its own copy of the members */
  int64_t offset; /* of its matrices, in `elements` */
  kerf_array matrices;
  /* The slots of the kernel that fills its rows. The sources count from the start of `read`. */
  kerf_array read, starts, sources, rows;
};

/* routes.c. Makes the pattern, and finds what is summed into each entry. owners[node] is a term, or
 * their count. */
kerf_status kerf_assembly_route(kerf_assembly *assembly, const int32_t *owners, kerf_pool *scratch,
                                kerf_error *error);

#endif
