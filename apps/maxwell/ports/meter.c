/* The ports' voltages and currents. V is the projection on the port's field of the E that the
 * numerical flux takes, and I follows from the wall's law, so V I is the power that the scheme
 * passes. A side has a row for that E, and one for its ghost's. The host adds the incident wave. */
#include "apps/maxwell/ports/faces.h"

#include <string.h>

kerf_status maxwell_ports_meter(maxwell_solver *solver, kerf_error *error) {
  maxwell_ports *ports = solver->ports;
  maxwell_row_list list = {0};
  int64_t rows = 0;
  for (int port = 0; port < solver->spec->port_count; port++)
    for (kerf_index member = 0; member < solver->model->ports[port].count; member++) {
      maxwell_face face;
      maxwell_face_of(solver, port, member, &face);
      /* Over the size of the duals, so that single precision serves at any scale. */
      const double scale = 1 / (face.port->squares * solver->metres);
      maxwell_rows_start(&list, rows++);
      for (int value = 0; value < face.count; value++)
        maxwell_rows_add_outgoing(&list, &face, value, scale * face.duals[value]);
      maxwell_rows_start(&list, rows++);
      for (int value = 0; value < face.count; value++)
        maxwell_rows_add_returning(&list, &face, value, 0, scale * face.duals[value]);
    }
  KERF_TRY(maxwell_rows_upload(&solver->space, &list, &ports->meter, error));
  KERF_TAKE(&solver->context.pool, ports->values, MAXWELL_BATCH * solver->spec->port_count, error);
  KERF_TRY(kerf_array_create(solver->context.device, solver->space.real, MAXWELL_BATCH * rows,
                             &ports->ring, error));
  return kerf_array_mirror(&solver->context.pool, ports->ring, &ports->mirror, error);
}

kerf_status maxwell_ports_record(maxwell_solver *solver, kerf_graph *graph, int place,
                                 kerf_error *error) {
  const maxwell_ports *ports = solver->ports;
  if (!ports)
    return KERF_OK;
  const int64_t rows = ports->meter.offsets.count;
  return maxwell_rows_record(&solver->space, graph, &ports->meter, solver->vectors[place % 2],
                             kerf_array_part(ports->ring, place % MAXWELL_BATCH * rows, rows),
                             error);
}

static void add_sides(const maxwell_solver *solver, int64_t step, double (*sums)[2]) {
  int64_t row = step % MAXWELL_BATCH * solver->ports->meter.offsets.count;
  memset(sums, 0, solver->spec->port_count * sizeof *sums);
  for (int port = 0; port < solver->spec->port_count; port++)
    for (int64_t i = 0; i < 2 * (int64_t)solver->model->ports[port].count; i++)
      sums[port][i % 2] += kerf_array_get(&solver->ports->mirror, row++);
}

/* Turns the sums of the two rows into volts and amperes. */
static kerf_status convert(const maxwell_solver *solver, int64_t step, double (*values)[2],
                           kerf_error *error) {
  const double volt = solver->field_scale * solver->metres;
  for (int i = 0; i < solver->spec->port_count; i++) {
    const maxwell_port *port = &solver->model->ports[i];
    double incident = 0;
    if (i == maxwell_case_excited(solver->spec))
      KERF_TRY(maxwell_source_waveform(solver->spec, &port->spec->wave,
                                       (double)step * solver->run.step, &incident, error));
    const double behind = 2 * incident + volt * values[i][1];
    values[i][0] = volt * values[i][0] + solver->ports->terminals[i].load * behind;
    values[i][1] = (behind - values[i][0]) * port->squares / port->surface;
  }
  return KERF_OK;
}

kerf_status maxwell_ports_drain(maxwell_solver *solver, int64_t first, int64_t last,
                                maxwell_results *results, kerf_error *error) {
  const maxwell_ports *ports = solver->ports;
  const int count = solver->spec->port_count;
  if (!ports)
    return KERF_OK;
  KERF_TRY(kerf_array_download(solver->context.device, ports->mirror, ports->ring, error));
  for (int64_t step = first; step <= last; step++)
    add_sides(solver, step, ports->values + (step - first) * count);
  kerf_comm_sums(*ports->values, 2 * count * (int)(last + 1 - first));
  for (int64_t step = first; step <= last; step++) {
    double(*values)[2] = ports->values + (step - first) * count;
    KERF_TRY(convert(solver, step, values, error));
    KERF_TRY(maxwell_results_ports(results, values, error));
  }
  return KERF_OK;
}
