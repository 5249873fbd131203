/* A solid's run, and what it leaves in its folder. */
#ifndef SOLID_RESULTS_H
#define SOLID_RESULTS_H

#include "apps/problem/record.h"
#include "apps/solid/solver.h"

#include <kerf/csv.h>
#include <kerf/plot.h>

extern const problem_kind solid_kind;

/* A row describes one state. After these come the numbers of each boundary, and then of each point.
 */
enum {
  SOLID_ROW_TIME,
  SOLID_ROW_STRAIN,
  SOLID_ROW_KINETIC,
  SOLID_ROW_SHIFT,
  SOLID_ROW_MISES,
  SOLID_ROW_FRACTURE,
  SOLID_ROW_MASS, /* of material points, as are the next two */
  SOLID_ROW_POINTS,
  SOLID_ROW_EMPTY,
  SOLID_ROW_HEAD
};
enum { SOLID_ON_FORCE, SOLID_ON_SHIFT = 3, SOLID_ON_PEAK = 6, SOLID_ON_WIDTH };
enum {
  SOLID_AT_SHIFT,
  SOLID_AT_PRESSURE = 3,
  SOLID_AT_DAMAGE,
  SOLID_AT_STRESS,
  SOLID_AT_WIDTH = SOLID_AT_STRESS + 6
};

/* Of a point's numbers, its table has so many. */
static inline int solid_point_columns(const solid_case *spec) {
  return SOLID_AT_DAMAGE + (spec->coupling == SOLID_DAMAGED);
}

/* The tables that every run has. Each points monitor adds one. */
enum { SOLID_ENERGY_CSV, SOLID_FORCES_CSV, SOLID_CONVERGENCE_CSV, SOLID_CSV_COUNT };
extern const char *const solid_csv_names[SOLID_CSV_COUNT];

/* The operator's outputs on the host, and polynomials through those of a cell. */
typedef struct {
  kerf_array *outputs; /* [term] */
  int32_t *terms;      /* [cell], as is the next */
  kerf_index *places;
  int point_count, mode_count;
  kerf_basis basis; /* unless there is only the mean */
  double *fit;      /* [point][mode] */
} solid_samples;

typedef struct {
  int first;    /* of its numbers in a row */
  kerf_csv csv; /* or for frames, */
  kerf_pvd frames;
  int64_t frame_count;
  double shown;     /* the time of the last */
  const char *file; /* once it is written */
} solid_recorder;

typedef struct {
  const solid_case *spec;
  solid_model *model;
  kerf_context context;
  solid_solver solver;
  solid_samples samples;
  /* Of material points, whose solver is on a context of its own; or NULL. */
  struct solid_cloud *cloud;
  run_record record;
  run_machine machine;
  bool resumed;
  bool interrupted; /* by a signal, and by no fault */

  int width;
  double *row;               /* the latest */
  solid_recorder *recorders; /* [monitor] */

  /* These are rank 0's. */
  FILE *journal;
  kerf_csv tables[SOLID_CSV_COUNT];
  /* Those below, then each boundary's, then three for each monitor's first point. */
  kerf_trace *curves;
  int64_t iterate_count;
} solid_run;

enum { SOLID_CURVE_STRAIN, SOLID_CURVE_KINETIC, SOLID_CURVE_RESIDUAL, SOLID_CURVE_HEAD };

/* Each component of its force against time, and then against that of its displacement. */
static inline kerf_trace *solid_boundary_curves(const solid_run *run, int boundary) {
  return run->curves + SOLID_CURVE_HEAD + 6 * boundary;
}

static inline kerf_trace *solid_monitor_curves(const solid_run *run, int monitor) {
  return solid_boundary_curves(run, run->spec->boundary_count) + 3 * monitor;
}

static inline double *solid_row_of_boundary(const solid_run *run, int boundary) {
  return run->row + SOLID_ROW_HEAD + SOLID_ON_WIDTH * boundary;
}

/* measure.c. Collective. */
kerf_status solid_samples_create(solid_run *run, kerf_error *error);
kerf_status solid_samples_fetch(solid_run *run, kerf_error *error);

/* Fetches them, and fills run->row. It reads the reactions in SOLID_FORCE. */
kerf_status solid_measure(solid_run *run, kerf_error *error);

/* weights[point] gives a cell's polynomial at a reference point. */
void solid_sample_weights(const solid_samples *samples, const double reference[3], double *weights);
double solid_sample(const solid_samples *samples, kerf_index cell, int output,
                    const double *weights);

/* values[entry] at a point, where the basis is `weights`. */
void solid_interpolate(const solid_grid *grid, const double *values, kerf_index cell,
                       const double *weights, double vector[3]);
double solid_second_at(const solid_solver *solver, kerf_index cell, const double *weights);
double solid_von_mises(const double stress[6]);

/* fields.c. Collective. Writes the frames that are due; at the end of a run, every monitor's. */
kerf_status solid_fields_write(solid_run *run, bool ending, kerf_error *error);

/* folder.c. The last is for rank 0, which has the journal if it has resumed. */
bool solid_is_result(const void *spec, const char *name);
kerf_status solid_frame_stem(kerf_pool *pool, const solid_run *run, int monitor, const char **stem,
                             kerf_error *error);
kerf_status solid_folder_open(solid_run *run, kerf_error *error);

/* journal.c. All that a run has reported lies in its journal, and so in its checkpoints. */

/* These add to it, and to the tables and curves. */
kerf_status solid_report_row(solid_run *run, kerf_error *error);
kerf_status solid_report_iterates(solid_run *run, solid_step step, kerf_error *error);
kerf_status solid_report_frame(solid_run *run, int monitor, kerf_error *error);

/* Adds run->row to the journal alone, for a checkpoint within a step. */
kerf_status solid_journal_row(solid_run *run, kerf_error *error);

/* Reads it on rank 0: first for the counts of frames, and then into the open tables. */
kerf_status solid_journal_replay(solid_run *run, bool counting, kerf_error *error);

/* state.c. Collective. */
kerf_status solid_state_move(solid_run *run, bool loads, kerf_error *error);

/* pages.c, report.c and digest.c. The first is a problem_ending's, and each context is the run. */
kerf_status solid_pages_write(void *context, const char *cause, kerf_text *digest,
                              kerf_error *error);
double solid_run_rate(const solid_run *run);
void solid_print_report(const void *context, kerf_text *page);
void solid_describe_set_up(const solid_run *run, kerf_text *text);
void solid_describe_outcome(const solid_run *run, kerf_text *text);

#endif
