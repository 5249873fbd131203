/* What the command and the programs that it links have in common. */
#ifndef KERF_PROGRAM_H
#define KERF_PROGRAM_H

#include "apps/kerf/options.h"
#include "apps/problem/problem.h"

/* The options that a solver binary shares with `kerf run`. */
extern const cli_option option_output_folder, option_set, option_overwrite, option_restart;

/* Moves a text into memory of pool, and releases it whatever the status. */
kerf_status program_keep(kerf_pool *pool, kerf_text *text, const char **string, kerf_error *error);

/* Prints each line of text on standard error, as a warning. */
void program_warn(const char *lines);

/* Prints out on standard output and any error on standard error, and releases out. Returns the exit
 * status. */
int program_finish(kerf_status status, kerf_text *out, kerf_error *error);

/* For a program that kerf started: asks for this signal should its parent be killed. */
void program_follow_parent(int signal_number);

/* From --restart and --overwrite. */
kerf_status program_start(const cli_arguments *arguments, problem_start *start, kerf_error *error);

/* Refuses to be one of several ranks that mpirun or srun started. */
kerf_status program_check_alone(kerf_error *error);

/* Whether files could be made in the folder, once it is made itself. If not, errno says why. */
bool program_can_write_in(const char *folder);

/* A case's file name without its folder and ".lua", in memory of pool. */
kerf_status program_case_name(kerf_pool *pool, const char *case_path, const char **name,
                              kerf_error *error);

/* The value of -o, or else ./CASE.out. */
kerf_status program_output_folder(kerf_pool *pool, const cli_arguments *arguments,
                                  const char *case_path, const char **folder, kerf_error *error);

#endif
