/* Recording tasks, with the memory that each touches. */
#include "runtime/graph/plan.h"

#include <limits.h>
#include <string.h>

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

void kerf_task_touch(task *made, kerf_array array, bool writes) {
  const uintptr_t begin = (uintptr_t)array.memory;
  if (array.count > 0)
    made->regions[made->region_count++] = (region){begin, begin + kerf_array_bytes(array), writes};
}

kerf_status kerf_task_append(kerf_context *context, kerf_graph *graph, const task *made,
                             kerf_error *error) {
  if (!graph->plan)
    KERF_TAKE(&context->pool, graph->plan, 1, error);
  struct kerf_plan *plan = graph->plan;
  if (plan->linked || plan->units)
    return KERF_FAIL(error, "the task %s was added to a graph that is in use", made->label);
  task **place = plan->last ? &plan->last->next : &plan->first;
  KERF_TAKE(&context->pool, *place, 1, error);
  **place = *made;
  plan->context = context;
  plan->last = *place;
  plan->last->number = plan->task_count++;
  plan->forks = plan->forks || made->lane != LANE_BULK;
  return KERF_OK;
}

void kerf_graph_widen(kerf_graph *graph) {
  graph->wide = true;
}

static kerf_status check_fit(const kerf_kernel *kernel, const kerf_launch *launch,
                             kerf_error *error) {
  for (const kerf_slot *slot = kernel->slots; slot < kernel->slots + kernel->slot_count; slot++) {
    const char *fault = misfit(slot, bound_array(launch->bindings, slot->name), launch->end);
    if (fault)
      return KERF_FAIL(error, "slot %s of the kernel %s %s", slot->name, kernel->name, fault);
  }
  return KERF_OK;
}

static kerf_status choose_kernel(const kerf_context *context, const kerf_launch *launch,
                                 const kerf_kernel **kernel, kerf_error *error) {
  KERF_TRY(kerf_context_kernel(context, launch->kernel, kernel, error));
  for (const kerf_kernel *const *each = context->kernels; *each; each++)
    if (strcmp((*each)->name, launch->kernel) == 0 && check_fit(*each, launch, error) == KERF_OK) {
      *kernel = *each;
      return KERF_OK;
    }
  return KERF_FAILURE;
}

kerf_status kerf_graph_launch(kerf_context *context, kerf_graph *graph, kerf_launch launch,
                              kerf_error *error) {
  task made = {
      .lane = launch.urgent ? LANE_URGENT : LANE_BULK, .begin = launch.begin, .end = launch.end};
  KERF_TRY(choose_kernel(context, &launch, &made.kernel, error));
  made.label = launch.label ? launch.label : made.kernel->name;
  for (int i = 0; i < made.kernel->slot_count; i++) {
    const kerf_slot *slot = &made.kernel->slots[i];
    const kerf_array *array = bound_array(launch.bindings, slot->name);
    made.slots[i] = array->memory;
    kerf_array touched = *array;
    if (slot->access == KERF_WRITE && slot->layout) {
      const int64_t first = kerf_layout_size(slot->layout, launch.begin);
      touched = kerf_array_part(*array, first, kerf_layout_size(slot->layout, launch.end) - first);
    }
    kerf_task_touch(&made, touched, slot->access & KERF_WRITE);
  }
  return launch.begin < launch.end ? kerf_task_append(context, graph, &made, error) : KERF_OK;
}

kerf_status kerf_graph_add(kerf_context *context, kerf_graph *graph, const char *kernel,
                           const kerf_binding *bindings, int64_t count, kerf_error *error) {
  const kerf_launch launch = {.kernel = kernel, .bindings = bindings, .end = count};
  return kerf_graph_launch(context, graph, launch, error);
}

kerf_status kerf_context_sizes(kerf_context *context, const int64_t *sizes, int count,
                               kerf_array *array, kerf_error *error) {
  if (context->sizes.count < count)
    KERF_TRY(kerf_array_create(context->device, KERF_I64, count + 4096, &context->sizes, error));
  *array = kerf_array_part(context->sizes, 0, count);
  context->sizes = kerf_array_part(context->sizes, count, context->sizes.count - count);
  return kerf_device_upload(context->device, array->memory, sizes, kerf_array_bytes(*array), error);
}

kerf_status kerf_graph_copy(kerf_context *context, kerf_graph *graph, kerf_array to,
                            kerf_array from, bool to_host, kerf_error *error) {
  task made = {.kind = to_host ? TASK_DOWNLOAD : TASK_UPLOAD,
               .lane = LANE_URGENT,
               .label = to_host ? "download" : "upload",
               .slots = {to.memory, from.memory},
               .end = (int64_t)kerf_array_bytes(from)};
  if (kerf_array_bytes(to) != kerf_array_bytes(from))
    return KERF_FAIL(error, "the two arrays of a copy differ in size");
  kerf_task_touch(&made, to, true);
  kerf_task_touch(&made, from, false);
  return made.end > 0 ? kerf_task_append(context, graph, &made, error) : KERF_OK;
}

kerf_status kerf_graph_message(kerf_context *context, kerf_graph *graph, kerf_message message,
                               kerf_error *error) {
  const char *label = !message.sent.count ? "receive" : message.received.count ? "swap" : "send";
  task made = {.kind = TASK_MESSAGE, .lane = LANE_HOST, .label = label, .message = message};
  if (kerf_array_bytes(message.sent) > INT_MAX || kerf_array_bytes(message.received) > INT_MAX)
    return KERF_FAIL(error, "a message to rank %d is over 2 GB; use more ranks", message.peer);
  kerf_task_touch(&made, message.sent, false);
  kerf_task_touch(&made, message.received, true);
  return made.region_count > 0 ? kerf_task_append(context, graph, &made, error) : KERF_OK;
}

kerf_status kerf_graph_call(kerf_context *context, kerf_graph *graph, kerf_call call,
                            kerf_error *error) {
  task made = {.kind = TASK_CALL, .lane = LANE_HOST, .label = call.label, .call = call};
  if (!kerf_adapter_is_host) {
    const size_t offset = (kerf_array_bytes(call.in) + 7) / 8 * 8;
    KERF_TRY(kerf_adapter_pin(kerf_device_adapter(context->device),
                              offset + kerf_array_bytes(call.out) + 1, &made.call.in.memory,
                              error));
    made.call.out.memory = (char *)made.call.in.memory + offset;
    KERF_TRY(kerf_graph_copy(context, graph, made.call.in, call.in, true, error));
  }
  kerf_task_touch(&made, made.call.in, false);
  kerf_task_touch(&made, made.call.out, true);
  KERF_TRY(kerf_task_append(context, graph, &made, error));
  return kerf_adapter_is_host
             ? KERF_OK
             : kerf_graph_copy(context, graph, call.out, made.call.out, false, error);
}
