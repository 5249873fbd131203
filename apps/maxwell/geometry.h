/* A cell's geometry at a point, and the covariant components that kernels work in. */
#ifndef MAXWELL_GEOMETRY_H
#define MAXWELL_GEOMETRY_H

#include "generator/element/edges.h"
#include "generator/element/element.h"

typedef struct {
  double columns[3][3]; /* of the Jacobian; in 2D the last is (0, 0, 1) at any scale */
  double duals[3][3];   /* the rows of its inverse */
  double determinant;
} maxwell_geometry;

/* With lengths in multiples of `length` mesh units. */
maxwell_geometry maxwell_geometry_at(const kerf_mesh *mesh, kerf_index cell,
                                     const double reference[3], double length);

/* The same at the centre of a face, or of KERF_WHOLE_CELL. */
maxwell_geometry maxwell_geometry_amid(const kerf_mesh *mesh, kerf_index cell, int face,
                                       double length);

/* The same at node j of a side. At a pyramid's apex it is the limit along that face. */
maxwell_geometry maxwell_geometry_on_face(const kerf_mesh *mesh, const kerf_element *element,
                                          kerf_index side, int j, double length);

/* In mesh units. */
void maxwell_cell_centre(const kerf_mesh *mesh, kerf_index cell, double centre[3]);

const kerf_face_frame *maxwell_frame(kerf_shape shape, int face);

typedef struct {
  double edges[2][3]; /* those of the face's frame, in space */
  double normal[3];   /* outwards, of length 1 */
  double area;        /* of the edges' parallelogram */
} maxwell_facet;

maxwell_facet maxwell_facet_of(const maxwell_geometry *geometry, const kerf_face_frame *frame);

/* A side's outward normal at its centre, and its area in mesh units. */
void maxwell_side_normal(const kerf_mesh *mesh, kerf_index side, double normal[3]);
double maxwell_side_area(const kerf_mesh *mesh, kerf_index side);

/* Both convert E and H, in place. */
void maxwell_to_covariant(const maxwell_geometry *geometry, double field[6]);
void maxwell_to_cartesian(const maxwell_geometry *geometry, double field[6]);

#endif
