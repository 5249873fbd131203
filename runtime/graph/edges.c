/* Which tasks must follow which. */
#include "runtime/graph/plan.h"

#include <string.h>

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

kerf_status kerf_plan_list(const struct kerf_plan *plan, kerf_pool *pool, task ***tasks,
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
  KERF_TRY(kerf_plan_list(plan, scratch, &tasks, error));
  KERF_TAKE(scratch, ancestors, words * plan->task_count, error);
  KERF_TAKE(scratch, found, plan->task_count, error);
  for (int i = 0; i < plan->task_count; i++) {
    uint64_t *own = ancestors + i * words;
    int count = 0, *before = NULL;
    for (int j = i - 1; j >= 0; j--) {
      if (own[j / 64] >> j % 64 & 1 || !must_follow(tasks[i], tasks[j]))
        continue;
      found[count++] = j;
      own[j / 64] |= UINT64_C(1) << j % 64;
      for (size_t word = 0; word < words; word++)
        own[word] |= ancestors[j * words + word];
    }
    KERF_TAKE(&plan->context->pool, before, count, error);
    tasks[i]->before = memcpy(before, found, count * sizeof *found);
    tasks[i]->before_count = count;
  }
  return KERF_OK;
}

kerf_status kerf_plan_link(struct kerf_plan *plan, kerf_error *error) {
  kerf_pool scratch = {0};
  const kerf_status status = plan->linked ? KERF_OK : link_tasks(plan, &scratch, error);
  plan->linked = status == KERF_OK;
  kerf_pool_release(&scratch);
  return status;
}

kerf_status kerf_graph_link(const kerf_graph *graph, kerf_error *error) {
  return graph->plan ? kerf_plan_link(graph->plan, error) : KERF_OK;
}
