/* From the ports' voltages and currents to a network. docs/networks.md gives the conventions. */
#ifndef MAXWELL_RESULTS_NETWORK_H
#define MAXWELL_RESULTS_NETWORK_H

#include "apps/maxwell/results/spectra.h"

/* Arrays are by rising frequency. */
typedef struct maxwell_network {
  const maxwell_model *model;
  int ports, count; /* the second is of frequencies; 0 until all below is filled */
  double *frequencies;
  int column_count;
  int *columns;      /* the ports whose excitations have run to their ends, rising */
  double complex *s; /* [frequency][to][from]; NAN in the other columns */
  /* [frequency]: the largest singular value of those columns, and the largest |Sij - Sji| among
   * them, which is NAN for one column. */
  double *passivity, *reciprocity;
  double complex (*received)[2]; /* [frequency][port]: V and I, if only a source is on; or NULL */
  const char *file;              /* the Touchstone file's name, once it is written */
} maxwell_network;

static inline double complex maxwell_network_s(const maxwell_network *network, int frequency,
                                               int to, int from) {
  return network->s[((int64_t)frequency * network->ports + to) * network->ports + from];
}

/* waves.c */
kerf_status maxwell_waves_open(maxwell_results *results, const char *path, kerf_error *error);

/* The sums over one excitation of each port's V and I times exp(-jwt). */
void maxwell_waves_sum(const maxwell_results *results, double frequency, double complex (*sums)[2]);

/* The power waves that go in and come out at a port's reference plane. */
void maxwell_waves_split(const maxwell_port *port, double frequency, const double complex at[2],
                         double complex *in, double complex *out);

/* What the excited port gives at one frequency, for an incident wave of 1 V at its face. */
typedef struct {
  double incident, accepted; /* in watts */
  double passed;             /* of that, into the other ports */
  double complex impedance;  /* at the reference plane, in ohms */
} maxwell_feed;

kerf_status maxwell_waves_feed(const maxwell_results *results, double frequency, maxwell_feed *feed,
                               kerf_error *error);

/* antenna.c. Under a port, a far field's row ends in three levels in dBi, which are the
 * directivity, the gain and the realized gain; four parts of the field; and these. */
enum {
  MAXWELL_RADIATION_EFFICIENCY = 7,
  MAXWELL_TOTAL_EFFICIENCY,
  MAXWELL_ACCEPTED_POWER,
  MAXWELL_RADIATED_POWER,
  MAXWELL_INPUT_RESISTANCE,
  MAXWELL_INPUT_REACTANCE,
  MAXWELL_ANTENNA_COLUMNS
};

/* Whether the recorder has such a table. */
static inline bool maxwell_is_antenna(const maxwell_results *results,
                                      const maxwell_recorder *recorder) {
  return recorder->spec->type == MAXWELL_FAR_FIELD && results->port >= 0 && recorder->count > 0;
}

/* Fills those columns, but for the directivity and the field. */
void maxwell_antenna_fill(const maxwell_feed *feed, double radiated, double directivity,
                          double *levels);

/* Those columns in the strongest of the monitor's directions. */
const double *maxwell_antenna_peak(const maxwell_recorder *recorder, int frequency);

/* Warns where the powers do not balance. */
kerf_status maxwell_antenna_warn(const maxwell_results *results, const maxwell_recorder *recorder,
                                 kerf_error *error);
void maxwell_antenna_digest(const maxwell_recorder *recorder, kerf_text *digest);

/* network.c. On rank 0, at the end. Fills the network, and adds its warnings. */
kerf_status maxwell_network_find(maxwell_results *results, kerf_error *error);

/* At a port's reference plane, with the other ports matched. NAN unless the port is a column. */
double complex maxwell_network_input(const maxwell_network *network, int frequency, int port);

/* The frequency at which a figure is largest. */
int maxwell_network_worst(const maxwell_network *network, const double *figures);

/* "S21", or with ten ports or more "S2,1". */
kerf_quantity maxwell_network_name(const maxwell_network *network, int to, int from);

/* touchstone.c */
kerf_quantity maxwell_touchstone_name(const maxwell_case *spec);
void maxwell_touchstone_print(const maxwell_network *network, kerf_text *text);

/* network_summary.c: results.ports in summary.json, and a few lines for the terminal. */
void maxwell_network_summarise(const maxwell_results *results, kerf_json *json);
void maxwell_network_digest(const maxwell_network *network, kerf_text *digest);

/* network_charts.c: their part of report.html, and that of one excitation. */
void maxwell_network_report(const maxwell_network *network, kerf_text *page);
void maxwell_waves_report(const maxwell_results *results, kerf_text *page);

#endif
