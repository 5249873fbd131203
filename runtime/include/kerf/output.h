/* A run's output folder.
 *
 * The file .kerf-files in it lists what kerf wrote there, and a live run holds a lock on that file.
 * The system drops the lock when the process ends in any way, so none is ever stale. */
#ifndef KERF_OUTPUT_H
#define KERF_OUTPUT_H

#include <kerf/error.h>
#include <stdbool.h>

typedef struct kerf_output kerf_output;

/* Whether a run would write a file of this name. */
typedef bool kerf_output_wanted(const void *context, const char *name);

/* Changes nothing. It is bad input if the folder cannot be made or written, is in use by a live
 * run, or holds a file that is wanted but is not kerf's. wanted may be NULL. */
kerf_status kerf_output_check(const char *folder, kerf_output_wanted *wanted, const void *context,
                              kerf_error *error);

/* Checks as above, makes and locks the folder, and removes the files of earlier runs. */
kerf_status kerf_output_open(const char *folder, kerf_output_wanted *wanted, const void *context,
                             kerf_output **output, kerf_error *error);

/* The same for a run that goes on from an earlier one, once the folder has been checked: the files
 * that are `kept` stay, and may be claimed again. It borrows the context. */
kerf_status kerf_output_resume(const char *folder, kerf_output_wanted *kept, const void *context,
                               kerf_output **output, kerf_error *error);

/* Gives the run that holds the folder a few seconds to let go, as one that was just killed needs.
 */
void kerf_output_await(const char *folder);

/* False on a file system without locks, as some clusters mount theirs: tell the user. */
bool kerf_output_is_locked(const kerf_output *output);

/* Records a file as kerf's, before it is written. name has no '/' or newline. *path lasts until
 * the folder is closed. */
kerf_status kerf_output_claim(kerf_output *output, const char *name, const char **path,
                              kerf_error *error);

/* Accepts NULL. Gives up the lock. */
void kerf_output_close(kerf_output *output);

#endif
