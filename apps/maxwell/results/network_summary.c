/* The network in summary.json and on the terminal. */
#include "apps/maxwell/results/network.h"

static void add_complex(kerf_json *json, double complex value) {
  if (!isfinite(cabs(value))) {
    kerf_json_null(json, NULL);
    return;
  }
  kerf_json_object(json, NULL);
  kerf_json_number(json, "re", creal(value));
  kerf_json_number(json, "im", cimag(value));
  kerf_json_end(json);
}

static void add_matrix(const maxwell_network *network, int f, kerf_json *json) {
  kerf_json_array(json, "s");
  for (int to = 0; to < network->ports; to++) {
    kerf_json_array(json, NULL);
    for (int from = 0; from < network->ports; from++)
      add_complex(json, maxwell_network_s(network, f, to, from));
    kerf_json_end(json);
  }
  kerf_json_end(json);
  kerf_json_array(json, "input_impedance_ohm");
  for (int port = 0; port < network->ports; port++)
    add_complex(json, maxwell_network_input(network, f, port));
  kerf_json_end(json);
  kerf_json_number(json, "passivity", network->passivity[f]);
  kerf_json_number(json, "reciprocity", network->reciprocity[f]);
}

static void add_frequency(const maxwell_network *network, int f, kerf_json *json) {
  kerf_json_object(json, NULL);
  kerf_json_number(json, "frequency_hz", network->frequencies[f]);
  kerf_json_array(json, "reference_ohm");
  for (int port = 0; port < network->ports; port++)
    kerf_json_number(json, NULL,
                     maxwell_port_impedance(&network->model->ports[port], network->frequencies[f]));
  kerf_json_end(json);
  for (int i = 0; network->received && i < 2; i++) {
    kerf_json_array(json, i ? "current_a" : "voltage_v");
    for (int port = 0; port < network->ports; port++)
      add_complex(json, network->received[(int64_t)f * network->ports + port][i]);
    kerf_json_end(json);
  }
  if (!network->received)
    add_matrix(network, f, json);
  kerf_json_end(json);
}

static void add_port(const maxwell_port *port, kerf_json *json) {
  kerf_text phrase = {0};
  maxwell_port_describe(port, &phrase);
  kerf_json_object(json, NULL);
  kerf_json_string(json, "description", kerf_text_string(&phrase));
  kerf_json_number(json, "cutoff_hz", maxwell_port_cutoff(port));
  kerf_json_end(json);
  json->text->failed |= phrase.failed;
  kerf_text_release(&phrase);
}

static double worst_of(const maxwell_network *network, const double *figures) {
  return network->count && figures ? figures[maxwell_network_worst(network, figures)] : NAN;
}

void maxwell_network_summarise(const maxwell_results *results, kerf_json *json) {
  const maxwell_network *network = results->network;
  kerf_json_object(json, "ports");
  kerf_json_string(json, "file", network->file);
  kerf_json_number(json, "passivity", worst_of(network, network->passivity));
  kerf_json_number(json, "reciprocity", worst_of(network, network->reciprocity));
  kerf_json_array(json, "modes");
  for (int port = 0; port < network->ports; port++)
    add_port(&results->model->ports[port], json);
  kerf_json_end(json);
  kerf_json_array(json, "sweep");
  for (int f = 0; f < network->count; f++)
    add_frequency(network, f, json);
  kerf_json_end(json);
  kerf_json_end(json);
}

static void print_match(const maxwell_network *network, int port, kerf_text *digest) {
  int best = 0;
  double highest = 0;
  for (int f = 0; f < network->count; f++) {
    const double size = cabs(maxwell_network_s(network, f, port, port));
    highest = fmax(highest, size);
    best = size < cabs(maxwell_network_s(network, best, port, port)) ? f : best;
  }
  const double complex Z = maxwell_network_input(network, best, port);
  kerf_text_print(digest, "|%s| is ", maxwell_network_name(network, port, port).text);
  if (network->count > 1)
    kerf_text_print(digest, "at most %.1f dB, and least with ", 20 * log10(highest));
  kerf_text_print(digest, "%.1f dB at %s, where the input is %.4g%+.4gj ohm\n",
                  20 * log10(cabs(maxwell_network_s(network, best, port, port))),
                  kerf_quantity_format(network->frequencies[best], 5, "Hz").text, creal(Z),
                  cimag(Z));
}

void maxwell_network_digest(const maxwell_network *network, kerf_text *digest) {
  if (network->count == 0 || network->received)
    return;
  for (int c = 0; c < network->column_count; c++)
    print_match(network, network->columns[c], digest);
  kerf_text_print(digest, "The largest singular value of S is %.5f",
                  worst_of(network, network->passivity));
  if (network->column_count > 1)
    kerf_text_print(digest, ", and Sij differs from Sji by %.2g at most",
                    worst_of(network, network->reciprocity));
  kerf_text_print(digest, "\n");
  if (network->column_count < network->ports)
    kerf_text_print(digest, "%d of the %d ports were excited; the other columns of %s are zeros\n",
                    network->column_count, network->ports,
                    maxwell_touchstone_name(network->model->spec).text);
}
