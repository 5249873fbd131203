#include "runtime/import/check.h"
#include "runtime/import/lattice.h"
#include "runtime/mesh/assemble.h"
#include "runtime/mesh/basis.h"
#include "runtime/mesh/vector.h"

#include <float.h>
#include <string.h>

/* The height at which a cell is flat, in lengths of its longest edge; and how far z may vary in a
 * 2D mesh, in lengths of its diagonal. */
static const double FLAT = 1e-9, LEVEL = 1e-9;

void element_centre(const mesh_model *model, const model_element *element, double centre[3]) {
  const int count = shapes[element->kind->shape].corner_count;
  for (int d = 0; d < 3; d++) {
    centre[d] = 0;
    for (int i = 0; i < count; i++)
      centre[d] += model->nodes[element->nodes[i]][d] / count;
  }
}

double element_corners(const mesh_model *model, const model_element *cell,
                       double corners[KERF_CORNER_LIMIT][3]) {
  const kerf_shape shape = kind_shape(cell->kind);
  double longest = 0;
  for (int i = 0; i < kerf_shapes[shape].corner_count; i++) {
    memcpy(corners[i], model->nodes[cell->nodes[kind_corner(cell->kind, i)]], sizeof *corners);
    for (int j = 0; j < i; j++) {
      const bool is_edge = kerf_shapes[shape].simplex || lattice_has_edge(shape, i, j);
      const double square = is_edge ? vector_distance_squared(corners[i], corners[j]) : 0;
      longest = square > longest ? square : longest;
    }
  }
  return sqrt(longest);
}

static kerf_status check_plane(const mesh_model *model, kerf_error *error) {
  const model_element *cells = model->elements[2], *top = cells;
  double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
  for (const model_element *cell = cells; cell < cells + model->counts[2]; cell++)
    for (int n = 0; n < cell->kind->node_count; n++) {
      top = model->nodes[cell->nodes[n]][2] > high[2] ? cell : top;
      vector_enclose(model->nodes[cell->nodes[n]], low, high);
    }
  const double diagonal = sqrt(vector_distance_squared(low, high));
  if (high[2] - low[2] <= LEVEL * diagonal + 4 * DBL_EPSILON * fabs(high[2]))
    return KERF_OK;
  double at[3];
  element_centre(model, top, at);
  return KERF_REFUSE(error,
                     "it has no volume cells, and its surface is not in a plane of constant z: it "
                     "rises from z = %.10g to %.10g, in " CELL_AT "; for a 3D model, put its "
                     "volumes in a Physical Volume and mesh it with gmsh -3, and draw a 2D one in "
                     "the xy plane",
                     low[2], high[2], top->tag, at[0], at[1], at[2]);
}

typedef struct {
  double corners[KERF_CORNER_LIMIT][3];
  double normals[4][3]; /* of each face, twice as long as its area */
  double longest_edge, determinant;
} tetrahedron;

/* Replaces a cell's corners by the simplex of its tangents at the centre. */
static void span_mean_edges(kerf_shape shape, double corners[KERF_CORNER_LIMIT][3]) {
  double means[3][3] = {{0}}, values[KERF_CORNER_LIMIT], gradients[KERF_CORNER_LIMIT][3];
  const int count = kerf_basis(shape, 1, kerf_shapes[shape].centre, values, gradients);
  for (int axis = 0; axis < 3; axis++)
    for (int i = 1; i < count; i++)
      for (int d = 0; d < 3; d++)
        means[axis][d] += gradients[i][axis] * (corners[i][d] - corners[0][d]);
  for (int axis = 0; axis < 3; axis++)
    for (int d = 0; d < 3; d++)
      corners[axis + 1][d] = corners[0][d] + means[axis][d];
}

