/* The sums of samples times exp(-jwt), on the device. */
#include "apps/maxwell/transforms.h"

#include "apps/case/keys.h"

#include <math.h>

enum { TILE = 32 }; /* as in the kernel */

static const maxwell_monitor *spec_of(const maxwell_transform *transform) {
  return &transform->solver->spec->monitors[transform->monitor];
}

static int64_t place_of(const maxwell_transform *transform, int64_t entry, int part) {
  return (entry / TILE * transform->parts + part) * TILE + entry % TILE;
}

static kerf_status create(maxwell_solver *solver, maxwell_transform *transform, kerf_error *error) {
  kerf_device *device = solver->context.device;
  const maxwell_monitor *monitor = spec_of(transform);
  KERF_TRY(maxwell_samples_list(solver, transform, error));
  transform->parts = 2 * monitor->frequency_count;
  const int64_t tiles = (maxwell_transform_entries(transform) + TILE - 1) / TILE;
  const int64_t count = tiles * TILE * transform->parts;
  const double needed = (double)count * (double)kerf_scalar_size(solver->space.real);
  if (needed > (double)kerf_device_available(device))
    return CASE_REFUSE(
        monitor->entry, maxwell_frequency_key(monitor), error,
        "has %d values, whose sums need %.3g GB, and %s has %.3g GB free; ask for fewer",
        monitor->frequency_count, 1e-9 * needed, kerf_device_name(device),
        1e-9 * (double)kerf_device_available(device));
  KERF_TRY(
      kerf_array_of(device, KERF_I64, &(double){transform->parts}, 1, &transform->size, error));
  return kerf_array_create(device, solver->space.real, count, &transform->sums, error);
}

kerf_status maxwell_transforms_create(maxwell_solver *solver, kerf_error *error) {
  KERF_TAKE(&solver->context.pool, solver->transforms, solver->spec->monitor_count, error);
  for (int m = 0; m < solver->spec->monitor_count; m++) {
    if (!solver->spec->monitors[m].frequency_count)
      continue;
    maxwell_transform *transform = &solver->transforms[solver->transform_count++];
    *transform = (maxwell_transform){.solver = solver, .monitor = m};
    KERF_TRY(create(solver, transform, error));
  }
  return KERF_OK;
}

/* Samples at a rate r fold the frequency r - f onto f, so that must lie above all that the sources
 * give. Nothing is known of an initial field's spectrum, or that of a case's own waveform. */
static int choose_stride(const maxwell_solver *solver, const maxwell_monitor *monitor) {
  const maxwell_case *spec = solver->spec;
  double top = spec->initial ? INFINITY : 0, highest = 0;
  for (const maxwell_source *each = spec->sources; each < spec->sources + spec->source_count;
       each++)
    top = fmax(top, each->waveform ? INFINITY : maxwell_pulse_top(&each->pulse));
  for (int f = 0; f < monitor->frequency_count; f++)
    highest = fmax(highest, monitor->frequencies[f]);
  int stride = MAXWELL_BATCH;
  while (stride > 1 && stride * solver->run.step * (top + highest) > 1)
    stride /= 2;
  return stride;
}

kerf_status maxwell_transforms_start(maxwell_solver *solver, kerf_error *error) {
  kerf_context *context = &solver->context;
  for (int t = 0; t < solver->transform_count; t++) {
    maxwell_transform *each = &solver->transforms[t];
    each->stride = choose_stride(solver, spec_of(each));
    KERF_TRY(kerf_array_create(context->device, solver->space.real,
                               (int64_t)(MAXWELL_BATCH / each->stride) * each->parts, &each->phases,
                               error));
    KERF_TRY(kerf_array_mirror(&context->pool, each->phases, &each->phase_mirror, error));
    if (solver->run.resumed)
      KERF_TRY(kerf_array_upload(context->device, each->sums, each->sum_mirror, error));
  }
  return KERF_OK;
}

kerf_status maxwell_transforms_record(maxwell_solver *solver, int place, kerf_error *error) {
  for (int t = 0; t < solver->transform_count; t++) {
    const maxwell_transform *each = &solver->transforms[t];
    const int64_t first = (int64_t)(place / each->stride) * each->parts;
    const kerf_binding bindings[] = {{"u", solver->vectors[place % 2]},
                                     {"starts", each->rows.starts},
                                     {"columns", each->rows.columns},
                                     {"values", each->rows.values},
                                     {"factors", kerf_array_part(each->phases, first, each->parts)},
                                     {"size", each->size},
                                     {"sums", each->sums},
                                     {0}};
    if (place % each->stride == 0 && each->count > 0)
      KERF_TRY(kerf_graph_add(&solver->context, &solver->steps[place], "transform", bindings,
                              maxwell_transform_entries(each), error));
  }
  return KERF_OK;
}

