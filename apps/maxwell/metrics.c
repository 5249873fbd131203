#include "apps/maxwell/metrics.h"

#include "runtime/mesh/vector.h"

#include <stdlib.h>
#include <string.h>

/* LAPACK. The last argument is the length of Fortran's string. */
void dpotrf_(const char *triangle, const int *size, double *a, const int *lda, int *info,
             size_t length);

static void invert(const double a[3][3], double inverse[3][3]) {
  const double determinant = vector_triple(a[0], a[1], a[2]);
  for (int i = 0; i < 3; i++) { /* it is symmetric */
    vector_cross(a[(i + 1) % 3], a[(i + 2) % 3], inverse[i]);
    for (int j = 0; j < 3; j++)
      inverse[i][j] /= determinant;
  }
}

/* Leapfrog's conduction acts on the mean of E before and after, and so adds to the permittivity.
 * Without a step its kernels take the decay as a plain factor. */
maxwell_response maxwell_response_of(const maxwell_space *space, kerf_index cell, double step) {
  const maxwell_medium *medium = &space->problem.media[space->problem.materials[cell]];
  const maxwell_anisotropy *tensors = medium->tensors;
  maxwell_response response = {0};
  for (int i = 0; i < 3; i++)
    response.inverses[MAXWELL_E][i][i] = response.inverses[MAXWELL_H][i][i] = response.loss[i][i] =
        1;
  if (!tensors)
    return response;
  const double half = medium->sigma * space->length / medium->eps * step / 2;
  double eps[3][3];
  for (int i = 0; i < 9; i++)
    eps[i / 3][i % 3] =
        (tensors->eps[i / 3][i % 3] + half * tensors->sigma[i / 3][i % 3]) / (1 + half);
  invert(eps, response.inverses[MAXWELL_E]);
  invert(tensors->mu, response.inverses[MAXWELL_H]);
  const bool leapfrog = strncmp(space->kernel->name, "leapfrog", 8) == 0;
  for (int i = 0; (step > 0 || !leapfrog) && i < 9; i++)
    response.loss[i / 3][i % 3] =
        vector_dot(response.inverses[MAXWELL_E][i / 3], tensors->sigma[i % 3]);
  return response;
}

void maxwell_metric(const maxwell_geometry *geometry, const double A[3][3], double G[3][3]) {
  for (int j = 0; j < 3; j++) {
    const double *column = geometry->columns[j];
    const double image[3] = {vector_dot(A[0], column), vector_dot(A[1], column),
                             vector_dot(A[2], column)};
    for (int i = 0; i <= j; i++)
      G[i][j] = G[j][i] = vector_dot(geometry->columns[i], image) / geometry->determinant;
  }
}

static void apply_metrics(const maxwell_geometry *geometry, const maxwell_response *response,
                          int count, double (*values)[6]) {
  for (int field = MAXWELL_E; field <= MAXWELL_H; field++) {
    double G[3][3];
    maxwell_metric(geometry, response->inverses[field], G);
    for (int node = 0; node < count; node++) {
      double *vector = values[node] + 3 * field;
      const double curl[3] = {vector[0], vector[1], vector[2]};
      for (int i = 0; i < 3; i++)
        vector[i] = vector_dot(G[i], curl);
    }
  }
}

void maxwell_weigh(const maxwell_space *space, kerf_index cell, double step, double (*values)[6]) {
  const kerf_mesh *mesh = space->problem.mesh;
  const kerf_element *element = maxwell_element_of(&space->problem, cell);
  const maxwell_response response = maxwell_response_of(space, cell, step);
  const int n = element->node_count, points = element->point_count;
  if (!maxwell_space_is_curved(space, cell)) {
    const maxwell_geometry geometry =
        maxwell_geometry_amid(mesh, cell, KERF_WHOLE_CELL, space->length);
    apply_metrics(&geometry, &response, n, values);
    return;
  }
  double weighed[points][6];
  maxwell_combine(points, n, element->to_points, values, weighed);
  for (int q = 0; q < points; q++) {
    const maxwell_geometry geometry =
        maxwell_geometry_at(mesh, cell, element->points[q], space->length);
    apply_metrics(&geometry, &response, 1, weighed + q);
  }
  maxwell_combine(n, points, element->from_points, weighed, values);
}

static void metric_at(const maxwell_geometry *geometry, const kerf_face_frame *frame,
                      double metric[3]) {
  const maxwell_facet facet = maxwell_facet_of(geometry, frame);
  for (int i = 0; i < 3; i++)
    metric[i] = vector_dot(facet.edges[i / 2], facet.edges[(i + 1) / 2]) / facet.area;
}

/* A wall takes the power u' M g u, where M is the face's mass and g the metric at each node. That
 * is positive for every u if the symmetric part of M g has a Cholesky factor. */
static bool takes_energy(const kerf_element *element, int face, double (*metrics)[3]) {
  const int count = element->face_sizes[face], stride = element->face_node_count, size = 2 * count;
  const double *mass = element->face_mass + face * stride * stride;
  double matrix[size * size];
  for (int i = 0; i < size; i++)
    for (int j = 0; j < size; j++)
      matrix[i * size + j] = mass[i / 2 * stride + j / 2] *
                             (metrics[i / 2][i % 2 + j % 2] + metrics[j / 2][i % 2 + j % 2]);
  int info = 0;
#pragma omp critical(maxwell_lapack)
  dpotrf_("L", &size, matrix, &size, &info, 1);
  return info == 0;
}

/* Halves the variation, and keeps the determinant at 1. */
static void flatten(int count, const double centre[3], double (*metrics)[3]) {
  for (double(*g)[3] = metrics; g < metrics + count; g++) {
    const double sum[3] = {(*g)[0] + centre[0], (*g)[1] + centre[1], (*g)[2] + centre[2]};
    for (int i = 0; i < 3; i++)
      (*g)[i] = sum[i] / sqrt(sum[0] * sum[2] - sum[1] * sum[1]);
  }
}

double maxwell_face_metrics(const maxwell_space *space, kerf_index side, double (*metrics)[3]) {
  const kerf_mesh *mesh = space->problem.mesh;
  const kerf_index cell = kerf_mesh_side_cell(mesh, side);
  const kerf_element *element = maxwell_element_of(&space->problem, cell);
  const int face = kerf_mesh_side_face(mesh, side), count = element->face_sizes[face];
  const kerf_face_frame *frame = maxwell_frame(element->shape, face);
  const bool curved = maxwell_space_is_curved(space, cell),
             follows = curved && maxwell_side_takes_energy(&space->problem, side);
  maxwell_geometry geometry =
      maxwell_geometry_amid(mesh, cell, curved ? face : KERF_WHOLE_CELL, space->length);
  double centre[3], share = 1;
  metric_at(&geometry, frame, centre);
  for (int j = 0; j < count; j++) {
    memcpy(metrics[j], centre, sizeof centre);
    if (follows) {
      geometry = maxwell_geometry_on_face(mesh, element, side, j, space->length);
      metric_at(&geometry, frame, metrics[j]);
    }
  }
  while (follows && share > 0 && !takes_energy(element, face, metrics)) {
    flatten(count, centre, metrics);
    share /= 2;
  }
  return share;
}
