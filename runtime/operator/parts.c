/* Making an operator: a batch for each of its parts. */
#include "runtime/operator/batch.h"

#include <string.h>

static kerf_members members_of(const kerf_operator_spec *spec, const kerf_part *part,
                               const kerf_kernel *kernel) {
  const kerf_slot *indices = kerf_kernel_slot(kernel, "indices");
  return (kerf_members){spec, part->members, part->count, part->on_sides,
                        part->on_sides && indices->layout->nodes == spec->numbering->cell_nodes};
}

/* Cells keep their shared nodes, so that those which have any go first. */
static kerf_status number_members(kerf_pool *pool, const kerf_members *members,
                                  kerf_numbering *numbering, kerf_error *error) {
  KERF_TRY(kerf_members_number(pool, members, numbering, error));
  numbering->shared_count = members->on_faces ? 0 : members->spec->numbering->shared_count;
  return KERF_OK;
}

/* A spec with no parts has one or two. */
static int list_parts(const kerf_operator_spec *spec, kerf_part own[2], const kerf_part **parts) {
  own[0] = (kerf_part){spec->name, NULL, spec->numbering->cell_count,
                       .parameters = spec->parameters, .parameter_count = spec->parameter_count};
  own[1] = own[0];
  own[1].members = spec->sides;
  own[1].count = spec->side_count;
  own[1].on_sides = true;
  *parts = spec->part_count > 0 ? spec->parts : own;
  return spec->part_count > 0 ? spec->part_count : 1 + (spec->side_count > 0);
}

static kerf_status find_kernel(const kerf_context *context, const kerf_operator_spec *spec,
                               const kerf_part *part, const kerf_kernel **kernel,
                               kerf_error *error) {
  KERF_TRY(kerf_batch_find(context, part->name, part->on_sides ? "_boundary" : "",
                           spec->numbering->order, spec->single ? KERF_F32 : KERF_F64, kernel,
                           error));
  if (!kerf_kernel_slot(*kernel, "u") || !kerf_kernel_slot(*kernel, "out") ||
      kerf_kernel_slot(*kernel, "targets"))
    return KERF_REFUSE(error, "the kernel %s is no operator on continuous elements", part->name);
  if ((*kernel)->parameter_count != part->parameter_count)
    return KERF_REFUSE(error, "the kernel %s takes %d parameters, and %d are given", part->name,
                       (*kernel)->parameter_count, part->parameter_count);
  return KERF_OK;
}

static kerf_status create_batch(kerf_operator *op, const kerf_operator_spec *spec,
                                const kerf_part *part, kerf_batch *batch, kerf_error *error) {
  kerf_context *context = op->context;
  const kerf_kernel *kernel = NULL;
  kerf_numbering numbering;
  KERF_TRY(find_kernel(context, spec, part, &kernel, error));
  if (kernel->components != op->components || kernel->field_count != op->kernel->field_count ||
      memcmp(kernel->field_orders, op->kernel->field_orders, sizeof kernel->field_orders) != 0)
    return KERF_REFUSE(error, "the kernels %s and %s differ in their fields", kernel->name,
                       op->kernel->name);
  const kerf_members members = members_of(spec, part, kernel);
  KERF_TRY(number_members(&context->pool, &members, &numbering, error));
  KERF_TRY(kerf_members_batch(context, &members, kernel, &numbering, batch, error));
  if (kernel->field_count > 0)
    KERF_TRY(kerf_fields_index(&op->space, &members, batch, error));
  batch->part = *part;
  batch->part.name = kernel->name;
  if (spec->part_count > 0 || !part->on_sides)
    return kerf_array_of(context->device, op->space.transport.scalar, part->parameters,
                         part->parameter_count, &batch->parameters, error);
  batch->parameters = op->batches->parameters;
  return KERF_OK;
}

kerf_status kerf_operator_create(kerf_context *context, const kerf_operator_spec *spec,
                                 kerf_operator *made, kerf_error *error) {
  const kerf_kernel *kernel = NULL;
  const kerf_part *parts = NULL;
  kerf_part own[2];
  const int count = list_parts(spec, own, &parts);
  KERF_TRY(find_kernel(context, spec, parts, &kernel, error));
  *made = (kerf_operator){context, kernel, kernel->components, .batch_count = count};
  KERF_TRY(kerf_fields_space(context, spec, kernel, &made->space, error));
  made->size = made->space.size;
  KERF_TAKE(&context->pool, made->batches, count, error);
  for (int i = 0; i < count; i++)
    KERF_TRY(create_batch(made, spec, &parts[i], &made->batches[i], error));
  made->parameters = made->batches->parameters;
  int64_t cells = 0;
  bool overwrites = false;
  for (int i = 0; i < count; i++) {
    cells += parts[i].on_sides ? 0 : parts[i].count;
    overwrites |= made->batches[i].kernel->stores_inside;
  }
  if (overwrites && cells != spec->numbering->cell_count)
    return KERF_REFUSE(error, "the parts of %s do not have each cell once; use the knob inside=add",
                       kernel->name);
  return KERF_OK;
}

