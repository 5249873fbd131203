/* What the files of this folder share. */
#ifndef MAXWELL_RESULTS_STATE_H
#define MAXWELL_RESULTS_STATE_H

#include "apps/maxwell/results.h"

#include <kerf/csv.h>
#include <kerf/harmonic.h>
#include <kerf/plot.h>

enum { MAXWELL_COMPONENTS = 6 };

enum { MAXWELL_ENERGIES = 3 }; /* total, electric and magnetic */

/* A mode's Q in two parts, 1 / Q = 1 / scheme + 1 / physical. Each is NAN where no decay shows. */
typedef struct {
  double scheme, physical;
} maxwell_damping;

typedef struct {
  int64_t first_step; /* of the record; the built-in pulses have ended by then */
  kerf_text record;   /* doubles [step][6]: E, and H times the impedance of vacuum */
  double start, end;  /* the times of the part that was searched; equal if none was */
  kerf_modes found;
  maxwell_damping *damping; /* [mode] */
  bool lossless;            /* the case has no physical loss */
  bool estimated;           /* the parts of Q are not exact */
  bool unmeasured;          /* and the record is too short to estimate them */
  kerf_trace spectrum;
} maxwell_ringing;

/* The table of a Fourier monitor. */
typedef struct {
  const char *heading;
  int columns;
  int64_t rows;
  double *values; /* [row][column] */
} maxwell_spectrum;

/* The plane that pictures show. Pixels are numbered along axes[0] first. */
typedef struct {
  int axes[2], normal, pixels[2];
  double level;             /* along the normal, in mesh units */
  kerf_location *locations; /* [pixel], on this rank; NULL until the first picture */
  double *regions;          /* [pixel]: a material, or less than 0 in a matched layer or no cell */
} maxwell_slice;

typedef struct {
  double label;  /* a time or a frequency */
  double *sizes; /* [pixel]: of E; -1 outside the mesh */
} maxwell_picture;

enum { MAXWELL_PICTURE_LIMIT = 3 }; /* of one monitor */

/* Number i of `count` items that are spread evenly over `total`, with both ends. */
static inline int64_t maxwell_spread(int i, int count, int64_t total) {
  return count > 1 ? i * (total - 1) / (count - 1) : 0;
}

/* All that one monitor has gathered. */
typedef struct {
  const maxwell_monitor *spec;
  const char *name;        /* with the excitation's suffix */
  const char *file, *path; /* NAME.csv or NAME.pvd */
  int64_t count;           /* of samples, rows or frames */
  int64_t journalled;      /* of those, how many the checkpoint holds */
  int64_t lost;            /* of its frames, how many are no longer in the folder */
  kerf_trace *traces;      /* [6]; of a series */
  kerf_csv csv;            /* not for fields */
  maxwell_ringing ringing; /* of resonances */
  kerf_pvd collection;     /* of fields */
  maxwell_spectrum spectrum;
  int picture_count;
  maxwell_picture pictures[MAXWELL_PICTURE_LIMIT];
} maxwell_recorder;

/* What decides whether the energy has decayed. Only rank 0 has the energies. */
typedef struct {
  kerf_text energies; /* doubles, MAXWELL_ENERGY_GAP steps apart */
  int64_t window;     /* how many earlier ones the envelope takes in */
  double peak;
  double earliest; /* the time by which the sources have finished */
  double left;     /* the envelope over the peak, when it was last judged */
  bool decayed;
} maxwell_ending;

typedef struct {
  kerf_text samples; /* doubles [step][port][2] */
  int64_t count;
  double *row; /* of the table */
  kerf_csv csv;
} maxwell_port_series;

/* Those of one excitation. A run that excites no port has one too. */
struct maxwell_results {
  kerf_pool pool;
  maxwell_model *model;
  const maxwell_case *spec;
  const maxwell_elements *elements;

  /* What all excitations share, in memory of the first. */
  run_record *record;
  maxwell_slice *slice;
  struct maxwell_network *network;
  maxwell_results *first, *next;

  int port;           /* that is excited, or -1 */
  const char *suffix; /* of its files' names */
  maxwell_run *run;   /* NULL until it begins */
  maxwell_run kept;   /* what that points to once its solver is gone */
  bool replaying;     /* the journal */
  bool finished;      /* it has run to its end */
  bool concluded;     /* its files are closed */

  maxwell_port_series ports;
  maxwell_recorder *recorders; /* [monitor] */
  double flushed;              /* when the series last reached their files, by the clock */

  maxwell_ending ending;

  kerf_csv energy_csv;
  kerf_trace energy_traces[MAXWELL_ENERGIES];
  double energy, peak_energy;         /* the latest, or NAN; the largest */
  double l2_error, relative_l2_error; /* NAN until measured */
  kerf_text dissipation;              /* of maxwell_dissipation */
};

/* In 2D, energies are for a metre of depth. */
static inline bool maxwell_results_are_plane(const maxwell_results *results) {
  return kerf_mesh_dimension(results->model->mesh) == 2;
}

static inline const char *maxwell_energy_unit(const maxwell_results *results) {
  return maxwell_results_are_plane(results) ? "J/m" : "J";
}

/* excitations.c. Names the first, and adds the others as copies of it. */
kerf_status maxwell_excitations_create(maxwell_results *first, kerf_error *error);

/* Also makes its port the case's excited one. */
kerf_status maxwell_excitation_begin(maxwell_results *results, maxwell_run *run, kerf_error *error);

