#include <kerf/krylov.h>

kerf_status kerf_jacobi_invert(const kerf_jacobi *jacobi, kerf_graph *graph, kerf_array free,
                               kerf_error *error) {
  const kerf_binding bindings[] = {{"out", jacobi->diagonal}, {"free", free}, {0}};
  if (free.count != jacobi->diagonal.count)
    return KERF_FAIL(error, "the diagonal and the list of free entries differ in size");
  return kerf_graph_add(jacobi->context, graph, "invert", bindings, free.count, error);
}

static kerf_status record_jacobi(const void *self, kerf_graph *graph, kerf_array u, kerf_array out,
                                 kerf_error *error) {
  const kerf_jacobi *jacobi = self;
  const kerf_binding bindings[] = {{"u", u}, {"weights", jacobi->diagonal}, {"out", out}, {0}};
  if (u.count != jacobi->diagonal.count)
    return KERF_FAIL(error, "the diagonal and the vector differ in size");
  return kerf_graph_add(jacobi->context, graph, "multiply", bindings, u.count, error);
}

kerf_linear kerf_jacobi_linear(const kerf_jacobi *jacobi) {
  return (kerf_linear){.record = record_jacobi, .self = jacobi};
}
