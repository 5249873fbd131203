#include "runtime/import/degree.h"

#include "runtime/import/check.h"
#include "runtime/mesh/basis.h"
#include "runtime/mesh/straight.h"
#include "runtime/mesh/vector.h"

#include <float.h>

/* In lengths of a cell's longest edge: how far a node may be off a quadratic cell, which must not
 * cost a fine mesh its accuracy. */
static const double QUADRATIC = 1e-10;

/* How far its nodes are off its faces, or 0 if it is straight. */
static double bulge(const mesh_model *model, const model_element *cell) {
  const element_kind *kind = cell->kind;
  double corners[KERF_CORNER_LIMIT][3], reference[3], farthest = 0;
  if (kind->order == 1)
    return 0;
  const double longest = element_corners(model, cell, corners);
  for (int n = shapes[kind->shape].corner_count; n < kind->node_count; n++) {
    kind_reference(kind, n, reference);
    farthest = fmax(farthest,
                    kerf_bulge(kind_shape(kind), corners, reference, model->nodes[cell->nodes[n]]));
  }
  return farthest > STRAIGHT * longest ? farthest : 0;
}

/* Offsets from a node that has a share keep both that node and a constant coordinate exact. */
static kerf_status sample_cell(import_job *job, const mesh_model *model, const model_element *cell,
                               int degree, double (*nodes)[3]) {
  const int count = cell->kind->node_count;
  const double *weights = NULL;
  KERF_TRY(kind_lattice_weights(cell->kind, degree, &job->pool, &weights, job->error));
  for (int n = 0; n < kerf_lattice_size(kind_shape(cell->kind), degree); n++) {
    const double *row = weights + n * count;
    int first = 0;
    while (row[first] == 0)
      first++;
    const double *origin = model->nodes[cell->nodes[first]];
    double offset[3] = {0};
    for (int m = first + 1; m < count; m++)
      for (int d = 0; d < 3 && row[m] != 0; d++)
        offset[d] += row[m] * (model->nodes[cell->nodes[m]][d] - origin[d]);
    for (int d = 0; d < 3; d++)
      nodes[n][d] = origin[d] + offset[d];
  }
  return KERF_OK;
}

/* Whether the map through the cell's lattice of degree 2 passes through all its nodes. */
static bool is_quadratic(const mesh_model *model, const model_element *cell, double (*nodes)[3]) {
  double corners[KERF_CORNER_LIMIT][3], values[KERF_MAP_NODE_LIMIT], r[3];
  const double longest = element_corners(model, cell, corners);
  const double allowed = QUADRATIC * longest + 64 * DBL_EPSILON * vector_length(corners[0]);
  for (int m = 0; m < cell->kind->node_count; m++) {
    double miss[3] = {0};
    kind_reference(cell->kind, m, r);
    const int count = kerf_basis(kind_shape(cell->kind), 2,
                                 (double[]){2 * r[0], 2 * r[1], 2 * r[2]}, values, NULL);
    for (int n = 0; n < count; n++)
      for (int d = 0; d < 3; d++)
        miss[d] += values[n] * (nodes[n][d] - model->nodes[cell->nodes[m]][d]);
    if (vector_length(miss) > allowed)
      return false;
  }
  return true;
}

static kerf_status refuse_order(const mesh_model *model, const model_element *cell,
                                kerf_error *error) {
  double at[3];
  element_centre(model, cell, at);
  return KERF_REFUSE(error,
                     CELL_AT " has order %d in a curved mesh, and the highest is %d; mesh it with "
                             "gmsh -order %d",
                     cell->tag, at[0], at[1], at[2], cell->kind->order, KERF_DEGREE_LIMIT,
                     KERF_DEGREE_LIMIT);
}

kerf_status find_degree(import_job *job, const mesh_model *model, int *degree) {
  kerf_error *error = job->error;
  const model_element *cells = model->elements[model->dimension];
  const model_element *end = cells + model->counts[model->dimension], *curved = cells;
  while (curved < end && bulge(model, curved) == 0)
    curved++;
  *degree = curved < end ? 2 : 1;
  if (*degree > 1 && curved->kind->order > KERF_DEGREE_LIMIT)
    return refuse_order(model, curved, error);
  for (const model_element *cell = cells; *degree > 1 && cell < end; cell++) {
    double nodes[KERF_MAP_NODE_LIMIT][3] = {{0}};
    if (cell->kind->order > KERF_DEGREE_LIMIT)
      return refuse_order(model, cell, error);
    if (cell->kind->order <= *degree || bulge(model, cell) == 0)
      continue;
    KERF_TRY(sample_cell(job, model, cell, 2, nodes));
    *degree = is_quadratic(model, cell, nodes) ? 2 : 3;
  }
  return KERF_OK;
}

kerf_status sample_cells(import_job *job, const mesh_model *model, kerf_mesh *mesh,
                         cell_source *sources) {
  for (kerf_index c = 0; c < mesh->cell_count; c++) {
    model_element cell = model->elements[model->dimension][c];
    const kerf_shape shape = kind_shape(cell.kind);
    const int order = cell.kind->order;
    double(*nodes)[3] = kerf_mesh_nodes(mesh, c);
    sources[c] = (cell_source){.order = (uint8_t)order,
                               .complete = cell.kind->node_count == kerf_lattice_size(shape, order),
                               .straight = bulge(model, &cell) == 0};
    if (sources[c].straight)
      KERF_TRY(kind_of_cell(shape, 1, &job->pool, &cell.kind, job->error));
    KERF_TRY(sample_cell(job, model, &cell, mesh->degree, nodes));
    for (int n = 0; model->dimension == 2 && n < kerf_lattice_size(shape, mesh->degree); n++)
      nodes[n][2] = mesh->vertices[0][2];
  }
  return KERF_OK;
}
