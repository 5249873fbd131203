/* Ghost cells. One holds the neighbour's field along the two edges of a face, at the nodes of a
 * face of its own whose edges are two of its axes. That is all that the flux reads, so kernels see
 * a ghost as they do any other neighbour, be that on another rank or of another shape or level. The
 * sides that a plane wave enters by have ghosts too, to which its field is added. */
#include "apps/maxwell/ghosts.h"

#include <stdlib.h>
#include <string.h>

/* The component that an edge runs along, forwards; or -1. */
static int axis_of(const int edge[3]) {
  const int axis = edge[0] ? 0 : edge[1] ? 1 : 2;
  return edge[axis] == 1 && abs(edge[0]) + abs(edge[1]) + abs(edge[2]) == 1 ? axis : -1;
}

static int ghost_face(const kerf_mesh *mesh, kerf_index side) {
  const kerf_shape shape = kerf_mesh_shape(mesh, kerf_mesh_side_cell(mesh, side));
  int face = kerf_shapes[shape].face_count - 1;
  while (kerf_face_shape(shape, face) != kerf_mesh_side_shape(mesh, side) ||
         axis_of(maxwell_frame(shape, face)->edges[0]) < 0 ||
         axis_of(maxwell_frame(shape, face)->edges[1]) < 0)
    face--;
  return face;
}

/* A side sends along the receiver's edges, so the two take the very difference that one rank would.
 * But one edge of a pyramid is a sum of three components, so there the receiver does the twisting.
 */
static bool sender_twists(const kerf_mesh *mesh) {
  return !(kerf_mesh_shape_set(mesh) >> KERF_PYRAMID & 1);
}

/* The twist as the other side has it. */
static int opposite_twist(kerf_shape face, int twist) {
  int other = 0;
  while (kerf_twist_corner(face, other, kerf_twist_corner(face, twist, 0)) != 0 ||
         kerf_twist_corner(face, other, kerf_twist_corner(face, twist, 1)) != 1)
    other++;
  return other;
}

static kerf_index ghost_of(const maxwell_space *space, kerf_index side) {
  const maxwell_ghosts *ghosts =
      kerf_mesh_across(space->problem.mesh, side) == KERF_SEAM ? &space->seams : &space->bridges;
  return ghosts->places[kerf_seams_find(&ghosts->sides, side) - ghosts->sides.items];
}

int64_t maxwell_space_link(const maxwell_space *space, kerf_index side) {
  const kerf_mesh *mesh = space->problem.mesh;
  const bool lit = space->problem.lit && space->problem.lit[side];
  if (space->problem.walls[side] && !lit)
    return 0;
  const maxwell_block *block = maxwell_space_block(space, kerf_mesh_side_cell(mesh, side));
  const int twists = block->element->twist_count, twist = mesh->side_twists[side];
  const int64_t views = kerf_link_views(kerf_shapes[block->element->shape].face_count, twists);
  const kerf_index across = kerf_mesh_across(mesh, side);
  if (across == KERF_SEAM || maxwell_is_bridged(&space->problem, side))
    return ghost_of(space, side) * views + ghost_face(mesh, side) * twists +
           (sender_twists(mesh) ? 0 : twist) + 1;
  return maxwell_space_place_of(space, kerf_mesh_side_cell(mesh, across)) * views +
         kerf_mesh_side_face(mesh, across) * twists + twist + 1;
}

/* In a part: the component of the side's ghost along an edge of its face, or for edge 2 the one
 * that stays zero. */
static int64_t ghost_entry(const maxwell_space *space, kerf_index side, kerf_index ghost, int j,
                           int edge) {
  const maxwell_block *block =
      maxwell_space_block(space, kerf_mesh_side_cell(space->problem.mesh, side));
  const int face = ghost_face(space->problem.mesh, side);
  const kerf_face_frame *frame = maxwell_frame(block->element->shape, face);
  const int a = axis_of(frame->edges[0]), b = axis_of(frame->edges[1]);
  return block->offset + kerf_layout_offset(block->layout, ghost,
                                            kerf_element_face(block->element, face, 0)[j],
                                            edge == 0   ? a
                                            : edge == 1 ? b
                                                        : 3 - a - b);
}

