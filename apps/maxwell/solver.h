/* The parts of the Maxwell solver, as they see each other. Its calls are collective.
 *
 * The device works in scaled units: lengths as in space.h, times in that length over the speed of
 * light, E over `field_scale`, and H times the impedance of vacuum over `field_scale`. */
#ifndef MAXWELL_SOLVER_H
#define MAXWELL_SOLVER_H

#include "apps/maxwell/results.h"
#include "apps/maxwell/solve.h"
#include "apps/maxwell/space.h"

#include <kerf/sum.h>

/* The host queues at most this many steps before it waits for the device. Step n uses place n %
 * BATCH of the rings of amplitudes and samples. It is even, since two vectors take turns as the
 * state. */
enum { MAXWELL_BATCH = 32 };

/* A source in the cells of a level, as a sparse vector: du/dt = L u + waveform(t) weights. Entries
 * of E come first. */
typedef struct {
  int64_t counts[2];
  double *offsets, *weights; /* on the host, before scaling */
  double norm;               /* sqrt(2 energy) of the weights */
  kerf_array device_offsets, device_weights;
} maxwell_drive;

/* A plane wave in the cells of a level. Row i of its window is that level's step `batch` - `behind`
 * + i. */
typedef struct {
  maxwell_injection injections[2];
  int64_t width, reach; /* the rows of the window, or 0 with no wave; and those that a step reads */
  int64_t batch, behind;
  int64_t known; /* the rows that are filled */
  double (*values)[MAXWELL_STAGE_LIMIT];
  kerf_array tables, mirror; /* [stage][row] */
  double norm; /* what a step adds to the norm of the state at most, for a waveform of 1 */
} maxwell_wave;

/* The monitors that sample a point. */
typedef struct {
  int count;
  int *monitors;
  double *bases;                /* [count][nodes] */
  maxwell_geometry *geometries; /* [count] */
  int nodes;                    /* the most that a cell has */
  kerf_array ring, mirror;
  int *slots; /* [count]: each one's place in a row of the ring, or -1 on another rank */
  int own_count;
  kerf_array offsets;
  double *samples; /* [place][count][6] */
} maxwell_probes;

typedef struct {
  maxwell_model *model;
  const maxwell_case *spec;
  kerf_context context;
  maxwell_elements elements;
  maxwell_space space;
  maxwell_table table;
  double metres, seconds, field_scale; /* one unit of each */
  maxwell_run run;
  double step;               /* scaled */
  double evaluation_seconds; /* of wall time */

  /* After step n the state is vectors[n % 2]. Leapfrog keeps H half a step ahead there, and half a
   * step behind in the other. Runge-Kutta has a third vector for its stages, as has leapfrog in 2D.
   */
  kerf_array vectors[3];
  kerf_array mirrors[2];        /* of the first two, made when they are needed */
  struct maxwell_meter *meters; /* of the energy */
  int meter_count;
  maxwell_drive *drives;                   /* [level][source] */
  int stages;                              /* amplitudes that a source takes in a step */
  kerf_array amplitudes, amplitude_mirror; /* [level][its step in the batch][source][stage] */
  kerf_graph steps[MAXWELL_BATCH], energy_graphs[2];
  kerf_graph *dissipation_graphs; /* [2], made when they are needed */
  maxwell_probes probes;
  struct maxwell_transform *transforms; /* of the monitors that have frequencies */
  int transform_count;
  maxwell_wave waves[MAXWELL_LEVEL_LIMIT];
  struct maxwell_ports *ports; /* NULL if there are none */
  double bound;                /* on the norm of the state */
  kerf_text identity;          /* made when a checkpoint first needs it */
} maxwell_solver;

/* requests.c */
const char *maxwell_stage_kernel(const maxwell_model *model);
const char *maxwell_energy_kernel(const maxwell_case *spec);

/* As maxwell_problem has them. */
int maxwell_most_pairs(const maxwell_case *spec, bool in_layer);

/* problem.c. Why the case rules out local stepping, or NULL if it does not. */
const char *maxwell_why_global(const maxwell_case *spec);

/* solver.c. Leaves the solver ready for its first step, or for the next after the checkpoint in the
 * folder `resumed`, unless that is NULL. Release it afterwards, whatever the status. */
kerf_status maxwell_solver_create(maxwell_model *model, const char *resumed, maxwell_solver *solver,
                                  kerf_error *error);
void maxwell_solver_release(maxwell_solver *solver);

/* The most nodes that a cell has, on any rank. */
int maxwell_most_nodes(const maxwell_solver *solver);

