/* Which tasks must follow which, and which can start together. */
#include "runtime/graph/plan.h"

static bool is_swap(const task *each) {
  return each->kind == TASK_MESSAGE && each->region_count == 2;
}

static bool must_follow(const task *later, const task *earlier) {
  if (is_swap(later) && (is_swap(earlier) || earlier->kind == TASK_CALL))
    return true;
  if (later->kind == TASK_CALL && earlier->lane == LANE_HOST)
    return true;
  if (earlier->kind == TASK_KERNEL && earlier->lane == LANE_URGENT && later->lane == LANE_BULK)
    return true;
  for (const region *a = later->regions; a < later->regions + later->region_count; a++)
    for (const region *b = earlier->regions; b < earlier->regions + earlier->region_count; b++)
      if ((a->writes || b->writes) && a->begin < b->end && b->begin < a->end)
        return true;
  return false;
}

static kerf_status list_tasks(const struct kerf_plan *plan, kerf_pool *pool, task ***tasks,
                              kerf_error *error) {
  KERF_TAKE(pool, *tasks, plan->task_count, error); // NOLINT(*sizeof*): a list of pointers
  task **next = *tasks;
  for (task *each = plan->first; each; each = each->next)
    *next++ = each;
  return KERF_OK;
}

/* Looks back from each task, passing over those that it already follows through a later one. */
static kerf_status link_tasks(struct kerf_plan *plan, kerf_pool *scratch, kerf_error *error) {
  const size_t words = plan->task_count / 64 + 1;
  task **tasks = NULL;
  uint64_t *ancestors = NULL;
  int *found = NULL;
  KERF_TRY(list_tasks(plan, scratch, &tasks, error));
  KERF_TAKE(scratch, ancestors, words * plan->task_count, error);
  KERF_TAKE(scratch, found, plan->task_count, error);
  for (int i = 0; i < plan->task_count; i++) {
    uint64_t *own = ancestors + i * words;
    int count = 0;
    for (int j = i - 1; j >= 0; j--) {
      if (own[j / 64] >> j % 64 & 1 || !must_follow(tasks[i], tasks[j]))
        continue;
      found[count++] = j;
      own[j / 64] |= UINT64_C(1) << j % 64;
      for (size_t word = 0; word < words; word++)
        own[word] |= ancestors[j * words + word];
    }
    KERF_TAKE(&plan->context->pool, tasks[i]->before, count, error);
    for (; tasks[i]->before_count < count; tasks[i]->before_count++)
      tasks[i]->before[tasks[i]->before_count] = found[tasks[i]->before_count];
  }
  return KERF_OK;
}

kerf_status kerf_plan_link(struct kerf_plan *plan, kerf_error *error) {
  kerf_pool scratch = {0};
  const kerf_status status = plan->linked ? KERF_OK : link_tasks(plan, &scratch, error);
  plan->linked = true;
  kerf_pool_release(&scratch);
  return status;
}

/* What is known of a task while the units are made. */
typedef struct {
  bool waits, signals; /* for a task of another lane */
  int unit;
} standing;

/* A replayed run ends wherever another lane has to wait for it, or it for another lane. */
static void make_units(struct kerf_plan *plan, task **tasks, standing *standings) {
  const kerf_executor executor = plan->context->executor;
  for (int i = 0; i < plan->task_count; i++)
    for (int k = 0; k < tasks[i]->before_count; k++)
      if (tasks[tasks[i]->before[k]]->lane != tasks[i]->lane)
        standings[i].waits = standings[tasks[i]->before[k]].signals = true;
  for (int i = 0; i < plan->task_count; i++) {
    const lane own = tasks[i]->lane;
    const bool continues = i > 0 && executor == KERF_REPLAY && !kerf_adapter_is_host &&
                           own != LANE_HOST && own == tasks[i - 1]->lane && !standings[i].waits &&
                           !standings[i - 1].signals;
    if (!continues)
      plan->units[plan->unit_count++] =
          (unit){.first = tasks[i],
                 .lane = executor == KERF_IN_ORDER && own != LANE_HOST ? LANE_BULK : own};
    standings[i].unit = plan->unit_count - 1;
    plan->units[standings[i].unit].count++;
    plan->units[standings[i].unit].before_count += tasks[i]->before_count;
  }
}

static kerf_status link_unit(struct kerf_plan *plan, unit *own, const standing *standings,
                             kerf_error *error) {
  KERF_TAKE(&plan->context->pool, own->before, own->before_count, error);
  own->before_count = 0;
  const task *member = own->first;
  for (int i = 0; i < own->count; i++, member = member->next)
    for (int k = 0; k < member->before_count; k++) {
      unit *earlier = &plan->units[standings[member->before[k]].unit];
      if (earlier != own)
        own->before[own->before_count++] = (int)(earlier - plan->units);
      if (earlier->lane != own->lane && earlier->lane != LANE_HOST && !earlier->ended)
        KERF_TRY(kerf_adapter_event(kerf_device_adapter(plan->context->device), false,
                                    &earlier->ended, error));
    }
  return KERF_OK;
}

static kerf_status group_tasks(struct kerf_plan *plan, kerf_pool *scratch, kerf_error *error) {
  task **tasks = NULL;
  standing *standings = NULL;
  if (plan->forks || plan->context->executor == KERF_SHUFFLED) /* one stream keeps its own order */
    KERF_TRY(kerf_plan_link(plan, error));
  KERF_TRY(list_tasks(plan, scratch, &tasks, error));
  KERF_TAKE(scratch, standings, plan->task_count, error);
  KERF_TAKE(&plan->context->pool, plan->units, plan->task_count, error);
  make_units(plan, tasks, standings);
  for (int i = 0; i < plan->unit_count; i++)
    KERF_TRY(link_unit(plan, &plan->units[i], standings, error));
  plan->random = kerf_scramble(plan->context->seed++) + (uint64_t)kerf_rank();
  if (!plan->forks)
    return KERF_OK;
  kerf_adapter *adapter = kerf_device_adapter(plan->context->device);
  KERF_TRY(kerf_adapter_event(adapter, false, &plan->started, error));
  return kerf_adapter_event(adapter, false, &plan->joined, error);
}

kerf_status kerf_plan_group(struct kerf_plan *plan, kerf_error *error) {
  kerf_pool scratch = {0};
  const kerf_status status = group_tasks(plan, &scratch, error);
  kerf_pool_release(&scratch);
  return status;
}
