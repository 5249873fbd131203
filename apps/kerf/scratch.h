/* The command's private folder of temporary files, and the signals that must not leave it behind.
 *
 * A signal that would end the command goes to its child, if one is running, so that the work fails
 * and unwinds. With no child the folder is removed at once, and the signal takes its course. */
#ifndef KERF_SCRATCH_H
#define KERF_SCRATCH_H

#include <kerf/error.h>
#include <signal.h>

typedef enum { SCRATCH_CASE, SCRATCH_MESH, SCRATCH_GRAPH, SCRATCH_FILE_COUNT } scratch_file;

void scratch_catch_signals(void);

/* The next child is mpirun. It would kill its ranks soon after SIGTERM or SIGINT, so it gets
 * SIGUSR1 or SIGUSR2 for those, which it passes on. It drops what comes before it has ranks, so it
 * gets them again each second. A Ctrl-C after one of them kills it, as it may be stuck. */
void scratch_expect_launcher(void);

/* For kerf_process_run_tied: keeps that child from the signals of the terminal, and from a SIGTERM
 * that a batch system sends to every process. */
void scratch_shield_launcher(sigset_t *blocked);

/* The signal that was passed to a child, or 0. */
int scratch_signal(void);

/* Ends the process as that signal would have. */
void scratch_raise(int number);

/* Makes the folder in $TMPDIR or /tmp on first use. The file is not made. */
kerf_status scratch_path(scratch_file file, const char **path, kerf_error *error);

void scratch_remove(void);

#endif
