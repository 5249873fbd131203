/* The executors, which are one loop. Device work is queued as soon as the messages before it are
 * complete, and a message starts when the device work before it has ended. The host polls both. */
#include "runtime/graph/plan.h"

#include <kerf/system.h>

/* How many units from the first that waits may start. A long graph would cost too much to search.
 */
enum { LOOKAHEAD = 256 };

typedef struct {
  struct kerf_plan *plan;
  kerf_adapter *adapter;
  bool timed;
  int open;    /* the units before this one need no more attention */
  int waiting; /* and those before this one have started */
  kerf_error *error;
  int turns;                           /* units queued so far */
  int awaited[LANE_COUNT][LANE_COUNT]; /* [a][b]: the last turn on b that a has waited for */
} execution;

static kerf_status stamp(const execution *run, kerf_event **event) {
  if (!run->timed)
    return KERF_OK;
  if (!*event)
    KERF_TRY(kerf_adapter_event(run->adapter, true, event, run->error));
  return kerf_adapter_record(run->adapter, *event, run->error);
}

static kerf_status queue_unit(execution *run, unit *own) {
  for (int k = 0; k < own->before_count; k++) {
    const unit *earlier = &run->plan->units[own->before[k]];
    int *awaited = &run->awaited[own->lane][earlier->lane];
    if (earlier->lane == own->lane || earlier->lane == LANE_HOST || earlier->turn <= *awaited)
      continue;
    KERF_TRY(kerf_adapter_await(run->adapter, earlier->ended, run->error));
    *awaited = earlier->turn;
  }
  own->turn = ++run->turns;
  KERF_TRY(kerf_unit_capture(run->plan, own, run->error));
  KERF_TRY(stamp(run, &own->times[0]));
  KERF_TRY(kerf_unit_queue(run->plan, own, run->error));
  KERF_TRY(stamp(run, &own->times[1]));
  return own->ended ? kerf_adapter_record(run->adapter, own->ended, run->error) : KERF_OK;
}

