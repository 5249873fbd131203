/* The subcommands of kerf, and the steps that they share. */
#ifndef KERF_COMMAND_H
#define KERF_COMMAND_H

#include "apps/kerf/program.h"
#include "generator/build/build.h"
#include "generator/build/tuning.h"

#include <kerf/import.h>

/* One use of the command. */
typedef struct {
  kerf_pool pool;
  cli_arguments arguments;
  kerf_prefix prefix;
  kerf_target target;
  kerf_tuning tuning; /* once step_tuning has read it */
  kerf_text out;      /* for standard output, at the end */
  kerf_text phases;   /* the seconds of each phase of the set-up so far */
  double start, phase_start;
  int program_status; /* with which the last linked program ended; it has said why */
  bool program_ended;
  bool apart; /* the program is a launcher of ranks */
} invocation;

kerf_status command_run(invocation *call, kerf_error *error);
kerf_status command_check(invocation *call, kerf_error *error);
kerf_status command_build(invocation *call, kerf_error *error);
kerf_status command_new(invocation *call, kerf_error *error);
kerf_status command_mesh_info(invocation *call, kerf_error *error);
kerf_status command_mesh_prepare(invocation *call, kerf_error *error);
kerf_status command_gen(invocation *call, kerf_error *error);
kerf_status command_bench(invocation *call, kerf_error *error);
kerf_status command_tune(invocation *call, kerf_error *error);
kerf_status command_doctor(invocation *call, kerf_error *error);
kerf_status command_roofline(invocation *call, kerf_error *error);

/* Resolves --target, and says why if there was a choice. */
kerf_status step_target(invocation *call, bool must_run_here, kerf_error *error);

/* Imports a mesh into the scratch folder. *notes holds its warnings, a line each. */
kerf_status step_import(invocation *call, const kerf_import *import, const char **prepared,
                        const char **notes, kerf_error *error);

/* Reads the tuning databases, once, and warns of one that cannot be used. */
kerf_status step_tuning(invocation *call, kerf_error *error);

/* As kerf_tuning_generate, and says which tuned knobs were used or ignored. */
kerf_status step_generate(invocation *call, const char *cache, const kerf_request *requests,
                          int count, kerf_generated *generated, kerf_error *error);

/* For kerf_build_program: the command's target and cache. */
kerf_status step_start_build(invocation *call, kerf_build *build, kerf_error *error);

/* Compiles and links through the cache, and prints the compiler's log if that fails. */
kerf_status step_compile(invocation *call, const kerf_generated *generated, const char *program,
                         const char **path, kerf_error *error);

/* Runs a linked program on our standard streams, and keeps its exit status. A crash is a failure.
 */
kerf_status step_launch(invocation *call, const char *const *argv, kerf_error *error);

/* The same under mpirun, if there are several ranks. */
kerf_status step_launch_ranks(invocation *call, int ranks, const char *const *argv,
                              kerf_error *error);

/* Writes the model's mesh, which is not refined, in parts. `from` is as for case_mesh_load, and may
 * be `to`. Appends a line on the outcome to description, unless that is NULL. */
kerf_status step_partition(invocation *call, const problem_case *posed, const problem_model *model,
                           const char *from, int parts, const char *to, kerf_text *description,
                           kerf_error *error);

/* Names the time since the last phase ended. */
void step_end_phase(invocation *call, const char *name);

/* Prints the seconds of the phases in one line. */
void step_report_phases(invocation *call);

#endif
