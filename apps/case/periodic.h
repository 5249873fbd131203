/* Boundaries of the type "periodic". */
#ifndef CASE_PERIODIC_H
#define CASE_PERIODIC_H

#include "apps/case/groups.h"

#include <kerf/whole.h>

/* Collective. Joins the faces that `item` of the assignment names by `on` with those of `to`, by
 * the translation between them or by a map that the mesh declares. With `to` NULL, the partners
 * are any outer faces that no other item names. The item then owns both. */
kerf_status case_join_periodic(case_assignment *sides, int item, case_selection on,
                               case_selection to, kerf_joining *joining, kerf_error *error);

#endif
