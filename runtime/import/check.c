#include "runtime/import/check.h"
#include "runtime/mesh/assemble.h"
#include "runtime/mesh/vector.h"

#include <float.h>

/* In lengths of a cell's longest edge: the height at which it is flat, and how far a node may be
 * off a straight cell, which forgives coordinates that were rounded. */
static const double FLAT = 1e-9, STRAIGHT = 1e-5;

void element_centre(const mesh_model *model, const model_element *element, double centre[3]) {
  const int count = shapes[element->kind->shape].corner_count;
  for (int d = 0; d < 3; d++) {
    centre[d] = 0;
    for (int i = 0; i < count; i++)
      centre[d] += model->nodes[element->nodes[i]][d] / count;
  }
}

static kerf_status check_shapes(const mesh_model *model, kerf_error *error) {
  const model_element *cells = model->elements[model->dimension], *first = NULL;
  kerf_index counts[SHAPE_COUNT] = {0};
  for (kerf_index c = 0; c < model->counts[model->dimension]; c++) {
    counts[cells[c].kind->shape]++;
    first = first || cells[c].kind->shape == SHAPE_TET ? first : &cells[c];
  }
  if (!first)
    return KERF_OK;
  kerf_text found = {0};
  double at[3];
  element_centre(model, first, at);
  for (int s = 0; s < SHAPE_COUNT; s++)
    if (s != SHAPE_TET && counts[s] > 0)
      kerf_text_print(&found, "%s%d %s (%s)", found.length ? " and " : "", counts[s],
                      shapes[s].plural, shapes[s].name);
  if (model->dimension < 2)
    kerf_error_set(error,
                   "it has only %s, and no volume cells; define a volume, in units that make it "
                   "not much smaller than 1, and mesh it with gmsh -3",
                   kerf_text_string(&found));
  else if (model->dimension == 2)
    kerf_error_set(error,
                   "it has %s and no volume cells, and 2D meshes are not supported yet; for a 3D "
                   "model, put its volumes in a Physical Volume and mesh it with gmsh -3",
                   kerf_text_string(&found));
  else
    kerf_error_set(error,
                   "it has %s, such as " CELL_AT ", and these are not supported yet; mesh it with "
                   "tetrahedra alone (no Recombine in Gmsh)",
                   kerf_text_string(&found), first->tag, at[0], at[1], at[2]);
  kerf_text_release(&found);
  return KERF_BAD_INPUT;
}

typedef struct {
  const double *corners[4];
  double normals[4][3]; /* of each face, twice as long as its area */
  double longest_edge, determinant;
} tetrahedron;

static tetrahedron measure_cell(const mesh_model *model, const model_element *cell) {
  tetrahedron shape = {0};
  double longest = 0, edges[3][3];
  for (int i = 0; i < 4; i++) {
    shape.corners[i] = model->nodes[cell->nodes[i]];
    for (int j = 0; j < i; j++) {
      const double square = vector_distance_squared(shape.corners[i], shape.corners[j]);
      longest = square > longest ? square : longest;
    }
  }
  for (int f = 0; f < 4; f++) {
    const int *face = kerf_face_corners[f];
    vector_subtract(shape.corners[face[1]], shape.corners[face[0]], edges[0]);
    vector_subtract(shape.corners[face[2]], shape.corners[face[0]], edges[1]);
    vector_cross(edges[0], edges[1], shape.normals[f]);
  }
  vector_subtract(shape.corners[3], shape.corners[0], edges[2]);
  shape.determinant = vector_dot(shape.normals[3], edges[2]);
  shape.longest_edge = sqrt(longest);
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

/* How far the nodes are from the planes of the faces that they belong to. A node that has only
 * slid along its edge or face leaves the cell straight. */
static double bulge(const mesh_model *model, const model_element *cell, const tetrahedron *shape) {
  double farthest = 0, offset[3];
  for (int n = 4; n < cell->kind->node_count; n++) {
    const double *r = &cell->kind->references[3 * n];
    const double barycentric[4] = {1 - r[0] - r[1] - r[2], r[0], r[1], r[2]};
    for (int f = 0; f < 4; f++) {
      if (fabs(barycentric[f]) > 1e-9)
        continue;
      vector_subtract(model->nodes[cell->nodes[n]], shape->corners[kerf_face_corners[f][0]],
                      offset);
      farthest = fmax(farthest, fabs(vector_dot(offset, shape->normals[f])) /
                                    vector_length(shape->normals[f]));
    }
  }
  return farthest;
}

static kerf_status check_cell(const mesh_model *model, const model_element *cell,
                              kerf_error *error) {
  const tetrahedron shape = measure_cell(model, cell);
  const bool flat = is_flat(&shape);
  const double distance = flat ? 0 : bulge(model, cell, &shape);
  double at[3];
  if (!flat && distance <= STRAIGHT * shape.longest_edge)
    return KERF_OK;
  element_centre(model, cell, at);
  if (flat)
    return KERF_REFUSE(error,
                       CELL_AT " is degenerate: its volume is %g, with edges up to %g long; mesh "
                               "again with Mesh.Optimize, and remove any sliver of geometry there",
                       cell->tag, at[0], at[1], at[2], fabs(shape.determinant) / 6,
                       shape.longest_edge);
  return KERF_REFUSE(error,
                     CELL_AT " is curved (order %d, with a node %.3g off its face), and curved "
                             "cells are not supported yet; mesh it at first order (gmsh -order 1)",
                     cell->tag, at[0], at[1], at[2], cell->kind->order, distance);
}

kerf_status check_cells(const mesh_model *model, kerf_error *error) {
  KERF_TRY(check_shapes(model, error));
  for (kerf_index c = 0; c < model->counts[3]; c++)
    KERF_TRY(check_cell(model, &model->elements[3][c], error));
  return KERF_OK;
}

static int count_folds(const kerf_mesh *mesh, kerf_index cell, kerf_index *neighbour) {
  int count = 0;
  for (int f = 0; f < 4; f++)
    if (mesh->across[cell][f] != KERF_NO_SIDE && kerf_mesh_is_folded(mesh, 4 * cell + f)) {
      *neighbour = mesh->across[cell][f] / 4;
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

/* Marks all that faces connect to start. queue has room for every cell. */
static void flood(const kerf_mesh *mesh, kerf_index start, bool *reached, kerf_index *queue) {
  kerf_index count = 0;
  queue[count++] = start;
  reached[start] = true;
  while (count > 0) {
    const kerf_index *across = mesh->across[queue[--count]];
    for (int f = 0; f < 4; f++)
      if (across[f] != KERF_NO_SIDE && !reached[across[f] / 4]) {
        reached[across[f] / 4] = true;
        queue[count++] = across[f] / 4;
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
             "it is in %d pieces that share no face, one of them with " CELL_AT
             "; no field passes between them",
             pieces, mesh->cell_tags[last], at[0], at[1], at[2]);
  }
  return KERF_OK;
}
