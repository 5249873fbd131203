/* The ports on the device, in the solver's scaled units.
 *
 * To the stage kernels a port on an outer face is an impedance wall, and one inside the mesh is a
 * face whose other side has the sheet's conductance added to its admittance. The rest acts through
 * the side's ghost. A waveguide's variables lie at the end of a vector. Every entry of a task
 * belongs to one side, and reads only that side's cell, ghost and variables. */
#ifndef MAXWELL_PORTS_DEVICE_H
#define MAXWELL_PORTS_DEVICE_H

#include "apps/maxwell/rows.h"
#include "apps/maxwell/solver.h"

#include <kerf/checkpoint.h>

/* What the ports add to a level's stage. */
typedef struct maxwell_coupling {
  /* E in the ghosts of sheets, and its factors: of bridges, and of seams from `first_seam`. */
  kerf_array sheets[2], factors[2];
  int64_t first;       /* of the variables */
  maxwell_rows ghosts; /* of guides, from the variables alone */
  maxwell_rows rates;  /* of the variables, from a whole vector */
} maxwell_coupling;

typedef struct {
  int64_t first, width; /* its variables in a vector, and the room for those of each side */
  double scale;         /* makes maxwell_port_field that of one volt, as the faces integrate it */
  double load;          /* the part of the volts behind its wall that V has at once */
} maxwell_terminal;

typedef struct maxwell_ports {
  maxwell_terminal *terminals; /* [port] */
  int64_t first;               /* of all the variables */
  maxwell_coupling couplings[MAXWELL_LEVEL_LIMIT];
  maxwell_rows meter;      /* two rows for each side of each port */
  kerf_array ring, mirror; /* [place][row] */
  double (*values)[2];     /* [step of a batch][port] */
} maxwell_ports;

/* terminals.c. Collective. Makes solver->ports, unless the case has none. It lengthens the space's
 * vectors. */
kerf_status maxwell_ports_create(maxwell_solver *solver, kerf_error *error);

/* The surface current in A/m that excites a port with one volt. */
void maxwell_port_current(const maxwell_solver *solver, int port, const double point[3],
                          double current[3]);

/* Appends a checkpoint's table for each port that has variables. They pass through mirrors[0]. */
kerf_status maxwell_ports_tables(maxwell_solver *solver, bool loads, kerf_pool *pool,
                                 kerf_checkpoint_table *tables, int *count, kerf_error *error);

/* coupling.c. For the sides of one level's cells. */
kerf_status maxwell_coupling_create(const maxwell_solver *solver, int level,
                                    maxwell_coupling *coupling, kerf_error *error);

/* Follows each filling of a level's ghosts in stage->u: those of the bridges, after which it also
 * advances the variables, or those of the seams. It does nothing in a space with no port. */
kerf_status maxwell_coupling_record(const maxwell_space *space, kerf_graph *graph, int level,
                                    const maxwell_stage *stage, bool seams, kerf_error *error);

/* What one incident volt adds to the rates of a port's variables in a level, for a field scale of
 * 1 V/m. Returns the count of entries. With offsets NULL it only counts. */
int64_t maxwell_port_drive(const maxwell_solver *solver, int port, int level, double *offsets,
                           double *weights);

/* meter.c. The last two do nothing in a case with no port. They are as those of the probes, and
 * read no ghost. */
kerf_status maxwell_ports_meter(maxwell_solver *solver, kerf_error *error);
kerf_status maxwell_ports_record(maxwell_solver *solver, kerf_graph *graph, int place,
                                 kerf_error *error);
kerf_status maxwell_ports_drain(maxwell_solver *solver, int64_t first, int64_t last,
                                maxwell_results *results, kerf_error *error);

#endif
