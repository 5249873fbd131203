/* What a Maxwell run leaves in its output folder. All of this is host work, in SI units.
 * Every rank makes these calls, and all but rank 0 write only their pieces of the fields. */
#ifndef MAXWELL_RESULTS_H
#define MAXWELL_RESULTS_H

#include "apps/maxwell/levels.h"
#include "apps/maxwell/model.h"
#include "apps/maxwell/problem.h"
#include "apps/problem/problem.h"
#include "apps/problem/record.h"

#include <complex.h>
#include <kerf/graph.h>
#include <math.h>
#include <stdio.h>

/* A host copy of the solution at one time. */
typedef struct {
  double time;
  const void *context;
  /* values[node]: the covariant components of E and H in a cell, for lengths in mesh units. Safe to
   * call from many threads. */
  void (*read)(const void *context, kerf_index cell, double (*values)[6]);
} maxwell_snapshot;

/* The facts of a run. */
typedef struct {
  const char *target, *device, *schedule;
  int64_t dofs;
  double step, step_limit;      /* the time step, and the estimated limit of its stability */
  int64_t planned_steps, steps; /* the first comes down to the second when the energy has decayed */
  int step_evaluations, estimate_evaluations; /* of the right-hand side */
  double seconds;                             /* of the stepping loop */
  size_t device_bytes, host_bytes;            /* of all ranks; the peak of the largest */
  const maxwell_levels *levels;               /* `step` is that of level 0 */
  int64_t seams;
  bool resumed;
  int64_t first_step; /* the checkpoint's, or 0 */
  FILE *journal;      /* rank 0's: from the checkpoint, or else opened with the results */
} maxwell_run;

/* The evaluations of the right-hand side in a step, for the average DoF. */
static inline double maxwell_step_work(const maxwell_run *run) {
  return run->step_evaluations * (run->levels ? run->levels->steps : 1);
}

/* Those of one excitation, which lead to the others of the run. */
typedef struct maxwell_results maxwell_results;

/* The next port after this one that has `excite`, or -1. */
static inline int maxwell_next_excited(const maxwell_case *spec, int port) {
  while (++port < spec->port_count)
    if (spec->ports[port].excite)
      return port;
  return -1;
}

/* Changes nothing. It is bad input if the folder cannot be written, is in use by a live run,
 * holds a user's file that this case would replace, or, for a fresh start, holds an unfinished
 * run's checkpoint. Call it before any long work, on one rank. */
kerf_status maxwell_results_check(const char *folder, const maxwell_case *spec, problem_start start,
                                  bool *resumes, kerf_error *error);

/* On rank 0, for a run that has loaded its checkpoint. Gives the first port whose excitation has
 * ended sooner than the case now asks, or -1. */
kerf_status maxwell_results_fall_short(const char *folder, const maxwell_case *spec,
                                       const maxwell_run *run, int *port, kerf_error *error);

/* Claims the folder and replaces kerf's earlier files there. Borrows model, elements and run, which
 * must be filled but for `steps` and `seconds`, and adds its own warnings to the model's. */
kerf_status maxwell_results_open(const char *folder, maxwell_model *model,
                                 const maxwell_elements *elements, maxwell_run *run,
                                 maxwell_results **results, kerf_error *error);

/* The field at the point of a probe or of resonances: for every step from 0, in order. */
kerf_status maxwell_results_sample(maxwell_results *results, int monitor, const double field[6],
                                   kerf_error *error);

/* values[port]: its voltage, and its current into the mesh. For every step from 0, in order. */
kerf_status maxwell_results_ports(maxwell_results *results, const double (*values)[2],
                                  kerf_error *error);

/* In joules, and in 2D for a metre of depth. For step 0, the last step and some between. */
kerf_status maxwell_results_energy(maxwell_results *results, int64_t step, double electric,
                                   double magnetic, kerf_error *error);

/* Those between include every multiple of this. */
enum { MAXWELL_ENERGY_GAP = 32 };

/* Collective. Whether the run has met time.decay. Call it with the total energy at each such step
 * and at the last, before maxwell_results_energy. */
bool maxwell_results_decayed(maxwell_results *results, int64_t step, double energy);

/* The energies at a step, and the power in watts that the flux's own penalties take. */
typedef struct {
  int64_t step;
  double electric, magnetic, power;
} maxwell_dissipation;

/* Whether the resonances need that at this step. It is the same on every rank. */
bool maxwell_results_wants_dissipation(const maxwell_results *results, int64_t step);

kerf_status maxwell_results_dissipation(maxwell_results *results, const maxwell_dissipation *sample,
                                        kerf_error *error);

/* The first step from `step` on that needs a snapshot, for fields or for the error against
 * `exact`; INT64_MAX if none does. */
int64_t maxwell_results_next_snapshot(const maxwell_results *results, int64_t step);

kerf_status maxwell_results_snapshot(maxwell_results *results, int64_t step,
                                     const maxwell_snapshot *snapshot, kerf_error *error);

/* exp(-jwt). */
static inline double complex maxwell_phase(double frequency, double time) {
  const double turns = frequency * time, angle = 2 * M_PI * (turns - rint(turns));
  return CMPLX(cos(angle), -sin(angle));
}

/* A Fourier monitor's sums of the field times that, over the multiples of `stride` that come before
 * the run's last step. */
typedef struct {
  int stride;
  const void *context;
  /* Fills values[node] with E and H times a factor, for lengths in mesh units, and is safe to call
   * from many threads. A member is a cell, with its covariant components; a probe's point, with one
   * node of Cartesian ones; or a place in a surface's list of sides, with the components along that
   * face's two edges, and a zero. `values` has room for the nodes of the largest such member. */
  void (*read)(const void *context, kerf_index member, int frequency, double complex factor,
               double complex (*values)[6]);
} maxwell_sums;

/* Collective, and once, after the last step. Writes the monitor's table or frames. */
kerf_status maxwell_results_sums(maxwell_results *results, int monitor, const maxwell_sums *sums,
                                 kerf_error *error);

/* Ends an excitation that another follows, after its sums. It no longer borrows its run. */
kerf_status maxwell_results_retire(maxwell_results *results, kerf_error *error);

/* Moves on to the next excitation, whose run has the same journal. */
kerf_status maxwell_results_advance(maxwell_results **results, maxwell_run *run, kerf_error *error);

/* For the files that every problem has. */
const run_record *maxwell_results_record(const maxwell_results *results);

/* Not collective. Finds the resonances, and writes summary.json and report.html. status is "done",
 * "interrupted" or "failed", the last two with a cause. Appends what the user should see to digest,
 * and any warnings about the resonances to the model's. */
kerf_status maxwell_results_finish(maxwell_results *results, const char *status, const char *cause,
                                   kerf_text *digest, kerf_error *error);

/* Accepts NULL. Gives up the folder. */
void maxwell_results_close(maxwell_results *results);

#endif
