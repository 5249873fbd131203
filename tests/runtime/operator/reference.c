#include "tests/runtime/operator/reference.h"

#include "runtime/mesh/vector.h"

enum { NODE_LIMIT = (KERF_ORDER_LIMIT + 1) * (KERF_ORDER_LIMIT + 1) * (KERF_ORDER_LIMIT + 1) };
enum { STATE_LIMIT = 4 * REFERENCE_COMPONENT_LIMIT };
static const double step = 1e-40;

/* The points of the reference cell or of one of its faces. A face is always integrated with the
 * cell's own basis and map. */
typedef struct {
  int face;
  kerf_quadrature rule;
  double outward[3];             /* as long as the ratio of the face's area to the rule's */
  double (*basis)[4], (*map)[4]; /* [point][node] */
} region;

/* A point of a cell, with the value and the gradient of each basis function. */
typedef struct {
  const box *mesh;
  const kerf_index *indices;
  reference_point point;
  double corners[KERF_MAP_NODE_LIMIT][3], measure, shapes[NODE_LIMIT][4];
} sample;

static double (*tabulate(const kerf_basis *basis, const kerf_quadrature *rule))[4] {
  double(*table)[4] = box_take((int64_t)rule->count * basis->node_count, sizeof *table);
  double values[NODE_LIMIT];
  for (int q = 0; q < rule->count; q++)
    for (int axis = 0; axis <= kerf_shapes[basis->shape].dimension; axis++) {
      kerf_basis_evaluate(basis, rule->points[q], axis, values);
      for (int node = 0; node < basis->node_count; node++)
        table[q * basis->node_count + node][axis] = values[node];
    }
  return table;
}

/* A triangle's rule is not symmetric, so it is laid as the kernels lay it: from the face's first
 * corner, with its axes turning about the outward normal. */
static void lay_on_face(kerf_shape shape, region *on) {
  const kerf_shape_facts *facts = &kerf_shapes[shape];
  double corners[3][3] = {{0}}, edges[2][3] = {[1] = {0, 0, 1}}, away[3];
  for (int i = 0, point[3]; i < facts->dimension; i++) {
    kerf_lattice_point(shape, 1, facts->face_corners[on->face][i], point);
    for (int d = 0; d < 3; d++)
      corners[i][d] = point[d];
    if (i > 0)
      vector_subtract(corners[i], corners[0], edges[i - 1]);
  }
  kerf_shape_centre(shape, KERF_WHOLE_CELL, away);
  vector_subtract(corners[0], away, away);
  vector_cross(edges[0], edges[1], on->outward);
  const bool inward = vector_dot(on->outward, away) < 0, swaps = inward && facts->dimension == 3;
  for (int d = 0; d < 3; d++)
    on->outward[d] *= inward ? -1 : 1;
  for (int q = 0; q < on->rule.count; q++) {
    double *point = on->rule.points[q];
    const double s = point[swaps], t = point[!swaps];
    for (int d = 0; d < 3; d++)
      point[d] = corners[0][d] + s * edges[0][d] + t * edges[1][d];
  }
}

static region make_region(const box *mesh, int face, int extra_points, bool lobatto) {
  const kerf_shape shape = mesh->plain->shape;
  const int points =
      mesh->numbering.order + extra_points - (face < 0 && kerf_shapes[shape].simplex);
  region made = {.face = face};
  kerf_error error;
  ASSERT_OK(kerf_quadrature_create(&mesh->plain->pool, face < 0 ? shape : kerf_shapes[shape].face,
                                   points, lobatto, &made.rule, &error));
  if (face >= 0)
    lay_on_face(shape, &made);
  made.basis = tabulate(&mesh->basis, &made.rule);
  made.map = tabulate(&mesh->map, &made.rule);
  return made;
}

static void enter(sample *at, const box *mesh, kerf_index cell, int face) {
  at->mesh = mesh;
  at->indices = mesh->numbering.indices + (int64_t)cell * mesh->numbering.cell_nodes;
  box_properties(mesh, cell, face, at->point.properties);
  for (int node = 0; node < mesh->map.node_count; node++)
    box_position(mesh, cell, node, at->corners[node]);
}

