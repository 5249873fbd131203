#include "runtime/import/degree.h"

#include "runtime/import/check.h"
#include "runtime/mesh/basis.h"
#include "runtime/mesh/straight.h"
#include "runtime/mesh/vector.h"

#include <float.h>

/* In lengths of a cell's longest edge: how far a node may be off a straight cell, which forgives
 * coordinates that were rounded; and off a quadratic one, which must not cost a fine mesh its
 * accuracy. */
static const double STRAIGHT = 1e-5, QUADRATIC = 1e-10;

/* How far its nodes are off its faces, or 0 if it is straight. */
static double bulge(const mesh_model *model, const model_element *cell) {
  const element_kind *kind = cell->kind;
  double corners[KERF_CORNER_LIMIT][3], reference[3], farthest = 0;
  if (kind->order == 1)
    return 0;
  const double longest = element_corners(model, cell, corners);
  for (int n = shapes[kind->shape].corner_count; n < kind->node_count; n++) {
    kind_reference(kind, n, reference);
    farthest = fmax(farthest, kerf_bulge(shapes[kind->shape].cell, corners, reference,
                                         model->nodes[cell->nodes[n]]));
  }
  return farthest > STRAIGHT * longest ? farthest : 0;
}

/* Offsets from a node that has a share keep both that node and a constant coordinate exact. */
static kerf_status sample_cell(const mesh_model *model, const model_element *cell, int degree,
                               double (*nodes)[3], kerf_error *error) {
  const int count = cell->kind->node_count;
  const double *weights = NULL;
  KERF_TRY(kind_lattice_weights(cell->kind, degree, &weights, error));
  for (int n = 0; n < kerf_lattice_size(shapes[cell->kind->shape].cell, degree); n++) {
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
    const int count = kerf_basis(shapes[cell->kind->shape].cell, 2,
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

kerf_status find_degree(const mesh_model *model, int *degree, kerf_error *error) {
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
    if (cell->kind->order <= *degree)
      continue;
    KERF_TRY(sample_cell(model, cell, 2, nodes, error));
    *degree = is_quadratic(model, cell, nodes) ? 2 : 3;
  }
  return KERF_OK;
}

kerf_status sample_cells(const mesh_model *model, kerf_mesh *mesh, kerf_error *error) {
  const int size = kerf_lattice_size(mesh->shape, mesh->degree);
  for (kerf_index c = 0; c < mesh->cell_count; c++) {
    double(*nodes)[3] = kerf_mesh_nodes(mesh, c);
    KERF_TRY(sample_cell(model, &model->elements[model->dimension][c], mesh->degree, nodes, error));
    for (int n = 0; n < size && model->dimension == 2; n++)
      nodes[n][2] = mesh->vertices[0][2];
  }
  return KERF_OK;
}