static void start_message(unit *own) {
  const kerf_message *m = &own->first->message;
  const int sent = (int)kerf_array_bytes(m->sent), received = (int)kerf_array_bytes(m->received);
  own->seconds[0] = kerf_clock_seconds();
  own->request = MPI_REQUEST_NULL;
  if (sent && received)
    MPI_Sendrecv(m->sent.memory, sent, MPI_BYTE, m->peer, m->tag, m->received.memory, received,
                 MPI_BYTE, m->peer, m->tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  else if (sent)
    MPI_Isend(m->sent.memory, sent, MPI_BYTE, m->peer, m->tag, MPI_COMM_WORLD, &own->request);
  else
    MPI_Irecv(m->received.memory, received, MPI_BYTE, m->peer, m->tag, MPI_COMM_WORLD,
              &own->request);
}

static kerf_status start(execution *run, unit *own) {
  own->state = UNIT_STARTED;
  if (own->first->kind == TASK_CALL) {
    const kerf_call *call = &own->first->call;
    own->seconds[0] = kerf_clock_seconds();
    own->request = MPI_REQUEST_NULL;
    own->state = UNIT_DONE;
    KERF_TRY(call->run(call->self, call->in, call->out, run->error));
    own->seconds[1] = kerf_clock_seconds();
    return KERF_OK;
  }
  if (own->lane == LANE_HOST) {
    start_message(own);
    return KERF_OK;
  }
  kerf_adapter_use(run->adapter, kerf_lane_stream(own->lane));
  const kerf_status status = queue_unit(run, own);
  kerf_adapter_use(run->adapter, KERF_STREAM_BULK);
  return status;
}

static void poll(unit *own) {
  int complete = 0;
  if (own->lane != LANE_HOST || own->state != UNIT_STARTED)
    return;
  MPI_Test(&own->request, &complete, MPI_STATUS_IGNORE);
  own->state = complete ? UNIT_DONE : UNIT_STARTED;
  own->seconds[1] = kerf_clock_seconds();
}

static bool is_settled(const unit *own) {
  return own->state == UNIT_DONE || (own->state == UNIT_STARTED && own->lane != LANE_HOST);
}

static kerf_status is_ready(const execution *run, const unit *own, bool *ready) {
  *ready = own->state == UNIT_WAITING;
  for (int k = 0; *ready && k < own->before_count; k++)
    *ready = is_settled(&run->plan->units[own->before[k]]);
  if (!*ready || own->lane != LANE_HOST)
    return KERF_OK;
  if (own->before_count == 0) /* an earlier graph may still be using its buffer */
    return kerf_adapter_query(run->plan->started, ready, run->error);
  for (int k = 0; *ready && k < own->before_count; k++) {
    unit *earlier = &run->plan->units[own->before[k]];
    if (earlier->state != UNIT_DONE)
      KERF_TRY(kerf_adapter_query(earlier->ended, ready, run->error));
    earlier->state = *ready ? UNIT_DONE : earlier->state;
  }
  return KERF_OK;
}

static int horizon(const execution *run) {
  const int count = run->plan->unit_count;
  return run->waiting + LOOKAHEAD < count ? run->waiting + LOOKAHEAD : count;
}

/* *next is NULL if nothing may start yet. Device work goes before messages, since starting a
 * message may keep the host for as long as it takes. A processor's kernels do, so there messages go
 * first.
 */
static kerf_status choose(const execution *run, unit **next) {
  struct kerf_plan *plan = run->plan;
  const kerf_executor executor = plan->context->executor;
  uint64_t candidates = 0;
  *next = NULL;
  for (unit *own = plan->units + run->waiting; own < plan->units + horizon(run); own++) {
    bool ready = false;
    const bool preferred = (own->lane == LANE_HOST) == kerf_adapter_is_host || !plan->forks;
    if (!*next || preferred || executor == KERF_SHUFFLED)
      KERF_TRY(is_ready(run, own, &ready));
    if (ready && executor == KERF_SHUFFLED) {
      plan->random = kerf_scramble(plan->random);
      *next = (plan->random >> 8) % ++candidates == 0 ? own : *next;
    } else if (ready) {
      *next = own;
      if (preferred)
        break;
    }
    if (executor == KERF_IN_ORDER && own->state == UNIT_WAITING)
      break;
  }
  return KERF_OK;
}

static kerf_status run_units(execution *run) {
  const struct kerf_plan *plan = run->plan;
  for (int i = 0; i < plan->unit_count; i++)
    plan->units[i].state = UNIT_WAITING;
  while (run->open < plan->unit_count) {
    unit *next = NULL;
    KERF_TRY(choose(run, &next));
    if (next)
      KERF_TRY(start(run, next));
    else
      kerf_comm_listen();
    for (int i = run->open; plan->forks && i < horizon(run); i++)
      poll(&plan->units[i]);
    while (run->waiting < plan->unit_count && plan->units[run->waiting].state != UNIT_WAITING)
      run->waiting++;
    while (run->open < plan->unit_count && is_settled(&plan->units[run->open]))
      run->open++;
  }
  return KERF_OK;
}

/* Makes what is queued on one lane from now on wait for an event. */
static kerf_status await_on(const execution *run, lane own, kerf_event *event) {
  kerf_adapter_use(run->adapter, kerf_lane_stream(own));
  const kerf_status status = kerf_adapter_await(run->adapter, event, run->error);
  kerf_adapter_use(run->adapter, KERF_STREAM_BULK);
  return status;
}

/* The bulk stream orders whole graphs: the others start from it, and end in it. */
static kerf_status fork_lanes(const execution *run) {
  const struct kerf_plan *plan = run->plan;
  if (plan->started)
    KERF_TRY(kerf_adapter_record(run->adapter, plan->started, run->error));
  for (lane each = LANE_URGENT; plan->branches >> each; each++)
    if (plan->branches >> each & 1)
      KERF_TRY(await_on(run, each, plan->started));
  return KERF_OK;
}

static kerf_status join_lanes(const execution *run) {
  const struct kerf_plan *plan = run->plan;
  for (lane each = LANE_COUNT - 1; each > LANE_BULK; each--) {
    if (!(plan->branches >> each & 1))
      continue;
    kerf_adapter_use(run->adapter, kerf_lane_stream(each));
    const kerf_status status = kerf_adapter_record(run->adapter, plan->joined, run->error);
    kerf_adapter_use(run->adapter, KERF_STREAM_BULK);
    KERF_TRY(status);
    KERF_TRY(kerf_adapter_await(run->adapter, plan->joined, run->error));
  }
  return KERF_OK;
}

kerf_status kerf_graph_prepare(const kerf_context *context, const kerf_graph *graph,
                               kerf_error *error) {
  const struct kerf_plan *plan = graph->plan;
  kerf_adapter *adapter = kerf_device_adapter(context->device);
  kerf_status status = plan ? kerf_plan_group(graph, error) : KERF_OK;
  for (int i = 0; plan && i < plan->unit_count && status == KERF_OK; i++)
    if (plan->units[i].lane != LANE_HOST) {
      kerf_adapter_use(adapter, kerf_lane_stream(plan->units[i].lane));
      status = kerf_unit_capture(plan, &plan->units[i], error);
    }
  kerf_adapter_use(adapter, KERF_STREAM_BULK);
  return status;
}

kerf_status kerf_graph_run(const kerf_context *context, const kerf_graph *graph,
                           kerf_error *error) {
  struct kerf_plan *plan = graph->plan;
  if (!plan)
    return KERF_OK;
  execution run = {plan, kerf_device_adapter(context->device), context->timeline != NULL,
                   .error = error};
  KERF_TRY(kerf_plan_group(graph, error));
  if (run.timed)
    KERF_TRY(kerf_device_wait(context->device, error));
  const double begun = run.timed ? kerf_clock_seconds() : 0;
  KERF_TRY(stamp(&run, &plan->origin));
  KERF_TRY(fork_lanes(&run));
  KERF_TRY(run_units(&run));
  KERF_TRY(join_lanes(&run));
  if (!run.timed)
    return KERF_OK;
  KERF_TRY(kerf_device_wait(context->device, error));
  return kerf_plan_trace(plan, begun, error);
}