/* The cofactors carry gradients, and by Nanson's formula the normal times the area. */
static void move(sample *at, const region *on, int q) {
  const int map_nodes = at->mesh->map.node_count, nodes = at->mesh->basis.node_count;
  double complex jacobian[3][3] = {[2][2] = kerf_mesh_dimension(at->mesh->plain) == 2}, C[3][3];
  double cofactors[3][3], area[3];
  for (int d = 0; d < 3; d++) {
    at->point.x[d] = 0;
    for (int node = 0; node < map_nodes; node++) {
      const double *shape = on->map[q * map_nodes + node];
      at->point.x[d] += shape[0] * at->corners[node][d];
      for (int r = 0; r < 3; r++)
        jacobian[d][r] += shape[1 + r] * (at->corners[node][d] - at->corners[0][d]);
    }
  }
  const double determinant = creal(reference_cofactors(jacobian, C));
  if (!(determinant > 0))
    ck_abort_msg("a cell is inverted");
  for (int i = 0; i < 9; i++)
    cofactors[i / 3][i % 3] = creal(C[i / 3][i % 3]);
  for (int d = 0; d < 3; d++)
    area[d] = vector_dot(cofactors[d], on->outward);
  for (int d = 0; d < 3; d++)
    at->point.normal[d] = on->face < 0 ? 0 : area[d] / vector_length(area);
  at->measure = on->rule.weights[q] * (on->face < 0 ? determinant : vector_length(area));
  for (int node = 0; node < nodes; node++) {
    const double *shape = on->basis[q * nodes + node];
    at->shapes[node][0] = shape[0];
    for (int d = 0; d < 3; d++)
      at->shapes[node][1 + d] = vector_dot(cofactors[d], shape + 1) / determinant;
  }
}

typedef struct {
  int each; /* components */
  pointwise *term;
  const double *u, *v;
  reference_results sums;
} job;

static int64_t entry_of(const job *work, const sample *at, int i) {
  return (int64_t)at->indices[i / work->each] * work->each + i % work->each;
}

static double dot4(const double *a, const double *b) {
  return a[0] * b[0] + vector_dot(a + 1, b + 1);
}

static void add_matrix(const job *work, const sample *at, double complex state[][4]) {
  const int each = work->each, entries = at->mesh->numbering.cell_nodes * each;
  const int64_t size = (int64_t)at->mesh->numbering.node_count * each;
  double slopes[STATE_LIMIT][STATE_LIMIT] = {{0}}; /* [state][result] */
  for (int column = 0; column < 4 * each; column++) {
    double complex moved[REFERENCE_COMPONENT_LIMIT][4], f[REFERENCE_COMPONENT_LIMIT][4] = {{0}};
    for (int k = 0; k < 4 * each; k++)
      moved[k / 4][k % 4] = creal(state[k / 4][k % 4]) + (k == column ? step : 0) * I;
    work->term(&at->point, moved, f);
    for (int k = 0; k < 4 * each; k++)
      slopes[column][k] = at->measure * cimag(f[k / 4][k % 4]) / step;
  }
  for (int i = 0; i < entries; i++) {
    const int64_t row = entry_of(work, at, i);
    double tested[STATE_LIMIT] = {0};
    for (int k = 0; k < 4 * each; k++)
      tested[k] = dot4(at->shapes[i / each], &slopes[k][4 * (i % each)]);
    work->sums.diagonal[row] += dot4(&tested[4 * (i % each)], at->shapes[i / each]);
    for (int node = 0; work->sums.matrix && node < at->mesh->numbering.cell_nodes; node++)
      for (int c = 0; c < each; c++)
        work->sums.matrix[row * size + (int64_t)at->indices[node] * each + c] +=
            dot4(&tested[4 * c], at->shapes[node]);
  }
}