int maxwell_trace_width(const maxwell_space *space, kerf_index side) {
  const maxwell_block *block =
      maxwell_space_block(space, kerf_mesh_side_cell(space->problem.mesh, side));
  return block->element->face_sizes[kerf_mesh_side_face(space->problem.mesh, side)] *
         block->layout->components / 3 * 2;
}

/* A zero stands in for a component that an edge lacks. */
void maxwell_trace_offsets(const maxwell_space *space, kerf_index side, int sign, double *offsets) {
  const kerf_mesh *mesh = space->problem.mesh;
  const kerf_index cell = kerf_mesh_side_cell(mesh, side);
  const maxwell_block *block = maxwell_space_block(space, cell);
  const int face = kerf_mesh_side_face(mesh, side);
  const int twist = sender_twists(mesh)
                        ? opposite_twist(kerf_mesh_side_shape(mesh, side), mesh->side_twists[side])
                        : 0;
  const kerf_face_frame frame = kerf_face_frame_of(block->element->shape, face, twist);
  const int64_t zero = ghost_entry(space, side, ghost_of(space, side), 0, 2);
  for (int j = 0; j < block->element->face_sizes[face]; j++)
    for (int edge = 0; edge < 2; edge++)
      for (int first = 0; first < block->layout->components; first += 3) {
        int64_t offset = zero;
        for (int i = 0; i < 3; i++)
          if (frame.edges[edge][i] == sign)
            offset =
                block->offset +
                kerf_layout_offset(block->layout, maxwell_space_place_of(space, cell),
                                   kerf_element_face(block->element, face, twist)[j], first + i);
        *offsets++ = (double)offset;
      }
}

void maxwell_ghost_offsets(const maxwell_space *space, kerf_index side, int64_t start,
                           double *offsets) {
  const maxwell_block *block =
      maxwell_space_block(space, kerf_mesh_side_cell(space->problem.mesh, side));
  const kerf_index ghost = ghost_of(space, side);
  for (int j = 0; j < block->element->face_sizes[kerf_mesh_side_face(space->problem.mesh, side)];
       j++)
    for (int edge = 0; edge < 2; edge++)
      for (int first = 0; first < block->layout->components; first += 3)
        *offsets++ = (double)(ghost_entry(space, side, ghost, j, edge) +
                              block->layout->component_offsets[first] - start);
}

int maxwell_space_ghost(const maxwell_space *space, kerf_index side,
                        maxwell_ghost_value values[MAXWELL_GHOST_LIMIT]) {
  const kerf_mesh *mesh = space->problem.mesh;
  const kerf_index cell = kerf_mesh_side_cell(mesh, side);
  const kerf_element *element = maxwell_element_of(&space->problem, cell);
  const int face = kerf_mesh_side_face(mesh, side), fields = space->flat ? 1 : 2;
  const int twist = sender_twists(mesh)
                        ? 0
                        : opposite_twist(kerf_mesh_side_shape(mesh, side), mesh->side_twists[side]);
  const kerf_face_frame frame = kerf_face_frame_of(element->shape, face, twist);
  double offsets[MAXWELL_GHOST_LIMIT] = {0};
  maxwell_ghost_offsets(space, side, 0, offsets);
  int count = 0;
  for (int j = 0; j < element->face_sizes[face]; j++) {
    const int node = kerf_element_face(element, face, twist)[j];
    int untwisted = 0;
    while (kerf_element_face(element, face, 0)[untwisted] != node)
      untwisted++;
    const maxwell_geometry geometry =
        maxwell_geometry_on_face(mesh, element, side, untwisted, space->length);
    const maxwell_facet facet = maxwell_facet_of(&geometry, &frame);
    maxwell_ghost_value value;
    kerf_mesh_position(mesh, cell, element->nodes[node], value.point);
    for (int i = 0; i < 2 * fields; i++) {
      value.offset = (int64_t)offsets[count];
      value.field = space->flat ? (space->problem.in_plane + i) % 2 : i % 2;
      memcpy(value.edge, facet.edges[i / fields], sizeof value.edge);
      values[count++] = value;
    }
  }
  return count;
}
