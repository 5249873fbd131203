/* The fields, cut-offs and impedances of the ports' modes. */
#include "apps/maxwell/poles.h"
#include "apps/maxwell/ports/placing.h"
#include "runtime/mesh/vector.h"

#include <kerf/plot.h>

static double bessel(int order, bool derivative, double x) {
  return derivative ? (jn(order - 1, x) - jn(order + 1, x)) / 2 : jn(order, x);
}

/* The positive zeros lie beyond the order, and more than 3 apart. */
static double bessel_zero(int order, bool derivative, int number) {
  double low = fmax(order, 1), high = low;
  for (int found = 0; found < number;) {
    low = high++;
    found += (bessel(order, derivative, low) < 0) != (bessel(order, derivative, high) < 0);
  }
  const bool rises = bessel(order, derivative, low) < 0;
  for (int i = 0; i < 53; i++) {
    const double middle = (low + high) / 2;
    *((bessel(order, derivative, middle) < 0) == rises ? &low : &high) = middle;
  }
  return low;
}

double maxwell_port_wavenumber(const maxwell_port *port) {
  const int *indices = port->spec->indices;
  if (port->outline == MAXWELL_DISC)
    return bessel_zero(indices[0], !port->spec->tm, indices[1]) / (port->sizes[1] * port->unit);
  return M_PI * hypot(indices[0] / port->sizes[0], indices[1] / port->sizes[1]) / port->unit;
}

/* Between two plates a TM mode is uniform along them. */
static void rectangle_field(const maxwell_port *port, const double at[2], double field[2]) {
  const double m = port->spec->indices[0], n = port->spec->indices[1];
  const double x = m * M_PI * (at[0] / port->sizes[0] + 0.5), kx = m / port->sizes[0];
  const double y = n * M_PI * (at[1] / port->sizes[1] + 0.5), ky = n / port->sizes[1];
  const bool tm = port->spec->tm;
  field[0] = (tm ? kx : m > 0 ? -ky : ky) * cos(x) * (tm && n == 0 ? 1 : sin(y));
  field[1] = (tm ? ky : kx) * sin(x) * cos(y);
}

/* The angle runs from the second axis towards the first. */
static void disc_field(const maxwell_port *port, const double at[2], double field[2]) {
  const int m = port->spec->indices[0];
  const double x = port->wavenumber * port->unit * hypot(at[0], at[1]), phi = atan2(at[0], at[1]);
  const double slope = bessel(m, true, x), quotient = (jn(m - 1, x) + jn(m + 1, x)) / 2;
  double radial = (port->spec->tm ? slope : quotient) * cos(m * phi);
  double around = -(port->spec->tm ? quotient : slope) * sin(m * phi);
  if (m == 0)
    *(port->spec->tm ? &radial : &around) = -slope;
  field[0] = radial * sin(phi) + around * cos(phi);
  field[1] = radial * cos(phi) - around * sin(phi);
}

void maxwell_port_field(const maxwell_port *port, const double point[3], double field[3]) {
  double at[3], plane[2] = {0, 1};
  maxwell_port_coordinates(port, point, at);
  if (port->outline == MAXWELL_RECTANGLE)
    rectangle_field(port, at, plane);
  else if (port->outline == MAXWELL_DISC)
    disc_field(port, at, plane);
  for (int i = 0; port->outline == MAXWELL_ANNULUS && i < 2; i++)
    plane[i] = at[i] / (at[0] * at[0] + at[1] * at[1]);
  for (int x = 0; x < 3; x++)
    field[x] = plane[0] * port->axes[0][x] + plane[1] * port->axes[1][x];
}

double maxwell_port_cutoff(const maxwell_port *port) {
  return port->wavenumber * port->speed / (2 * M_PI);
}

double maxwell_port_impedance(const maxwell_port *port, double frequency) {
  if (port->spec->type != MAXWELL_WAVEGUIDE)
    return port->surface / port->squares;
  const double factor = sqrt(1 - pow(maxwell_port_cutoff(port) / frequency, 2));
  return port->spec->tm ? port->impedance * factor : port->impedance / factor;
}

double complex maxwell_port_gamma(const maxwell_port *port, double frequency) {
  const double k = 2 * M_PI * frequency / MAXWELL_LIGHT_SPEED;
  const double complex eps = maxwell_permittivity(port->medium, frequency);
  return I * csqrt(k * k * eps * port->medium->mu_r - port->wavenumber * port->wavenumber);
}

static kerf_quantity length_of(const maxwell_port *port, int index) {
  return kerf_quantity_format(port->sizes[index] * port->unit, 5, "m");
}

static void describe_guide(const maxwell_port *port, kerf_text *text) {
  const int *indices = port->spec->indices;
  kerf_text_print(text, "%s%d%s%d of ", port->spec->tm ? "TM" : "TE", indices[0],
                  indices[0] > 9 || indices[1] > 9 ? "," : "", indices[1]);
  if (port->outline == MAXWELL_DISC)
    kerf_text_print(text, "a circular guide of radius %s", length_of(port, 1).text);
  else if (port->flat)
    kerf_text_print(text, "a guide %s wide", length_of(port, 0).text);
  else
    kerf_text_print(text, "a guide of %s by %s", length_of(port, 0).text, length_of(port, 1).text);
  kerf_text_print(text, ", cut-off %s",
                  kerf_quantity_format(maxwell_port_cutoff(port), 5, "Hz").text);
}

void maxwell_port_describe(const maxwell_port *port, kerf_text *text) {
  if (port->spec->type == MAXWELL_WAVEGUIDE) {
    describe_guide(port, text);
    return;
  }
  kerf_text_print(text, "%s, %.6g ohm, ",
                  port->spec->type == MAXWELL_COAX ? "coaxial TEM with no cut-off" : "lumped",
                  maxwell_port_impedance(port, 0));
  if (port->outline == MAXWELL_ANNULUS)
    kerf_text_print(text, "between radii of %s and %s", length_of(port, 0).text,
                    length_of(port, 1).text);
  else
    kerf_text_print(text, "%s long and %s wide", length_of(port, 1).text, length_of(port, 0).text);
}

void maxwell_ports_print(const maxwell_port *ports, int count, kerf_text *text) {
  for (const maxwell_port *port = ports; port < ports + count; port++) {
    kerf_text_print(text, "port %-5d ", (int)(port - ports) + 1);
    maxwell_port_describe(port, text);
    if (port->spec->type == MAXWELL_WAVEGUIDE)
      kerf_text_print(text, "; matched to %.0f dB", 20 * log10(port->match.reflection));
    kerf_text_print(text, "\n");
  }
}
