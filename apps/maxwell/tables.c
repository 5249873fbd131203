/* What the kernels read of each cell and of each kind of cell, on its way to the device. */
#include "apps/maxwell/metrics.h"

#include "runtime/mesh/vector.h"

#include <float.h>
#include <string.h>

/* A slot that is being filled, for the cells of a block at places from `begin` to `end`. */
typedef struct {
  const maxwell_space *space;
  const maxwell_block *block;
  kerf_index begin, end;
  int part;
  double step;
  kerf_index origin; /* the place of the array's first cell */
  kerf_array mirror;
} filling;

typedef void cell_filler(const filling *job, kerf_index cell);

static void put(const filling *job, kerf_index cell, int node, int first, int count,
                const double *values) {
  const kerf_layout *layout = job->mirror.layout;
  const int64_t start =
      kerf_layout_offset(layout, maxwell_space_place_of(job->space, cell) - job->origin, node, 0);
  for (int i = 0; i < count; i++)
    kerf_array_set(&job->mirror, start + layout->component_offsets[first + i], values[i]);
}

/* Returns the entries that it takes. */
static int put_symmetric(const filling *job, kerf_index cell, int node, int first, double G[3][3]) {
  const int count = job->space->flat ? 4 : 6;
  put(job, cell, node, first, count,
      (const double[]){G[0][0], G[1][1], G[2][2], G[0][1], G[0][2], G[1][2]});
  return count;
}

/* Of a straight cell at its centre, and of a curved one at a point of its own. */
static maxwell_geometry geometry_for(const filling *job, kerf_index cell,
                                     const double reference[3]) {
  const maxwell_space *space = job->space;
  return maxwell_space_is_curved(space, cell)
             ? maxwell_geometry_at(space->problem.mesh, cell, reference, space->length)
             : maxwell_geometry_amid(space->problem.mesh, cell, KERF_WHOLE_CELL, space->length);
}

static void fill_metric(const filling *job, kerf_index cell) {
  static const double identity[3][3] = {{1}, {0, 1}, {0, 0, 1}};
  const kerf_shape shape = job->block->element->shape;
  const maxwell_geometry geometry = geometry_for(job, cell, NULL);
  double G[3][3], scales[KERF_FACE_LIMIT] = {0};
  maxwell_metric(&geometry, identity, G);
  for (int face = 0; face < kerf_shapes[shape].face_count; face++)
    scales[face] =
        geometry.determinant / maxwell_facet_of(&geometry, maxwell_frame(shape, face)).area;
  put(job, cell, 0, put_symmetric(job, cell, 0, 0, G), kerf_shapes[shape].face_count, scales);
}

static void fill_face_metric(const filling *job, kerf_index cell) {
  const kerf_element *element = job->block->element;
  for (int face = 0; face < kerf_shapes[element->shape].face_count; face++) {
    double metrics[KERF_FACE_NODE_LIMIT][3];
    maxwell_face_metrics(job->space, kerf_mesh_face_stride(job->space->problem.mesh) * cell + face,
                         metrics);
    for (int j = 0; j < element->face_sizes[face]; j++)
      put(job, cell, face * element->face_node_count + j, 0, job->mirror.layout->components,
          metrics[j]);
  }
}

/* In 2D one tensor has the plane's part of one field's, and the z part of the other's. */
static void fill_media(const filling *job, kerf_index cell) {
  const maxwell_space *space = job->space;
  const int in_plane = space->problem.in_plane;
  maxwell_response response = maxwell_response_of(space, cell, job->step);
  if (space->flat)
    response.inverses[in_plane][2][2] = response.inverses[1 - in_plane][2][2];
  for (int q = 0; q < job->mirror.layout->nodes; q++) {
    const maxwell_geometry geometry = geometry_for(job, cell, job->block->element->points[q]);
    for (int first = 0, field = space->flat ? in_plane : job->part;
         first < job->mirror.layout->components; field++) {
      double G[3][3];
      maxwell_metric(&geometry, response.inverses[field], G);
      first += put_symmetric(job, cell, q, first, G);
    }
  }
}

