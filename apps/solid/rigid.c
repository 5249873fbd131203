/* Whether the conditions hold each piece of the body. Every direction that is held at a point adds
 * to the Gram matrix of the six rigid motions, which must be regular. */
#include "apps/solid/solver.h"

#include "runtime/mesh/vector.h"

#include <string.h>

/* A piece is named by the first of its parts on the lowest rank that has any. */
typedef struct {
  int32_t to; /* where it is sent */
  int32_t rank;
  kerf_index part;
  double origin[3]; /* a node of that part */
} name;

/* Nodes that this rank's cells join. */
typedef struct {
  name piece;
  double gram[6][6];
} part;

typedef struct {
  const solid_solver *solver;
  kerf_pool pool;
  kerf_index count;
  part *parts;
  kerf_index *of; /* [node]: its part */
} survey;

/* A node's root is never above it, and so is numbered first. */
static kerf_status find_parts(survey *self, kerf_error *error) {
  const solid_grid *grid = &self->solver->grid;
  const kerf_numbering *numbering = &grid->numbering;
  KERF_TAKE(&self->pool, self->of, numbering->node_count, error);
  kerf_index *of = self->of;
  kerf_numbering_roots(numbering, of);
  for (kerf_index node = 0; node < numbering->node_count; node++)
    of[node] = of[node] == node ? self->count++ : of[of[node]];
  KERF_TAKE(&self->pool, self->parts, self->count, error);
  for (kerf_index node = 0, next = 0; node < numbering->node_count; node++)
    if (of[node] == next) {
      self->parts[next].piece = (name){.rank = kerf_rank(), .part = next};
      memcpy(self->parts[next++].piece.origin, grid->positions[node], sizeof *grid->positions);
    }
  return KERF_OK;
}

static kerf_id id_of(const name *piece) {
  return (kerf_id)piece->rank << 32 | piece->part;
}

/* Parts that share a node take the earlier of their names, until none changes. */
static kerf_status name_pieces(survey *self, kerf_error *error) {
  const kerf_numbering *numbering = &self->solver->grid.numbering;
  const kerf_link *links = numbering->links;
  name *sent = NULL;
  KERF_TAKE(&self->pool, sent, numbering->link_count, error);
  for (bool news = true; kerf_comm_max(news) > 0;) {
    kerf_parcel arrived;
    for (kerf_index i = 0; i < numbering->link_count; i++) {
      sent[i] = self->parts[self->of[links[i].node]].piece;
      sent[i].to = links[i].rank;
    }
    KERF_TRY(kerf_comm_route(&self->pool, (kerf_parcel){sent, numbering->link_count}, sizeof *sent,
                             &arrived, error));
    news = false;
    for (kerf_index i = 0; i < numbering->link_count; i++) {
      const name *other = (const name *)arrived.items + i;
      name *own = &self->parts[self->of[links[i].node]].piece;
      if (id_of(other) < id_of(own)) {
        *own = *other;
        news = true;
      }
    }
  }
  return KERF_OK;
}

static void hold(const survey *self, kerf_index node, const double direction[3]) {
  const solid_solver *solver = self->solver;
  part *own = &self->parts[self->of[node]];
  double arm[3], row[6] = {direction[0], direction[1], direction[2]};
  for (int d = 0; d < 3; d++)
    arm[d] = (solver->grid.positions[node][d] - own->piece.origin[d]) * solver->model->mesh->unit /
             solver->size;
  vector_cross(arm, direction, row + 3);
  for (int i = 0; i < 36; i++)
    own->gram[i / 6][i % 6] += row[i / 6] * row[i % 6];
}

