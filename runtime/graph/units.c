/* Which tasks start together, and on which stream. */
#include "runtime/graph/plan.h"

/* What is known of a task while the units are made. */
typedef struct {
  bool waits, signals; /* for a task that cannot share its unit */
  int unit;
} standing;

static bool spreads(const struct kerf_plan *plan) {
  const kerf_executor executor = plan->context->executor;
  return plan->wide && !kerf_adapter_is_host &&
         (executor == KERF_REPLAY || executor == KERF_STREAMS);
}

/* A device graph with edges of its own may hold the tasks of both streams. */
static bool are_apart(const struct kerf_plan *plan, const task *a, const task *b) {
  return spreads(plan) ? (a->lane == LANE_HOST) != (b->lane == LANE_HOST) : a->lane != b->lane;
}

/* A replayed run ends wherever another lane has to wait for it, or it for another lane. */
static void make_units(struct kerf_plan *plan, task **tasks, standing *standings) {
  const kerf_executor executor = plan->context->executor;
  for (int i = 0; i < plan->task_count; i++)
    for (int k = 0; k < tasks[i]->before_count; k++)
      if (are_apart(plan, tasks[tasks[i]->before[k]], tasks[i]))
        standings[i].waits = standings[tasks[i]->before[k]].signals = true;
  for (int i = 0; i < plan->task_count; i++) {
    const lane own = tasks[i]->lane;
    const bool continues = i > 0 && executor == KERF_REPLAY && !kerf_adapter_is_host &&
                           own != LANE_HOST && !are_apart(plan, tasks[i - 1], tasks[i]) &&
                           !standings[i].waits && !standings[i - 1].signals;
    if (!continues)
      plan->units[plan->unit_count++] =
          (unit){.first = tasks[i],
                 .lane = executor == KERF_IN_ORDER && own != LANE_HOST ? LANE_BULK : own};
    standings[i].unit = plan->unit_count - 1;
    unit *home = &plan->units[standings[i].unit];
    home->count++;
    home->before_count += tasks[i]->before_count;
    home->lane = own == LANE_BULK ? LANE_BULK : home->lane; /* it is urgent if all of them are */
  }
}

static kerf_status link_unit(struct kerf_plan *plan, unit *own, const standing *standings,
                             kerf_error *error) {
  KERF_TAKE(&plan->context->pool, own->before, own->before_count, error);
  own->before_count = 0;
  const task *member = own->first;
  for (int i = 0; i < own->count; i++, member = member->next)
    for (int k = 0; k < member->before_count; k++)
      if (&plan->units[standings[member->before[k]].unit] != own)
        own->before[own->before_count++] = standings[member->before[k]].unit;
  return KERF_OK;
}

/* A unit goes behind one that it follows, if that is the last on its lane, since that needs no
 * event. Otherwise it takes the lane that has rested longest. `last` has each lane's, or -1. */
static lane choose_lane(const struct kerf_plan *plan, const unit *own, const int *last) {
  for (int k = 0; k < own->before_count; k++) {
    const lane theirs = plan->units[own->before[k]].lane;
    if (last[theirs] == own->before[k])
      return theirs;
  }
  lane rested = LANE_BULK;
  for (lane each = LANE_SIDE; each < LANE_COUNT; each++)
    rested = last[each] < last[rested] ? each : rested;
  return rested;
}

static void spread_units(struct kerf_plan *plan) {
  int last[LANE_COUNT];
  for (int each = 0; each < LANE_COUNT; each++)
    last[each] = -1;
  for (int i = 0; i < plan->unit_count; i++) {
    unit *own = &plan->units[i];
    if (own->lane == LANE_BULK) {
      own->lane = choose_lane(plan, own, last);
      last[own->lane] = i;
    }
  }
}

/* Makes the streams, and an event for each unit that another lane follows. */
static kerf_status equip_units(struct kerf_plan *plan, kerf_error *error) {
  kerf_adapter *adapter = kerf_device_adapter(plan->context->device);
  for (const unit *own = plan->units; own < plan->units + plan->unit_count; own++) {
    if (own->lane != LANE_BULK && own->lane != LANE_HOST) {
      plan->branches |= UINT32_C(1) << own->lane;
      KERF_TRY(kerf_adapter_stream(adapter, kerf_lane_stream(own->lane), error));
    }
    for (int k = 0; k < own->before_count; k++) {
      unit *earlier = &plan->units[own->before[k]];
      if (earlier->lane != own->lane && earlier->lane != LANE_HOST && !earlier->ended)
        KERF_TRY(kerf_adapter_event(adapter, false, &earlier->ended, error));
    }
  }
  if (!plan->forks && !plan->branches)
    return KERF_OK;
  KERF_TRY(kerf_adapter_event(adapter, false, &plan->started, error));
  return kerf_adapter_event(adapter, false, &plan->joined, error);
}

static kerf_status group_tasks(struct kerf_plan *plan, kerf_pool *scratch, kerf_error *error) {
  task **tasks = NULL;
  standing *standings = NULL;
  /* One stream keeps its own order. */
  if (plan->forks || spreads(plan) || plan->context->executor == KERF_SHUFFLED)
    KERF_TRY(kerf_plan_link(plan, error));
  KERF_TRY(kerf_plan_list(plan, scratch, &tasks, error));
  KERF_TAKE(scratch, standings, plan->task_count, error);
  KERF_TAKE(&plan->context->pool, plan->units, plan->task_count, error);
  make_units(plan, tasks, standings);
  for (int i = 0; i < plan->unit_count; i++)
    KERF_TRY(link_unit(plan, &plan->units[i], standings, error));
  if (spreads(plan))
    spread_units(plan);
  plan->random = kerf_scramble(plan->context->seed++) + (uint64_t)kerf_rank();
  return equip_units(plan, error);
}

kerf_status kerf_plan_group(const kerf_graph *graph, kerf_error *error) {
  struct kerf_plan *plan = graph->plan;
  if (plan->units && graph->wide && !plan->wide)
    return KERF_FAIL(error, "the graph that starts with %s was widened while it was in use",
                     plan->first->label);
  if (plan->units)
    return KERF_OK;
  for (const task *each = plan->first; graph->wide && each; each = each->next)
    if (each->kind == TASK_PRODUCT)
      return KERF_FAIL(error, "a wide graph cannot hold a product, as all share one workspace");
  kerf_pool scratch = {0};
  plan->wide = graph->wide;
  plan->unit_count = 0;
  const kerf_status status = group_tasks(plan, &scratch, error);
  if (status != KERF_OK)
    plan->units = NULL; /* so that no run takes half of them for all */
  kerf_pool_release(&scratch);
  return status;
}
