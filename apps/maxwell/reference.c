/* The strong form of Hesthaven and Warburton's nodal discontinuous Galerkin method:
 *
 *   eps dE/dt =  curl H + lift(n x (H* - H)) - sigma E
 *   mu  dH/dt = -curl E - lift(n x (E* - E))
 *
 * A field is a polynomial in its products with the Jacobian's columns, so that on a curved cell its
 * curl is J times the reference curl of those, over det J. */
#include "apps/maxwell/reference.h"

#include "generator/element/edges.h"

#include <math.h>
#include <string.h>

enum { E = 0, H = 3 }; /* where each field starts among the six components */

static void cross(const double *a, const double *b, double *product) {
  for (int i = 0; i < 3; i++)
    product[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
}

static double length(const double *a) {
  return sqrt(a[0] * a[0] + a[1] * a[1] + a[2] * a[2]);
}

static double dot(const double *a, const double *b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* Three vectors, and the three that are dual to them. */
typedef struct {
  double axes[3][3], duals[3][3], volume;
} basis;

static void complete(basis *b) {
  for (int i = 0; i < 3; i++)
    cross(b->axes[(i + 1) % 3], b->axes[(i + 2) % 3], b->duals[i]);
  b->volume = dot(b->axes[0], b->duals[0]);
  for (int i = 0; i < 9; i++)
    b->duals[i / 3][i % 3] /= b->volume;
}

static basis basis_at(const maxwell_problem *problem, kerf_index cell, const double point[3]) {
  double centre[3];
  basis b;
  kerf_shape_centre(kerf_mesh_shape(problem->mesh, cell), KERF_WHOLE_CELL, centre);
  kerf_mesh_jacobian(problem->mesh, cell, kerf_mesh_is_affine(problem->mesh, cell) ? centre : point,
                     b.axes);
  complete(&b);
  return b;
}

/* The products of both fields with three vectors, and the fields as sums of three. Both are in
 * place. */
static void resolve(const double vectors[3][3], double field[6]) {
  const double old[6] = {field[0], field[1], field[2], field[3], field[4], field[5]};
  for (int c = 0; c < 6; c++)
    field[c] = dot(vectors[c % 3], old + c / 3 * 3);
}

static void compose(const double vectors[3][3], double factor, double field[6]) {
  const double old[6] = {field[0], field[1], field[2], field[3], field[4], field[5]};
  for (int c = 0; c < 6; c++) {
    const double *weights = old + c / 3 * 3;
    field[c] = factor * (weights[0] * vectors[0][c % 3] + weights[1] * vectors[1][c % 3] +
                         weights[2] * vectors[2][c % 3]);
  }
}

/* sum += row[count] times values[count][6]. */
static void add_row_product(int count, const double *row, double (*values)[6], double sum[6]) {
  for (int j = 0; j < count; j++)
    for (int c = 0; c < 6; c++)
      sum[c] += row[j] * values[j][c];
}

static void to_covariant(const maxwell_problem *problem, kerf_index cell, double (*values)[6]) {
  const kerf_element *element = maxwell_element_of(problem, cell);
  for (int node = 0; node < element->node_count; node++) {
    const basis b = basis_at(problem, cell, element->nodes[node]);
    resolve(b.axes, values[node]);
  }
}

static void add_curls(const maxwell_problem *problem, kerf_index cell, double (*values)[6],
                      double (*curls)[6]) {
  const kerf_element *element = maxwell_element_of(problem, cell);
  const int n = element->node_count;
  double covariant[KERF_NODE_LIMIT][6];
  memcpy(covariant, values, n * sizeof *values);
  to_covariant(problem, cell, covariant);
  for (int r = 0; r < kerf_mesh_dimension(problem->mesh); r++)
    for (int node = 0; node < n; node++) {
      const double axis[3] = {r == 0, r == 1, r == 2};
      double slope[6] = {0}, term[6];
      add_row_product(n, element->derivatives + (r * n + node) * n, covariant, slope);
      cross(axis, slope + E, term + E);
      cross(axis, slope + H, term + H);
      for (int c = 0; c < 6; c++)
        curls[node][c] += term[c];
    }
}

/* vector = tensor^-1 vector, for a symmetric one. */
static void divide(const double tensor[3][3], double vector[3]) {
  basis rows;
  memcpy(rows.axes, tensor, sizeof rows.axes);
  complete(&rows);
  const double old[3] = {vector[0], vector[1], vector[2]};
  for (int i = 0; i < 3; i++)
    vector[i] = dot(rows.duals[i], old);
}

/* From curls in the reference cell to Cartesian ones, divided by any tensors. */
static void unfold(const basis *b, const maxwell_anisotropy *tensors, double curl[6]) {
  compose(b->axes, 1 / b->volume, curl);
  if (tensors) {
    divide(tensors->eps, curl + E);
    divide(tensors->mu, curl + H);
  }
}

/* The same for a cell's nodes. A curved cell does it at the element's points, and projects the
 * result. */
static void to_space(const maxwell_problem *problem, kerf_index cell,
                     const maxwell_anisotropy *tensors, double (*curls)[6]) {
  const kerf_element *element = maxwell_element_of(problem, cell);
  const int n = element->node_count, points = element->point_count;
  const bool curved = !kerf_mesh_is_affine(problem->mesh, cell);
  double sampled[points][6];
  memset(sampled, 0, sizeof sampled);
  for (int q = 0; curved && q < points; q++) {
    const basis b = basis_at(problem, cell, element->points[q]);
    add_row_product(n, element->to_points + q * n, curls, sampled[q]);
    unfold(&b, tensors, sampled[q]);
    resolve(b.axes, sampled[q]);
  }
  for (int node = 0; node < n; node++) {
    const basis b = basis_at(problem, cell, element->nodes[node]);
    if (!curved) {
      unfold(&b, tensors, curls[node]);
      continue;
    }
    memset(curls[node], 0, sizeof *curls);
    add_row_product(points, element->from_points + node * points, sampled, curls[node]);
    compose(b.duals, 1, curls[node]);
  }
}

void maxwell_reference_curl(const maxwell_problem *problem, kerf_index cell, double (*values)[6],
                            double (*curls)[6]) {
  memset(curls, 0, maxwell_element_of(problem, cell)->node_count * sizeof *curls);
  add_curls(problem, cell, values, curls);
  to_space(problem, cell, NULL, curls);
}

static double impedance(const maxwell_problem *problem, kerf_index cell) {
  const maxwell_medium *medium = &problem->media[problem->materials[cell]];
  return sqrt(medium->mu / medium->eps);
}

/* A face's two edges and its outward unit normal, at a node. Only a wall that takes energy follows
 * a curved face, and any other face has those of its centre. */
static basis face_basis(const maxwell_problem *problem, kerf_index cell, int face, int j) {
  const kerf_element *element = maxwell_element_of(problem, cell);
  const kerf_face_frame frame = kerf_face_frame_of(element->shape, face, 0);
  const double *node = element->nodes[kerf_element_face(element, face, 0)[j]];
  const bool follows =
      maxwell_wall_takes_energy(problem->walls[kerf_mesh_face_stride(problem->mesh) * cell + face]);
  double point[3];
  kerf_shape_centre(element->shape, face, point);
  for (int d = 0; follows && d < 3; d++) /* a pyramid's apex has a Jacobian only as a limit */
    point[d] = node[d] + (element->shape == KERF_PYRAMID && node[2] == 1 ? 0x1p-24 : 0) *
                             (point[d] - node[d]);
  const basis space = basis_at(problem, cell, point);
  basis b = {0};
  for (int edge = 0; edge < 2; edge++)
    for (int i = 0; i < 3; i++)
      for (int x = 0; x < 3; x++)
        b.axes[edge][x] += frame.edges[edge][i] * space.axes[i][x];
  cross(b.axes[0], b.axes[1], b.axes[2]);
  const double area = length(b.axes[2]);
  for (int x = 0; x < 3; x++)
    b.axes[2][x] *= frame.turn / area;
  complete(&b);
  return b;
}

/* traces[j]: a cell's fields along the edges of a face under a twist, and a zero. */
static void read_traces(const maxwell_problem *problem, kerf_index side, int twist,
                        maxwell_reader *read, const void *context, double (*traces)[6]) {
  const kerf_index cell = kerf_mesh_side_cell(problem->mesh, side);
  const int face = kerf_mesh_side_face(problem->mesh, side);
  const kerf_element *element = maxwell_element_of(problem, cell);
  const kerf_face_frame frame = kerf_face_frame_of(element->shape, face, twist);
  double values[KERF_NODE_LIMIT][6], edges[3][3] = {{0}};
  for (int edge = 0; edge < 2; edge++)
    for (int i = 0; i < 3; i++)
      edges[edge][i] = frame.edges[edge][i];
  read(context, cell, values);
  to_covariant(problem, cell, values);
  for (int j = 0; j < element->face_sizes[face]; j++) {
    memcpy(traces[j], values[kerf_element_face(element, face, twist)[j]], sizeof *traces);
    resolve(edges, traces[j]);
  }
}

/* A conductor shows a mirror image, and beyond a wall that takes energy there is no field. */
static void mirror(maxwell_wall wall, const double inside[6], double outside[6]) {
  const double electric_sign = wall == MAXWELL_PEC ? -1 : wall == MAXWELL_PMC ? 1 : 0;
  for (int i = 0; i < 3; i++) {
    outside[E + i] = electric_sign * inside[E + i];
    outside[H + i] = -electric_sign * inside[H + i];
  }
}

/* With [u] the outer value less the inner, and Y = 1 / Z:
 *   n x (H* - H) = n x (Z+ [H] - n x [E]) / (Z- + Z+)
 *   n x (E* - E) = n x (Y+ [E] + n x [H]) / (Y- + Y+) */
static void upwind_flux(const double normal[3], double inner_impedance, double outer_impedance,
                        const double jump[6], double flux[6]) {
  double turned[6], twice_turned[6];
  for (int field = E; field <= H; field += 3) {
    cross(normal, jump + field, turned + field);
    cross(normal, turned + field, twice_turned + field);
  }
  for (int i = 0; i < 3; i++) {
    flux[E + i] = (outer_impedance * turned[H + i] - twice_turned[E + i]) /
                  (inner_impedance + outer_impedance);
    flux[H + i] = -inner_impedance * (turned[E + i] + outer_impedance * twice_turned[H + i]) /
                  (inner_impedance + outer_impedance);
  }
}

static void centered_flux(const double normal[3], const double jump[6], double flux[6]) {
  cross(normal, jump + H, flux + E);
  cross(jump + E, normal, flux + H);
  for (int c = 0; c < 6; c++)
    flux[c] /= 2;
}

static void flux_at_face(const maxwell_problem *problem, kerf_index cell, int face,
                         maxwell_reader *read, const void *context, double (*fluxes)[6]) {
  const kerf_mesh *mesh = problem->mesh;
  const kerf_index side = kerf_mesh_face_stride(mesh) * cell + face,
                   across = kerf_mesh_across(mesh, side);
  const maxwell_wall wall = problem->walls[side];
  double inside[KERF_FACE_NODE_LIMIT][6], outside[KERF_FACE_NODE_LIMIT][6];
  read_traces(problem, side, 0, read, context, inside);
  if (!wall)
    read_traces(problem, across, mesh->side_twists[side], read, context, outside);
  const double beyond = wall == MAXWELL_IMPEDANCE_WALL
                            ? problem->resistances[problem->conditions[side]]
                            : impedance(problem, wall ? cell : kerf_mesh_side_cell(mesh, across));
  for (int j = 0; j < maxwell_element_of(problem, cell)->face_sizes[face]; j++) {
    const basis b = face_basis(problem, cell, face, j);
    double jump[6];
    if (wall)
      mirror(wall, inside[j], outside[j]);
    for (int c = 0; c < 6; c++)
      jump[c] = outside[j][c] - inside[j][c];
    compose(b.duals, 1, jump);
    if (problem->centered && !maxwell_wall_takes_energy(wall))
      centered_flux(b.axes[2], jump, fluxes[j]);
    else
      upwind_flux(b.axes[2], impedance(problem, cell), beyond, jump, fluxes[j]);
  }
}

void maxwell_reference_flux(const maxwell_problem *problem, kerf_index cell, maxwell_reader *read,
                            const void *context, double (*fluxes)[6]) {
  const kerf_element *element = maxwell_element_of(problem, cell);
  for (int face = 0; face < kerf_shapes[element->shape].face_count; face++)
    flux_at_face(problem, cell, face, read, context, fluxes + face * element->face_node_count);
}

static void add_lifts(const maxwell_problem *problem, kerf_index cell, double (*fluxes)[6],
                      double (*curls)[6]) {
  const kerf_element *element = maxwell_element_of(problem, cell);
  const int n = element->node_count, m = element->face_node_count;
  for (int face = 0; face < kerf_shapes[element->shape].face_count; face++) {
    const kerf_face_frame frame = kerf_face_frame_of(element->shape, face, 0);
    double along[KERF_FACE_NODE_LIMIT][6], edges[3][3] = {{0}};
    for (int edge = 0; edge < 2; edge++)
      for (int i = 0; i < 3; i++)
        edges[edge][i] = frame.edges[edge][i];
    for (int j = 0; j < element->face_sizes[face]; j++) {
      const basis b = face_basis(problem, cell, face, j);
      memcpy(along[j], fluxes[face * m + j], sizeof *along);
      resolve(b.duals, along[j]);
      compose(edges, fabs(b.volume), along[j]);
    }
    for (int node = 0; node < n; node++)
      add_row_product(element->face_sizes[face], element->lift + (face * n + node) * m, along,
                      curls[node]);
  }
}

void maxwell_reference_lift(const maxwell_problem *problem, kerf_index cell, double (*fluxes)[6],
                            double (*lifted)[6]) {
  memset(lifted, 0, maxwell_element_of(problem, cell)->node_count * sizeof *lifted);
  add_lifts(problem, cell, fluxes, lifted);
  to_space(problem, cell, NULL, lifted);
}

void maxwell_reference_rate(const maxwell_problem *problem, kerf_index cell, maxwell_reader *read,
                            const void *context, double (*rates)[6]) {
  const maxwell_medium *medium = &problem->media[problem->materials[cell]];
  const int n = maxwell_element_of(problem, cell)->node_count;
  double values[KERF_NODE_LIMIT][6], curls[KERF_NODE_LIMIT][6];
  double fluxes[KERF_FACE_LIMIT * KERF_FACE_NODE_LIMIT][6];
  read(context, cell, values);
  memset(curls, 0, n * sizeof *curls);
  add_curls(problem, cell, values, curls);
  for (int i = 0; i < 6 * n; i++)
    rates[i / 6][i % 6] = i % 6 < H ? curls[i / 6][H + i % 3] : -curls[i / 6][E + i % 3];
  maxwell_reference_flux(problem, cell, read, context, fluxes);
  add_lifts(problem, cell, fluxes, rates);
  to_space(problem, cell, medium->tensors, rates);
  for (int node = 0; node < n; node++) {
    double current[3];
    for (int i = 0; i < 3; i++)
      current[i] = medium->tensors ? dot(medium->tensors->sigma[i], values[node]) : values[node][i];
    if (medium->tensors)
      divide(medium->tensors->eps, current);
    for (int i = 0; i < 3; i++) {
      rates[node][E + i] = (rates[node][E + i] - medium->sigma * current[i]) / medium->eps;
      rates[node][H + i] /= medium->mu;
    }
  }
}
