/* Ghost cells. One holds the neighbour's field along the two edges of a face, at the nodes of a
 * face of its own whose edges are two of its axes. That is all that the flux reads, so kernels see
 * a ghost as they do any other neighbour, be that on another rank or of another shape. The
 * sides that a plane wave enters by have ghosts too, to which its field is added. */
#include "apps/maxwell/space.h"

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
  if (lit || across == KERF_SEAM ||
      maxwell_space_block(space, kerf_mesh_side_cell(mesh, across)) != block)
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

static int trace_width(const maxwell_space *space, kerf_index side) {
  const maxwell_block *block =
      maxwell_space_block(space, kerf_mesh_side_cell(space->problem.mesh, side));
  return block->element->face_sizes[kerf_mesh_side_face(space->problem.mesh, side)] *
         block->layout->components / 3 * 2;
}

/* Where the side sends from: the components that are 1, or -1, in each edge. A zero stands in for
 * one that it lacks. */
static void list_trace(const maxwell_space *space, kerf_index side, int sign, double *offsets) {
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

/* Where the side receives, counted from `start`. */
static void list_ghost(const maxwell_space *space, kerf_index side, int64_t start,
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
  double offsets[MAXWELL_GHOST_LIMIT];
  list_ghost(space, side, 0, offsets);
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

static int seam_width(const void *context, kerf_index seam) {
  const maxwell_space *space = context;
  return trace_width(space, space->seams.sides.items[seam].side);
}

static void seam_offsets(const void *context, kerf_index seam, double *plus, double *minus,
                         double *ghost) {
  const maxwell_space *space = context;
  const kerf_index side = space->seams.sides.items[seam].side;
  list_trace(space, side, 1, plus);
  list_trace(space, side, -1, minus);
  list_ghost(space, side, space->first_seam, ghost);
}

static kerf_status make_bridge(maxwell_space *space, kerf_pool *scratch, kerf_error *error) {
  const kerf_seams *sides = &space->bridges.sides;
  int64_t count = 0;
  for (kerf_index i = 0; i < sides->count; i++)
    count += trace_width(space, sides->items[i].side);
  if (count == 0)
    return KERF_OK;
  double *offsets = NULL;
  KERF_TAKE(scratch, offsets, 3 * count, error);
  for (int64_t i = 0, at = 0; i < sides->count; at += trace_width(space, sides->items[i++].side)) {
    const kerf_index side = sides->items[i].side,
                     across = kerf_mesh_across(space->problem.mesh, side);
    /* Beyond an outer face the field is zero: any entry less itself. */
    list_trace(space, across < 0 ? side : across, 1, offsets + at);
    list_trace(space, across < 0 ? side : across, across < 0 ? 1 : -1, offsets + count + at);
    list_ghost(space, side, 0, offsets + 2 * count + at);
  }
  kerf_array *arrays[] = {&space->bridge.plus, &space->bridge.minus, &space->bridge.ghosts};
  for (int i = 0; i < KERF_COUNT(arrays); i++)
    KERF_TRY(kerf_array_of(space->context->device, KERF_I64, offsets + i * count, count, arrays[i],
                           error));
  return kerf_array_create(space->context->device, space->real, count, &space->bridge.buffer,
                           error);
}

kerf_status maxwell_space_connect(maxwell_space *space, kerf_exchange exchange,
                                  kerf_staging staging, kerf_error *error) {
  const kerf_halo_shape shape = {.seams = &space->seams.sides,
                                 .width = MAXWELL_GHOST_LIMIT,
                                 .scalar = space->real,
                                 .exchange = exchange,
                                 .staging = staging,
                                 .offsets = seam_offsets,
                                 .context = space,
                                 .width_of = seam_width};
  KERF_TRY(kerf_halo_create(space->context, &shape, &space->halo, error));
  kerf_pool scratch = {0};
  const kerf_status status = make_bridge(space, &scratch, error);
  kerf_pool_release(&scratch);
  return status;
}

kerf_status maxwell_space_send(const maxwell_space *space, kerf_graph *graph, kerf_array part,
                               kerf_error *error) {
  const kerf_halo *bridge = &space->bridge;
  const kerf_binding bindings[] = {{"u", part},
                                   {"plus", bridge->plus},
                                   {"minus", bridge->minus},
                                   {"out", bridge->buffer},
                                   {"values", bridge->buffer},
                                   {"offsets", bridge->ghosts},
                                   {0}};
  if (bridge->buffer.count > 0) {
    KERF_TRY(kerf_graph_add(space->context, graph, "pack", bindings, bridge->buffer.count, error));
    KERF_TRY(
        kerf_graph_add(space->context, graph, "unpack", bindings, bridge->buffer.count, error));
  }
  return kerf_halo_begin(space->context, graph, &space->halo, part, error);
}

kerf_status maxwell_space_receive(const maxwell_space *space, kerf_graph *graph, kerf_array part,
                                  kerf_error *error) {
  const kerf_array ghosts =
      kerf_array_part(part, space->first_seam, part.count - space->first_seam);
  return kerf_halo_finish(space->context, graph, &space->halo, ghosts, error);
}

kerf_status maxwell_space_exchange(const maxwell_space *space, kerf_graph *graph, kerf_array vector,
                                   int field, kerf_error *error) {
  const kerf_array part = maxwell_space_part(space, vector, field);
  KERF_TRY(maxwell_space_send(space, graph, part, error));
  return maxwell_space_receive(space, graph, part, error);
}