static void hold_axis(const survey *self, kerf_index node, int axis) {
  hold(self, node, (const double[]){axis == 0, axis == 1, axis == 2});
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
static void hold_side(const survey *self, const solid_boundary *own, kerf_index side) {
  const kerf_mesh *mesh = self->solver->model->mesh;
  const solid_grid *grid = &self->solver->grid;
  const int order = grid->numbering.order;
  const kerf_index *nodes = grid->numbering.indices +
                            (int64_t)kerf_mesh_side_cell(mesh, side) * grid->numbering.cell_nodes;
  for (int k = 0; k < kerf_lattice_size(kerf_shapes[mesh->shape].face, order); k++) {
    const int node = kerf_lattice_face_node(mesh->shape, order, kerf_mesh_side_face(mesh, side), k);
    double normal[3];
    find_normal(mesh, own, side, grid->basis.nodes[node], grid->positions[nodes[node]], normal);
    hold(self, nodes[node], normal);
    for (int d = 0; own->friction == SOLID_COULOMB && d < 3; d++)
      hold_axis(self, nodes[node], d);
  }
}

static void hold_all(const survey *self) {
  const solid_solver *solver = self->solver;
  const solid_model *model = solver->model;
  for (int64_t i = 0; i < solver->grid.size; i++)
    if (solver->grid.free[i] == 0)
      hold_axis(self, (kerf_index)(i / 3), (int)(i % 3));
  for (kerf_index side = 0; side < kerf_mesh_side_count(model->mesh); side++) {
    const int32_t item = model->conditions[side];
    const solid_boundary *own =
        item < 0 || model->strong[item] ? NULL : &solver->spec->boundaries[item];
    if (own && (own->type == SOLID_SLIP || own->type == SOLID_CONTACT))
      hold_side(self, own, side);
  }
}

/* Leaves each piece's whole matrix in the part that names it. */
static kerf_status sum_pieces(survey *self, kerf_error *error) {
  kerf_parcel arrived;
  for (part *own = self->parts; own < self->parts + self->count; own++)
    own->piece.to = own->piece.rank;
  KERF_TRY(kerf_comm_route(&self->pool, (kerf_parcel){self->parts, self->count}, sizeof(part),
                           &arrived, error));
  for (part *own = self->parts; own < self->parts + self->count; own++)
    memset(own->gram, 0, sizeof own->gram);
  for (const part *own = arrived.items; own < (const part *)arrived.items + arrived.count; own++)
    for (int i = 0; i < 36; i++)
      self->parts[own->piece.part].gram[i / 6][i % 6] += own->gram[i / 6][i % 6];
  return KERF_OK;
}

/* Returns the first motion that the earlier ones leave free, or -1. */
static int find_free_motion(double gram[6][6]) {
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

static kerf_status refuse_first_loose(const survey *self, kerf_error *error) {
  const solid_solver *solver = self->solver;
  struct {
    int motion;
    double origin[3];
  } loose = {.motion = -1};
  for (kerf_index i = 0; i < self->count && loose.motion < 0; i++) {
    part *own = &self->parts[i];
    if (own->piece.rank != kerf_rank() || own->piece.part != i)
      continue;
    loose.motion = find_free_motion(own->gram);
    memcpy(loose.origin, own->piece.origin, sizeof loose.origin);
  }
  kerf_comm_best(loose.motion >= 0, &loose, sizeof loose);
  if (loose.motion < 0)
    return KERF_OK;
  return CASE_REFUSE(case_root(solver->spec->file), "boundaries", error,
                     "the body is unconstrained: nothing keeps the piece of %s that has the point "
                     "%s from %s %c; add a \"clamp\" or \"slip\"%s",
                     solver->model->mesh->name, case_point(loose.origin).text,
                     loose.motion < 3 ? "moving along" : "turning about an axis along",
                     "xyz"[loose.motion % 3],
                     solid_has_points(solver->spec) ? "" : ", or make the analysis dynamic");
}

static kerf_status examine(survey *self, kerf_error *error) {
  KERF_TRY(find_parts(self, error));
  KERF_TRY(name_pieces(self, error));
  hold_all(self);
  KERF_TRY(sum_pieces(self, error));
  return refuse_first_loose(self, error);
}

kerf_status solid_check_held(const solid_solver *solver, kerf_error *error) {
  survey self = {.solver = solver};
  const kerf_status status = examine(&self, error);
  kerf_pool_release(&self.pool);
  return status;
}
