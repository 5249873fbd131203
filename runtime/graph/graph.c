#include <kerf/graph.h>

#include <stdbool.h>
#include <string.h>

struct kerf_task {
  const kerf_kernel *kernel;
  void *slots[KERF_SLOT_LIMIT];
  int64_t count;
  struct kerf_task *next;
};

kerf_status kerf_context_kernel(const kerf_context *context, const char *name,
                                const kerf_kernel **kernel, kerf_error *error) {
  for (const kerf_kernel *const *each = context->kernels; *each; each++)
    if (strcmp((*each)->name, name) == 0) {
      *kernel = *each;
      return KERF_OK;
    }
  return KERF_FAIL(error, "this program was built without the kernel %s", name);
}

static bool same_layout(const kerf_layout *a, const kerf_layout *b) {
  return a->nodes == b->nodes && a->components == b->components && a->width == b->width &&
         a->tile_size == b->tile_size && a->lane_stride == b->lane_stride &&
         memcmp(a->node_offsets, b->node_offsets, a->nodes * sizeof(int32_t)) == 0 &&
         memcmp(a->component_offsets, b->component_offsets, a->components * sizeof(int32_t)) == 0;
}

/* Why an array cannot serve a slot, or NULL if it can. */
static const char *misfit(const kerf_slot *slot, const kerf_array *array, int64_t count) {
  if (!array || !array->memory)
    return "has no array";
  if (array->scalar != slot->scalar)
    return "has an array of another type";
  if (slot->layout && (!array->layout || !same_layout(slot->layout, array->layout)))
    return "has an array of another layout";
  if (slot->layout && array->count < kerf_layout_size(slot->layout, count))
    return "has too small an array";
  return NULL;
}

static const kerf_array *bound_array(const kerf_binding *bindings, const char *slot) {
  for (; bindings->slot; bindings++)
    if (strcmp(bindings->slot, slot) == 0)
      return &bindings->array;
  return NULL;
}

kerf_status kerf_graph_add(kerf_context *context, kerf_graph *graph, const char *kernel,
                           const kerf_binding *bindings, int64_t count, kerf_error *error) {
  struct kerf_task *task = NULL;
  KERF_TAKE(&context->pool, task, 1, error);
  KERF_TRY(kerf_context_kernel(context, kernel, &task->kernel, error));
  for (int i = 0; i < task->kernel->slot_count; i++) {
    const kerf_slot *slot = &task->kernel->slots[i];
    const kerf_array *array = bound_array(bindings, slot->name);
    const char *fault = misfit(slot, array, count);
    if (fault)
      return KERF_FAIL(error, "slot %s of the kernel %s %s", slot->name, kernel, fault);
    task->slots[i] = array->memory;
  }
  task->count = count;
  *(graph->last ? &graph->last->next : &graph->first) = task;
  graph->last = task;
  return KERF_OK;
}

kerf_status kerf_graph_run(const kerf_context *context, const kerf_graph *graph,
                           kerf_error *error) {
  for (const struct kerf_task *task = graph->first; task; task = task->next)
    KERF_TRY(kerf_device_launch(context->device, task->kernel, task->slots, 0, task->count, error));
  return KERF_OK;
}
