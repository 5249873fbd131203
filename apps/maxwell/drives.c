/* Currents as sparse vectors: what each adds to dE/dt and dH/dt for a waveform of 1. */
#include "apps/maxwell/solver.h"

#include "runtime/mesh/vector.h"

#include <math.h>
#include <string.h>

typedef double nodal_values[KERF_NODE_LIMIT][6];

typedef struct {
  const maxwell_solver *solver;
  const maxwell_source *source;
  kerf_index cell;
  maxwell_geometry geometry;
  const maxwell_update *row;
  nodal_values rates; /* Cartesian */
} driven_cell;

/* The current at a reference point, over `metres` to the given power: in scaled units. */
static kerf_status current_at(const driven_cell *at, const double reference[3], int power,
                              double current[3], kerf_error *error) {
  double point[3];
  kerf_mesh_position(at->solver->model->mesh, at->cell, reference, point);
  KERF_TRY(maxwell_source_current(at->solver->spec, at->source, point, current, error));
  for (int x = 0; x < 3; x++)
    current[x] *= MAXWELL_IMPEDANCE / pow(at->solver->metres, power);
  return KERF_OK;
}

/* The projection of a delta function on the cell's polynomials. */
static kerf_status add_dipole(driven_cell *at, const double reference[3], kerf_error *error) {
  const kerf_element *element = at->solver->element;
  const int count = element->node_count;
  double basis[KERF_NODE_LIMIT], moment[3];
  KERF_TRY(current_at(at, reference, 2, moment, error));
  kerf_element_basis(element, reference, basis);
  for (int i = 0; i < count; i++) {
    double delta = 0;
    for (int j = 0; j < count; j++)
      delta += element->inverse_mass[i * count + j] * basis[j] / at->geometry.determinant;
    for (int x = 0; x < 3; x++)
      at->rates[i][x] -= at->row[MAXWELL_E].scale * delta * moment[x];
  }
  return KERF_OK;
}

static kerf_status add_volume_current(driven_cell *at, kerf_error *error) {
  for (int node = 0; node < at->solver->element->node_count; node++) {
    double current[3];
    KERF_TRY(current_at(at, at->solver->element->nodes[node], -1, current, error));
    for (int x = 0; x < 3; x++)
      at->rates[node][x] -= at->row[MAXWELL_E].scale * current[x];
  }
  return KERF_OK;
}

/* Across a sheet of current n x [H] = J, so the fluxes must see the jump of H less J x n. */
static kerf_status add_surface_current(driven_cell *at, int face, kerf_error *error) {
  const kerf_element *element = at->solver->element;
  const int count = element->node_count, face_count = element->face_node_count;
  const maxwell_update *e = &at->row[MAXWELL_E], *h = &at->row[MAXWELL_H];
  const double area = at->geometry.areas[face], *outwards = at->geometry.normals[face];
  const double normal[3] = {outwards[0] / area, outwards[1] / area, outwards[2] / area};
  for (int j = 0; j < face_count; j++) {
    const int node = element->face_nodes[face * KERF_COUNT(kerf_twists) * face_count + j];
    double current[3], jump[3], tangential[3];
    KERF_TRY(current_at(at, element->nodes[node], 0, current, error));
    vector_cross(current, normal, jump);
    vector_cross(normal, jump, tangential);
    for (int i = 0; i < count; i++) {
      const double lift =
          element->lift[(face * count + i) * face_count + j] * area / at->geometry.determinant;
      for (int x = 0; x < 3; x++) {
        at->rates[i][x] -= lift * e->scale * e->weights[face] * tangential[x];
        at->rates[i][3 + x] -= lift * h->scale * h->penalties[face] * jump[x];
      }
    }
  }
  return KERF_OK;
}

static double twice_energy(const driven_cell *at, int components) {
  const kerf_element *element = at->solver->element;
  const int count = element->node_count;
  double sum = 0;
  for (int c = 0; c < components; c++)
    for (int i = 0; i < count; i++) {
      double weighted = 0;
      for (int j = 0; j < count; j++)
        weighted += element->mass[i * count + j] * at->rates[j][c];
      sum += at->row[c / 3].capacity * at->rates[i][c] * weighted;
    }
  return sum * at->geometry.determinant;
}

