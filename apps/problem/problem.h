/* A kind of problem, as the command and the solver binary see it. They name no equation.
 *
 * It comes in two halves, because the command has no device and no kernels to link with. */
#ifndef PROBLEM_PROBLEM_H
#define PROBLEM_PROBLEM_H

#include "apps/case/case.h"
#include "generator/generate.h"

#include <kerf/import.h>

typedef struct problem_kind problem_kind;

/* A case that has been read. Its file owns all the memory. */
typedef struct {
  const problem_kind *kind;
  case_file *file;
  const case_mesh *mesh;
  const void *spec; /* the kind's own */
} problem_case;

/* A case tied to this rank's part of a mesh. An empty one is {0}. */
typedef struct {
  const problem_kind *kind;
  void *own;                 /* the kind's model, in the file's memory */
  void *spec;                /* a copy of the case's, with any sketch as its mesh */
  const case_mesh *sketched; /* the case's own mesh if a sketch stands for it, or NULL */
  const kerf_mesh *mesh;     /* the finest */
  int64_t cells;             /* of that, on all ranks */
  kerf_text *warnings;       /* a line each */
} problem_model;

/* What to do about an earlier run in the output folder. */
typedef enum { PROBLEM_FRESH, PROBLEM_RESTART, PROBLEM_OVERWRITE } problem_start;

struct problem_kind {
  const char *name;    /* the `problem` key, and the program of lib/kerf/libmain_NAME.a */
  const char *starter; /* the case that `kerf new` prints */

  /* The sizes of its spec and its model, and the offset of the case_mesh in the first. */
  size_t spec_bytes, model_bytes, mesh_offset;

  kerf_status (*read)(case_file *file, void *spec, kerf_error *error);

  /* Collective. Makes `own` from `spec`, and fills mesh, cells and warnings. It is released even if
   * this fails. */
  kerf_status (*create)(problem_model *model, const char *prepared, kerf_error *error);
  void (*release)(void *own);

  /* Refuses to solve on so many cells like the sketch's, with all ranks on this machine. The
   * meshes themselves have been checked. It may be NULL. */
  kerf_status (*check_size)(const problem_model *sketch, double cells, int ranks,
                            kerf_error *error);

  /* Collective. The kernels that a model needs, in memory of pool or of the case. */
  kerf_status (*requests)(const problem_model *model, kerf_pool *pool, kerf_request **requests,
                          int *count, kerf_error *error);

  /* Fills the arrays of a graph, which hold zeros, on one rank. `whole` is
   * the mesh that the model was made from. */
  kerf_status (*weigh)(const problem_model *model, const kerf_mesh *whole,
                       const kerf_cell_graph *graph, kerf_error *error);

  /* Changes nothing. Refuses an output folder that the run could not take. */
  kerf_status (*check_folder)(const problem_case *posed, const char *folder, problem_start start,
                              kerf_error *error);
};

/* Makes `symbol` the text of a file of the checkout. */
#define PROBLEM_EMBED(symbol, path)                                                                \
  extern const char(symbol)[];                                                                     \
  __asm__(".pushsection .rodata\n" #symbol ":\n.incbin \"" path "\"\n.byte 0\n.popsection")

/* table.c */

/* Refuses a name that kerf does not solve. */
kerf_status problem_named(const char *name, const problem_kind **kind, kerf_error *error);

/* Reads a case as the kind that its `problem` key names. */
kerf_status problem_read(case_file *file, problem_case *posed, kerf_error *error);

/* problem.c */

/* The same for a case that must be of this kind. */
kerf_status problem_read_as(const problem_kind *kind, case_file *file, problem_case *posed,
                            kerf_error *error);

/* Collective. Unless it is NULL, `sketch` stands for the case's mesh, in a model that is never
 * solved but must ask for the same kernels. `prepared` is as for case_mesh_load. Release the model
 * whatever the status, and before the case is closed. */
kerf_status problem_model_create(const problem_case *posed, const case_mesh *sketch,
                                 const char *prepared, problem_model *model, kerf_error *error);
void problem_model_release(problem_model *model);

/* A kind's `weigh`, where every cell is the same work and shares nodes with each neighbour. */
kerf_status problem_weigh_evenly(const problem_model *model, const kerf_mesh *whole,
                                 const kerf_cell_graph *graph, kerf_error *error);

/* The half that needs a device. */

typedef struct {
  const char *folder;
  problem_start start;
  kerf_text *digest;            /* the outcome is appended to it */
  void (*ready)(void *context); /* called when the set-up is over, to show its warnings */
  void *context;
} problem_job;

typedef struct {
  const problem_kind *kind;

  /* Called before MPI starts, by a run that will solve. It may be NULL. */
  void (*catch_signals)(void);

  /* Collective, and may conclude the ranks' job. Sets up on the device, and appends what `kerf
   * check` prints. Writes no file. */
  kerf_status (*check)(problem_model *model, kerf_text *digest, kerf_error *error);

  /* Collective, and concludes the ranks' job. The folder is touched only once the case has passed
   * every check. */
  kerf_status (*solve)(problem_model *model, const problem_job *job, kerf_error *error);
} problem_solver;

/* Each libmain_NAME.a defines it, for the main of apps/kerf/solver.c. */
extern const problem_solver problem_linked;

#endif
