/* Setting the ports up on the device, and their variables in a checkpoint. */
#include "apps/case/keys.h"
#include "apps/maxwell/ports/faces.h"

static kerf_status weigh_terminal(maxwell_solver *solver, int index, kerf_error *error) {
  const maxwell_port *port = &solver->model->ports[index];
  maxwell_terminal *terminal = &solver->ports->terminals[index];
  double sums[2] = {0};
  terminal->scale = 1;
  for (kerf_index member = 0; member < port->count; member++) {
    maxwell_face face;
    maxwell_face_of(solver, index, member, &face);
    for (int value = 0; value < face.count; value++) {
      const double square =
          face.mode[value] * face.duals[value] / (solver->model->sheets[face.side] ? 2 : 1);
      sums[0] += square;
      sums[1] += square * maxwell_face_load(&face);
    }
  }
  kerf_comm_sums(sums, 2);
  if (!(sums[0] > 0))
    return CASE_REFUSE(port->spec->entry, "mode", error,
                       "vanishes at every node of the port; use smaller cells or a higher order");
  terminal->scale = sqrt(port->squares / sums[0]);
  terminal->load = sums[1] / sums[0];
  return KERF_OK;
}

/* The same on every rank. */
static int most_values(const maxwell_solver *solver) {
  int most = 0;
  for (kerf_shape shape = 0; shape < KERF_SHAPE_COUNT; shape++)
    if (solver->elements.of[shape] && solver->elements.of[shape]->face_node_count > most)
      most = solver->elements.of[shape]->face_node_count;
  return (solver->space.flat ? 1 : 2) * (int)kerf_comm_max(most);
}

kerf_status maxwell_ports_create(maxwell_solver *solver, kerf_error *error) {
  if (solver->spec->port_count == 0)
    return KERF_OK;
  const int values = most_values(solver);
  KERF_TAKE(&solver->context.pool, solver->ports, 1, error);
  KERF_TAKE(&solver->context.pool, solver->ports->terminals, solver->spec->port_count, error);
  solver->ports->first = solver->space.size;
  for (int i = 0; i < solver->spec->port_count; i++) {
    maxwell_terminal *terminal = &solver->ports->terminals[i];
    terminal->first = solver->space.size;
    terminal->width = 2 * (int64_t)values * solver->model->ports[i].match.count;
    solver->space.size += terminal->width * solver->model->ports[i].count;
    KERF_TRY(weigh_terminal(solver, i, error));
  }
  solver->space.couplings = solver->ports->couplings;
  for (int level = 0; level <= maxwell_finest(&solver->space); level++)
    KERF_TRY(maxwell_coupling_create(solver, level, &solver->ports->couplings[level], error));
  return maxwell_ports_meter(solver, error);
}

/* Norton's form of the generator. */
void maxwell_port_current(const maxwell_solver *solver, int port, const double point[3],
                          double current[3]) {
  maxwell_port_field(&solver->model->ports[port], point, current);
  for (int x = 0; x < 3; x++)
    current[x] *= -2 * solver->ports->terminals[port].scale / solver->model->ports[port].surface;
}

typedef struct {
  const maxwell_solver *solver;
  const maxwell_terminal *terminal;
  bool loads;
} transfer;

/* A side's variables as they lie in a vector, in V/m times the solver's unit of length. */
static void visit_side(const void *context, kerf_index member, double *values) {
  const transfer *job = context;
  const kerf_array *mirror = &job->solver->mirrors[0];
  const int64_t first = job->terminal->first + member * job->terminal->width;
  for (int64_t i = 0; i < job->terminal->width; i++)
    if (job->loads)
      kerf_array_set(mirror, first + i, values[i] / job->solver->field_scale);
    else
      values[i] = kerf_array_get(mirror, first + i) * job->solver->field_scale;
}

kerf_status maxwell_ports_tables(maxwell_solver *solver, bool loads, kerf_pool *pool,
                                 kerf_checkpoint_table *tables, int *count, kerf_error *error) {
  const kerf_mesh *mesh = solver->model->mesh;
  for (int i = 0; i < solver->spec->port_count; i++) {
    const maxwell_port *port = &solver->model->ports[i];
    transfer *job = NULL;
    kerf_id *ids = NULL;
    if (port->match.count == 0)
      continue;
    KERF_TAKE(pool, job, 1, error);
    KERF_TAKE(pool, ids, port->count, error);
    *job = (transfer){solver, &solver->ports->terminals[i], loads};
    for (kerf_index m = 0; m < port->count; m++)
      ids[m] = maxwell_side_id(mesh, port->sides[m]);
    kerf_checkpoint_table *table = &tables[(*count)++];
    *table =
        (kerf_checkpoint_table){NULL, port->count, ids, (int)job->terminal->width, visit_side, job};
    KERF_FORMAT(pool, table->name, error, "port%d", i + 1);
  }
  return KERF_OK;
}
