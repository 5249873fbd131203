/* The ports on the device, in the solver's scaled units.
 *
 * To the stage kernels a port on an outer face is an impedance wall, and one inside the mesh is a
 * face whose other side has the sheet's conductance added to its admittance. The rest acts through
 * the side's ghost. A waveguide's variables lie at the end of a vector. Every entry of a task
 * belongs to one side, and reads only that side's cell, ghost and variables. */
#ifndef MAXWELL_PORTS_DEVICE_H
#define MAXWELL_PORTS_DEVICE_H

#include "apps/maxwell/solver.h"

#include <kerf/checkpoint.h>

/* Rows of a sparse matrix, each for one entry of another array. */
typedef struct {
  kerf_array offsets, starts, columns, values;
} maxwell_rows;

/* What the ports add to a stage. */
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
  maxwell_coupling coupling;
  maxwell_rows meter;      /* two rows for each side of each port */
  kerf_array ring, mirror; /* [place][row] */
  double (*values)[2];     /* [step of a batch][port] */
} maxwell_ports;

/* terminals.c. The problem's sides that need a ghost, in memory of pool. */
kerf_status maxwell_ports_mark(const maxwell_model *model, kerf_pool *pool, const bool **lit,
                               kerf_error *error);

/* Collective. Makes solver->ports, unless the case has none. It lengthens the space's vectors. */
kerf_status maxwell_ports_create(maxwell_solver *solver, kerf_error *error);

/* The surface current in A/m that excites a port with one volt. */
void maxwell_port_current(const maxwell_solver *solver, int port, const double point[3],
                          double current[3]);

/* Appends a checkpoint's table for each port that has variables. They pass through mirrors[0]. */
kerf_status maxwell_ports_tables(maxwell_solver *solver, bool loads, kerf_pool *pool,
                                 kerf_checkpoint_table *tables, int *count, kerf_error *error);

/* coupling.c. For the sides of the cells with levels[cell] == level, or of all if that is NULL. */
kerf_status maxwell_coupling_create(const maxwell_solver *solver, const uint8_t *levels, int level,
                                    maxwell_coupling *coupling, kerf_error *error);

/* These do nothing if stage->ports is NULL. The first follows each filling of the ghosts of
 * stage->u: those of the bridges, or those of the seams. The second advances the variables, once
 * the first is recorded for the bridges. */
kerf_status maxwell_coupling_fill(const maxwell_space *space, kerf_graph *graph,
                                  const maxwell_stage *stage, bool seams, kerf_error *error);
kerf_status maxwell_coupling_advance(const maxwell_space *space, kerf_graph *graph,
                                     const maxwell_stage *stage, kerf_error *error);

/* What the same volt adds to the rates of the variables of a port's side, for a field scale of
 * 1 V/m. Returns their count. With offsets NULL it only counts. */
int maxwell_port_drive(const maxwell_solver *solver, int port, kerf_index member, double *offsets,
                       double *weights);

/* meter.c. The last two do nothing in a case with no port. They are as those of the probes, and
 * read no ghost. */
kerf_status maxwell_ports_meter(maxwell_solver *solver, kerf_error *error);
kerf_status maxwell_ports_record(maxwell_solver *solver, kerf_graph *graph, int place,
                                 kerf_error *error);
kerf_status maxwell_ports_drain(maxwell_solver *solver, int64_t first, int64_t last,
                                maxwell_results *results, kerf_error *error);

#endif