/* Writes the entries of the drive's index-th cell. Leapfrog's implicit conduction damps them too.
 */
static void append(driven_cell *at, kerf_index index, maxwell_drive *drive) {
  const maxwell_solver *solver = at->solver;
  const int count = solver->element->node_count, components = drive->counts[MAXWELL_H] ? 6 : 3;
  const double implicit = solver->spec->leapfrog ? at->row[MAXWELL_E].decay * solver->step / 2 : 0;
  drive->norm += twice_energy(at, components);
  for (int node = 0; node < count; node++) {
    maxwell_to_covariant(&at->geometry, at->rates[node]);
    for (int c = 0; c < components; c++) {
      const int64_t entry = c / 3 * drive->counts[0] + ((int64_t)index * count + node) * 3 + c % 3;
      drive->offsets[entry] = (double)maxwell_space_offset(&solver->space, at->cell, node, c);
      drive->weights[entry] = at->rates[node][c] / (c < 3 ? 1 + implicit : 1);
    }
  }
}

static kerf_index cell_of(const maxwell_source *source, const maxwell_support *support,
                          kerf_index member) {
  if (source->type == MAXWELL_DIPOLE)
    return support->point.cell;
  return support->members[member] / (source->type == MAXWELL_SURFACE_CURRENT ? 4 : 1);
}

static kerf_status add_member(driven_cell *at, const maxwell_support *support, kerf_index member,
                              kerf_error *error) {
  switch (at->source->type) {
  case MAXWELL_DIPOLE:
    return add_dipole(at, support->point.reference, error);
  case MAXWELL_VOLUME_CURRENT:
    return add_volume_current(at, error);
  default:
    return add_surface_current(at, support->members[member] % 4, error);
  }
}

/* Members rise, so the sides of one cell follow each other. */
static kerf_status create(maxwell_solver *solver, const maxwell_source *source,
                          const maxwell_support *support, maxwell_drive *drive, kerf_error *error) {
  const kerf_index members =
      source->type == MAXWELL_DIPOLE ? support->point.cell != KERF_ELSEWHERE : support->count;
  for (kerf_index m = 0; m < members; m++)
    if (m == 0 || cell_of(source, support, m) != cell_of(source, support, m - 1))
      drive->counts[MAXWELL_E] += 3 * solver->element->node_count;
  drive->counts[MAXWELL_H] = source->type == MAXWELL_SURFACE_CURRENT ? drive->counts[MAXWELL_E] : 0;
  KERF_TAKE(&solver->context.pool, drive->offsets, drive->counts[0] + drive->counts[1], error);
  KERF_TAKE(&solver->context.pool, drive->weights, drive->counts[0] + drive->counts[1], error);

  driven_cell at = {.solver = solver, .source = source};
  for (kerf_index m = 0, index = 0; m < members; index++) {
    at.cell = cell_of(source, support, m);
    at.geometry = maxwell_space_geometry(&solver->space, at.cell);
    at.row = solver->space.kinds.rows[solver->space.kinds.of_cell[at.cell]];
    memset(at.rates, 0, solver->element->node_count * sizeof *at.rates);
    for (; m < members && cell_of(source, support, m) == at.cell; m++)
      KERF_TRY(add_member(&at, support, m, error));
    append(&at, index, drive);
  }
  drive->norm = sqrt(kerf_comm_sum(drive->norm));
  return KERF_OK;
}

kerf_status maxwell_drives_create(maxwell_solver *solver, kerf_error *error) {
  const maxwell_case *spec = solver->spec;
  KERF_TAKE(&solver->context.pool, solver->drives, spec->source_count, error);
  for (int i = 0; i < spec->source_count; i++)
    KERF_TRY(
        create(solver, &spec->sources[i], &solver->model->supports[i], &solver->drives[i], error));
  return KERF_OK;
}
