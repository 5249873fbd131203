/* A Helmholtz run, and what it leaves in its output folder. */
#ifndef HELMHOLTZ_RESULTS_H
#define HELMHOLTZ_RESULTS_H

#include "apps/helmholtz/solver.h"
#include "apps/problem/factors.h"
#include "apps/problem/record.h"

extern const problem_kind helmholtz_kind;

/* Powers over the incident intensity, in metres. */
typedef struct {
  double scattering, absorption;
} helmholtz_widths;

/* What one monitor has given. */
typedef struct {
  const char *file;         /* NULL until it is written */
  double complex *values;   /* [solve][point]: the total field */
  double *widths;           /* [solve][direction], in metres */
  helmholtz_widths *totals; /* [solve] */
  kerf_pvd collection;      /* of the fields of a sweep */
} helmholtz_reading;

/* The first solve on a grid of pixels, without the layer. A pixel in no cell is negative. */
typedef struct {
  double low[2], high[2];
  int pixels[2];
  double *total, *scattered, *regions; /* magnitudes, and materials; NULL until it is drawn */
} helmholtz_picture;

typedef struct {
  const helmholtz_case *spec;
  const helmholtz_model *model;
  kerf_context context;
  helmholtz_solver solver;
  run_machine machine;
  run_record record;
  int solved;                  /* so far */
  helmholtz_cost *costs;       /* [solve] */
  double replay_seconds;       /* the median of solver.replays */
  helmholtz_reading *readings; /* [monitor] */
  helmholtz_picture picture;
} helmholtz_run;

/* folder.c */

/* Whether a run of the case, which is the context, writes a file of this name. */
bool helmholtz_is_result(const void *context, const char *name);

#define HELMHOLTZ_MATRIX "matrix"

/* The stem of one of `count` files: the name, and if there are several a number from 1. */
case_phrase helmholtz_stem(const char *name, int index, int count);

/* monitors.c */

kerf_status helmholtz_readings_create(helmholtz_run *run, kerf_error *error);

/* Collective, after each solve. Fills its readings, and writes its fields. */
kerf_status helmholtz_monitors_read(helmholtz_run *run, int solve, kerf_error *error);

/* far.c. Collective. The bistatic widths of the latest solve in some directions, and its totals. */
kerf_status helmholtz_far_field(const helmholtz_solver *solver, const helmholtz_monitor *monitor,
                                kerf_pool *scratch, double *widths, helmholtz_widths *totals,
                                kerf_error *error);

/* picture.c. Collective. Its pixels lie in the context's pool. */
kerf_status helmholtz_picture_make(const helmholtz_solver *solver, kerf_pool *scratch,
                                   helmholtz_picture *picture, kerf_error *error);

/* tables.c. For rank 0. Writes a monitor's CSV file, with the solves so far. */
kerf_status helmholtz_table_write(helmholtz_run *run, int monitor, kerf_error *error);

/* summary.c */

/* A problem_ending's, whose context is the run. It writes the tables too. */
kerf_status helmholtz_pages_write(void *context, const char *cause, kerf_text *digest,
                                  kerf_error *error);

/* The sum over the solves so far, with the largest residual. */
helmholtz_cost helmholtz_total_cost(const helmholtz_run *run);

/* That and the analysis, in seconds. */
double helmholtz_run_seconds(const helmholtz_run *run);

/* report.c. The context is the run. */
void helmholtz_report_print(const void *context, kerf_text *page);

/* digest.c. Each appends its text. The first is for `kerf check`, and is collective. */
void helmholtz_describe_set_up(const helmholtz_run *run, kerf_text *text);
void helmholtz_describe_outcome(const helmholtz_run *run, kerf_text *text);

/* What sets a solve apart, such as "300 MHz, 30°". */
case_phrase helmholtz_solve_name(const helmholtz_model *model, int solve);

#endif
