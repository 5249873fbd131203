#include "runtime/operator/batch.h"

#include "runtime/mesh/vector.h"

enum { MAP_DEGREE_LIMIT = 3, FACE_NODE_LIMIT = 81 };

/* The cells of a term, or its faces. */
typedef struct {
  const kerf_operator_spec *spec;
  bool on_faces;
  int map_nodes[KERF_FACE_LIMIT][FACE_NODE_LIMIT];
} term;

/* The cell's nodes on each face, mirrored where that makes the face's axes turn about its outward
 * normal. */
static void list_face_nodes(kerf_shape shape, int order,
                            int nodes[KERF_FACE_LIMIT][FACE_NODE_LIMIT]) {
  const kerf_shape_facts *facts = &kerf_shapes[shape];
  for (int face = 0; face < facts->face_count; face++) {
    int point[3];
    double edges[3][3] = {[2] = {0, 0, 1}}, outward[3];
    for (int i = 0; i < facts->dimension; i++) {
      kerf_lattice_point(shape, 1, facts->face_corners[face][i], point);
      for (int d = 0; d < 3; d++)
        edges[i][d] = point[d] - (i > 0 ? edges[0][d] : 0);
    }
    for (int d = 0; d < 3; d++)
      outward[d] = edges[0][d] - 0.25;
    const bool mirrored = vector_triple(edges[1], edges[2], outward) < 0;
    for (int node = 0; node < kerf_lattice_size(facts->face, order); node++) {
      kerf_lattice_point(facts->face, order, node, point);
      const int image[3] = {facts->dimension == 2 ? order - point[0] : point[1], point[0]};
      nodes[face][node] = kerf_lattice_face_node(
          shape, order, face, mirrored ? kerf_lattice_node(facts->face, order, image) : node);
    }
  }
}

static kerf_index cell_of(const term *own, kerf_index item, int *face) {
  const int count = kerf_shapes[own->spec->numbering->shape].face_count;
  *face = own->on_faces ? own->spec->sides[item] % count : -1;
  return own->on_faces ? own->spec->sides[item] / count : item;
}

static void position_of(const void *context, kerf_index item, int node, double *values) {
  const term *own = context;
  int face = 0;
  const kerf_index cell = cell_of(own, item, &face);
  own->spec->position(own->spec->context, cell, face < 0 ? node : own->map_nodes[face][node],
                      values);
}

static void properties_of(const void *context, kerf_index item, int node, double *values) {
  const term *own = context;
  const kerf_index cell = cell_of(own, item, &node);
  own->spec->properties(own->spec->context, cell, node, values);
}

static kerf_status find_companion(const kerf_operator *op, const kerf_batch *batch,
                                  const char *suffix, const kerf_kernel **kernel,
                                  kerf_error *error) {
  return kerf_batch_find(op->context, batch->kernel->name, suffix, batch->kernel->order,
                         op->space.transport.scalar, kernel, error);
}

static kerf_status create_term(kerf_operator *op, term *own, const kerf_kernel *kernel,
                               const kerf_numbering *numbering, kerf_batch *batch,
                               kerf_error *error) {
  KERF_TRY(kerf_batch_create(op->context, kernel, numbering, numbering, batch, error));
  if (!kerf_kernel_slot(kernel, "coordinates"))
    KERF_TRY(find_companion(op, batch, "_factors", &kernel, error));
  const kerf_slot *coordinates = kerf_kernel_slot(kernel, "coordinates");
  const kerf_slot *properties = kerf_kernel_slot(kernel, "properties");
  if (coordinates->layout->components != kerf_shapes[own->spec->numbering->shape].dimension)
    return KERF_REFUSE(error, "the kernel %s is not for %s", kernel->name,
                       kerf_shapes[numbering->shape].plural);
  if (properties && !own->spec->properties)
    return KERF_REFUSE(error, "the kernel %s has properties, and none are given", kernel->name);
  for (int degree = 1; own->on_faces && degree <= MAP_DEGREE_LIMIT; degree++)
    if (kerf_lattice_size(numbering->shape, degree) == coordinates->layout->nodes)
      list_face_nodes(own->spec->numbering->shape, degree, own->map_nodes);
  KERF_TRY(kerf_batch_upload(op->context, batch, coordinates, position_of, own, &batch->coordinates,
                             error));
  return properties ? kerf_batch_upload(op->context, batch, properties, properties_of, own,
                                        &batch->properties, error)
                    : KERF_OK;
}

static kerf_status create_faces(kerf_operator *op, const kerf_operator_spec *spec,
                                kerf_error *error) {
  const kerf_numbering *cells = spec->numbering;
  const kerf_shape_facts *facts = &kerf_shapes[cells->shape];
  const kerf_kernel *kernel = NULL;
  term own = {.spec = spec, .on_faces = true};
  kerf_numbering faces = {.order = cells->order,
                          .cell_nodes = kerf_lattice_size(facts->face, cells->order),
                          .cell_count = spec->side_count,
                          .node_count = cells->node_count,
                          .surface_count = cells->surface_count,
                          .shape = facts->face};
  int nodes[KERF_FACE_LIMIT][FACE_NODE_LIMIT];
  KERF_TRY(find_companion(op, &op->cells, "_boundary", &kernel, error));
  KERF_TAKE(&op->context->pool, faces.indices, (size_t)faces.cell_count * faces.cell_nodes, error);
  list_face_nodes(cells->shape, cells->order, nodes);
  for (int64_t i = 0; i < spec->side_count; i++) {
    int face = 0;
    const int64_t cell = cell_of(&own, (kerf_index)i, &face);
    if (spec->sides[i] < 0 || cell >= cells->cell_count)
      return KERF_REFUSE(error, "there is no side %d among %d cells", spec->sides[i],
                         cells->cell_count);
    for (int node = 0; node < faces.cell_nodes; node++)
      faces.indices[i * faces.cell_nodes + node] =
          cells->indices[cell * cells->cell_nodes + nodes[face][node]];
  }
  return create_term(op, &own, kernel, &faces, &op->faces, error);
}

