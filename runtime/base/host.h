/* What Linux tells of the machine that this process runs on. */
#ifndef KERF_BASE_HOST_H
#define KERF_BASE_HOST_H

#include <stddef.h>

/* The bytes that can be touched without swapping, or passing the limit of a control group such as
 * a container or a batch job. root goes before /proc and /sys: "" for this machine. */
size_t kerf_host_available(const char *root);

/* The bytes that this process may still map under `ulimit -v` and `ulimit -d`, or SIZE_MAX. */
size_t kerf_host_mappable(void);

/* What both leave for so many processes like this one, together. */
double kerf_host_room(int processes);

void kerf_host_processor(char *name, size_t size);

#endif
