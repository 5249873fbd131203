/* Work in child processes, which may crash or hang without harm. They end if we do. */
#ifndef TUNE_CHILDREN_H
#define TUNE_CHILDREN_H

#include <kerf/pool.h>
#include <stdbool.h>
#include <sys/types.h>

typedef enum {
  CHILD_WAITING,
  CHILD_RUNNING,
  CHILD_ENDED,
  CHILD_OVERRAN, /* its own limit */
  CHILD_CUT      /* by the deadline */
} child_state;

typedef struct {
  int (*work)(const void *argument); /* runs in the child, and gives its exit status */
  const void *argument;

  /* These start as zeros. */
  child_state state;
  int code;           /* the exit status, or 128 plus the signal that ended it */
  const char *output; /* standard output and error, in memory of the pool */
  double started, seconds;
  pid_t process;
  int file;
} tune_child;

/* Runs `jobs` at a time. Each may take `limit` seconds, and all end by the deadline, which is on
 * kerf_clock_seconds; those that it leaves no time for stay waiting. */
kerf_status tune_children_run(kerf_pool *pool, tune_child *children, int count, int jobs,
                              double limit, double deadline, kerf_error *error);

/* The work of running a program. The argument is its argv, which ends in NULL. */
int tune_child_execute(const void *argv);

#endif
