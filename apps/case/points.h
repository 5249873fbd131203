/* The points of a "points" monitor. */
#ifndef CASE_POINTS_H
#define CASE_POINTS_H

#include "apps/case/keys.h"

typedef struct {
  double at[3];            /* the last is 0 if the case gave two */
  const case_value *value; /* for messages */
} case_position;

/* Reads the required key `at`. */
kerf_status case_points_read(case_value *entry, case_position **points, int *count,
                             kerf_error *error);

/* Collective. Each location's cell is KERF_ELSEWHERE on all ranks but one. A point in no cell is
 * refused as outside the mesh, or unless it is NULL with `fault` after its coordinates. */
kerf_status case_points_locate(const kerf_mesh *mesh, const case_position *given, int count,
                               const char *fault, kerf_pool *pool, kerf_location **locations,
                               kerf_error *error);

#endif
