#include "apps/problem/run.h"

#include <kerf/comm.h>
#include <kerf/system.h>

kerf_status problem_run_open(const case_parallel *parallel, kerf_context *context,
                             run_machine *machine, kerf_error *error) {
  *context = (kerf_context){.kernels = kerf_kernels,
                            .executor = parallel->executor,
                            .seed = (uint64_t)parallel->seed << 32};
  KERF_TRY(kerf_device_open(kerf_local_rank(), &context->device, error));
  *machine = (run_machine){kerf_kernels_target, .device = kerf_device_name(context->device)};
  return KERF_OK;
}

size_t problem_run_held(const kerf_context *context) {
  return (size_t)kerf_comm_sum((double)kerf_device_allocated(context->device));
}

/* Ranks that have no GPU share their host's memory. */
double problem_run_room(const kerf_context *context) {
  const int sharers = context->kernels[0]->threads ? 1 : kerf_local_ranks();
  return -kerf_comm_max(-(double)kerf_device_available(context->device) / sharers);
}

kerf_status problem_run_time(const run_record *record, kerf_context *context,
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

/* The first fault is the one to report. */
static void save(void *context, const char *cause) {
  const problem_ending *ending = context;
  kerf_error later;
  if (ending->record->report_path)
    ending->write_pages(ending->run, cause, ending->job->digest, &later);
}

void problem_run_start(problem_ending *ending) {
  kerf_comm_on_failure(save, ending);
  ending->job->ready(ending->job->context);
}

/* The ranks release a direct solver together, so one that has failed must not get there first. */
kerf_status problem_run_end(problem_ending *ending, kerf_status status, kerf_error *error) {
  status = kerf_comm_conclude(status, error);
  kerf_comm_on_failure(NULL, NULL);
  if (status != KERF_OK)
    save(ending, error->message);
  else if (ending->record->report_path)
    status = ending->write_pages(ending->run, NULL, ending->job->digest, error);
  if (ending->release)
    ending->release(ending->run);
  kerf_output_close(ending->record->output);
  kerf_device_close(ending->context->device);
  kerf_pool_release(&ending->context->pool);
  return status;
}