kerf_status kerf_operator_reload(const kerf_operator *op, const kerf_operator_spec *spec,
                                 kerf_error *error) {
  const kerf_part *parts = NULL;
  kerf_part own[2];
  bool same = list_parts(spec, own, &parts) == op->batch_count;
  for (int i = 0; same && i < op->batch_count; i++)
    same = parts[i].count == op->batches[i].part.count &&
           parts[i].parameter_count == op->batches[i].part.parameter_count;
  if (!same)
    return KERF_REFUSE(error,
                       "the operator %s was made with other counts of parameters, cells or sides",
                       op->kernel->name);
  for (int i = 0; i < op->batch_count; i++) {
    const kerf_batch *batch = &op->batches[i];
    const kerf_members members = members_of(spec, &parts[i], batch->kernel);
    KERF_TRY(kerf_members_reload(op->context, &members, batch, error));
    KERF_TRY(kerf_array_write(op->context->device, batch->parameters, parts[i].parameters, error));
  }
  return KERF_OK;
}

static kerf_status borrow(const kerf_operator *op, kerf_operator *made, kerf_error *error) {
  *made = *op;
  KERF_TAKE(&op->context->pool, made->batches, op->batch_count, error);
  for (int i = 0; i < op->batch_count; i++) {
    if (!op->batches[i].part.load && !op->batches[i].factors.memory)
      return KERF_FAIL(error, "%s has no factors to lend; call kerf_operator_linearize first",
                       op->batches[i].part.name);
    made->batches[i] = op->batches[i];
    made->batches[i].borrows = true;
  }
  return KERF_OK;
}

static kerf_status lower_batch(const kerf_operator *made, const kerf_numbering *numbering,
                               int cell_nodes, kerf_batch *batch, kerf_error *error) {
  const kerf_operator_spec spec = {.numbering = numbering};
  const kerf_kernel *above = batch->kernel;
  const kerf_part *part = &batch->part;
  const kerf_members members = {&spec, part->members, part->count, part->on_sides,
                                part->on_sides && batch->numbering.cell_nodes == cell_nodes};
  KERF_TRY(kerf_batch_find(made->context, part->name, "_jacobian", numbering->order,
                           made->space.transport.scalar, &batch->kernel, error));
  if (batch->kernel->width != above->width)
    return KERF_REFUSE(error, "the orders of %s cannot share factors; give its physics `points`",
                       part->name);
  KERF_TRY(number_members(&made->context->pool, &members, &batch->numbering, error));
  return kerf_batch_index(made->context, &batch->numbering, batch, error);
}

kerf_status kerf_operator_lower(const kerf_operator *op, const kerf_numbering *numbering,
                                kerf_operator *made, kerf_error *error) {
  if (op->space.field_count > 0)
    return KERF_REFUSE(error, "%s has several fields; lower each by itself", op->kernel->name);
  if (numbering->cell_count != op->space.numbering.cell_count ||
      numbering->shape != op->space.numbering.shape)
    return KERF_REFUSE(error, "%s can be lowered only to a numbering of its own %d cells",
                       op->kernel->name, op->space.numbering.cell_count);
  KERF_TRY(borrow(op, made, error));
  made->size = (int64_t)numbering->node_count * op->components;
  KERF_TRY(kerf_space_create(op->context, numbering, op->components, op->space.transport,
                             &made->space, error));
  for (kerf_batch *batch = made->batches; batch < made->batches + made->batch_count; batch++)
    if (!batch->part.load)
      KERF_TRY(lower_batch(made, numbering, op->space.numbering.cell_nodes, batch, error));
  made->kernel = made->batches->kernel;
  return KERF_OK;
}

kerf_status kerf_operator_field(const kerf_operator *op, int field, kerf_operator *made,
                                kerf_error *error) {
  if (field < 0 || field >= op->space.field_count)
    return KERF_REFUSE(error, "%s has no field %d", op->kernel->name, field);
  KERF_TRY(borrow(op, made, error));
  made->space = op->space.fields[field];
  made->size = made->space.size;
  made->components = made->space.components;
  for (kerf_batch *batch = made->batches; batch < made->batches + made->batch_count; batch++) {
    batch->part.load |= batch->part.idle >> field & 1;
    KERF_FORMAT(&op->context->pool, batch->part.name, error, "%s_field%d", batch->part.name,
                field + 1);
    if (!batch->part.load)
      KERF_TRY(
          lower_batch(made, &made->space.numbering, op->space.numbering.cell_nodes, batch, error));
  }
  return KERF_OK;
}

kerf_status kerf_operator_vary(const kerf_operator *op, kerf_operator *made, kerf_error *error) {
  KERF_TRY(borrow(op, made, error));
  for (kerf_batch *batch = made->batches; batch < made->batches + made->batch_count; batch++)
    if (batch->part.on_sides || batch->part.varies) {
      batch->borrows = false;
      batch->factors = (kerf_array){0};
      KERF_TRY(kerf_array_create(op->context->device, batch->parameters.scalar,
                                 batch->parameters.count, &batch->parameters, error));
    }
  return KERF_OK;
}
