/* Cases of material points through the kerf command, and the points that they write. */
#ifndef TESTS_SOLID_CLOUDS_H
#define TESTS_SOLID_CLOUDS_H

#include "tests/apps/poisson/runs.h"

#define EXAMPLE(name) "apps/solid/examples/" name ".lua"

/* Writes an example as lines of Lua leave it, which know it as `case`. Its only fields are those of
 * its end, named "points". */
const char *variant(const char *example, const char *lines);

/* Such lines. They give a case the kernels of one with gravity, which spares a compilation. */
#define WEIGHTLESS                                                                                 \
  "case.gravity = { 0, 0, 0 } for _, own in ipairs(case.materials) do own.density = 1 end "

/* Runs a case to its end. The words are as for settings(). */
void solve(const char *file, const char *words);

typedef struct {
  double id, volume, origin[3], place[3], stress[6];
  double extra; /* the field that was asked for */
} point;

/* By rising id. It lasts until the program ends. */
typedef struct {
  int count;
  point *points;
  int fewest, most; /* on any rank */
} cloud;

/* Those of the last run. `extra` names a field of scalars, or is NULL. */
cloud read_points(const char *extra);

/* The same points, whose places and stresses differ by at most this share of the largest. */
void assert_same_points(cloud first, cloud second, double tolerance);

#define ASSERT_NEAR(value, expected, share)                                                        \
  ck_assert_double_eq_tol(value, expected, fabs((double)(expected)) * (share))

#endif