/* A tetrahedron that is as flat as the cell. In 2D it has an apex one longest edge above. */
static tetrahedron measure_cell(const mesh_model *model, const model_element *cell) {
  tetrahedron shape = {0};
  double edges[3][3];
  shape.longest_edge = element_corners(model, cell, shape.corners);
  if (!kerf_shapes[kind_shape(cell->kind)].simplex)
    span_mean_edges(kind_shape(cell->kind), shape.corners);
  for (int d = 0; d < 3 && model->dimension == 2; d++)
    shape.corners[3][d] = shape.corners[0][d] + (d == 2 ? shape.longest_edge : 0);
  for (int f = 0; f < 4; f++) {
    const int *face = kerf_face_corners[f];
    vector_subtract(shape.corners[face[1]], shape.corners[face[0]], edges[0]);
    vector_subtract(shape.corners[face[2]], shape.corners[face[0]], edges[1]);
    vector_cross(edges[0], edges[1], shape.normals[f]);
  }
  vector_subtract(shape.corners[3], shape.corners[0], edges[2]);
  shape.determinant = vector_dot(shape.normals[3], edges[2]);
  return shape;
}

static bool is_flat(const tetrahedron *shape) {
  const double rounding = 4 * DBL_EPSILON * vector_length(shape->corners[0]);
  const double least_height = FLAT * shape->longest_edge + rounding;
  if (!(fabs(shape->determinant) > least_height * least_height * shape->longest_edge))
    return true; /* a needle, whose faces have no normals to speak of */
  for (int f = 0; f < 4; f++)
    if (!(fabs(shape->determinant) > least_height * vector_length(shape->normals[f])))
      return true;
  return false;
}

static bool repeats_a_corner(const model_element *cell) {
  for (int i = 0; i < shapes[cell->kind->shape].corner_count; i++)
    for (int j = 0; j < i; j++)
      if (cell->nodes[i] == cell->nodes[j])
        return true;
  return false;
}

static kerf_status check_cell(const mesh_model *model, const model_element *cell,
                              kerf_error *error) {
  const tetrahedron shape = measure_cell(model, cell);
  const bool flat = is_flat(&shape);
  double at[3];
  if (!flat && !repeats_a_corner(cell))
    return KERF_OK;
  element_centre(model, cell, at);
  if (!flat)
    return KERF_REFUSE(error,
                       CELL_AT " is degenerate: it has one node at two corners; mesh again, "
                               "without collapsed %s",
                       cell->tag, at[0], at[1], at[2], shapes[cell->kind->shape].plural);
  return KERF_REFUSE(error,
                     CELL_AT " is degenerate: its %s is %g, with edges up to %g long; mesh again "
                             "with Mesh.Optimize, and remove any sliver of geometry there",
                     cell->tag, at[0], at[1], at[2], model->dimension == 3 ? "volume" : "area",
                     kind_measure(cell->kind, model->nodes, cell->nodes), shape.longest_edge);
}

kerf_status check_cells(const mesh_model *model, kerf_error *error) {
  const model_element *cells = model->elements[model->dimension];
  if (model->dimension < 2)
    return KERF_REFUSE(error,
                       "it has only %d %s, and no cells; define a volume or a surface, in units "
                       "that make it not much smaller than 1, and mesh it with gmsh -3 or -2",
                       model->counts[model->dimension], shapes[cells->kind->shape].plural);
  if (model->dimension == 2)
    KERF_TRY(check_plane(model, error));
  for (kerf_index c = 0; c < model->counts[model->dimension]; c++)
    KERF_TRY(check_cell(model, &cells[c], error));
  return KERF_OK;
}

static int count_folds(const kerf_mesh *mesh, kerf_index cell, kerf_index *neighbour) {
  const int faces = kerf_mesh_face_stride(mesh);
  int count = 0;
  for (kerf_index side = faces * cell; side < faces * (cell + 1); side++)
    if (mesh->side_across[side] >= 0 && kerf_mesh_is_folded(mesh, side)) {
      *neighbour = mesh->side_across[side] / faces;
      count++;
    }
  return count;
}

