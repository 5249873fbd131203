/* The cells of a term, or its faces: their nodes, places and properties. */
#include "runtime/operator/batch.h"

#include "runtime/mesh/assemble.h"
#include "runtime/mesh/vector.h"

/* The cell's nodes on each face, mirrored where that makes the face's axes turn about its outward
 * normal. */
static void list_face_nodes(kerf_shape shape, int order,
                            int nodes[KERF_FACE_LIMIT][KERF_CELL_NODE_LIMIT]) {
  const kerf_shape_facts *facts = &kerf_shapes[shape];
  for (int face = 0; face < facts->face_count; face++) {
    const bool mirrored = !kerf_face_turns_outward(shape, face);
    int point[3];
    for (int node = 0; node < kerf_lattice_size(facts->face, order); node++) {
      kerf_lattice_point(facts->face, order, node, point);
      const int image[3] = {facts->dimension == 2 ? order - point[0] : point[1], point[0]};
      nodes[face][node] = kerf_lattice_face_node(
          shape, order, face, mirrored ? kerf_lattice_node(facts->face, order, image) : node);
    }
  }
}

/* A corner of the face and its edges, the last of which leaves it. They are a proper turn of the
 * cell's own. */
static void find_turn(kerf_shape shape, int face, double origin[3], double edges[3][3]) {
  const kerf_shape_facts *facts = &kerf_shapes[shape];
  const int last = facts->dimension - 1;
  for (int swap = 0; swap == 0 || vector_triple(edges[0], edges[1], edges[2]) < 0; swap++) {
    int corners[4] = {0}, point[3];
    for (int i = 0; i <= last; i++)
      corners[i] = facts->face_corners[face][swap && i >= last - 1 ? 2 * last - 1 - i : i];
    corners[last + 1] = facts->simplex ? face : corners[0] ^ 1 << face / 2;
    edges[2][0] = edges[2][1] = 0;
    edges[2][2] = 1;
    for (int i = 0; i <= last + 1; i++) {
      kerf_lattice_point(shape, 1, corners[i], point);
      for (int d = 0; d < 3; d++)
        *(i == 0 ? &origin[d] : &edges[i - 1][d]) = point[d] - (i == 0 ? 0 : origin[d]);
    }
  }
}

static void list_turned_nodes(kerf_shape shape, int order,
                              int nodes[KERF_FACE_LIMIT][KERF_CELL_NODE_LIMIT]) {
  for (int face = 0; face < kerf_shapes[shape].face_count; face++) {
    double origin[3] = {0}, edges[3][3] = {{0}};
    find_turn(shape, face, origin, edges);
    for (int node = 0; node < kerf_lattice_size(shape, order); node++) {
      int point[3], image[3];
      kerf_lattice_point(shape, order, node, point);
      for (int d = 0; d < 3; d++)
        image[d] = (int)(order * origin[d] + point[0] * edges[0][d] + point[1] * edges[1][d] +
                         point[2] * edges[2][d]);
      nodes[face][node] = kerf_lattice_node(shape, order, image);
    }
  }
}

static kerf_index member_at(const kerf_members *members, kerf_index item) {
  return members->items ? members->items[item] : item;
}

static kerf_index cell_of(const kerf_members *members, kerf_index item, int *face) {
  const int count = kerf_shapes[members->spec->numbering->shape].face_count;
  const kerf_index member = member_at(members, item);
  *face = members->on_faces ? member % count : -1;
  return members->on_faces ? member / count : member;
}

