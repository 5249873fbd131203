/* The start and the end of a run on a device. Only a solver binary links this. */
#ifndef PROBLEM_RUN_H
#define PROBLEM_RUN_H

#include "apps/problem/record.h"

/* Gives the context this program's kernels and a device, and names both in `machine`. */
kerf_status problem_run_open(const case_parallel *parallel, kerf_context *context,
                             run_machine *machine, kerf_error *error);

/* Collective. The bytes that all ranks hold on their devices. */
size_t problem_run_held(const kerf_context *context);

/* Collective. The bytes that every rank can still take on its device. */
double problem_run_room(const kerf_context *context);

/* Collective. Runs a graph so many times on this rank, and writes the timeline of all ranks. */
kerf_status problem_run_time(const run_record *record, kerf_context *context,
                             const kerf_graph *graph, int64_t runs, kerf_error *error);

/* What ending a run needs. It borrows all of it. */
typedef struct {
  run_record *record;
  kerf_context *context;
  void *run;
  void (*release)(void *run); /* of what lies outside the context; it may be NULL */
  /* Called on rank 0, once the folder is taken. Writes the last files, with a cause unless the run
   * is done, and appends what the user should see to digest. */
  kerf_status (*write_pages)(void *run, const char *cause, kerf_text *digest, kerf_error *error);
  const problem_job *job; /* NULL in a check, as is write_pages */
} problem_ending;

/* Call it when the folder is taken. Shows the warnings, and has the pages written even if another
 * rank's failure ends the job in the middle of a collective call. */
void problem_run_start(problem_ending *ending);

/* Collective, whatever the status. Concludes the ranks' job, writes any pages, and releases the
 * run. Returns the first fault. */
kerf_status problem_run_end(problem_ending *ending, kerf_status status, kerf_error *error);

#endif
