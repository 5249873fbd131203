/* The ports in report.html: magnitudes, a Smith chart, input impedances, checks and traces. */
#include "apps/maxwell/results/network.h"

#include <kerf/report.h>
#include <stdlib.h>

enum { CURVES = 6, TABLE_ROWS = 12, IMPEDANCE_PLOTS = 2 };

static const double floor_db = -120;

/* A plot whose curves are added one by one. It is drawn when it is full, and begins again. */
typedef struct {
  kerf_plot plot;
  kerf_curve curves[CURVES];
  kerf_quantity names[CURVES];
  kerf_trace traces[CURVES];
  kerf_text *page;
} sheet;

static void draw(sheet *self) {
  if (self->plot.curve_count > 0)
    kerf_plot_draw(self->page, &self->plot);
  self->plot.curve_count = 0;
}

static void begin(sheet *self, const char *title, kerf_axis x, kerf_axis y) {
  self->plot = (kerf_plot){.title = title, .x = x, .y = y, .curves = self->curves};
}

static kerf_trace *add_curve(sheet *self, kerf_quantity name) {
  if (self->plot.curve_count == CURVES)
    draw(self);
  const int c = self->plot.curve_count++;
  self->names[c] = name;
  self->traces[c] = (kerf_trace){0};
  self->curves[c] = (kerf_curve){self->names[c].text, &self->traces[c]};
  return &self->traces[c];
}

static kerf_quantity numbered(const char *stem, int index) {
  kerf_quantity name;
  snprintf(name.text, sizeof name.text, "%s%d", stem, index + 1);
  return name;
}

static const kerf_axis frequency_axis = {.label = "frequency", .unit = "Hz"};

static double decibels(double complex value) {
  return fmax(floor_db, 20 * log10(cabs(value)));
}

/* Two ports share a plot, and more have one for each column. */
static void draw_magnitudes(sheet *self, const maxwell_network *network) {
  kerf_quantity title;
  for (int c = 0; c < network->column_count; c++) {
    const int from = network->columns[c];
    if (c == 0 || network->ports > 2) {
      title = network->ports > 2    ? numbered("Magnitudes from port ", from)
              : network->ports == 2 ? (kerf_quantity){"Magnitudes"}
                                    : (kerf_quantity){"Magnitude of S11"};
      begin(self, title.text, frequency_axis, (kerf_axis){.label = "|S| (dB)"});
    }
    for (int to = 0; to < network->ports; to++) {
      kerf_trace *trace = add_curve(self, maxwell_network_name(network, to, from));
      for (int f = 0; f < network->count; f++)
        kerf_trace_add(trace, network->frequencies[f],
                       decibels(maxwell_network_s(network, f, to, from)));
    }
    if (network->ports > 2 || c + 1 == network->column_count)
      draw(self);
  }
}

static void draw_smith(const maxwell_network *network, int first, kerf_text *page) {
  const int left = network->column_count - first, count = left < CURVES ? left : CURVES;
  const kerf_quantity low = kerf_quantity_format(network->frequencies[0], 4, "Hz"),
                      high =
                          kerf_quantity_format(network->frequencies[network->count - 1], 4, "Hz");
  kerf_quantity names[CURVES];
  const char *texts[CURVES];
  double complex *values = calloc((size_t)CURVES * network->count, sizeof *values);
  page->failed |= !values;
  for (int c = 0; values && c < count; c++) {
    const int port = network->columns[first + c];
    names[c] = maxwell_network_name(network, port, port);
    texts[c] = names[c].text;
    for (int f = 0; f < network->count; f++)
      values[(int64_t)c * network->count + f] = maxwell_network_s(network, f, port, port);
  }
  if (values)
    kerf_smith_draw(page, &(kerf_smith){"Smith chart, over each port's reference impedance",
                                        count,
                                        network->count,
                                        texts,
                                        {low.text, high.text},
                                        values});
  free(values);
}

static void draw_impedance(sheet *self, const maxwell_network *network, int port) {
  const kerf_quantity title = numbered("Input impedance of port ", port);
  begin(self, title.text, frequency_axis, (kerf_axis){"impedance", "Ω", .from_zero = true});
  kerf_trace *resistance = add_curve(self, (kerf_quantity){"resistance"});
  kerf_trace *reactance = add_curve(self, (kerf_quantity){"reactance"});
  for (int f = 0; f < network->count; f++) {
    const double complex Z = maxwell_network_input(network, f, port);
    kerf_trace_add(resistance, network->frequencies[f], creal(Z));
    kerf_trace_add(reactance, network->frequencies[f], cimag(Z));
  }
  draw(self);
}

static void draw_checks(sheet *self, const maxwell_network *network) {
  begin(self, "Passivity and reciprocity", frequency_axis,
        (kerf_axis){.label = "neither should be above 0", .from_zero = true});
  kerf_trace *gain = add_curve(self, (kerf_quantity){"largest singular value - 1"});
  kerf_trace *gap = add_curve(self, (kerf_quantity){"largest |Sij - Sji|"});
  for (int f = 0; f < network->count; f++) {
    kerf_trace_add(gain, network->frequencies[f], network->passivity[f] - 1);
    kerf_trace_add(gap, network->frequencies[f], network->reciprocity[f]);
  }
  draw(self);
}

