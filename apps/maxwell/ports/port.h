/* A port on its mesh. docs/ports.md gives the conventions. Every rank has the same numbers.
 *
 * A port is a generator of 2 V_inc behind its reference impedance Z: V + Z I = 2 V_inc, where I
 * flows into the mesh and V_inc is zero unless the port is the excited one. V I is the power that
 * enters, in 2D for a metre of depth. */
#ifndef MAXWELL_PORT_H
#define MAXWELL_PORT_H

#include "apps/maxwell/case.h"
#include "apps/maxwell/ports/match.h"

#include <complex.h>
#include <kerf/text.h>

typedef enum { MAXWELL_STRIP, MAXWELL_ANNULUS, MAXWELL_RECTANGLE, MAXWELL_DISC } maxwell_outline;

typedef struct {
  const maxwell_port_spec *spec;
  kerf_index count;
  kerf_index *sides; /* on this rank, rising; both of each interior face */
  bool interior;     /* some of its faces are, on any rank */
  bool flat;         /* the mesh is 2D */

  /* In mesh units. axes[1] is a strip's direction, or a guide's polarisation. In 2D one axis is z,
   * and the size along it a metre. */
  maxwell_outline outline;
  double centre[3], axes[2][3];
  double sizes[2]; /* along the axes; or the inner and the outer radius */
  double unit;     /* metres in a mesh unit */

  const maxwell_material *medium; /* NULL if it touches several, or an anisotropic one */
  double speed, impedance;        /* of that in the middle of the band, without its loss */

  double wavenumber;   /* of a guide's mode at cut-off, in rad/m; otherwise 0 */
  double squares;      /* the integral over it of the square of the field for one volt */
  double surface;      /* its resistance in ohms a square; of a guide, at high frequency */
  maxwell_match match; /* a guide's */
} maxwell_port;

/* The reference impedance in ohms, which is real. For a waveguide it is the mode's wave impedance,
 * and the frequency in Hz must be above cut-off. */
double maxwell_port_impedance(const maxwell_port *port, double frequency);

/* A wave goes into the mesh as exp(-gamma z), with z in metres. It includes the medium's loss.
 * `medium` must be set, as it is for every port with a shift. */
double complex maxwell_port_gamma(const maxwell_port *port, double frequency);

/* In Hz; 0 for all but a waveguide. */
double maxwell_port_cutoff(const maxwell_port *port);

/* Appends a phrase such as "TE10 of a 22.86 by 10.16 mm guide, cut-off 6.557 GHz". */
void maxwell_port_describe(const maxwell_port *port, kerf_text *text);

/* Appends a line for each, as `kerf check` shows them. */
void maxwell_ports_print(const maxwell_port *ports, int count, kerf_text *text);

/* E at a point of the port, up to a positive factor. */
void maxwell_port_field(const maxwell_port *port, const double point[3], double field[3]);

#endif