/* Collective. Warns of curved walls that could not follow their faces. */
void maxwell_advise_walls(const maxwell_solver *solver);

/* energy.c */
kerf_status maxwell_meters_create(maxwell_solver *solver, kerf_error *error);

/* Records the electric energy of `now`, and the magnetic one between `before` and `now`. */
kerf_status maxwell_record_energy(maxwell_solver *solver, kerf_graph *graph, kerf_array before,
                                  kerf_array now, kerf_error *error);

/* Runs such a graph, and waits for its scaled results. */
kerf_status maxwell_read_energy(const maxwell_solver *solver, const kerf_graph *graph,
                                double energies[2], kerf_error *error);

/* Turns scaled values into V/m and A/m. */
void maxwell_to_si(const maxwell_solver *solver, double field[6]);

/* watchdog.c. Gives the electric and magnetic energy now, and fails if they show growth. */
kerf_status maxwell_watch_energy(maxwell_solver *solver, double joules[2], kerf_error *error);

/* dissipation.c. Measures the power that the flux takes, if the results want it at this step. They
 * do only at the end of a batch, where `joules` is the energy now. */
kerf_status maxwell_watch_dissipation(maxwell_solver *solver, maxwell_results *results,
                                      const double joules[2], kerf_error *error);

/* identity.c */
void maxwell_identity(const maxwell_model *model, kerf_text *text);

/* state.c. Loading also sets the run's steps, time step and journal, and the field's scale. */
kerf_status maxwell_state_save(maxwell_solver *solver, const char *folder, kerf_error *error);
kerf_status maxwell_state_load(maxwell_solver *solver, const char *folder, kerf_error *error);

/* The ladder of the checkpoint in a folder, which the space must have before it is loaded. */
kerf_status maxwell_state_ladder(const maxwell_case *spec, const char *folder,
                                 maxwell_ladder *ladder, kerf_error *error);

/* stability.c. Sets the step and its limit, using the vectors and leaving them undefined. A resumed
 * run keeps its step and vectors, and only plans its end. */
kerf_status maxwell_choose_step(maxwell_solver *solver, kerf_error *error);

/* drives.c. Fills the host side of each source's drive, for a field scale of 1 V/m. */
kerf_status maxwell_drives_create(maxwell_solver *solver, kerf_error *error);

/* schemes.c. Uploads the drives, records the steps, and staggers the initial state if need be. */
kerf_status maxwell_scheme_start(maxwell_solver *solver, kerf_error *error);

/* Queues the steps [first, last), which lie in one batch. Adds to *input a bound on what their
 * sources add to the norm of the state. */
kerf_status maxwell_scheme_advance(maxwell_solver *solver, int64_t first, int64_t last,
                                   double *input, kerf_error *error);

/* The waveform as each stage of a level's Runge-Kutta step sees it. */
kerf_status maxwell_stage_waveforms(const maxwell_solver *solver, const maxwell_source *source,
                                    int level, int64_t step, double values[MAXWELL_STAGE_LIMIT],
                                    kerf_error *error);

/* wave.c. These do nothing in a case with no plane wave. */
kerf_status maxwell_wave_create(maxwell_solver *solver, kerf_error *error);

/* Gives the wave to the stage of this index, in the step at this place among its level's in a
 * batch. */
void maxwell_wave_light(const maxwell_wave *wave, int place, int index, maxwell_stage *stage);

/* Uploads what the steps of maxwell_scheme_advance read, and adds to its *input. */
kerf_status maxwell_wave_advance(maxwell_solver *solver, int64_t first, int64_t last, double *input,
                                 kerf_error *error);

/* probes.c */
kerf_status maxwell_probes_create(maxwell_solver *solver, kerf_error *error);

/* Records the taking of the samples after a step that lands on this place. */
kerf_status maxwell_probes_record(maxwell_solver *solver, kerf_graph *graph, int place,
                                  kerf_error *error);

/* Takes and passes on the samples of the initial state. */
kerf_status maxwell_probes_start(maxwell_solver *solver, maxwell_results *results,
                                 kerf_error *error);

/* Waits, and passes on the samples after steps `first` to `last`. */
kerf_status maxwell_probes_drain(maxwell_solver *solver, int64_t first, int64_t last,
                                 maxwell_results *results, kerf_error *error);

/* Copies the state after that step to the host. The snapshot lasts until the next. */
kerf_status maxwell_take_snapshot(maxwell_solver *solver, int64_t step, maxwell_snapshot *snapshot,
                                  kerf_error *error);

#endif
