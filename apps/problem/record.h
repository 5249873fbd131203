/* What every run leaves in its output folder, whatever its problem. Every rank has a record, and
 * all but rank 0 write only their pieces of the fields. */
#ifndef PROBLEM_RECORD_H
#define PROBLEM_RECORD_H

#include "apps/case/running.h"
#include "apps/problem/problem.h"

#include <kerf/csv.h>
#include <kerf/json.h>
#include <kerf/output.h>
#include <kerf/vtk.h>
#include <limits.h>

#define RECORD_GRAPH "step.dot"
#define RECORD_TIMELINE "timeline.json"
#define RECORD_CHECKPOINT "checkpoint.h5"
#define RECORD_PREVIOUS_CHECKPOINT "checkpoint.previous.h5"

/* Fill the first three, and open `output` on rank 0. */
typedef struct {
  const case_file *file;
  kerf_text *warnings; /* a line each */
  const char *folder;
  kerf_output *output; /* NULL on all ranks but the first */
  const char *summary_path, *report_path;
  const char *status; /* "done", "interrupted" or "failed", from record_end_begin */
  kerf_error cause;   /* empty when the run is done */
} run_record;

/* What a run was solved on. */
typedef struct {
  const char *target, *device;
  size_t device_bytes, host_bytes; /* of all ranks; the peak of the largest */
} run_machine;

/* folder.c */

/* Whether it is the summary, the report, or a file that `parallel` asks for. */
bool record_is_common(const case_parallel *parallel, const char *name);

/* Whether it is ".vtu", ".pvtu" or ".RANK.vtu". */
bool record_is_grid_ending(const char *ending);

enum { RECORD_FRAME_DIGITS = 6 };

/* The frame that "_FRAME" and such an ending belongs to, or -1. */
int64_t record_frame_of(const char *ending);

bool record_is_checkpoint(const char *name);

/* Gives the path of the folder's latest checkpoint, if it has one. */
bool record_has_checkpoint(const char *folder, char path[PATH_MAX]);

/* Whether the folder's summary says "done". */
bool record_has_finished(const char *folder);

/* A kind's check_folder, for one that writes no checkpoints. */
kerf_status record_check_folder(const char *folder, kerf_output_wanted *wanted, const void *context,
                                problem_start start, kerf_error *error);

/* The same for a kind that does. `is_result` leaves the checkpoints out. */
kerf_status record_check_resumable(const char *folder, kerf_output_wanted *is_result,
                                   const void *context, problem_start start, bool *resumes,
                                   kerf_error *error);

/* For rank 0, before it takes the folder, in a kind that keeps its monitors' tables open. Raises
 * the limit on open files if so many need it, and refuses more than the hard limit allows. */
kerf_status record_allow_tables(const run_record *record, int tables, kerf_error *error);

/* Once `output` is open: claims the summary and the report, and warns if there is no lock. */
kerf_status record_claim_pages(run_record *record, kerf_error *error);

/* For rank 0. Opens `output`, which removes kerf's earlier files, and claims the pages. */
kerf_status record_open_folder(run_record *record, kerf_output_wanted *wanted, const void *context,
                               kerf_error *error);

/* For rank 0. Claims a CSV file and opens it. Close it whatever the status. */
kerf_status record_open_table(const run_record *record, const char *name, const char *heading,
                              kerf_csv *csv, kerf_error *error);

/* Takes the status of opening and writing, and returns the first fault. */
kerf_status record_close_table(kerf_csv *csv, kerf_status status, kerf_error *error);

/* STEM.vtu for one rank. For several, a rank's STEM.RANK.vtu, or with rank -1 STEM.pvtu. */
kerf_status record_grid_name(kerf_pool *pool, const char *stem, int ranks, int rank,
                             const char **name, kerf_error *error);

/* Collective. Writes each rank's piece, and the file that lists them if there are several. */
kerf_status record_write_grid(const run_record *record, kerf_pool *scratch, const char *stem,
                              const kerf_vtu *grid, kerf_error *error);

/* The same, with each cell labelled by its material: an index that the file counts from 1. */
kerf_status record_write_cells(const run_record *record, kerf_pool *scratch, const char *stem,
                               kerf_vtu grid, const int32_t *materials, kerf_error *error);

/* The order of a grid that holds both a field of this order and the cells' maps. */
static inline int record_grid_order(const kerf_mesh *mesh, int order) {
  return order > mesh->degree ? order : mesh->degree;
}

/* tasks.c. step.dot, and timeline.json, which is collective. The events are this rank's, from
 * kerf_context. */
kerf_status record_write_graph(const run_record *record, const kerf_graph *graph,
                               kerf_error *error);
kerf_status record_write_timeline(const run_record *record, const kerf_text *events,
                                  kerf_error *error);

/* signals.c. A run asks between its steps which signal has come, if any. */
void record_catch_signal(int number);
int record_caught_signal(void);

/* SIGTERM and SIGUSR1, which ask for a checkpoint. */
void record_catch_suspension(void);
bool record_suspends(int signal);

/* pages.c. These are for rank 0. */

/* Ending goes on past a fault, to save all that it can, and reports the first. */
typedef struct {
  run_record *record;
  kerf_status status;
  kerf_error first, latest;
} record_end;

void record_end_begin(record_end *end, run_record *record, const char *status, const char *cause);

/* Takes the status of a step whose error was end->latest. A fault makes a done run a failed one. */
void record_end_note(record_end *end, kerf_status status);

/* A problem's own part of the two pages. */
typedef struct {
  const void *results;
  void (*facts)(const void *results, kerf_json *json);    /* of the run, after `problem` */
  void (*totals)(const void *results, kerf_json *json);   /* the members of `totals` */
  void (*monitors)(const void *results, kerf_json *json); /* the members of `results` */
  void (*report)(const void *results, kerf_text *page);   /* after the warnings */
} record_pages;

/* The first members of `facts`, for a mesh of one shape with so many cells and DoFs in all. */
void record_add_size(const run_machine *machine, const kerf_mesh *mesh, int64_t cells, int64_t dofs,
                     kerf_json *json);

void record_add_numbers(kerf_json *json, const char *key, const double *numbers, int count);

/* Begins the report's facts, with the status and the same. */
void record_report_size(const run_record *record, const run_machine *machine, const kerf_mesh *mesh,
                        int64_t cells, int64_t dofs, kerf_text *page);

/* A row of a table in the report. */
void record_report_numbers(kerf_text *page, const double *numbers, int count);

/* Writes report.html and summary.json, and returns the first fault of the ending. */
kerf_status record_end_finish(record_end *end, const record_pages *pages, kerf_error *error);

/* Collective. The peak resident memory of the largest rank. */
size_t record_peak_host_bytes(void);

#endif