/* On rank 0. Finds its resonances, adds its warnings and closes its files, if that is not done. */
void maxwell_excitation_conclude(maxwell_results *results, record_end *end);

/* The same for one that has run to its end, and is not the last. */
kerf_status maxwell_excitation_retire(maxwell_results *results, kerf_error *error);

/* Its run, with the steps and seconds of the earlier excitations added. */
maxwell_run maxwell_whole_run(const maxwell_results *results);

/* ending.c. The note is of results->energy. The cause is "decay", "stop" or "steps", or NULL for an
 * excitation that is not finished. The warnings are for one that is. */
kerf_status maxwell_ending_start(maxwell_results *results, kerf_error *error);
kerf_status maxwell_ending_note(maxwell_results *results, int64_t step, kerf_error *error);
const char *maxwell_ending_cause(const maxwell_results *results);
void maxwell_ending_warn(const maxwell_results *results);

/* The time from which a source's own waveform stays below this part of its peak, all over the mesh.
 * It looks at every stride-th step up to `last`. */
kerf_status maxwell_waveform_end(const maxwell_results *results, const maxwell_source *source,
                                 int64_t last, int64_t stride, double level, double *end,
                                 kerf_error *error);

/* files.c. The first takes the folder, for the run that begins or resumes with these results. The
 * second opens an excitation's tables. */
kerf_status maxwell_files_take(maxwell_results *results, maxwell_run *run, kerf_error *error);
kerf_status maxwell_files_open(maxwell_results *results, kerf_error *error);

/* Of the names of the files that are written while this port is excited. */
kerf_quantity maxwell_files_suffix(const maxwell_case *spec, int port);

/* The name of the recorder's next frame, without its ending. */
kerf_status maxwell_files_frame(kerf_pool *pool, const maxwell_recorder *recorder,
                                const char **stem, kerf_error *error);

/* journal.c. These stand for a monitor in the rows that have none. */
enum {
  MAXWELL_ENERGY_ROW = -1,
  MAXWELL_DISSIPATION_ROW = -2,
  MAXWELL_PORTS_ROW = -3,
  MAXWELL_TABLE_ROW = -4, /* this and the next have a monitor in place of the step */
  MAXWELL_PICTURE_ROW = -5,
  MAXWELL_END_ROW = -6
};
kerf_status maxwell_journal_add(const maxwell_results *results, int monitor, int64_t step,
                                const double *values, int64_t count, kerf_error *error);

/* Adds all else that an excitation has found, and its end. */
kerf_status maxwell_journal_close(const maxwell_results *results, kerf_error *error);

/* For a run that resumes with these results. The second begins each excitation up to them. */
kerf_status maxwell_journal_count(maxwell_results *results, const maxwell_run *run,
                                  kerf_error *error);
kerf_status maxwell_journal_replay(maxwell_results *results, maxwell_run *run, kerf_error *error);

/* snapshots.c. Adds a frame that so many ranks have written to its collection. */
kerf_status maxwell_frame_list(maxwell_results *results, int monitor, int64_t step, int ranks,
                               kerf_error *error);

/* Collective. Writes the monitor's next frame, of one snapshot, or of the real and the imaginary
 * part of a phasor, whose `time` is its frequency. */
kerf_status maxwell_frame_write(maxwell_results *results, int monitor,
                                const maxwell_snapshot *parts, int count, kerf_error *error);

/* slices.c. Collective. Takes a picture of the same. */
kerf_status maxwell_slice_take(maxwell_results *results, int monitor, const maxwell_snapshot *parts,
                               int count, kerf_error *error);

/* Collective. Chooses the plane, if that is not done. */
kerf_status maxwell_slice_prepare(maxwell_results *results, kerf_error *error);
void maxwell_slices_report(const maxwell_results *results, const maxwell_recorder *recorder,
                           kerf_text *page);

/* resonances.c */
void maxwell_resonances_start(const maxwell_results *results, maxwell_ringing *ringing);
kerf_status maxwell_resonances_add(maxwell_recorder *recorder, const double field[6],
                                   kerf_error *error);
kerf_status maxwell_resonances_find(maxwell_results *results, maxwell_recorder *recorder,
                                    bool failed, kerf_error *error);

/* damping.c. Splits the Q of the modes that were found in this signal. */
kerf_status maxwell_damping_split(maxwell_results *results, maxwell_recorder *recorder,
                                  const kerf_signal *signal, kerf_error *error);

/* A mode in words, for tables. */
enum { MAXWELL_MODE_COLUMNS = 7 };
extern const char *const maxwell_mode_headings[MAXWELL_MODE_COLUMNS];
void maxwell_mode_cells(const maxwell_ringing *ringing, int index,
                        kerf_quantity cells[MAXWELL_MODE_COLUMNS]);

/* A sentence on the two parts of Q, for under the table. */
const char *maxwell_damping_note(const maxwell_ringing *ringing);

/* summary.c and report.c: the parts of record_pages. */
void maxwell_summary_facts(const void *results, kerf_json *json);
void maxwell_summary_totals(const void *results, kerf_json *json);
void maxwell_summary_monitors(const void *results, kerf_json *json);
void maxwell_report_print(const void *results, kerf_text *page);

/* digest.c */
void maxwell_digest_print(const maxwell_results *results, kerf_text *digest);

/* In 1e9 degrees of freedom times evaluations a second; 0 before the first step. */
double maxwell_run_rate(const maxwell_run *run);

#endif
