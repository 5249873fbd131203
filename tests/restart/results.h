/* Judges the folder `out` of a run that was stopped or resumed. */
#ifndef TESTS_RESTART_RESULTS_H
#define TESTS_RESTART_RESULTS_H

#include "tests/restart/jobs.h"

#define CHECKPOINT "out/checkpoint.h5"
#define PREVIOUS "out/checkpoint.previous.h5"

/* The step of the checkpoint in a file, or -1 if there is no such file. */
long step_of(const char *checkpoint);

/* Returns once the job has a checkpoint after that step. */
void await_checkpoint(long step);

const char *summary_text(const char *key);
long summary_count(const char *key);

/* The names and contents of a folder's files, in a few lines. */
const char *fingerprint(const char *folder);

/* Fails unless `out` has the rows, modes and frames of `expected`, and no stray file. Values may
 * differ by this share of their peak, and energies by the rounding of a sum too. */
void expect_same_results(double tolerance);

/* The same for the tables alone. */
void expect_same_tables(double tolerance);

/* And for one column of a table. */
void expect_same_column(const char *table, const char *name, double tolerance);

/* Solves into `expected`, on one rank and with no interruption. */
void solve_expected(const char *options, long steps);

/* Resumes `out` from its checkpoint, goes well past it, and expects the very bits of a run that
 * was never stopped. */
void expect_exact_resumption(const char *options, int ranks);

#endif