static void draw_received(sheet *self, const maxwell_network *network) {
  begin(self, "Received voltage", frequency_axis, (kerf_axis){"|V|", "V", .from_zero = true});
  for (int port = 0; port < network->ports; port++) {
    kerf_trace *trace = add_curve(self, numbered("V", port));
    for (int f = 0; f < network->count; f++)
      kerf_trace_add(trace, network->frequencies[f],
                     cabs(network->received[(int64_t)f * network->ports + port][0]));
  }
  draw(self);
}

static void print_table(const maxwell_network *network, kerf_text *page) {
  static const char *const headings[] = {"frequency", "entry", "magnitude", "phase"};
  kerf_report_table_begin(page, headings, KERF_COUNT(headings));
  for (int f = 0; f < network->count; f++)
    for (int i = 0; i < network->column_count * network->ports; i++) {
      const int to = i % network->ports, from = network->columns[i / network->ports];
      const double complex s = maxwell_network_s(network, f, to, from);
      kerf_quantity cells[4] = {kerf_quantity_format(network->frequencies[f], 6, "Hz"),
                                maxwell_network_name(network, to, from)};
      snprintf(cells[2].text, sizeof cells->text, "%.3f dB", decibels(s));
      snprintf(cells[3].text, sizeof cells->text, "%.2f°", carg(s) * 180 / M_PI);
      kerf_report_row(
          page, (const char *[]){cells[0].text, cells[1].text, cells[2].text, cells[3].text}, 4);
    }
  kerf_report_table_end(page);
}

static void print_ports(const maxwell_network *network, kerf_text *page) {
  for (int index = 0; index < network->ports; index++) {
    const maxwell_port *port = &network->model->ports[index];
    kerf_text phrase = {0};
    maxwell_port_describe(port, &phrase);
    if (port->spec->shift != 0)
      kerf_text_print(&phrase, "; reference plane %s inward",
                      kerf_quantity_format(port->spec->shift * port->unit, 4, "m").text);
    kerf_report_fact(page, numbered("Port ", index).text, "%s%s", kerf_text_string(&phrase),
                     port->spec->excite ? "" : "; not excited");
    page->failed |= phrase.failed;
    kerf_text_release(&phrase);
  }
}

static void print_figures(const maxwell_network *network, kerf_text *page) {
  const int active = maxwell_network_worst(network, network->passivity);
  const int uneven = maxwell_network_worst(network, network->reciprocity);
  kerf_report_fact(page, "Passivity", "the largest singular value is %.5f, at %s",
                   network->passivity[active],
                   kerf_quantity_format(network->frequencies[active], 4, "Hz").text);
  if (network->column_count > 1)
    kerf_report_fact(page, "Reciprocity", "Sij and Sji differ by up to %.2g, at %s",
                     network->reciprocity[uneven],
                     kerf_quantity_format(network->frequencies[uneven], 4, "Hz").text);
  else
    kerf_report_fact(page, "Reciprocity", "unknown, with one port excited");
}

static void draw_network(sheet *self, const maxwell_network *network) {
  const bool swept = network->count > 1;
  if (swept)
    draw_magnitudes(self, network);
  for (int first = 0; first < network->column_count; first += CURVES)
    draw_smith(network, first, self->page);
  for (int c = 0; swept && c < network->column_count && c < IMPEDANCE_PLOTS; c++)
    draw_impedance(self, network, network->columns[c]);
  if (swept && network->column_count > 1)
    draw_checks(self, network);
  if (!swept || (int64_t)network->count * network->column_count * network->ports <= TABLE_ROWS)
    print_table(network, self->page);
  if (network->file)
    kerf_report_paragraph(self->page, KERF_REPORT_PLAIN, "All values are in %s.", network->file);
}

static sheet *take_sheet(kerf_text *page) {
  sheet *made = calloc(1, sizeof *made);
  page->failed |= !made;
  if (made)
    made->page = page;
  return made;
}

void maxwell_network_report(const maxwell_network *network, kerf_text *page) {
  const bool solved = network->count > 0 && !network->received;
  sheet *self = take_sheet(page);
  kerf_report_heading(page, "%s", solved ? "S-parameters" : "Ports");
  kerf_report_facts_begin(page);
  print_ports(network, page);
  if (solved)
    print_figures(network, page);
  kerf_report_facts_end(page);
  if (self && solved)
    draw_network(self, network);
  else if (self && network->count > 1)
    draw_received(self, network);
  free(self);
}

void maxwell_waves_report(const maxwell_results *results, kerf_text *page) {
  const int ports = results->spec->port_count;
  const double(*samples)[2] = (const void *)results->ports.samples.data;
  sheet *self = take_sheet(page);
  kerf_report_heading(page, "Port voltages and currents");
  for (int i = 0; self && i < 2; i++) {
    begin(self, i ? "Current into the mesh" : "Voltage", (kerf_axis){.label = "time", .unit = "s"},
          (kerf_axis){.label = i ? "I" : "V", .unit = i ? "A" : "V"});
    for (int port = 0; port < ports; port++) {
      kerf_trace *trace = add_curve(self, numbered(i ? "I" : "V", port));
      for (int64_t n = 0; n < results->ports.count; n++)
        kerf_trace_add(trace, (double)n * results->run->step, samples[n * ports + port][i]);
    }
    draw(self);
  }
  kerf_report_paragraph(page, KERF_REPORT_PLAIN, "All values are in ports%s.csv.", results->suffix);
  free(self);
}
