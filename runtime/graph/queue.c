/* Handing a unit to the device: one task as it is, and several as a device graph. */
#include "runtime/graph/plan.h"

static kerf_status queue_task(kerf_device *device, const task *work, kerf_error *error) {
  if (work->kind == TASK_KERNEL)
    return kerf_device_launch(device, work->kernel, work->slots, work->begin, work->end, error);
  if (work->kind == TASK_PRODUCT)
    return work->multiply(work->product, kerf_device_adapter(device), error);
  return kerf_adapter_copy(kerf_device_adapter(device), work->slots[0], work->slots[1],
                           (size_t)work->end, work->kind == TASK_DOWNLOAD, error);
}

/* Adds the task that was just captured. What it follows outside the unit, the whole unit does. */
static kerf_status wire(kerf_adapter *adapter, const unit *own, const task *work,
                        kerf_wiring *wiring, kerf_error *error) {
  kerf_node *node = &wiring->nodes[wiring->node_count++];
  KERF_TRY(kerf_adapter_node(adapter, node, error));
  for (int k = 0; k < work->before_count; k++)
    if (work->before[k] >= own->first->number) {
      wiring->from[wiring->edge_count] = wiring->nodes[work->before[k] - own->first->number];
      wiring->to[wiring->edge_count++] = *node;
    }
  return KERF_OK;
}

static kerf_status capture(kerf_device *device, unit *own, kerf_wiring *wiring, kerf_error *error) {
  kerf_adapter *adapter = kerf_device_adapter(device);
  kerf_status status = KERF_OK;
  const task *work = own->first;
  KERF_TRY(kerf_adapter_capture(adapter, error));
  for (int i = 0; i < own->count && status == KERF_OK; i++, work = work->next) {
    status = queue_task(device, work, error);
    if (status == KERF_OK && wiring)
      status = wire(adapter, own, work, wiring, error);
  }
  if (status == KERF_OK)
    return kerf_adapter_captured(adapter, wiring, &own->replay, error);
  kerf_error later;
  kerf_replay *partial = NULL;
  (void)kerf_adapter_captured(adapter, NULL, &partial, &later); /* frees the stream */
  return status;
}

static kerf_status capture_wide(kerf_device *device, unit *own, kerf_pool *scratch,
                                kerf_error *error) {
  kerf_wiring wiring = {0};
  size_t edges = 0;
  const task *work = own->first;
  for (int i = 0; i < own->count; i++, work = work->next)
    edges += work->before_count;
  KERF_TAKE(scratch, wiring.nodes, own->count, error);
  KERF_TAKE(scratch, wiring.from, edges, error);
  KERF_TAKE(scratch, wiring.to, edges, error);
  return capture(device, own, &wiring, error);
}

kerf_status kerf_unit_capture(const struct kerf_plan *plan, unit *own, kerf_error *error) {
  kerf_device *device = plan->context->device;
  if (own->count == 1 || own->replay)
    return KERF_OK;
  kerf_pool scratch = {0};
  const kerf_status status =
      plan->wide ? capture_wide(device, own, &scratch, error) : capture(device, own, NULL, error);
  kerf_pool_release(&scratch);
  return status;
}

kerf_status kerf_unit_queue(const struct kerf_plan *plan, const unit *own, kerf_error *error) {
  kerf_device *device = plan->context->device;
  return own->replay ? kerf_adapter_replay(kerf_device_adapter(device), own->replay, error)
                     : queue_task(device, own->first, error);
}
