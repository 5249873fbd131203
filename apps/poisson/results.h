/* A Poisson run, and what it leaves in its output folder. */
#ifndef POISSON_RESULTS_H
#define POISSON_RESULTS_H

#include "apps/poisson/solve.h"
#include "apps/problem/factors.h"
#include "apps/problem/problem.h"
#include "apps/problem/record.h"

#define POISSON_CONVERGENCE "convergence.csv"
#define POISSON_SIDES "right_sides.csv"
#define POISSON_NODES "nodes.npy"
#define POISSON_PARTIAL "solutions.partial"

extern const problem_kind poisson_kind;

/* What one monitor has given. */
typedef struct {
  const char *file; /* NULL until it is written */
  double *values;   /* [point] */
} poisson_reading;

typedef struct {
  const poisson_case *spec;
  const poisson_model *model;
  kerf_context context;
  poisson_solution solution;
  run_machine machine;
  run_record record;
  poisson_reading *readings; /* [monitor] */
  double sides_seconds;      /* of all its right sides, with their loads and results, once done */
} poisson_run;

/* folder.c */

/* Of the file that has the solutions of many right sides, or NULL. */
const char *poisson_solutions_name(const poisson_case *spec);

/* Whether a run of the case, which is the context, writes a file of this name. */
bool poisson_is_result(const void *context, const char *name);

/* monitors.c. Collective, after the solve. Fills the readings and writes their files. */
kerf_status poisson_monitors_write(poisson_run *run, kerf_error *error);

/* Collective. u at a monitor's points. */
kerf_status poisson_points_sample(const poisson_run *run, int monitor, double *values,
                                  kerf_error *error);

/* sides.c. The first counts the right sides of lower ranks. The second is collective: it solves for
 * all, and writes their files and the first one's monitors. */
int64_t poisson_sides_before(const poisson_case *spec, int rank);
kerf_status poisson_sides_solve(poisson_run *run, kerf_error *error);

/* prehandled_pages.c. The summary's members, and a line each, which is empty if it does not apply.
 */
void poisson_add_prehandling(const poisson_run *run, kerf_json *json);
case_phrase poisson_prehandling_phrase(const poisson_run *run);
case_phrase poisson_sides_phrase(const poisson_run *run);

/* pages.c. A problem_ending's, whose context is the run. It writes convergence.csv too. */
kerf_status poisson_pages_write(void *context, const char *cause, kerf_text *digest,
                                kerf_error *error);

/* digest.c. Each appends its text. The first is for `kerf check`, and is collective. */
void poisson_describe_set_up(const poisson_run *run, kerf_text *text);
void poisson_describe_outcome(const poisson_run *run, kerf_text *text);

/* Such as "CG with multigrid". */
const char *poisson_method_name(const poisson_method *method);

/* In 1e9 degrees of freedom times iterations a second; 0 before the first. */
double poisson_run_rate(const poisson_run *run);

#endif
