/* A limit on the time of a user's Lua. Its instructions are counted, but a function of its library,
 * such as a search for a pattern, may run for ever within one, and nothing can stop it. */
#ifndef KERF_WATCH_H
#define KERF_WATCH_H

#include <kerf/error.h>

enum { KERF_WATCH_SECONDS = 15 };

/* Says which file runs from now on, or with NULL that none does. The name is borrowed. */
void kerf_watch_file(const char *name);

/* Starts a thread that calls `expire`, which must end the process, if one such stretch takes over
 * KERF_WATCH_SECONDS of processor time. */
kerf_status kerf_watch_start(void (*expire)(const char *name), kerf_error *error);

#endif
