/* What the commands on a case share: run, check, build and mesh prepare. */
#ifndef KERF_JOB_H
#define KERF_JOB_H

#include "apps/kerf/binding.h"
#include "apps/kerf/command.h"

enum { JOB_RANK_LIMIT = 1 << 24 };

/* A case on its way to a solver. */
typedef struct {
  invocation *call;
  case_file *file;
  problem_case posed;
  case_binding binding; /* all that the solver needs to know of the case */
  const char *mesh;     /* the imported mesh, or NULL */
  const char *folder;   /* for results, or NULL */
  const char *solver;
  problem_start start;
  int ranks;
  bool runs_here, warned;
} case_job;

typedef kerf_status case_action(case_job *job, kerf_error *error);

/* Reads the case that the command line names, and acts on it. */
kerf_status job_perform(invocation *call, case_action *action, kerf_error *error);

kerf_status job_read_ranks(case_job *job, const char *option, kerf_error *error);

/* Sets job->mesh, unless the case is on the box or a prepared mesh. */
kerf_status job_import_mesh(case_job *job, kerf_error *error);

/* Checks the case, partitions an imported mesh, and sets job->solver. */
kerf_status job_make_solver(case_job *job, kerf_error *error);

#endif