/* J' loss J^-T, for the components of E; and for those of H, the identity. */
static void fill_losses(const filling *job, kerf_index cell) {
  const maxwell_space *space = job->space;
  const maxwell_response response = maxwell_response_of(space, cell, job->step);
  for (int node = 0; node < job->mirror.layout->nodes; node++) {
    const maxwell_geometry g = geometry_for(job, cell, job->block->element->nodes[node]);
    double entries[9];
    for (int entry = 0; entry < 9; entry++) {
      const int i = entry / 3, j = entry % 3;
      const double image[3] = {vector_dot(response.loss[0], g.duals[j]),
                               vector_dot(response.loss[1], g.duals[j]),
                               vector_dot(response.loss[2], g.duals[j])};
      entries[entry] = job->part == MAXWELL_E && maxwell_space_holds(space, i)
                           ? vector_dot(g.columns[i], image)
                           : i == j;
    }
    put(job, cell, node, 0, 9, entries);
  }
}

static void fill_profile(const filling *job, kerf_index cell) {
  const maxwell_space *space = job->space;
  for (int node = 0; node < job->mirror.layout->nodes; node++) {
    double point[3], rates[4];
    kerf_mesh_position(space->problem.mesh, cell, job->block->element->nodes[node], point);
    maxwell_layer_rates(&space->problem.layer, point, rates);
    for (int i = 0; i < KERF_COUNT(rates); i++)
      rates[i] *= space->length;
    put(job, cell, node, 0, KERF_COUNT(rates), rates);
  }
}

static void fill_jacobian(const filling *job, kerf_index cell) {
  for (int node = 0; node < job->mirror.layout->nodes; node++) {
    const maxwell_geometry geometry = geometry_for(job, cell, job->block->element->nodes[node]);
    for (int i = 0; i < 3; i++)
      put(job, cell, node, 3 * i, 3, geometry.columns[i]);
  }
}

static void fill_links(const filling *job, kerf_index cell) {
  const int faces = job->mirror.layout->components;
  double links[KERF_FACE_LIMIT];
  for (int face = 0; face < faces; face++)
    links[face] = (double)maxwell_space_link(
        job->space, kerf_mesh_face_stride(job->space->problem.mesh) * cell + face);
  put(job, cell, 0, 0, faces, links);
}

static void fill_kind(const filling *job, kerf_index cell) {
  put(job, cell, 0, 0, 1, &(double){job->space->kinds.of_cell[cell]});
}

/* Leaves the array as it is unless the batch has cells, and one of its kernels that slot. */
static kerf_status upload(filling job, const maxwell_batch *batch, const char *name,
                          cell_filler *fill, kerf_array *array, kerf_error *error) {
  const kerf_slot *slot = batch->begin < batch->end ? kerf_kernel_slot(batch->kernel, name) : NULL;
  slot = slot || !batch->second || batch->begin == batch->end
             ? slot
             : kerf_kernel_slot(batch->second, name);
  if (!slot)
    return KERF_OK;
  const maxwell_space *space = job.space;
  kerf_pool scratch = {0};
  KERF_TRY(kerf_array_for_slot(space->context->device, slot, job.end - job.origin, array, error));
  if (!fill)
    return KERF_OK;
  KERF_TRY(kerf_array_mirror(&scratch, *array, &job.mirror, error));
#pragma omp parallel for schedule(static, 256)
  for (kerf_index cell = 0; cell < space->problem.mesh->cell_count; cell++) {
    const kerf_index place = maxwell_space_place_of(space, cell);
    if (maxwell_space_block(space, cell) == job.block && place >= job.begin && place < job.end)
      fill(&job, cell);
  }
  const kerf_status status = kerf_array_upload(space->context->device, *array, job.mirror, error);
  kerf_pool_release(&scratch);
  return status;
}

