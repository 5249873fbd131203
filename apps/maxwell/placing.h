/* Tying sources and monitors to the mesh, while the model is made. All is collective. */
#ifndef MAXWELL_PLACING_H
#define MAXWELL_PLACING_H

#include "apps/case/groups.h"
#include "apps/maxwell/model.h"

/* A model that has its materials, walls and layer, and the whole mesh that it was made from, which
 * still has the cells of solid conductors. */
typedef struct {
  maxwell_model *model;
  /* Of the materials and of the boundaries. Both give the whole mesh, and the second what is kept.
   */
  const case_assignment *cells, *sides;
  const int32_t *materials;   /* [cell of whole]: as the model has them */
  const kerf_seams *seams;    /* all of the whole mesh */
  const kerf_index *position; /* [cell of whole]: its place in the model's mesh, if it is kept */
  kerf_pool *scratch;         /* lasts while one source or monitor is placed */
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

/* points.c. Fills model->points and the dipoles' supports. It refuses no point. */
kerf_status maxwell_points_locate(maxwell_model *model, kerf_pool *scratch, kerf_error *error);

/* Refuses the `at` of a source's or a monitor's entry, if that found no location. */
kerf_status maxwell_point_check(const maxwell_site *site, const case_value *entry,
                                const double point[3], const kerf_location *location,
                                kerf_error *error);

/* source_places.c. Checks a source, once the points are located, and fills its support. It calls
 * the source's functions once, so that a fault in them shows before any long work. */
kerf_status maxwell_source_place(const maxwell_site *site, int index, kerf_error *error);

/* incidence.c. Fills model->incidence, and that source's support with the sides that it enters by:
 * both of each face. */
kerf_status maxwell_incidence_place(const maxwell_site *site, int source, kerf_error *error);

/* monitor_places.c. Checks a monitor, once the sources are placed. Makes its frequencies if it
 * gives wavelengths, and its surface if it has one. */
kerf_status maxwell_monitor_place(const maxwell_site *site, int index, kerf_error *error);

#endif