kerf_status kerf_members_number(kerf_pool *pool, const kerf_members *members,
                                kerf_numbering *numbering, kerf_error *error) {
  const kerf_numbering *cells = members->spec->numbering;
  const kerf_shape shape =
      members->on_faces && !members->deep ? kerf_shapes[cells->shape].face : cells->shape;
  int nodes[KERF_FACE_LIMIT][KERF_CELL_NODE_LIMIT] = {{0}};
  if (!members->items && !members->on_faces && members->count == cells->cell_count) {
    *numbering = *cells;
    return KERF_OK;
  }
  *numbering = (kerf_numbering){.order = cells->order,
                                .cell_nodes = kerf_lattice_size(shape, cells->order),
                                .cell_count = members->count,
                                .node_count = cells->node_count,
                                .surface_count = cells->surface_count,
                                .shape = shape};
  KERF_TAKE(pool, numbering->indices, (size_t)members->count * numbering->cell_nodes, error);
  (members->deep ? list_turned_nodes : list_face_nodes)(cells->shape, cells->order, nodes);
  for (int64_t i = 0; i < members->count; i++) {
    int face = 0;
    const int64_t cell = cell_of(members, (kerf_index)i, &face);
    const kerf_index member = member_at(members, (kerf_index)i);
    if (member < 0 || cell >= cells->cell_count)
      return KERF_REFUSE(error, "there is no %s %d among %d cells",
                         members->on_faces ? "side" : "cell", member, cells->cell_count);
    for (int node = 0; node < numbering->cell_nodes; node++)
      numbering->indices[i * numbering->cell_nodes + node] =
          cells->indices[cell * cells->cell_nodes + (face < 0 ? node : nodes[face][node])];
  }
  return KERF_OK;
}

typedef struct {
  const kerf_members *members;
  int map_nodes[KERF_FACE_LIMIT][KERF_CELL_NODE_LIMIT];
} mapping;

static void position_of(const void *context, kerf_index item, int node, double *values) {
  const mapping *map = context;
  const kerf_operator_spec *spec = map->members->spec;
  int face = 0;
  const kerf_index cell = cell_of(map->members, item, &face);
  spec->position(spec->context, cell, face < 0 ? node : map->map_nodes[face][node], values);
}

static void properties_of(const void *context, kerf_index item, int node, double *values) {
  const kerf_members *members = context;
  const kerf_index cell = cell_of(members, item, &node);
  members->spec->properties(members->spec->context, cell, node, values);
}

kerf_status kerf_members_batch(kerf_context *context, const kerf_members *members,
                               const kerf_kernel *kernel, const kerf_numbering *numbering,
                               kerf_batch *batch, kerf_error *error) {
  const kerf_shape shape = members->spec->numbering->shape;
  mapping map = {.members = members};
  KERF_TRY(kerf_batch_create(context, kernel, numbering, numbering, batch, error));
  if (!kerf_kernel_slot(kernel, "coordinates"))
    KERF_TRY(kerf_batch_find(context, kernel->name, "_factors", kernel->order,
                             kerf_kernel_slot(kernel, "out")->scalar, &kernel, error));
  const kerf_slot *coordinates = kerf_kernel_slot(kernel, "coordinates");
  const kerf_slot *properties = kerf_kernel_slot(kernel, "properties");
  if (coordinates->layout->components != kerf_shapes[shape].dimension)
    return KERF_REFUSE(error, "the kernel %s is not for %s", kernel->name,
                       kerf_shapes[numbering->shape].plural);
  if (properties && !members->spec->properties)
    return KERF_REFUSE(error, "the kernel %s has properties, and none are given", kernel->name);
  for (int degree = 1; members->on_faces && degree <= KERF_DEGREE_LIMIT; degree++)
    if (kerf_lattice_size(numbering->shape, degree) == coordinates->layout->nodes)
      (members->deep ? list_turned_nodes : list_face_nodes)(shape, degree, map.map_nodes);
  KERF_TRY(kerf_batch_upload(context, batch, coordinates, position_of, &map, &batch->coordinates,
                             error));
  if (kerf_kernel_slot(kernel, "history"))
    KERF_TRY(kerf_array_for_slot(context->device, kerf_kernel_slot(kernel, "history"),
                                 numbering->cell_count, &batch->history, error));
  if (kerf_kernel_slot(kernel, "places"))
    KERF_TRY(kerf_array_for_slot(context->device, kerf_kernel_slot(kernel, "places"),
                                 numbering->cell_count, &batch->places, error));
  return properties ? kerf_batch_upload(context, batch, properties, properties_of, members,
                                        &batch->properties, error)
                    : KERF_OK;
}

kerf_status kerf_members_reload(const kerf_context *context, const kerf_members *members,
                                const kerf_batch *batch, kerf_error *error) {
  if (batch->properties.memory && !members->spec->properties)
    return KERF_REFUSE(error, "the kernel %s has properties, and none are given",
                       batch->kernel->name);
  return batch->properties.memory
             ? kerf_batch_refill(context, batch, properties_of, members, batch->properties, error)
             : KERF_OK;
}
