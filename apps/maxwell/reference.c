/* The strong form of Hesthaven and Warburton's nodal discontinuous Galerkin method:
 *
 *   eps dE/dt =  curl H + lift(n x (H* - H)) - sigma E
 *   mu  dH/dt = -curl E - lift(n x (E* - E)) */
#include "apps/maxwell/reference.h"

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

/* The gradient of each vertex's barycentric weight. It points inward from the opposite face, and
 * its length is twice that face's area over the Jacobian's determinant. */
static void weight_gradients(const kerf_mesh *mesh, kerf_index cell, double gradients[4][3]) {
  double edges[3][3];
  const double determinant = kerf_mesh_edges(mesh, cell, edges);
  memset(gradients[0], 0, sizeof gradients[0]);
  for (int r = 0; r < 3; r++) {
    cross(edges[(r + 1) % 3], edges[(r + 2) % 3], gradients[r + 1]);
    for (int i = 0; i < 3; i++) {
      gradients[r + 1][i] /= determinant;
      gradients[0][i] -= gradients[r + 1][i];
    }
  }
}

/* sum += factor * row[count] times values[count][6]. */
static void add_row_product(double factor, int count, const double *row, double (*values)[6],
                            double sum[6]) {
  for (int j = 0; j < count; j++)
    for (int c = 0; c < 6; c++)
      sum[c] += factor * row[j] * values[j][c];
}

void maxwell_reference_curl(const maxwell_problem *problem, kerf_index cell, double (*values)[6],
                            double (*curls)[6]) {
  const int n = problem->element->node_count;
  double gradients[4][3];
  weight_gradients(problem->mesh, cell, gradients);
  memset(curls, 0, n * sizeof *curls);
  for (int r = 0; r < 3; r++)
    for (int node = 0; node < n; node++) {
      double slope[6] = {0}, term[6];
      add_row_product(1, n, problem->element->derivatives + (r * n + node) * n, values, slope);
      cross(gradients[r + 1], slope + E, term + E);
      cross(gradients[r + 1], slope + H, term + H);
      for (int c = 0; c < 6; c++)
        curls[node][c] += term[c];
    }
}

static double impedance(const maxwell_problem *problem, kerf_index cell) {
  const maxwell_medium *medium = &problem->media[problem->materials[cell]];
  return sqrt(medium->mu / medium->eps);
}

/* What lies beyond one face of a cell. */
typedef struct {
  double values[KERF_FACE_NODE_LIMIT][6];
  double impedance;
} exterior;

static void read_neighbour(const maxwell_problem *problem, kerf_index cell, int face,
                           maxwell_reader *read, const void *context, exterior *beyond) {
  const int m = problem->element->face_node_count;
  const kerf_index side = problem->mesh->across[cell][face];
  const int twist = problem->mesh->twists[cell][face];
  const int *nodes = problem->element->face_nodes + (6 * (side % 4) + twist) * m;
  double values[KERF_NODE_LIMIT][6];
  read(context, side / 4, values);
  for (int j = 0; j < m; j++)
    memcpy(beyond->values[j], values[nodes[j]], sizeof beyond->values[j]);
  beyond->impedance = impedance(problem, side / 4);
}

/* A conductor shows a mirror image, and beyond an absorbing wall there is no field. */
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
    flux[H + i] = -(turned[E + i] / outer_impedance + twice_turned[H + i]) /
                  (1 / inner_impedance + 1 / outer_impedance);
  }
}

static void centered_flux(const double normal[3], const double jump[6], double flux[6]) {
  cross(normal, jump + H, flux + E);
  cross(jump + E, normal, flux + H);
  for (int c = 0; c < 6; c++)
    flux[c] /= 2;
}

void maxwell_reference_flux(const maxwell_problem *problem, kerf_index cell, maxwell_reader *read,
                            const void *context, double (*fluxes)[6]) {
  const int m = problem->element->face_node_count;
  double gradients[4][3], values[KERF_NODE_LIMIT][6];
  weight_gradients(problem->mesh, cell, gradients);
  read(context, cell, values);
  for (int face = 0; face < 4; face++) {
    const int *nodes = problem->element->face_nodes + 6 * face * m;
    const maxwell_wall wall = problem->walls[cell][face];
    exterior beyond = {.impedance = impedance(problem, cell)};
    if (wall == MAXWELL_NO_WALL)
      read_neighbour(problem, cell, face, read, context, &beyond);
    double normal[3], jump[6];
    for (int i = 0; i < 3; i++)
      normal[i] = -gradients[face][i] / length(gradients[face]);
    for (int j = 0; j < m; j++) {
      if (wall != MAXWELL_NO_WALL)
        mirror(wall, values[nodes[j]], beyond.values[j]);
      for (int c = 0; c < 6; c++)
        jump[c] = beyond.values[j][c] - values[nodes[j]][c];
      if (problem->centered && wall != MAXWELL_ABSORBING)
        centered_flux(normal, jump, fluxes[face * m + j]);
      else
        upwind_flux(normal, impedance(problem, cell), beyond.impedance, jump, fluxes[face * m + j]);
    }
  }
}

void maxwell_reference_lift(const maxwell_problem *problem, kerf_index cell, double (*fluxes)[6],
                            double (*lifted)[6]) {
  const int n = problem->element->node_count, m = problem->element->face_node_count;
  double gradients[4][3];
  weight_gradients(problem->mesh, cell, gradients);
  memset(lifted, 0, n * sizeof *lifted);
  for (int face = 0; face < 4; face++)
    for (int node = 0; node < n; node++)
      add_row_product(length(gradients[face]), m, problem->element->lift + (face * n + node) * m,
                      fluxes + face * m, lifted[node]);
}

void maxwell_reference_rate(const maxwell_problem *problem, kerf_index cell, maxwell_reader *read,
                            const void *context, double (*rates)[6]) {
  const maxwell_medium *medium = &problem->media[problem->materials[cell]];
  double values[KERF_NODE_LIMIT][6], curls[KERF_NODE_LIMIT][6];
  double fluxes[4 * KERF_FACE_NODE_LIMIT][6] = {0};
  read(context, cell, values);
  maxwell_reference_curl(problem, cell, values, curls);
  maxwell_reference_flux(problem, cell, read, context, fluxes);
  maxwell_reference_lift(problem, cell, fluxes, rates);
  for (int node = 0; node < problem->element->node_count; node++)
    for (int i = 0; i < 3; i++) {
      const double conduction = medium->sigma * values[node][E + i];
      rates[node][E + i] = (rates[node][E + i] + curls[node][H + i] - conduction) / medium->eps;
      rates[node][H + i] = (rates[node][H + i] - curls[node][E + i]) / medium->mu;
    }
}
