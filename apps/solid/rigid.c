/* Whether the conditions hold each piece of the body. Every direction that is held at a point adds
 * to the Gram matrix of the six rigid motions, which must be regular. */
#include "apps/solid/solver.h"

#include "runtime/mesh/vector.h"

#include <string.h>

typedef struct {
  const solid_solver *solver;
  double *marks; /* [node]: 1 on this piece */
  double origin[3], gram[6][6];
} piece;

static void hold(piece *self, const double position[3], const double direction[3]) {
  double arm[3], row[6] = {direction[0], direction[1], direction[2]};
  for (int d = 0; d < 3; d++)
    arm[d] = (position[d] - self->origin[d]) * self->solver->model->mesh->unit / self->solver->size;
  vector_cross(arm, direction, row + 3);
  for (int i = 0; i < 36; i++)
    self->gram[i / 6][i % 6] += row[i / 6] * row[i % 6];
}

static void hold_axis(piece *self, const double position[3], int axis) {
  hold(self, position, (const double[]){axis == 0, axis == 1, axis == 2});
}

/* Of a wall it is the gradient of the depth below the face. */
static void find_normal(const kerf_mesh *mesh, const solid_boundary *own, kerf_index side,
                        const double reference[3], const double position[3], double normal[3]) {
  double columns[3][3], dual[3];
  for (int d = 0; d < 3; d++)
    normal[d] = own->type == SOLID_SLIP         ? 0
                : own->obstacle == SOLID_PLATEN ? own->axis[d]
                                                : position[d] - own->centre[d];
  const double along = own->obstacle == SOLID_CYLINDER ? vector_dot(normal, own->axis) : 0;
  kerf_mesh_jacobian(mesh, kerf_mesh_side_cell(mesh, side), reference, columns);
  for (int i = 0; i < 3; i++) {
    const int face = kerf_mesh_side_face(mesh, side);
    const double slope =
        kerf_face_depth(mesh->shape, face, (const double[]){i == 0, i == 1, i == 2}) -
        kerf_face_depth(mesh->shape, face, (const double[3]){0});
    vector_cross(columns[(i + 1) % 3], columns[(i + 2) % 3], dual);
    for (int d = 0; own->type == SOLID_SLIP && d < 3; d++)
      normal[d] += slope * dual[d];
    normal[i] -= along * own->axis[i];
  }
  const double length = sqrt(vector_dot(normal, normal));
  for (int d = 0; length > 0 && d < 3; d++)
    normal[d] /= length;
}

/* An obstacle counts as touching all of its faces. */
static void hold_side(piece *self, const solid_boundary *own, kerf_index side) {
  const kerf_mesh *mesh = self->solver->model->mesh;
  const solid_grid *grid = &self->solver->grid;
  const int order = grid->numbering.order;
  const kerf_index *nodes = grid->numbering.indices +
                            (int64_t)kerf_mesh_side_cell(mesh, side) * grid->numbering.cell_nodes;
  for (int k = 0;
       self->marks[*nodes] != 0 && k < kerf_lattice_size(kerf_shapes[mesh->shape].face, order);
       k++) {
    const int node = kerf_lattice_face_node(mesh->shape, order, kerf_mesh_side_face(mesh, side), k);
    double normal[3];
    find_normal(mesh, own, side, grid->basis.nodes[node], grid->positions[nodes[node]], normal);
    hold(self, grid->positions[nodes[node]], normal);
    for (int d = 0; own->friction == SOLID_COULOMB && d < 3; d++)
      hold_axis(self, grid->positions[nodes[node]], d);
  }
}

/* Returns the first motion that the earlier ones leave free, or -1. */
static int find_free_motion(piece *self) {
  const solid_solver *solver = self->solver;
  const solid_model *model = solver->model;
  double(*gram)[6] = self->gram;
  for (int64_t i = 0; i < solver->grid.size; i++)
    if (solver->grid.free[i] == 0 && self->marks[i / 3] != 0)
      hold_axis(self, solver->grid.positions[i / 3], (int)(i % 3));
  for (kerf_index side = 0; side < kerf_mesh_side_count(model->mesh); side++) {
    const int32_t item = model->conditions[side];
    const solid_boundary *own =
        item < 0 || model->strong[item] ? NULL : &solver->spec->boundaries[item];
    if (own && (own->type == SOLID_SLIP || own->type == SOLID_CONTACT))
      hold_side(self, own, side);
  }
  kerf_comm_sums(gram[0], 36);
  const double held = gram[0][0] + gram[1][1] + gram[2][2];
  for (int k = 0; k < 6; k++) {
    if (gram[k][k] <= 1e-13 * held)
      return k;
    for (int i = k + 1; i < 6; i++)
      for (int j = k + 1; j < 6; j++)
        gram[i][j] -= gram[i][k] * gram[k][j] / gram[k][k];
  }
  return -1;
}

/* Marks the piece of a node that is not yet seen, if there is one. */
static kerf_status next_piece(piece *self, double *seen, bool *found, kerf_error *error) {
  const solid_grid *grid = &self->solver->grid;
  kerf_index seed = 0;
  while (seed < grid->numbering.node_count && seen[seed] != 0)
    seed++;
  const bool has_one = seed < grid->numbering.node_count;
  *found = kerf_comm_max(has_one) > 0;
  if (!*found)
    return KERF_OK;
  memset(self->marks, 0, grid->numbering.node_count * sizeof *self->marks);
  memset(self->gram, 0, sizeof self->gram);
  if (has_one)
    memcpy(self->origin, grid->positions[seed], sizeof self->origin);
  if (kerf_comm_best(has_one, self->origin, sizeof self->origin) == kerf_rank())
    self->marks[seed] = 1;
  KERF_TRY(kerf_numbering_flood(&grid->numbering, self->marks, error));
  for (kerf_index node = 0; node < grid->numbering.node_count; node++)
    seen[node] += self->marks[node];
  return KERF_OK;
}

kerf_status solid_check_held(const solid_solver *solver, kerf_error *error) {
  const kerf_index nodes = solver->grid.numbering.node_count;
  piece self = {solver, .marks = solver->work + nodes};
  memset(solver->work, 0, nodes * sizeof *solver->work);
  for (bool found = true;;) {
    KERF_TRY(next_piece(&self, solver->work, &found, error));
    const int motion = found ? find_free_motion(&self) : -1;
    if (!found)
      return KERF_OK;
    if (motion >= 0)
      return CASE_REFUSE(
          case_root(solver->spec->file), "boundaries", error,
          "the body is unconstrained: nothing keeps the piece of %s that has the point "
          "%s from %s %c; add a \"clamp\" or \"slip\"%s",
          solver->model->mesh->name, case_point(self.origin).text,
          motion < 3 ? "moving along" : "turning about an axis along", "xyz"[motion % 3],
          solid_has_points(solver->spec) ? "" : ", or make the analysis dynamic");
  }
}
