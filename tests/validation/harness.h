/* Runs cases through build/bin/kerf, and reports what was measured. */
#ifndef TESTS_VALIDATION_HARNESS_H
#define TESTS_VALIDATION_HARNESS_H

#include "tests/support/outputs.h"
#include "tests/support/support.h"

#include <math.h>

/* Kept apart from the solver's own constants, so that a wrong digit there shows. */
#define LIGHT_SPEED 299792458.0
#define MU0 1.25663706127e-6
#define Z0 (MU0 * LIGHT_SPEED)
#define EPS0 (1 / (Z0 * LIGHT_SPEED))

/* A flux and a time scheme. Each is compiled apart, so most cases share one order. */
typedef struct {
  const char *flux, *scheme;
} method;

enum { UPWIND_RK4, CENTERED_LEAPFROG, UPWIND_LEAPFROG, CENTERED_RK4, METHOD_COUNT };
enum { USUAL_ORDER = 3 };
extern const method METHODS[METHOD_COUNT];

/* The parts of a case. Strings are Lua, in which `forms` is the table of forms.lua. */
typedef struct {
  const char *mesh;       /* what `mesh = { ... }` holds */
  const char *materials;  /* likewise; vacuum if NULL */
  const char *boundaries; /* likewise; PEC if NULL */
  const char *sources, *monitors;
  const char *time; /* without the scheme */
  const char *initial, *exact;
  const char *more; /* further keys of the case */
  int order;        /* 0 for the usual one */
  int method;
  int ranks;          /* 0 for one */
  const char *target; /* if NULL, that in KERF_TEST_TARGET, or else cpu */
} scenario;

typedef struct {
  int status;
  const char *output, *folder;
} outcome;

/* A `mesh` for a file, given from the root of the checkout, and for the built-in unit cube. */
const char *mesh_file(const char *path, const char *unit);
const char *mesh_cube(int bricks);

/* Writes the case, always to one path, and returns that. */
const char *write_case(scenario setup);
const char *target_of(scenario setup);

outcome attempt(scenario setup);

/* Starts a solver from `kerf build` under mpirun. `setting` is for --set, or NULL. */
outcome attempt_alone(const char *solver, int ranks, const char *setting);

/* Fails the test unless the run ends well. */
outcome solve(scenario setup);
outcome succeeded(outcome run);

/* Fails the test unless a probe has seen a field, and its two files are the same to the last bit.
 */
void assert_same_probe(outcome run, outcome expected, const char *name);

const char *summary_of(outcome run);
double summary_number(outcome run, const char *path);

/* A column of NAME.csv. */
test_series series_of(outcome run, const char *name, const char *column);
double last_of(test_series series);

/* The column of energy.csv for "energy", "electric" or "magnetic", in either dimension. */
test_series energy_of(outcome run, const char *part);

/* The most that the electric or the magnetic energy reaches, over their first sum. */
double growth(outcome run);

/* Solves for so many steps, and gives the largest relative change of the energy. */
double energy_drift(scenario setup, int steps);

/* The larger of two numbers, or NAN if either is one. */
double worse(double a, double b);

/* The largest magnitude in a series, and its largest distance from every stride-th of another. */
double peak_of(test_series series);
double distance(test_series coarse, test_series fine, int stride);

/* The largest gap between the traces of probe `p`, over the peak of the field, with H as Z H. */
double trace_distance(outcome coarse, outcome fine, int stride);

const char *method_name(int index);
bool is_centered(int method_index);

/* Prints a figure, and fails the test unless it is within its bound. */
void expect_below(double figure, double bound, const char *format, ...) KERF_PRINTF(3);
void expect_above(double figure, double bound, const char *format, ...) KERF_PRINTF(3);

/* Fails the test unless the run has failed, and says this. */
void expect_stopped(outcome run, const char *cause);

/* Fails the test unless the automatic step is stable, and a quarter more is not. */
void expect_tight_step(scenario setup, int steps, const char *name);

/* Matches each line of the monitor `modes` with the nearest of these frequencies, and gives each
 * one's worst relative error. Fails the test if one has no line, or if a line is further than
 * `spurious` from all. A mode may have several lines, where the mesh splits it. */
void match_modes(outcome run, int count, const double *exact, double spurious, double *errors);

/* Adds a loop test over the first `sampled` indices, or over all of them in a long run. */
void add_sweep(TCase *tests, const TTest *test, int sampled, int all);

#endif