/* Kernels that have no losses take one metric for both fields. */
static kerf_status upload_tensors(const maxwell_space *space, const maxwell_block *block,
                                  int geometry, double step, maxwell_tensors tensors[2],
                                  kerf_error *error) {
  const maxwell_batch *batch = &block->batches[geometry];
  for (int part = 0; part < space->parts; part++) {
    const filling job = {space, block, batch->begin, batch->end, part, .step = step};
    KERF_TRY(upload(job, batch, "losses", fill_losses, &tensors[part].losses, error));
    if (part > 0 && !tensors[part].losses.memory)
      tensors[part].media = tensors[0].media;
    else
      KERF_TRY(upload(job, batch, "media", fill_media, &tensors[part].media, error));
  }
  return KERF_OK;
}

static kerf_status fill_range(const maxwell_space *space, const maxwell_block *block,
                              maxwell_range *range, kerf_error *error) {
  const filling job = {space, block, range->begin, range->end, .origin = range->begin};
  const maxwell_batch alone = {range->kernel, range->second, range->begin, .end = range->end};
  KERF_TRY(upload(job, &alone, "profile", fill_profile, &range->profile, error));
  return upload(job, &alone, "jacobian", fill_jacobian, &range->jacobian, error);
}

static kerf_status fill_block(const maxwell_space *space, maxwell_block *block, kerf_error *error) {
  const maxwell_batch *last = &block->batches[MAXWELL_STRAIGHT];
  last = last->begin < last->end ? last : &block->batches[MAXWELL_CURVED];
  const filling whole = {space, block, .end = last->end};
  KERF_TRY(upload(whole, last, "links", fill_links, &block->links, error));
  KERF_TRY(upload(whole, last, "kinds", fill_kind, &block->kinds, error));
  for (int geometry = 0; geometry < MAXWELL_GEOMETRIES; geometry++) {
    maxwell_batch *batch = &block->batches[geometry];
    const filling job = {space, block, batch->begin, .end = batch->end};
    KERF_TRY(upload(job, batch, "metric", fill_metric, &batch->metric, error));
    KERF_TRY(upload(job, batch, "face_metric", fill_face_metric, &batch->metric, error));
    KERF_TRY(upload(job, batch, "curls", NULL, &batch->curls, error));
    KERF_TRY(upload_tensors(space, block, geometry, 0, batch->tensors, error));
    for (maxwell_range *range = batch->ranges; range < batch->ranges + MAXWELL_MEMORIES; range++)
      KERF_TRY(fill_range(space, block, range, error));
  }
  return KERF_OK;
}

/* The product of the metric's trace and its inverse's bounds its condition number. */
static double condition_of(const maxwell_space *space, kerf_index cell) {
  const maxwell_geometry g =
      maxwell_geometry_amid(space->problem.mesh, cell, KERF_WHOLE_CELL, space->length);
  double columns = 0, duals = 0;
  for (int i = 0; i < kerf_mesh_dimension(space->problem.mesh); i++) {
    columns += vector_dot(g.columns[i], g.columns[i]);
    duals += vector_dot(g.duals[i], g.duals[i]);
  }
  return columns * duals;
}

/* The rounded metric must stay positive definite, or the scheme is no longer stable. */
static kerf_status check_shapes(const maxwell_space *space, kerf_error *error) {
  const kerf_mesh *mesh = space->problem.mesh;
  const bool single = space->real == KERF_F32;
  kerf_index first = mesh->cell_count;
#pragma omp parallel for schedule(static) reduction(min : first)
  for (kerf_index cell = 0; cell < mesh->cell_count; cell++)
    if (cell < first && !(condition_of(space, cell) * (single ? FLT_EPSILON : DBL_EPSILON) < 0.25))
      first = cell;
  if (first == mesh->cell_count)
    return KERF_OK;
  double centre[3];
  maxwell_cell_centre(mesh, first, centre);
  return KERF_REFUSE(error,
                     "%s: cell %lld at (%g, %g, %g) is about %.0f times longer than it is thick, "
                     "too thin for this precision; improve the mesh there%s",
                     mesh->name, (long long)mesh->cell_tags[first], centre[0], centre[1], centre[2],
                     sqrt(condition_of(space, first)),
                     single ? ", or use precision = \"f64\"" : "");
}