kerf_status kerf_operator_create(kerf_context *context, const kerf_operator_spec *spec,
                                 kerf_operator *made, kerf_error *error) {
  const kerf_kernel *kernel = NULL;
  KERF_TRY(kerf_batch_find(context, spec->name, "", spec->numbering->order,
                           spec->single ? KERF_F32 : KERF_F64, &kernel, error));
  const kerf_slot *u = kerf_kernel_slot(kernel, "u");
  if (!u || !kerf_kernel_slot(kernel, "out") || kerf_kernel_slot(kernel, "targets"))
    return KERF_REFUSE(error, "the kernel %s is no operator on continuous elements", spec->name);
  if (kernel->parameter_count != spec->parameter_count)
    return KERF_REFUSE(error, "the kernel %s takes %d parameters, and %d are given", spec->name,
                       kernel->parameter_count, spec->parameter_count);
  *made = (kerf_operator){context, kernel, kernel->components,
                          .size = (int64_t)spec->numbering->node_count * kernel->components};
  KERF_TRY(kerf_space_create(context, spec->numbering, kernel->components,
                             (kerf_transport){u->scalar, spec->exchange, spec->staging},
                             &made->space, error));
  KERF_TRY(create_term(made, &(term){.spec = spec}, kernel, spec->numbering, &made->cells, error));
  if (spec->side_count > 0)
    KERF_TRY(create_faces(made, spec, error));
  return kerf_array_of(context->device, u->scalar, spec->parameters, spec->parameter_count,
                       &made->parameters, error);
}

kerf_status kerf_operator_vector(const kerf_operator *op, kerf_array *vector, kerf_error *error) {
  return kerf_space_vector(&op->space, NULL, vector, error);
}

static kerf_status check_vector(const kerf_operator *op, const kerf_kernel *kernel,
                                const char *slot, kerf_array vector, kerf_error *error) {
  if (!kerf_kernel_slot(kernel, slot) || vector.count == op->size)
    return KERF_OK;
  return KERF_FAIL(error, "%s: %s has %lld entries, and needs %lld", kernel->name, slot,
                   (long long)vector.count, (long long)op->size);
}

/* Finds the kernel of a visit, if its batch has one. No suffix means that of the derivative. */
static kerf_status prepare(const kerf_operator *op, const char *suffix, kerf_visit *visit,
                           kerf_error *error) {
  if (!visit->batch->kernel)
    return KERF_OK;
  KERF_TRY(suffix ? find_companion(op, visit->batch, suffix, &visit->kernel, error)
                  : kerf_batch_derivative(op, visit->batch, &visit->kernel, error));
  KERF_TRY(check_vector(op, visit->kernel, "u", visit->u, error));
  return check_vector(op, visit->kernel, "out", visit->out, error);
}

static kerf_status record(const kerf_operator *op, kerf_graph *graph, const char *suffix,
                          kerf_array u, kerf_array out, kerf_error *error) {
  kerf_visit cells = {&op->cells, NULL, u, out, op->parameters}, faces = cells;
  faces.batch = &op->faces;
  KERF_TRY(prepare(op, suffix, &cells, error));
  KERF_TRY(prepare(op, suffix, &faces, error));
  return kerf_visit_all(&op->space, graph, &cells, &faces, error);
}

kerf_status kerf_operator_linearize(kerf_operator *op, kerf_graph *graph, kerf_array u,
                                    kerf_error *error) {
  kerf_batch *const batches[] = {&op->cells, &op->faces};
  for (int i = 0; i < KERF_COUNT(batches) && batches[i]->kernel; i++) {
    kerf_batch *batch = batches[i];
    kerf_visit visit = {.batch = batch, .u = u, .parameters = op->parameters};
    KERF_TRY(prepare(op, "_factors", &visit, error));
    if (!batch->factors.memory)
      KERF_TRY(kerf_array_for_slot(op->context->device, kerf_kernel_slot(visit.kernel, "factors"),
                                   batch->numbering.cell_count, &batch->factors, error));
    KERF_TRY(kerf_visit_record(op->context, graph, &visit, 0, batch->coloring.count, error));
  }
  return KERF_OK;
}

kerf_status kerf_operator_jacobian(const kerf_operator *op, kerf_graph *graph, kerf_array u,
                                   kerf_array out, kerf_error *error) {
  return record(op, graph, "_jacobian", u, out, error);
}

kerf_status kerf_operator_diagonal(const kerf_operator *op, kerf_graph *graph, kerf_array out,
                                   kerf_error *error) {
  return record(op, graph, "_diagonal", (kerf_array){0}, out, error);
}

kerf_status kerf_operator_apply(const kerf_operator *op, kerf_graph *graph, kerf_array u,
                                kerf_array out, kerf_error *error) {
  return record(op, graph, "", u, out, error);
}

static kerf_status record_derivative(const void *op, kerf_graph *graph, kerf_array u,
                                     kerf_array out, kerf_error *error) {
  return record(op, graph, NULL, u, out, error);
}

kerf_linear kerf_operator_linear(const kerf_operator *op) {
  return (kerf_linear){record_derivative, op, .ownership = op->space.ownership};
}
