/* The timeline of a graph that can be run again. Only a program with a device links this. */
#include "apps/problem/record.h"

#include <kerf/comm.h>
#include <kerf/system.h>

kerf_status record_time_graph(const run_record *record, kerf_context *context,
                              const kerf_graph *graph, int64_t runs, kerf_error *error) {
  kerf_text events = {0};
  kerf_status status = KERF_OK;
  kerf_comm_barrier();
  context->epoch = kerf_clock_seconds();
  context->timeline = &events;
  for (int64_t i = 0; i < runs && status == KERF_OK; i++)
    status = kerf_graph_run(context, graph, error);
  context->timeline = NULL;
  if (status == KERF_OK)
    status = record_write_timeline(record, &events, error);
  kerf_text_release(&events);
  return status;
}