kerf_status maxwell_space_fill(maxwell_space *space, kerf_error *error) {
  KERF_TRY(check_shapes(space, error));
  for (maxwell_block *block = space->blocks; block < space->blocks + KERF_SHAPE_COUNT; block++)
    KERF_TRY(fill_block(space, block, error));
  return KERF_OK;
}

static double *append_update(double *values, const maxwell_update *update, int faces) {
  memcpy(values, (const double[]){update->scale, update->decay, update->capacity},
         sizeof(double[3]));
  memcpy(values + 3, update->weights, faces * sizeof *values);
  memcpy(values + 3 + faces, update->penalties, faces * sizeof *values);
  return values + 3 + 2 * faces;
}

/* A row holds the updates of the fields that a part holds, in their order there. */
static kerf_status upload_rows(const maxwell_space *space, maxwell_update (*rows)[2], int faces,
                               int field, kerf_pool *scratch, kerf_array *array,
                               kerf_error *error) {
  static const maxwell_update idle = {0};
  const int updates = 2 / space->parts, first = space->flat ? space->problem.in_plane : field % 2;
  double *values = NULL;
  KERF_TAKE(scratch, values, (int64_t)space->kinds.count * updates * (3 + 2 * faces), error);
  double *end = values;
  for (int32_t kind = 0; kind < space->kinds.count; kind++)
    for (int i = 0; i < updates; i++) {
      const int own = (first + i) % 2;
      end = append_update(end, field == own || field == MAXWELL_BOTH ? &rows[kind][own] : &idle,
                          faces);
    }
  return kerf_array_of(space->context->device, space->real, values, end - values, array, error);
}

static kerf_status fill_table(const maxwell_space *space, maxwell_update (*rows)[2], double step,
                              kerf_pool *scratch, maxwell_table *table, kerf_error *error) {
  const int first = space->flat || space->parts == 2 ? MAXWELL_E : MAXWELL_BOTH,
            last = space->parts == 2 ? MAXWELL_H : MAXWELL_BOTH;
  for (kerf_shape shape = 0; shape < KERF_SHAPE_COUNT; shape++) {
    const maxwell_block *block = &space->blocks[shape];
    for (int field = first; block->element && field <= last; field++)
      KERF_TRY(upload_rows(space, rows, kerf_shapes[shape].face_count, field, scratch,
                           &table->of[shape].rows[field], error));
    for (int geometry = 0; geometry < MAXWELL_GEOMETRIES; geometry++) {
      maxwell_tensors *tensors = table->of[shape].tensors[geometry];
      memcpy(tensors, block->batches[geometry].tensors, sizeof block->batches[geometry].tensors);
      if (step > 0 && tensors->losses.memory)
        KERF_TRY(upload_tensors(space, block, geometry, step, tensors, error));
    }
  }
  return KERF_OK;
}

kerf_status maxwell_space_table(const maxwell_space *space, maxwell_adjustment *adjust, double step,
                                maxwell_table *table, kerf_error *error) {
  kerf_pool scratch = {0};
  maxwell_update(*rows)[2] = NULL;
  *table = (maxwell_table){0};
  KERF_TAKE(&scratch, rows, space->kinds.count, error);
  memcpy(rows, space->kinds.rows, space->kinds.count * sizeof *rows);
  for (int32_t kind = 0; adjust && kind < space->kinds.count; kind++)
    adjust(rows[kind], step);
  const kerf_status status = fill_table(space, rows, step, &scratch, table, error);
  kerf_pool_release(&scratch);
  return status;
}
