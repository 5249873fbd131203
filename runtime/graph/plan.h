/* A graph from the inside. */
#ifndef RUNTIME_GRAPH_PLAN_H
#define RUNTIME_GRAPH_PLAN_H

#include "runtime/comm/world.h"
#include "runtime/device/adapter.h"

#include <kerf/graph.h>

/* Where a task runs: on one of the device's streams, or on the host. */
typedef enum { LANE_BULK = KERF_STREAM_BULK, LANE_URGENT = KERF_STREAM_URGENT, LANE_HOST } lane;

typedef struct {
  uintptr_t begin, end;
  bool writes;
} region;

typedef struct task {
  enum { TASK_KERNEL, TASK_DOWNLOAD, TASK_UPLOAD, TASK_MESSAGE, TASK_CALL } kind;
  lane lane;
  const char *label;
  const kerf_kernel *kernel;
  void *slots[KERF_SLOT_LIMIT]; /* of a copy: to, and from */
  int64_t begin, end;           /* of a copy: 0, and its bytes */
  kerf_message message;
  kerf_call call;
  int region_count;
  region regions[KERF_SLOT_LIMIT];
  int before_count, *before; /* the tasks that it follows directly */
  struct task *next;
} task;

/* Consecutive tasks that start as one. */
typedef struct {
  task *first;
  int count;
  lane lane;
  int before_count, *before; /* the units that it follows */
  kerf_event *ended;         /* if a unit of another lane follows */
  kerf_replay *replay;
  kerf_event *times[2]; /* for the timeline */
  double seconds[2];
  enum { UNIT_WAITING, UNIT_STARTED, UNIT_DONE } state;
  MPI_Request request;
} unit;

struct kerf_plan {
  kerf_context *context;
  task *first, *last;
  int task_count, unit_count;
  bool linked, forks; /* it has its edges; it uses more than the bulk lane */
  unit *units;
  kerf_event *started, *joined, *origin;
  uint64_t random;
};

/* edges.c */
kerf_status kerf_plan_link(struct kerf_plan *plan, kerf_error *error);
kerf_status kerf_plan_group(struct kerf_plan *plan, kerf_error *error);

/* show.c. Appends the run that has just ended, and that began at `start`, to the timeline. */
kerf_status kerf_plan_trace(const struct kerf_plan *plan, double start, kerf_error *error);

#endif
