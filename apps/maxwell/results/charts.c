/* The Fourier monitors in report.html: spectra, polar patterns, and tables where those are short.
 */
#include "apps/maxwell/results/network.h"

#include <kerf/report.h>
#include <math.h>
#include <stdlib.h>

enum { DIRECTIONS = 3, CURVES = 4, PANELS = 3, TABLE_ROWS = 12, PATTERN_ANGLES = 5 };

typedef struct {
  const maxwell_results *results;
  const maxwell_recorder *recorder;
  const maxwell_monitor *spec;
  const maxwell_spectrum *table;
  int64_t directions; /* rows for each frequency */
  int column;         /* the first with results */
  kerf_pool scratch;
  kerf_text *page;
} chart;

static int least(int64_t a, int b) {
  return a < b ? (int)a : b;
}

static const double *row_of(const chart *self, int frequency, int64_t direction) {
  return self->table->values + (frequency * self->directions + direction) * self->table->columns +
         self->column;
}

static bool is_antenna(const chart *self) {
  return maxwell_is_antenna(self->results, self->recorder);
}

/* In the terms that the case used. */
static double abscissa(const chart *self, int frequency) {
  const double hertz = self->spec->frequencies[frequency];
  return self->spec->wavelengths ? MAXWELL_LIGHT_SPEED / hertz : hertz;
}

static kerf_axis ordinate(const chart *self) {
  const bool flat = maxwell_results_are_plane(self->results);
  switch (self->spec->type) {
  case MAXWELL_FAR_FIELD:
    if (self->results->model->incidence.source < 0)
      return (kerf_axis){.label = is_antenna(self) ? "in the strongest direction (dBi)"
                                                   : "directivity (dBi)"};
    return (kerf_axis){flat ? "scattering width (m)" : "RCS (m²)", .logarithmic = true};
  case MAXWELL_CROSS_SECTIONS:
    return (kerf_axis){flat ? "cross-section" : "cross-section (m²)", flat ? "m" : NULL,
                       .from_zero = true};
  case MAXWELL_POWER:
    return (kerf_axis){"power", flat ? "W/m" : "W", .from_zero = true};
  case MAXWELL_PROBE_PHASORS:
    return (kerf_axis){"amplitude", "V/m", .from_zero = true};
  default:
    return (kerf_axis){maxwell_monitor_type(self->spec), .from_zero = true};
  }
}

static double curve_value(const chart *self, int curve, int count, int frequency) {
  if (is_antenna(self))
    return maxwell_antenna_peak(self->recorder, frequency)[curve];
  if (self->spec->type == MAXWELL_FAR_FIELD)
    return *row_of(self, frequency, maxwell_spread(curve, count, self->directions));
  const double *row = row_of(self, frequency, 0);
  return self->spec->type == MAXWELL_PROBE_PHASORS ? hypot(row[2 * curve], row[2 * curve + 1])
                                                   : row[curve];
}

static kerf_quantity curve_name(const chart *self, int curve, int count) {
  static const char *const sections[] = {"scattering", "absorption", "extinction"};
  static const char *const levels[] = {"directivity", "gain", "realized gain"};
  const maxwell_monitor *spec = self->spec;
  const int64_t d = maxwell_spread(curve, count, self->directions);
  kerf_quantity name = {""};
  if (spec->type == MAXWELL_CROSS_SECTIONS || is_antenna(self))
    snprintf(name.text, sizeof name.text, "%s", (is_antenna(self) ? levels : sections)[curve]);
  else if (spec->type == MAXWELL_PROBE_PHASORS)
    snprintf(name.text, sizeof name.text, "E%c", "xyz"[curve]);
  else if (spec->theta)
    snprintf(name.text, sizeof name.text, "θ %.4g°, φ %.4g°", spec->theta[d / spec->phi_count],
             spec->phi[d % spec->phi_count]);
  else if (spec->phi)
    snprintf(name.text, sizeof name.text, "φ %.4g°", spec->phi[d]);
  return name;
}

static int by_x(const void *left, const void *right) {
  const kerf_point *a = left, *b = right;
  return (a->x > b->x) - (a->x < b->x);
}

