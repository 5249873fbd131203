/* A graph from the inside. */
#ifndef RUNTIME_GRAPH_PLAN_H
#define RUNTIME_GRAPH_PLAN_H

#include "runtime/comm/world.h"
#include "runtime/device/adapter.h"

#include <kerf/graph.h>

/* Where a task runs: on one of the device's streams, or on the host. Only the units of a wide graph
 * take the lanes from LANE_SIDE on. */
typedef enum {
  LANE_BULK = KERF_STREAM_BULK,
  LANE_URGENT = KERF_STREAM_URGENT,
  LANE_HOST,
  LANE_SIDE,
  LANE_COUNT = KERF_STREAM_COUNT + 1
} lane;

static inline kerf_stream kerf_lane_stream(lane own) {
  return (kerf_stream)(own < LANE_HOST ? own : own - 1);
}

typedef struct {
  uintptr_t begin, end;
  bool writes;
} region;

typedef struct task {
  enum { TASK_KERNEL, TASK_DOWNLOAD, TASK_UPLOAD, TASK_MESSAGE, TASK_CALL, TASK_PRODUCT } kind;
  lane lane;
  int number; /* in the order of recording */
  const char *label;
  const kerf_kernel *kernel;
  void *slots[KERF_SLOT_LIMIT]; /* of a copy: to, and from */
  int64_t begin, end;           /* of a copy: 0, and its bytes */
  kerf_message message;
  kerf_call call;
  kerf_status (*multiply)(const void *product, kerf_adapter *adapter, kerf_error *error);
  const void *product;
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
  int turn;             /* its place in the order in which this run queued them, from 1 */
  kerf_event *times[2]; /* for the timeline */
  double seconds[2];
  enum { UNIT_WAITING, UNIT_STARTED, UNIT_DONE } state;
  MPI_Request request;
} unit;

struct kerf_plan {
  kerf_context *context;
  task *first, *last;
  int task_count, unit_count;
  bool linked, forks; /* it has its edges; a task is urgent, or on the host */
  bool wide;          /* as the graph was when its units were made */
  uint32_t branches;  /* a bit for each lane on the device that it uses, but the bulk one */
  unit *units;
  kerf_event *started, *joined, *origin;
  uint64_t random;
};

/* graph.c */
void kerf_task_touch(task *made, kerf_array array, bool writes);
kerf_status kerf_task_append(kerf_context *context, kerf_graph *graph, const task *made,
                             kerf_error *error);

/* edges.c */
kerf_status kerf_plan_list(const struct kerf_plan *plan, kerf_pool *pool, task ***tasks,
                           kerf_error *error);
kerf_status kerf_plan_link(struct kerf_plan *plan, kerf_error *error);

/* units.c. Makes the units of a graph that has tasks, unless it has them already. */
kerf_status kerf_plan_group(const kerf_graph *graph, kerf_error *error);

/* queue.c, on the stream in use. The first makes the replay of a unit of several tasks, unless it
 * has one. The second queues that replay, or the one task. */
kerf_status kerf_unit_capture(const struct kerf_plan *plan, unit *own, kerf_error *error);
kerf_status kerf_unit_queue(const struct kerf_plan *plan, const unit *own, kerf_error *error);

/* show.c. Appends the run that has just ended, and that began at `start`, to the timeline. */
kerf_status kerf_plan_trace(const struct kerf_plan *plan, double start, kerf_error *error);

#endif