/* A cell that is inside out is folded onto all its sound neighbours, so it has the most folds. */
kerf_status check_folds(const kerf_mesh *mesh, kerf_error *error) {
  kerf_index worst = 0, neighbour = 0;
  int most = 0;
  for (kerf_index c = 0; c < mesh->cell_count; c++) {
    const int count = count_folds(mesh, c, &neighbour);
    worst = count > most ? c : worst;
    most = count > most ? count : most;
  }
  if (most == 0)
    return KERF_OK;
  double at[3];
  count_folds(mesh, worst, &neighbour);
  kerf_mesh_cell_centre(mesh, worst, at);
  return KERF_REFUSE(error,
                     CELL_AT " is folded over its neighbour, cell %" PRId64 ", so they overlap; "
                             "mesh again, more finely there, and without moving nodes afterwards",
                     mesh->cell_tags[worst], at[0], at[1], at[2], mesh->cell_tags[neighbour]);
}

/* The triangle on three corners of a quadrilateral, or KERF_LOOKUP_NONE. */
static kerf_index find_half(const kerf_mesh *mesh, const kerf_lookup *faces,
                            const kerf_index corners[4]) {
  for (int i = 0; i < 4; i++) {
    const kerf_index key[3] = {corners[i], corners[(i + 1) % 4], corners[(i + 2) % 4]};
    const kerf_index side = kerf_lookup_find(faces, key);
    if (side != KERF_LOOKUP_NONE && kerf_mesh_side_shape(mesh, side) == KERF_TRI)
      return side;
  }
  return KERF_LOOKUP_NONE;
}

kerf_status check_quadrilaterals(const kerf_mesh *mesh, const kerf_lookup *faces,
                                 kerf_error *error) {
  for (kerf_index side = 0, corners[4]; side < kerf_mesh_side_count(mesh); side++) {
    if (mesh->side_across[side] != KERF_NO_SIDE || kerf_mesh_side_corners(mesh, side, corners) < 4)
      continue;
    const kerf_index half = find_half(mesh, faces, corners);
    if (half == KERF_LOOKUP_NONE)
      continue;
    double at[3];
    kerf_mesh_side_centre(mesh, side, at);
    return KERF_REFUSE(error,
                       "cells %" PRId64 " and %" PRId64 " meet at (%g, %g, %g) with a triangle "
                       "against a quadrilateral, so the mesh does not conform; put pyramids "
                       "between them, or mesh it with tetrahedra alone (no Recombine in Gmsh)",
                       mesh->cell_tags[kerf_mesh_side_cell(mesh, half)],
                       mesh->cell_tags[kerf_mesh_side_cell(mesh, side)], at[0], at[1], at[2]);
  }
  return KERF_OK;
}

/* Marks all that faces connect to start. queue has room for every cell. */
static void flood(const kerf_mesh *mesh, kerf_index start, bool *reached, kerf_index *queue) {
  const int faces = kerf_mesh_face_stride(mesh);
  kerf_index count = 0;
  queue[count++] = start;
  reached[start] = true;
  while (count > 0) {
    const kerf_index *across = mesh->side_across + faces * queue[--count];
    for (int f = 0; f < faces; f++) {
      const kerf_index beyond = kerf_mesh_side_cell(mesh, across[f]);
      if (across[f] >= 0 && !reached[beyond]) {
        reached[beyond] = true;
        queue[count++] = beyond;
      }
    }
  }
}

kerf_status note_pieces(import_job *job, const kerf_mesh *mesh) {
  bool *reached = NULL;
  kerf_index *queue = NULL, pieces = 0, last = 0;
  KERF_TAKE(&job->pool, reached, mesh->cell_count, job->error);
  KERF_TAKE(&job->pool, queue, mesh->cell_count, job->error);
  for (kerf_index c = 0; c < mesh->cell_count; c++)
    if (!reached[c]) {
      flood(mesh, c, reached, queue);
      pieces++;
      last = c;
    }
  if (pieces > 1) {
    double at[3];
    kerf_mesh_cell_centre(mesh, last, at);
    job_note(job,
             "it is in %d pieces that share no %s, one of them with " CELL_AT
             "; no field passes between them",
             pieces, side_noun(mesh), mesh->cell_tags[last], at[0], at[1], at[2]);
  }
  return KERF_OK;
}