kerf_status maxwell_transforms_advance(const maxwell_solver *solver, int64_t first, int64_t last,
                                       kerf_error *error) {
  for (int t = 0; t < solver->transform_count; t++) {
    const maxwell_transform *each = &solver->transforms[t];
    const int64_t next = (first + each->stride - 1) / each->stride * each->stride;
    for (int64_t step = next; step < last; step += each->stride)
      for (int part = 0; part < each->parts; part += 2) {
        const int64_t at = step % MAXWELL_BATCH / each->stride * each->parts + part;
        const double complex phase =
            maxwell_phase(spec_of(each)->frequencies[part / 2], (double)step * solver->run.step);
        kerf_array_set(&each->phase_mirror, at, creal(phase));
        kerf_array_set(&each->phase_mirror, at + 1, cimag(phase));
      }
    if (next < last)
      KERF_TRY(kerf_array_upload(solver->context.device, each->phases, each->phase_mirror, error));
  }
  return KERF_OK;
}

static kerf_status download(maxwell_solver *solver, maxwell_transform *transform,
                            kerf_error *error) {
  if (!transform->sum_mirror.memory)
    KERF_TRY(
        kerf_array_mirror(&solver->context.pool, transform->sums, &transform->sum_mirror, error));
  return kerf_array_download(solver->context.device, transform->sum_mirror, transform->sums, error);
}

/* values[entry][part]. The scale is a power of two, so they pass exactly. */
static void visit_member(const void *context, kerf_index member, double *values) {
  const maxwell_transform *transform = context;
  const int64_t width = (int64_t)transform->nodes * transform->component_count;
  const double scale = transform->solver->field_scale;
  for (int64_t entry = member * width; entry < (member + 1) * width; entry++)
    for (int part = 0; part < transform->parts; part++, values++) {
      const int64_t at = place_of(transform, entry, part);
      if (transform->loads)
        kerf_array_set(&transform->sum_mirror, at, *values / scale);
      else
        *values = kerf_array_get(&transform->sum_mirror, at) * scale;
    }
}

kerf_status maxwell_transforms_tables(maxwell_solver *solver, bool loads, kerf_pool *pool,
                                      kerf_checkpoint_table *tables, kerf_error *error) {
  for (int t = 0; t < solver->transform_count; t++) {
    maxwell_transform *each = &solver->transforms[t];
    each->loads = loads;
    KERF_TRY(download(solver, each, error));
    tables[t] = (kerf_checkpoint_table){.count = each->count,
                                        .ids = each->ids,
                                        .width = each->nodes * each->component_count * each->parts,
                                        .visit = visit_member,
                                        .context = each};
    KERF_FORMAT(pool, tables[t].name, error, "monitor%d", each->monitor + 1);
  }
  return KERF_OK;
}

static void read_member(const void *context, kerf_index member, int frequency,
                        double complex factor, double complex (*values)[6]) {
  const maxwell_transform *transform = context;
  const kerf_array *mirror = &transform->sum_mirror;
  int64_t entry = (int64_t)member * transform->nodes * transform->component_count;
  factor *= transform->solver->field_scale;
  for (int node = 0; node < transform->nodes; node++) {
    for (int c = 0; c < 6; c++)
      values[node][c] = 0;
    for (int i = 0; i < transform->component_count; i++, entry++) {
      const int c = transform->components[i];
      const int64_t at = place_of(transform, entry, 2 * frequency);
      values[node][c] = (c < 3 ? factor : factor / MAXWELL_IMPEDANCE) *
                        CMPLX(kerf_array_get(mirror, at), kerf_array_get(mirror, at + TILE));
    }
  }
}

kerf_status maxwell_transforms_finish(maxwell_solver *solver, maxwell_results *results,
                                      kerf_error *error) {
  for (int t = 0; t < solver->transform_count; t++) {
    maxwell_transform *each = &solver->transforms[t];
    const maxwell_sums sums = {each->stride, each, read_member};
    KERF_TRY(download(solver, each, error));
    KERF_TRY(maxwell_results_sums(results, each->monitor, &sums, error));
  }
  return KERF_OK;
}
