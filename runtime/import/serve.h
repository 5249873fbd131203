/* The child's side of protocol.h. */
#ifndef RUNTIME_IMPORT_SERVE_H
#define RUNTIME_IMPORT_SERVE_H

#include <kerf/text.h>

typedef kerf_status import_task(int argc, char **argv, kerf_text *answer, kerf_error *error);

/* The whole of a main. It returns only if the task could not start. */
int import_serve(int argc, char **argv, import_task *task);

#endif
