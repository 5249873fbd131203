/* Tying surfaces and the plane wave to the mesh, while the model is made. All is collective. */
#ifndef MAXWELL_PLACING_H
#define MAXWELL_PLACING_H

#include "apps/case/groups.h"
#include "apps/maxwell/model.h"

/* A model that has its materials, walls and layer, and the whole mesh that it was made from, which
 * still has the cells of solid conductors. */
typedef struct {
  maxwell_model *model;
  const case_assignment *sides; /* the boundaries: it gives the whole mesh, and what is kept */
  const kerf_seams *seams;      /* all of the whole mesh */
  const kerf_index *position;   /* [cell of whole]: its place in the model's mesh, if it is kept */
  kerf_pool *scratch;
} maxwell_site;

typedef struct {
  const case_value *entry; /* of the source or monitor, for messages */
  case_selection on;
  /* A unit vector that an open surface faces along. NULL or zeros for that of the plane wave, which
   * must be placed by then. A closed surface ignores it. */
  const double *direction;
  bool must_close;
} maxwell_surface_request;

/* surface.c. The surface lies in the model's pool, and its sides are those of the model's mesh. If
 * the cell in front of a face is a solid conductor's, the one behind stands in. */
kerf_status maxwell_surface_create(const maxwell_site *site, maxwell_surface_request request,
                                   maxwell_surface *surface, kerf_error *error);

/* Its first steps, on the whole mesh. */
typedef struct {
  bool *chosen; /* [side]: both of each face */
  /* [side]: the surface's normal over the side's outward one, or 0 if it is edge-on to the
   * direction or not chosen. */
  int8_t *signs;
  kerf_rim rim;
} maxwell_sheet;

kerf_status maxwell_sheet_create(const maxwell_site *site, maxwell_surface_request request,
                                 maxwell_sheet *sheet, kerf_error *error);

/* Finds the sheet's rim anew, but for the edges of the sides with anchors[side], unless NULL. */
kerf_status maxwell_sheet_rim(const maxwell_site *site, const maxwell_sheet *sheet,
                              const bool *anchors, kerf_rim *rim, kerf_error *error);

/* These take a side of the whole mesh, and are not collective. */
bool maxwell_site_is_periodic(const maxwell_site *site, kerf_index side);
/* The same side in the model's mesh, or -1 if its cell is dropped. */
kerf_index maxwell_site_side(const maxwell_site *site, kerf_index side);

/* incidence.c. Fills model->incidence, and that source's support with the sides that it enters by:
 * both of each face. */
kerf_status maxwell_incidence_place(const maxwell_site *site, int source, kerf_error *error);

/* monitor_places.c. Checks a monitor that has frequencies, once the sources are placed, and makes
 * its surface if it has one. */
kerf_status maxwell_monitor_place(const maxwell_site *site, int index, kerf_error *error);

#endif
