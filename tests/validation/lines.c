#include "tests/validation/lines.h"

const char *mesh_tube(const char *parameters) {
  return test_format("%s, parameters = { %s }", mesh_file("tests/validation/tube.geo", "mm"),
                     parameters);
}

/* A sweep asks for the same few columns at each frequency. Each run has an output of its own. */
static test_series port_series(outcome run, const char *column) {
  static struct {
    const char *output, *column;
    test_series series;
  } known[16];
  static int count;
  for (int i = 0; i < KERF_COUNT(known) && i < count; i++)
    if (known[i].output == run.output && strcmp(known[i].column, column) == 0)
      return known[i].series;
  const int i = count++ % KERF_COUNT(known);
  known[i].output = run.output;
  known[i].column = column;
  return known[i].series = series_of(run, "ports", column);
}

double complex port_phasor(outcome run, const char *column, double frequency) {
  const test_series times = port_series(run, "time_s"), values = port_series(run, column);
  double complex sum = 0;
  for (int i = 0; i < times.count; i++)
    sum += values.values[i] * cexp(-2 * M_PI * I * frequency * times.values[i]);
  return sum;
}

static double complex wave_of(outcome run, int port, double frequency, double impedance, int sign) {
  return (port_phasor(run, test_format("V%d", port), frequency) +
          sign * impedance * port_phasor(run, test_format("I%d", port), frequency)) /
         sqrt(impedance);
}

double complex scattering(outcome run, int port, double frequency, double impedance,
                          double first_impedance) {
  return wave_of(run, port, frequency, impedance, -1) /
         wave_of(run, 1, frequency, first_impedance, 1);
}

double port_distance(outcome run, outcome expected, int stride) {
  static const char *const columns[] = {"V1", "I1", "V2", "I2"};
  double gap = 0;
  for (int i = 0; i < KERF_COUNT(columns); i++)
    gap = worse(gap, distance(series_of(run, "ports", columns[i]),
                              series_of(expected, "ports", columns[i]), stride) /
                         peak_of(series_of(expected, "ports", columns[i % 2])));
  return gap;
}