static void add_point(const job *work, const sample *at) {
  const int each = work->each, entries = at->mesh->numbering.cell_nodes * each;
  double complex state[REFERENCE_COMPONENT_LIMIT][4] = {{0}};
  double complex f[REFERENCE_COMPONENT_LIMIT][4] = {{0}};
  for (int i = 0; i < entries; i++) {
    const int64_t entry = entry_of(work, at, i);
    for (int k = 0; k < 4; k++)
      state[i % each][k] += at->shapes[i / each][k] * (work->u[entry] + step * work->v[entry] * I);
  }
  work->term(&at->point, state, f);
  for (int i = 0; i < entries; i++) {
    double complex tested = 0;
    for (int k = 0; k < 4; k++)
      tested += at->measure * at->shapes[i / each][k] * f[i % each][k];
    work->sums.form[entry_of(work, at, i)] += creal(tested);
    work->sums.derivative[entry_of(work, at, i)] += cimag(tested) / step;
  }
  add_matrix(work, at, state);
}

static void add_region(const job *work, const box *mesh, const region *on, kerf_index cell) {
  static sample at;
  enter(&at, mesh, cell, on->face);
  for (int q = 0; q < on->rule.count; q++) {
    move(&at, on, q);
    add_point(work, &at);
  }
}

static void add_cloud(const job *work, const box *mesh, const reference_cloud *cloud) {
  for (int i = 0; i < cloud->count; i++) {
    double point[1][3], weight = cloud->places[i][3];
    memcpy(point, cloud->places[i], sizeof point);
    region on = {KERF_WHOLE_CELL, .rule = {.count = 1, .points = point, .weights = &weight}};
    on.basis = tabulate(&mesh->basis, &on.rule);
    on.map = tabulate(&mesh->map, &on.rule);
    if (cloud->cells[i] >= 0)
      add_region(work, mesh, &on, cloud->cells[i]);
  }
}

static region region_of(const reference_physics *physics, const box *mesh, int face) {
  const int fewer = face < 0 && kerf_shapes[mesh->plain->shape].simplex;
  const int extra =
      physics->points ? physics->points + fewer - mesh->numbering.order : physics->extra_points;
  return make_region(mesh, face, extra, physics->lobatto);
}

reference_results reference_apply(const reference_physics *physics, const box *mesh,
                                  const double *u, const double *v, bool with_matrix) {
  return reference_apply_at(physics, mesh, NULL, u, v, with_matrix);
}

reference_results reference_apply_at(const reference_physics *physics, const box *mesh,
                                     const reference_cloud *cloud, const double *u, const double *v,
                                     bool with_matrix) {
  const int64_t size = (int64_t)mesh->numbering.node_count * physics->components;
  const int faces = kerf_shapes[mesh->plain->shape].face_count;
  job work = {physics->components, physics->volume, u, v,
              .sums = {box_zeros(size), box_zeros(size), box_zeros(size),
                       with_matrix ? box_zeros(size * size) : NULL}};
  region on = region_of(physics, mesh, KERF_WHOLE_CELL);
  if (cloud)
    add_cloud(&work, mesh, cloud);
  for (kerf_index cell = 0; !cloud && cell < mesh->plain->cell_count; cell++)
    add_region(&work, mesh, &on, cell);
  work.term = physics->boundary;
  for (int face = 0; work.term && face < faces; face++) {
    on = region_of(physics, mesh, face);
    for (kerf_index i = 0; i < mesh->side_count; i++)
      if (mesh->sides[i] % faces == face)
        add_region(&work, mesh, &on, mesh->sides[i] / faces);
  }
  return work.sums;
}

double reference_distance(const box *mesh, const double *u, double (*exact)(const double x[3])) {
  static sample at;
  const region on = make_region(mesh, KERF_WHOLE_CELL, 3, false);
  double squares = 0;
  for (kerf_index cell = 0; cell < mesh->plain->cell_count; cell++) {
    enter(&at, mesh, cell, on.face);
    for (int q = 0; q < on.rule.count; q++) {
      move(&at, &on, q);
      double miss = -exact(at.point.x);
      for (int node = 0; node < mesh->numbering.cell_nodes; node++)
        miss += at.shapes[node][0] * u[at.indices[node]];
      squares += at.measure * miss * miss;
    }
  }
  return sqrt(squares);
}
