/* The two directions along a face in which kernels take a field. */
#ifndef KERF_ELEMENT_EDGES_H
#define KERF_ELEMENT_EDGES_H

#include <kerf/mesh.h>

typedef struct {
  /* From the face's first corner to the next two, in the reference cell. In 2D the second is z. */
  int edges[2][3];
  int turn; /* 1 if their cross product points outwards, and otherwise -1 */
} kerf_face_frame;

/* Under a twist, the corners are those of the side across the face. */
static inline kerf_face_frame kerf_face_frame_of(kerf_shape shape, int face, int twist) {
  const kerf_shape_facts *facts = &kerf_shapes[shape];
  kerf_face_frame frame = {.edges = {[1] = {0, 0, 1}}};
  int corners[3][3] = {{0}};
  for (int i = 0; i < facts->dimension; i++) {
    const int corner = kerf_twist_corner(kerf_face_shape(shape, face), twist, i);
    kerf_lattice_point(shape, 1, facts->face_corners[face][corner], corners[i]);
    for (int d = 0; i > 0 && d < 3; d++)
      frame.edges[i - 1][d] = corners[i][d] - corners[0][d];
  }
  double centre[3], outwards = 0;
  kerf_shape_centre(shape, KERF_WHOLE_CELL, centre);
  const int *a = frame.edges[0], *b = frame.edges[1];
  for (int d = 0; d < 3; d++)
    outwards += (a[(d + 1) % 3] * b[(d + 2) % 3] - a[(d + 2) % 3] * b[(d + 1) % 3]) *
                (corners[0][d] - centre[d]);
  frame.turn = outwards > 0 ? 1 : -1;
  return frame;
}

/* A link is this times a neighbour, plus a view: 0 for none, or twist_count * face + twist + 1. */
static inline int kerf_link_views(int face_count, int twist_count) {
  return face_count * twist_count < 32 ? 32 : 64;
}

#endif
