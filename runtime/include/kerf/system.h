/* Files, child processes and the clock. */
#ifndef KERF_SYSTEM_H
#define KERF_SYSTEM_H

#include <kerf/text.h>
#include <signal.h>

/* Appends the whole file to text. */
kerf_status kerf_file_read(const char *path, kerf_text *text, kerf_error *error);

/* The same for a user's file of Lua, which may have 64 MB at most. */
kerf_status kerf_file_read_lua(const char *path, kerf_text *text, kerf_error *error);

/* Writes beside path and renames, so that a reader sees the old file or the new one. */
kerf_status kerf_file_write(const char *path, const void *bytes, size_t length, kerf_error *error);

/* Makes the folder and its parents. One that exists is no error. */
kerf_status kerf_folder_make(const char *path, kerf_error *error);

/* Where temporary files go: $TMPDIR, or else /tmp. */
const char *kerf_folder_temporary(void);

/* Removes a file, or a folder with all that it holds, following no link. */
void kerf_folder_remove(const char *path);

/* Runs argv (ending in NULL; found on PATH; no shell) and waits for it. Its standard output and
 * error are appended to output, or are ours when that is NULL. *code is the exit status, or 128
 * plus the signal that killed it. Fails only if the program cannot be started or waited for. */
kerf_status kerf_process_run(const char *const *argv, kerf_text *output, int *code,
                             kerf_error *error);

/* The same on our own output, for a child that is killed if we are. Unless it is NULL, prepare runs
 * in the child first, and may change which signals will be blocked there. */
kerf_status kerf_process_run_tied(const char *const *argv, void (*prepare)(sigset_t *blocked),
                                  int *code, kerf_error *error);

/* For a signal handler: passes the signal to the child that kerf_process_run is waiting for in this
 * thread. False if there is none. Signal 0 only asks. */
bool kerf_process_signal(int number);

/* Seconds on a monotonic clock. */
double kerf_clock_seconds(void);

#endif
