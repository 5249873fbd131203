/* ports.sNp. Version 1 of Touchstone has one reference impedance, so ports that differ take version
 * 2, with the same lines of data. No comment starts with "Port" or "Gamma", which some readers take
 * for data. */
#include "apps/maxwell/results/network.h"

enum { PAIRS_A_LINE = 4 };

kerf_quantity maxwell_touchstone_name(const maxwell_case *spec) {
  kerf_quantity name;
  snprintf(name.text, sizeof name.text, "ports.s%dp", spec->port_count);
  return name;
}

static double reference_of(const maxwell_network *network, int index) {
  const maxwell_port *port = &network->model->ports[index];
  return port->spec->type == MAXWELL_WAVEGUIDE
             ? 1
             : maxwell_port_impedance(port, network->frequencies[0]);
}

static void print_port(const maxwell_network *network, int index, kerf_text *text) {
  const maxwell_port *port = &network->model->ports[index];
  kerf_text_print(text, "! %d: ", index + 1);
  maxwell_port_describe(port, text);
  kerf_text_print(text, "\n");
  if (port->spec->type == MAXWELL_WAVEGUIDE)
    kerf_text_print(text, "!    It is normalised to its mode: its reference of 1 stands for the "
                          "mode's wave impedance at each frequency.\n");
  if (port->spec->shift != 0)
    kerf_text_print(text, "!    Its reference plane is %.9g m inward of its face.\n",
                    port->spec->shift * port->unit);
  if (isnan(creal(maxwell_network_s(network, 0, index, index))))
    kerf_text_print(text, "!    %s, so column %d is unknown, and is written as zeros.\n",
                    port->spec->excite ? "Its excitation did not finish" : "It was not excited",
                    index + 1);
}

static void print_keywords(const maxwell_network *network, kerf_text *text) {
  kerf_text_print(text, "[Number of Ports] %d\n%s[Number of Frequencies] %d\n[Reference]",
                  network->ports, network->ports == 2 ? "[Two-Port Data Order] 21_12\n" : "",
                  network->count);
  for (int port = 0; port < network->ports; port++)
    kerf_text_print(text, " %.12g", reference_of(network, port));
  kerf_text_print(text, "\n[Network Data]\n");
}

/* Two ports are S11 S21 S12 S22 on one line. Otherwise each row of the matrix starts a line. */
static void print_frequency(const maxwell_network *network, int f, kerf_text *text) {
  const int ports = network->ports;
  kerf_text_number(text, network->frequencies[f]);
  for (int i = 0; i < ports * ports; i++) {
    const double complex s = ports == 2 ? maxwell_network_s(network, f, i % 2, i / 2)
                                        : maxwell_network_s(network, f, i / ports, i % ports);
    if (ports > 2 && i > 0 && i % ports % PAIRS_A_LINE == 0)
      kerf_text_print(text, "\n ");
    for (int part = 0; part < 2; part++) {
      kerf_text_print(text, " ");
      kerf_text_number(text, isnan(creal(s)) ? 0 : part ? cimag(s) : creal(s));
    }
  }
  kerf_text_print(text, "\n");
}

void maxwell_touchstone_print(const maxwell_network *network, kerf_text *text) {
  bool differ = false;
  kerf_text_print(text,
                  "! S-parameters from kerf, of power waves with exp(+jwt), at these ports:\n");
  for (int port = 0; port < network->ports; port++) {
    print_port(network, port, text);
    differ |= fabs(reference_of(network, port) / reference_of(network, 0) - 1) > 1e-9;
  }
  kerf_text_print(text, "%s# Hz S RI R %.12g\n", differ ? "[Version] 2.0\n" : "",
                  reference_of(network, 0));
  if (differ)
    print_keywords(network, text);
  for (int f = 0; f < network->count; f++)
    print_frequency(network, f, text);
  if (differ)
    kerf_text_print(text, "[End]\n");
}
