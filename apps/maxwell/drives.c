/* Currents as sparse vectors: what each adds to dE/dt and dH/dt for a waveform of 1. */
#include "apps/maxwell/metrics.h"
#include "apps/maxwell/ports/device.h"

#include "runtime/mesh/vector.h"

#include <math.h>
#include <string.h>

typedef struct {
  const maxwell_solver *solver;
  const maxwell_source *source;
  int level;
  kerf_index cell;
  const kerf_element *element;
  const maxwell_update *row;
  double curls[KERF_NODE_LIMIT][6]; /* what stands beside the curl in each field's update */
} driven_cell;

static bool is_on_faces(const maxwell_source *source) {
  return source->type == MAXWELL_SURFACE_CURRENT || source->type == MAXWELL_PORT_WAVE;
}

/* The current at a reference point, over `metres` to the given power: in scaled units. */
static kerf_status current_at(const driven_cell *at, const double reference[3], int power,
                              double current[3], kerf_error *error) {
  double point[3];
  kerf_mesh_position(at->solver->model->mesh, at->cell, reference, point);
  if (at->source->type == MAXWELL_PORT_WAVE)
    maxwell_port_current(at->solver, at->source->port, point, current);
  else
    KERF_TRY(maxwell_source_current(at->solver->spec, at->source, point, current, error));
  for (int x = 0; x < 3; x++)
    current[x] *= MAXWELL_IMPEDANCE / pow(at->solver->metres, power);
  return KERF_OK;
}

static maxwell_geometry geometry_at(const driven_cell *at, const double reference[3]) {
  return maxwell_geometry_at(at->solver->model->mesh, at->cell, reference,
                             at->solver->space.length);
}

/* The projection of a delta function on the cell's basis. */
static kerf_status add_dipole(driven_cell *at, const double reference[3], kerf_error *error) {
  const int count = at->element->node_count;
  const maxwell_geometry geometry = geometry_at(at, reference);
  double basis[KERF_NODE_LIMIT], moment[3];
  KERF_TRY(
      current_at(at, reference, kerf_mesh_dimension(at->solver->model->mesh) - 1, moment, error));
  kerf_element_basis(at->element, reference, basis);
  for (int i = 0; i < count; i++) {
    double delta = 0;
    for (int j = 0; j < count; j++)
      delta += at->element->inverse_mass[i * count + j] * basis[j];
    for (int x = 0; x < 3; x++)
      at->curls[i][x] -= delta * vector_dot(geometry.duals[x], moment);
  }
  return KERF_OK;
}

static kerf_status sample_current(const void *context, const double reference[3], double values[6],
                                  kerf_error *error) {
  const maxwell_geometry geometry = geometry_at(context, reference);
  double current[3];
  KERF_TRY(current_at(context, reference, -1, current, error));
  for (int x = 0; x < 3; x++) {
    values[x] = -geometry.determinant * vector_dot(geometry.duals[x], current);
    values[3 + x] = 0;
  }
  return KERF_OK;
}

/* Across a sheet of current n x [H] = J, so the fluxes must see the jump of H less J x n. */
static kerf_status add_surface_current(driven_cell *at, kerf_index side, kerf_error *error) {
  const maxwell_space *space = &at->solver->space;
  const kerf_element *element = at->element;
  const int face = kerf_mesh_side_face(space->problem.mesh, side), count = element->node_count;
  const kerf_face_frame *frame = maxwell_frame(element->shape, face);
  const double weight = frame->turn * at->row[MAXWELL_E].weights[face],
               penalty = at->row[MAXWELL_H].penalties[face];
  double metrics[KERF_FACE_NODE_LIMIT][3];
  maxwell_face_metrics(space, side, metrics);
  for (int j = 0; j < element->face_sizes[face]; j++) {
    const maxwell_geometry geometry =
        maxwell_geometry_on_face(space->problem.mesh, element, side, j, space->length);
    const maxwell_facet facet = maxwell_facet_of(&geometry, frame);
    double current[3], jump[3];
    KERF_TRY(
        current_at(at, element->nodes[kerf_element_face(element, face, 0)[j]], 0, current, error));
    vector_cross(facet.normal, current, jump);
    const double a = vector_dot(jump, facet.edges[0]), b = vector_dot(jump, facet.edges[1]),
                 *g = metrics[j];
    const double fluxes[2][2] = {
        {-weight * b, weight * a},
        {penalty * (g[2] * a - g[1] * b), penalty * (g[0] * b - g[1] * a)}};
    for (int i = 0; i < count; i++)
      for (int c = 0; c < 6; c++)
        at->curls[i][c] +=
            element->lift[(face * count + i) * element->face_node_count + j] *
            (fluxes[c / 3][0] * frame->edges[0][c % 3] + fluxes[c / 3][1] * frame->edges[1][c % 3]);
  }
  return KERF_OK;
}

/* The mass of the scheme turns the rates back into the curls, times their scale. */
static double twice_energy(const driven_cell *at, double (*weighed)[6]) {
  const int count = at->element->node_count;
  double products[KERF_NODE_LIMIT][6], sum = 0;
  maxwell_combine(count, count, at->element->mass, weighed, products);
  for (int c = 0; c < 6; c++)
    for (int i = 0; maxwell_space_holds(&at->solver->space, c) && i < count; i++)
      sum += at->curls[i][c] * products[i][c] / at->row[c / 3].capacity;
  return sum;
}