static kerf_status draw_spectrum(chart *self, kerf_error *error) {
  const maxwell_monitor *spec = self->spec;
  const int count = spec->type == MAXWELL_FAR_FIELD && !is_antenna(self)
                        ? least(self->directions, DIRECTIONS)
                        : least(self->table->columns - self->column, 3);
  kerf_trace *traces = NULL;
  kerf_point *points = NULL;
  kerf_quantity names[CURVES] = {{""}};
  kerf_curve curves[CURVES];
  KERF_TAKE(&self->scratch, traces, count, error);
  KERF_TAKE(&self->scratch, points, spec->frequency_count, error);
  for (int c = 0; c < count; c++) {
    for (int f = 0; f < spec->frequency_count; f++)
      points[f] = (kerf_point){abscissa(self, f), curve_value(self, c, count, f)};
    qsort(points, spec->frequency_count, sizeof *points, by_x);
    for (int f = 0; f < spec->frequency_count; f++)
      kerf_trace_add(&traces[c], points[f].x, points[f].y);
    names[c] = curve_name(self, c, count);
    curves[c] = (kerf_curve){names[c].text, &traces[c]};
  }
  char title[96];
  snprintf(title, sizeof title, "Spectrum%s%s", count == 1 && spec->phi ? " at " : "",
           count == 1 ? names[0].text : "");
  const kerf_plot plot = {
      .title = title,
      .x = {spec->wavelengths ? "wavelength" : "frequency", .unit = spec->wavelengths ? "m" : "Hz"},
      .y = ordinate(self),
      .curve_count = count,
      .curves = curves};
  kerf_plot_draw(self->page, &plot);
  return KERF_OK;
}

/* Along the angle that has more values, with a curve for a few of the other's. */
static kerf_status draw_patterns(chart *self, kerf_error *error) {
  const maxwell_monitor *spec = self->spec;
  const bool by_theta = spec->theta_count >= spec->phi_count, lit = ordinate(self).logarithmic;
  const int angles = by_theta ? spec->theta_count : spec->phi_count,
            cuts = (int)(self->directions / angles);
  const int panels = least(spec->frequency_count, PANELS), curves = least(cuts, CURVES);
  const int gain = is_antenna(self); /* its column follows the directivity's */
  const char *panel_names[PANELS], *curve_names[CURVES];
  double *levels = NULL;
  KERF_TAKE(&self->scratch, levels, panels * curves * angles, error);
  for (int i = 0; i < panels * curves; i++) {
    const int f = (int)maxwell_spread(i / curves, panels, spec->frequency_count);
    const int64_t cut = maxwell_spread(i % curves, curves, cuts);
    KERF_FORMAT(&self->scratch, panel_names[i / curves], error, "%s",
                kerf_quantity_format(abscissa(self, f), 4, spec->wavelengths ? "m" : "Hz").text);
    KERF_FORMAT(&self->scratch, curve_names[i % curves], error, "%s %.4g°", by_theta ? "φ" : "θ",
                by_theta      ? spec->phi[cut]
                : spec->theta ? spec->theta[cut]
                              : 90);
    for (int64_t a = 0; a < angles; a++) {
      const double value = row_of(self, f, by_theta ? a * cuts + cut : cut * angles + a)[gain];
      levels[(int64_t)i * angles + a] = lit ? 10 * log10(value) : value;
    }
  }
  char title[96];
  snprintf(title, sizeof title, "%s, against %s",
           is_antenna(self) ? "Gain in dBi"
           : !lit           ? "Directivity in dBi"
           : spec->theta    ? "RCS in dB over 1 m²"
                            : "Width in dB over 1 m",
           by_theta ? "θ" : "φ");
  kerf_polar_draw(self->page,
                  &(kerf_polar){title, by_theta, panels, curves, angles, panel_names, curve_names,
                                by_theta ? spec->theta : spec->phi, levels});
  return KERF_OK;
}

