/* Integrals over a monitor's surface, on its curved faces. */
#include "apps/maxwell/geometry.h"
#include "apps/maxwell/results/spectra.h"
#include "generator/element/matrix.h"
#include "runtime/mesh/vector.h"

static void first_corner(kerf_shape shape, int face, int corner[3]) {
  kerf_lattice_point(shape, 1, kerf_shapes[shape].face_corners[face][0], corner);
}

/* A point of a face, as multiples of its two edges. */
static void locate_on_face(kerf_shape shape, int face, const double reference[3], double at[2]) {
  const kerf_face_frame *frame = maxwell_frame(shape, face);
  double a[3], b[3], offset[3], normal[3];
  int corner[3];
  first_corner(shape, face, corner);
  for (int d = 0; d < 3; d++) {
    a[d] = frame->edges[0][d];
    b[d] = frame->edges[1][d];
    offset[d] = reference[d] - corner[d];
  }
  vector_cross(a, b, normal);
  at[0] = vector_triple(offset, b, normal) / vector_dot(normal, normal);
  at[1] = vector_triple(a, offset, normal) / vector_dot(normal, normal);
}

/* Products of Chebyshev polynomials that span a face's space. */
static void list_modes(kerf_shape face, int order, const double at[2], long double *modes) {
  long double powers[2][KERF_ORDER_LIMIT + 1];
  for (int axis = 0; axis < 2; axis++) {
    long double *T = powers[axis];
    T[0] = 1;
    T[1] = 2.0L * at[axis] - 1;
    for (int n = 2; n <= order; n++)
      T[n] = 2 * T[1] * T[n - 1] - T[n - 2];
  }
  for (int mode = 0; mode < kerf_lattice_size(face, order); mode++) {
    int degrees[3] = {0};
    kerf_lattice_point(face, order, mode, degrees);
    modes[mode] = powers[0][degrees[0]] * powers[1][degrees[1]];
  }
}

/* Every face of a shape has its nodes in the same places. */
static kerf_status make_rule(maxwell_cover *cover, kerf_pool *pool, const kerf_element *element,
                             int face, kerf_error *error) {
  const kerf_shape shape = kerf_face_shape(element->shape, face);
  const int n = cover->of[shape].node_count = element->face_sizes[face];
  kerf_quadrature *rule = &cover->of[shape].rule;
  long double *at_nodes = NULL, *factors = NULL, *inverse = NULL, modes[KERF_FACE_NODE_LIMIT] = {0};
  KERF_TRY(kerf_quadrature_compact(pool, shape, element->order + 1, rule, error));
  KERF_TAKE(pool, cover->of[shape].basis, rule->count * n, error);
  KERF_TAKE(pool, at_nodes, n * n, error);
  KERF_TAKE(pool, factors, n * n, error);
  KERF_TAKE(pool, inverse, n * n, error);
  for (int j = 0; j < n; j++) {
    double at[2];
    locate_on_face(element->shape, face, element->nodes[kerf_element_face(element, face, 0)[j]],
                   at);
    list_modes(shape, element->order, at, at_nodes + j * n);
  }
  kerf_matrix_invert(n, at_nodes, factors, inverse);
  for (int p = 0; p < rule->count; p++) {
    list_modes(shape, element->order, rule->points[p], modes);
    for (int j = 0; j < n; j++) {
      long double sum = 0;
      for (int mode = 0; mode < n; mode++)
        sum += modes[mode] * inverse[j * n + mode];
      cover->of[shape].basis[p * n + j] = (double)sum;
    }
  }
  return KERF_OK;
}

static maxwell_point make_point(const kerf_mesh *mesh, kerf_index side, const double at[2],
                                double weight) {
  const kerf_index cell = kerf_mesh_side_cell(mesh, side);
  const kerf_shape shape = kerf_mesh_shape(mesh, cell);
  const kerf_face_frame *frame = maxwell_frame(shape, kerf_mesh_side_face(mesh, side));
  double reference[3];
  int corner[3];
  first_corner(shape, kerf_mesh_side_face(mesh, side), corner);
  for (int d = 0; d < 3; d++)
    reference[d] = corner[d] + at[0] * frame->edges[0][d] + at[1] * frame->edges[1][d];
  const maxwell_geometry geometry = maxwell_geometry_at(mesh, cell, reference, 1);
  const maxwell_facet facet = maxwell_facet_of(&geometry, frame);
  maxwell_point point;
  kerf_mesh_position(mesh, cell, reference, point.position);
  vector_cross(facet.edges[1], facet.normal, point.duals[0]);
  vector_cross(facet.normal, facet.edges[0], point.duals[1]);
  weight *= facet.area * pow(mesh->unit, kerf_mesh_dimension(mesh) - 1);
  for (int x = 0; x < 3; x++) {
    point.position[x] *= x < kerf_mesh_dimension(mesh) ? mesh->unit : 0;
    point.area[x] = weight * facet.normal[x];
    point.duals[0][x] *= frame->turn / facet.area;
    point.duals[1][x] *= frame->turn / facet.area;
  }
  return point;
}