static bool is_driven(const driven_cell *at, int component) {
  return maxwell_space_holds(&at->solver->space, component) &&
         (component < 3 || is_on_faces(at->source));
}

/* Writes the cell's entries for each field at next[field]. Leapfrog's implicit conduction damps
 * them too. */
static void append(driven_cell *at, int64_t next[2], maxwell_drive *drive) {
  const maxwell_solver *solver = at->solver;
  const double step = solver->spec->leapfrog ? solver->step : 0;
  double weighed[KERF_NODE_LIMIT][6];
  memcpy(weighed, at->curls, at->element->node_count * sizeof *weighed);
  maxwell_weigh(&solver->space, at->cell, step, weighed);
  drive->norm += twice_energy(at, weighed);
  for (int node = 0; node < at->element->node_count; node++)
    for (int c = 0; c < 6; c++) {
      const maxwell_update *update = &at->row[c / 3];
      if (!is_driven(at, c))
        continue;
      drive->offsets[next[c / 3]] = (double)maxwell_space_offset(&solver->space, at->cell, node, c);
      drive->weights[next[c / 3]++] =
          update->scale * weighed[node][c] / (1 + update->decay * step / 2);
    }
}

static kerf_index cell_of(const driven_cell *at, const maxwell_support *support,
                          kerf_index member) {
  if (at->source->type == MAXWELL_DIPOLE)
    return support->point.cell;
  return is_on_faces(at->source)
             ? kerf_mesh_side_cell(at->solver->model->mesh, support->members[member])
             : support->members[member];
}

static kerf_status add_member(driven_cell *at, const maxwell_support *support, kerf_index member,
                              kerf_error *error) {
  switch (at->source->type) {
  case MAXWELL_DIPOLE:
    return add_dipole(at, support->point.reference, error);
  case MAXWELL_VOLUME_CURRENT:
    return maxwell_interpolate(at->element, sample_current, at, at->curls, error);
  default:
    return add_surface_current(at, support->members[member], error);
  }
}

static bool is_own(const driven_cell *at, kerf_index cell) {
  return maxwell_level_of(&at->solver->space.problem.levels, cell) == at->level;
}

/* Members rise, so the sides of one cell follow each other. */
static kerf_status create(maxwell_solver *solver, int level, int index, maxwell_drive *drive,
                          kerf_error *error) {
  const maxwell_source *source = &solver->spec->sources[index];
  const maxwell_port *port =
      source->type == MAXWELL_PORT_WAVE ? &solver->model->ports[source->port] : NULL;
  const maxwell_support *support =
      port ? &(maxwell_support){.count = port->count, .members = port->sides}
           : &solver->model->supports[index];
  const kerf_index members =
      source->type == MAXWELL_DIPOLE ? support->point.cell != KERF_ELSEWHERE : support->count;
  driven_cell at = {.solver = solver, .source = source, .level = level};
  for (kerf_index m = 0; m < members; m++)
    for (int c = 0; c < 6; c++)
      if (is_driven(&at, c) && is_own(&at, cell_of(&at, support, m)) &&
          (m == 0 || cell_of(&at, support, m) != cell_of(&at, support, m - 1)))
        drive->counts[c / 3] +=
            maxwell_element_of(&solver->space.problem, cell_of(&at, support, m))->node_count;
  if (port) /* its variables come last, and count as H */
    drive->counts[MAXWELL_H] += maxwell_port_drive(solver, source->port, level, NULL, NULL);
  KERF_TAKE(&solver->context.pool, drive->offsets, drive->counts[0] + drive->counts[1], error);
  KERF_TAKE(&solver->context.pool, drive->weights, drive->counts[0] + drive->counts[1], error);

  int64_t next[2] = {0, drive->counts[MAXWELL_E]};
  for (kerf_index m = 0; m < members;) {
    at.cell = cell_of(&at, support, m);
    if (!is_own(&at, at.cell)) {
      m++;
      continue;
    }
    at.element = maxwell_element_of(&solver->space.problem, at.cell);
    at.row = solver->space.kinds.rows[solver->space.kinds.of_cell[at.cell]];
    memset(at.curls, 0, at.element->node_count * sizeof *at.curls);
    for (; m < members && cell_of(&at, support, m) == at.cell; m++)
      KERF_TRY(add_member(&at, support, m, error));
    append(&at, next, drive);
  }
  if (port)
    maxwell_port_drive(solver, source->port, level, drive->offsets + next[MAXWELL_H],
                       drive->weights + next[MAXWELL_H]);
  drive->norm = sqrt(kerf_comm_sum(drive->norm));
  return KERF_OK;
}

kerf_status maxwell_drives_create(maxwell_solver *solver, kerf_error *error) {
  const maxwell_case *spec = solver->spec;
  const int sources = spec->source_count, count = sources * (maxwell_finest(&solver->space) + 1);
  KERF_TAKE(&solver->context.pool, solver->drives, count, error);
  for (int i = 0; i < count; i++)
    if (spec->sources[i % sources].type != MAXWELL_PLANE_WAVE)
      KERF_TRY(create(solver, i / sources, i % sources, &solver->drives[i], error));
  return KERF_OK;
}