/* Complex columns are left to the file. A probe shows those of E. */
static void print_table(const chart *self, int64_t rows) {
  enum { COLUMNS = 8 };
  const int columns = self->spec->phi ? self->column + (is_antenna(self) ? 3 : 1)
                                      : least(self->table->columns, COLUMNS);
  kerf_quantity cells[COLUMNS];
  const char *texts[COLUMNS];
  for (int c = 0; c < columns; c++) {
    cells[c] = maxwell_spectrum_column(self->table, c);
    texts[c] = cells[c].text;
  }
  kerf_report_table_begin(self->page, texts, columns);
  for (int64_t row = 0; row < rows; row++) {
    for (int c = 0; c < columns; c++)
      snprintf(cells[c].text, sizeof cells[c].text, "%.5g",
               self->table->values[row * self->table->columns + c]);
    kerf_report_row(self->page, texts, columns);
  }
  kerf_report_table_end(self->page);
}

static void print_antenna_row(const chart *self, int frequency) {
  enum { COLUMNS = 7 };
  const double *peak = maxwell_antenna_peak(self->recorder, frequency);
  kerf_quantity cells[COLUMNS] = {
      kerf_quantity_format(self->spec->frequencies[frequency], 5, "Hz")};
  const char *texts[COLUMNS];
  const size_t size = sizeof cells->text;
  for (int i = 0; i < 3; i++)
    snprintf(cells[1 + i].text, size, "%.2f dBi", peak[i]);
  for (int i = 0; i < 2; i++)
    snprintf(cells[4 + i].text, size, "%.3g%%", 100 * peak[MAXWELL_RADIATION_EFFICIENCY + i]);
  snprintf(cells[6].text, size, "%.4g%+.4gj Ω", peak[MAXWELL_INPUT_RESISTANCE],
           peak[MAXWELL_INPUT_REACTANCE]);
  for (int c = 0; c < COLUMNS; c++)
    texts[c] = cells[c].text;
  kerf_report_row(self->page, texts, COLUMNS);
}

static void print_antenna(const chart *self) {
  static const char *const headings[] = {
      "frequency",        "directivity",    "gain", "realized gain", "radiation efficiency",
      "total efficiency", "input impedance"};
  const int rows = least(self->spec->frequency_count, TABLE_ROWS);
  kerf_report_paragraph(self->page, KERF_REPORT_PLAIN, "In the strongest of its directions:");
  kerf_report_table_begin(self->page, headings, KERF_COUNT(headings));
  for (int row = 0; row < rows; row++)
    print_antenna_row(self, (int)maxwell_spread(row, rows, self->spec->frequency_count));
  kerf_report_table_end(self->page);
}

void maxwell_spectrum_report(const maxwell_results *results, const maxwell_recorder *recorder,
                             kerf_text *page) {
  static const char *const nouns[] = {[MAXWELL_FAR_FIELD] = "Far field",
                                      [MAXWELL_CROSS_SECTIONS] = "Cross-sections",
                                      [MAXWELL_POWER] = "Power",
                                      [MAXWELL_REFLECTANCE] = "Reflectance",
                                      [MAXWELL_TRANSMITTANCE] = "Transmittance",
                                      [MAXWELL_PROBE_PHASORS] = "Probe"};
  const maxwell_monitor *spec = recorder->spec;
  chart self = {results,
                recorder,
                spec,
                &recorder->spectrum,
                spec->phi ? maxwell_direction_count(spec) : 1,
                spec->theta ? 3 : 2,
                .page = page};
  kerf_error unheard; /* memory has run out, which the page remembers */
  kerf_report_heading(page, "%s \"%s\"", nouns[spec->type], recorder->name);
  if (recorder->count == 0) {
    kerf_report_paragraph(page, KERF_REPORT_PLAIN, "The run ended with no values.");
    return;
  }
  if (is_antenna(&self))
    print_antenna(&self);
  if (spec->frequency_count > 1)
    page->failed |= draw_spectrum(&self, &unheard) != KERF_OK;
  if (spec->theta_count >= PATTERN_ANGLES || spec->phi_count >= PATTERN_ANGLES)
    page->failed |= draw_patterns(&self, &unheard) != KERF_OK;
  if (recorder->count <= TABLE_ROWS)
    print_table(&self, recorder->count);
  kerf_report_paragraph(page, KERF_REPORT_PLAIN, "All values are in %s.", recorder->file);
  kerf_pool_release(&self.scratch);
}