kerf_status maxwell_cover_create(maxwell_phasors *phasors, maxwell_cover *cover,
                                 kerf_error *error) {
  const kerf_mesh *mesh = phasors->model->mesh;
  const maxwell_surface *surface = &phasors->model->surfaces[phasors->monitor];
  *cover = (maxwell_cover){.phasors = phasors, .surface = surface};
  KERF_TAKE(&phasors->scratch, cover->starts, surface->count + 1, error);
  for (kerf_index i = 0; i < surface->count; i++) {
    const kerf_index side = surface->sides[i];
    const kerf_shape shape = kerf_mesh_shape(mesh, kerf_mesh_side_cell(mesh, side));
    if (!cover->of[kerf_mesh_side_shape(mesh, side)].basis)
      KERF_TRY(make_rule(cover, &phasors->scratch, phasors->results->elements->of[shape],
                         kerf_mesh_side_face(mesh, side), error));
    cover->starts[i + 1] =
        cover->starts[i] + cover->of[kerf_mesh_side_shape(mesh, side)].rule.count;
  }
  KERF_TAKE(&phasors->scratch, cover->points, cover->starts[surface->count], error);
#pragma omp parallel for if (surface->count > 64)
  for (kerf_index i = 0; i < surface->count; i++) {
    const kerf_quadrature *rule = &cover->of[kerf_mesh_side_shape(mesh, surface->sides[i])].rule;
    for (int p = 0; p < rule->count; p++)
      cover->points[cover->starts[i] + p] = make_point(mesh, surface->sides[i], rule->points[p],
                                                       surface->signs[i] * rule->weights[p]);
  }
  return KERF_OK;
}

static void interpolate(const maxwell_point *point, int count, const double *basis,
                        double complex (*nodal)[6], double complex field[6]) {
  for (int first = 0; first < 6; first += 3) {
    double complex a = 0, b = 0;
    for (int j = 0; j < count; j++) {
      a += basis[j] * nodal[j][first];
      b += basis[j] * nodal[j][first + 1];
    }
    for (int x = 0; x < 3; x++)
      field[first + x] = a * point->duals[0][x] + b * point->duals[1][x];
  }
}

/* Its phase is zero at the origin. */
static void incident_at(const maxwell_model *model, const double position[3], double frequency,
                        double complex field[6]) {
  const maxwell_incidence *wave = &model->incidence;
  const maxwell_source *source = &model->spec->sources[wave->source];
  const double complex value =
      source->amplitude *
      maxwell_phase(frequency, vector_dot(source->direction, position) / wave->speed);
  double across[3];
  vector_cross(source->direction, source->polarization, across);
  for (int x = 0; x < 3; x++) {
    field[x] = value * source->polarization[x];
    field[3 + x] = value * (across[x] / wave->impedance);
  }
}

static double power_of(const double complex field[6], const double area[3]) {
  double E[2][3], H[2][3];
  for (int x = 0; x < 3; x++) {
    E[0][x] = creal(field[x]);
    E[1][x] = cimag(field[x]);
    H[0][x] = creal(field[3 + x]);
    H[1][x] = cimag(field[3 + x]);
  }
  return (vector_triple(area, E[0], H[0]) + vector_triple(area, E[1], H[1])) / 2;
}

/* A cell holds one of the total and the scattered field, and the incident wave gives the other. In
 * another medium there is no such wave, so there the two differ by its power alone. */
maxwell_powers maxwell_cover_side(const maxwell_cover *cover, kerf_index side, int frequency,
                                  double complex (*scattered)[6]) {
  const maxwell_model *model = cover->phasors->model;
  const kerf_index cell = kerf_mesh_side_cell(model->mesh, cover->surface->sides[side]);
  const kerf_shape shape = kerf_mesh_side_shape(model->mesh, cover->surface->sides[side]);
  const int nodes = cover->of[shape].node_count;
  const bool lit = model->incidence.source >= 0, total = lit && model->incidence.total[cell];
  const bool carries = lit && maxwell_carries_wave(model, model->materials[cell]);
  const double sign = total ? -1 : 1;
  double complex nodal[KERF_FACE_NODE_LIMIT][6];
  maxwell_powers sums = {0};
  maxwell_phasors_read(cover->phasors, side, frequency, nodal);
  for (int p = 0; p < cover->of[shape].rule.count; p++) {
    const maxwell_point *point = &cover->points[cover->starts[side] + p];
    double complex held[6], other[6], incident[6] = {0};
    interpolate(point, nodes, cover->of[shape].basis + p * nodes, nodal, held);
    if (lit)
      incident_at(model, point->position, cover->phasors->spec->frequencies[frequency], incident);
    for (int c = 0; c < 6; c++) {
      other[c] = held[c] + sign * incident[c];
      scattered[p][c] = total ? other[c] : held[c];
    }
    const double own = power_of(held, point->area), wave = power_of(incident, point->area);
    const double implied = carries ? power_of(other, point->area) : own + sign * wave;
    sums.total += total ? own : implied;
    sums.scattered += total ? implied : own;
    sums.incident += wave;
  }
  return sums;
}

maxwell_powers maxwell_cover_powers(const maxwell_cover *cover, int frequency) {
  enum { SHARES = 64 }; /* added in their order, whatever the threads */
  const int64_t count = cover->surface->count;
  double shares[SHARES][3] = {{0}}, sums[3] = {0};
#pragma omp parallel for if (count > SHARES)
  for (int share = 0; share < SHARES; share++)
    for (int64_t i = count * share / SHARES; i < count * (share + 1) / SHARES; i++) {
      double complex unused[MAXWELL_FACE_POINT_LIMIT][6];
      const maxwell_powers powers = maxwell_cover_side(cover, (kerf_index)i, frequency, unused);
      shares[share][0] += powers.total;
      shares[share][1] += powers.scattered;
      shares[share][2] += powers.incident;
    }
  for (int i = 0; i < 3 * SHARES; i++)
    sums[i % 3] += shares[i / 3][i % 3];
  kerf_comm_sums(sums, 3);
  return (maxwell_powers){sums[0], sums[1], sums[2]};
}
