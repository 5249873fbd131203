/* The ports' voltages and currents: their series, their transforms and their power waves. */
#include "apps/maxwell/results/network.h"

/* A phase comes from the one before, and afresh at every so many steps. */
enum { FRESH_PHASE = 256 };

kerf_status maxwell_waves_open(maxwell_results *results, const char *path, kerf_error *error) {
  const char *heading = "time_s";
  for (int port = 1; port <= results->spec->port_count; port++)
    KERF_FORMAT(&results->pool, heading, error, "%s,V%d,I%d", heading, port, port);
  KERF_TAKE(&results->pool, results->ports.row, 1 + 2 * results->spec->port_count, error);
  return kerf_csv_open(&results->ports.csv, path, heading, error);
}

kerf_status maxwell_results_ports(maxwell_results *results, const double (*values)[2],
                                  kerf_error *error) {
  maxwell_port_series *series = &results->ports;
  const int count = 2 * results->spec->port_count;
  if (!results->record->output)
    return KERF_OK;
  for (int i = 0; i < count; i++)
    series->row[1 + i] = values[i / 2][i % 2];
  series->row[0] = (double)series->count * results->run->step;
  KERF_TRY(maxwell_journal_add(results, MAXWELL_PORTS_ROW, series->count, series->row + 1, count,
                               error));
  kerf_text_append(&series->samples, series->row + 1, count * sizeof *series->row);
  if (series->samples.failed)
    return KERF_FAIL(error, "out of memory for the samples of the ports; take fewer steps");
  series->count++;
  return kerf_csv_row(&series->csv, series->row, error);
}

/* Like a monitor's sums, these leave out the last step. */
void maxwell_waves_sum(const maxwell_results *results, double frequency,
                       double complex (*sums)[2]) {
  const int ports = results->spec->port_count;
  const double(*samples)[2] = (const void *)results->ports.samples.data;
  const double complex turn = maxwell_phase(frequency, results->run->step);
  double complex phase = 1;
  for (int port = 0; port < ports; port++)
    sums[port][0] = sums[port][1] = 0;
  for (int64_t n = 0; n + 1 < results->ports.count; n++, samples += ports) {
    phase =
        n % FRESH_PHASE ? phase * turn : maxwell_phase(frequency, (double)n * results->run->step);
    for (int port = 0; port < ports; port++) {
      sums[port][0] += samples[port][0] * phase;
      sums[port][1] += samples[port][1] * phase;
    }
  }
}

/* V over I of a wave on the line behind a port, with its loss. A strip says nothing of that line's
 * section, so there it is the port's own resistance. */
static double complex line_impedance(const maxwell_port *port, double frequency) {
  if (port->outline == MAXWELL_STRIP)
    return maxwell_port_impedance(port, frequency);
  const double complex gamma = maxwell_port_gamma(port, frequency);
  const double complex series =
      I * 2 * M_PI * frequency / MAXWELL_LIGHT_SPEED * MAXWELL_IMPEDANCE * port->medium->mu_r;
  return (port->spec->tm ? series * gamma / (gamma * gamma - port->wavenumber * port->wavenumber)
                         : series / gamma) /
         port->squares;
}

void maxwell_waves_split(const maxwell_port *port, double frequency, const double complex at[2],
                         double complex *in, double complex *out) {
  const double Z = maxwell_port_impedance(port, frequency), shift = port->spec->shift * port->unit;
  double complex V = at[0], J = at[1];
  if (shift != 0) {
    const double complex angle = maxwell_port_gamma(port, frequency) * shift;
    const double complex line = line_impedance(port, frequency);
    V = at[0] * ccosh(angle) - at[1] * line * csinh(angle);
    J = at[1] * ccosh(angle) - at[0] / line * csinh(angle);
  }
  *in = (V + Z * J) / (2 * sqrt(Z));
  *out = (V - Z * J) / (2 * sqrt(Z));
}

kerf_status maxwell_waves_feed(const maxwell_results *results, double frequency, maxwell_feed *feed,
                               kerf_error *error) {
  const maxwell_port *port = &results->model->ports[results->port];
  const double Z = maxwell_port_impedance(port, frequency);
  double complex sums[results->spec->port_count][2], scale = 0, in = 0, out = 0;
  bool excited = false;
  KERF_TRY(maxwell_phasor_scales(results, &frequency, 1, 1, &scale, &excited, error));
  maxwell_waves_sum(results, frequency, sums);
  const double complex V = scale * sums[results->port][0], J = scale * sums[results->port][1];
  maxwell_waves_split(port, frequency, sums[results->port], &in, &out);
  *feed = (maxwell_feed){.incident = pow(cabs(V + Z * J), 2) / (8 * Z),
                         .accepted = creal(V * conj(J)) / 2,
                         .impedance = Z * (in + out) / (in - out)};
  for (int other = 0; other < results->spec->port_count; other++)
    if (other != results->port)
      feed->passed -= creal(scale * sums[other][0] * conj(scale * sums[other][1])) / 2;
  return KERF_OK;
}
