/* The energy of a state, in the norm that the scheme conserves.
 *
 * On curved simplices, prisms and pyramids that norm is known only by its inverse, so for leapfrog,
 * which conserves it to rounding, a few steps of CG apply it. */
#include "apps/maxwell/solver.h"

#include <kerf/krylov.h>
#include <math.h>

/* The quadrature's own mass is nearly the inverse wanted, so each iteration gains digits. */
enum { ITERATION_LIMIT = 400 };

/* The inverse mass of a batch's field, or its preconditioner, on samples. */
typedef struct {
  const struct maxwell_meter *meter;
  kerf_array inverse;
} weighing;

/* What measures one field of one batch. */
typedef struct maxwell_meter {
  kerf_context *context;
  const maxwell_block *block;
  const maxwell_batch *batch;
  const kerf_kernel *kernel, *second;
  kerf_array media;
  kerf_sum sum; /* unless there is a second kernel, which needs the rest */
  weighing ways[2];
  kerf_array before, now, results;
  kerf_cg cg;
  kerf_dot dot;
  kerf_graph product;
} maxwell_meter;

static kerf_status record_weighing(const void *self, kerf_graph *graph, kerf_array u,
                                   kerf_array out, kerf_error *error) {
  const weighing *way = self;
  const maxwell_meter *meter = way->meter;
  u.layout = out.layout = meter->now.layout;
  const kerf_binding bindings[] = {
      {"u", u}, {"out", out}, {"media", meter->media}, {"inverse", way->inverse}, {0}};
  return kerf_graph_add(meter->context, graph, meter->second->name, bindings, meter->batch->end,
                        error);
}

/* Both fields' solves work in the vectors of `shared`. */
static kerf_status create_solve(maxwell_meter *meter, kerf_array shared[3], kerf_error *error) {
  const kerf_slot *slot = kerf_kernel_slot(meter->kernel, "out");
  const int64_t size = kerf_layout_size(slot->layout, meter->batch->end);
  kerf_array *vectors[] = {&meter->before, &meter->now, shared, shared + 1, shared + 2}, numbers;
  for (int i = 0; i < KERF_COUNT(vectors); i++) {
    if (!vectors[i]->memory)
      KERF_TRY(kerf_vector_create(meter->context, slot->scalar, size, vectors[i], error));
    vectors[i]->layout = slot->layout;
  }
  KERF_TRY(kerf_array_of(meter->context->device, slot->scalar, (const double[]){0, 1, 0, 0}, 4,
                         &numbers, error));
  meter->results = kerf_array_part(numbers, 2, 2);
  kerf_linear linear[2];
  for (int i = 0; i < 2; i++) {
    meter->ways[i] = (weighing){meter, kerf_array_part(numbers, i, 1)};
    linear[i] = (kerf_linear){.record = record_weighing, .self = &meter->ways[i], .costly = true};
  }
  KERF_TRY(kerf_cg_create_in(meter->context, linear[0], linear[1],
                             (const kerf_array[]){shared[0], meter->now, shared[1], shared[2]},
                             &meter->cg, error));
  KERF_TRY(kerf_dot_create(meter->context, slot->scalar, size, &meter->dot, error));
  return kerf_dot_record(&meter->dot, &meter->product, shared[0], meter->before,
                         kerf_array_part(meter->results, 1, 1), error);
}

static kerf_status add_meters(maxwell_solver *solver, kerf_shape shape, int geometry,
                              kerf_error *error) {
  const maxwell_block *block = &solver->space.blocks[shape];
  const maxwell_batch *batch = &block->batches[geometry];
  const char *name = maxwell_energy_kernel(solver->spec);
  kerf_array shared[3] = {0};
  for (int field = MAXWELL_E; field <= MAXWELL_H; field++) {
    maxwell_meter *meter = &solver->meters[solver->meter_count++];
    *meter = (maxwell_meter){
        .context = &solver->context,
        .block = block,
        .batch = batch,
        .kernel = maxwell_find_kernel(&solver->context, name, shape, geometry, false),
        .second = maxwell_find_kernel(&solver->context, name, shape, geometry, true),
        .media = batch->tensors[field % solver->space.parts].media};
    if (!meter->kernel)
      return KERF_FAIL(error, "this program was built without the kernel %s for %s", name,
                       kerf_shapes[shape].plural);
    KERF_TRY(meter->second ? create_solve(meter, shared, error)
                           : kerf_sum_create(&solver->context,
                                             &meter->kernel->slots[meter->kernel->slot_count - 1],
                                             batch->end, &meter->sum, error));
  }
  return KERF_OK;
}

kerf_status maxwell_meters_create(maxwell_solver *solver, kerf_error *error) {
  KERF_TAKE(&solver->context.pool, solver->meters, KERF_SHAPE_COUNT * MAXWELL_GEOMETRIES * 2,
            error);
  for (kerf_shape shape = 0; shape < KERF_SHAPE_COUNT; shape++)
    for (int geometry = 0; geometry < MAXWELL_GEOMETRIES; geometry++) {
      const maxwell_batch *batch = &solver->space.blocks[shape].batches[geometry];
      if (batch->begin < batch->end)
        KERF_TRY(add_meters(solver, shape, geometry, error));
    }
  return KERF_OK;
}

/* `pair` is the meters of E and H. A kernel that takes both fields names its results by their order
 * in a vector. */
static kerf_status record_launch(maxwell_solver *solver, kerf_graph *graph,
                                 const maxwell_meter *pair, int field, const kerf_array vectors[2],
                                 int power, kerf_error *error) {
  const maxwell_space *space = &solver->space;
  const maxwell_meter *meter = &pair[field % 2];
  const int first = space->flat ? space->problem.in_plane : MAXWELL_E;
  const kerf_binding bindings[] = {
      {"before", maxwell_space_view(space, meter->block, vectors[1], field)},
      {"u", maxwell_space_view(space, meter->block, vectors[power], field)},
      {"metric", meter->batch->metric},
      {"media", meter->media},
      {"kinds", meter->block->kinds},
      {"coefficients", solver->table.of[meter->block->element->shape].rows[field]},
      {"power", meter->ways[power].inverse},
      {"out", power ? meter->before : meter->now},
      {"energy", meter->sum.terms},
      {"electric", pair[first].sum.terms},
      {"magnetic", pair[1 - first].sum.terms},
      {0}};
  const kerf_launch launch = {.kernel = meter->kernel->name,
                              .bindings = bindings,
                              .begin = meter->batch->begin,
                              .end = meter->batch->end};
  return kerf_graph_launch(&solver->context, graph, launch, error);
}

kerf_status maxwell_record_energy(maxwell_solver *solver, kerf_graph *graph, kerf_array before,
                                  kerf_array now, kerf_error *error) {
  const bool apart = solver->spec->leapfrog;
  for (const maxwell_meter *pair = solver->meters; pair < solver->meters + solver->meter_count;
       pair += 2)
    for (int field = apart ? MAXWELL_E : MAXWELL_BOTH; field <= (apart ? MAXWELL_H : MAXWELL_BOTH);
         field++) {
      const maxwell_meter *meter = &pair[field % 2];
      const kerf_array vectors[2] = {now, field == MAXWELL_H ? before : now};
      KERF_TRY(record_launch(solver, graph, pair, field, vectors, 0, error));
      if (!meter->second)
        continue;
      KERF_TRY(record_launch(solver, graph, pair, field, vectors, 1, error));
      KERF_TRY(kerf_dot_record(&meter->dot, graph, meter->now, meter->now,
                               kerf_array_part(meter->results, 0, 1), error));
    }
  return KERF_OK;
}

/* CG stops before its squares underflow. A field that is not finite gives its own sum of squares.
 */
static kerf_status solve(maxwell_meter *meter, double *energy, kerf_error *error) {
  const bool single = meter->results.scalar == KERF_F32;
  double results[2];
  KERF_TRY(kerf_array_read(meter->context->device, results, meter->results, error));
  *energy = results[0];
  if (!(results[0] > 0 && results[0] < (single ? 1e30 : 1e290)))
    return KERF_OK;
  const double tolerance =
      fmax(single ? 1e-5 : 1e-13, sqrt((single ? 1e-30 : 1e-290) / results[0]));
  KERF_TRY(kerf_cg_solve(&meter->cg, tolerance, ITERATION_LIMIT, error));
  KERF_TRY(kerf_graph_run(meter->context, &meter->product, error));
  KERF_TRY(kerf_array_read(meter->context->device, results, meter->results, error));
  *energy = results[1] / 2;
  return KERF_OK;
}

kerf_status maxwell_read_energy(const maxwell_solver *solver, const kerf_graph *graph,
                                double energies[2], kerf_error *error) {
  KERF_TRY(kerf_graph_run(&solver->context, graph, error));
  energies[MAXWELL_E] = energies[MAXWELL_H] = 0;
  for (int i = 0; i < solver->meter_count; i++) {
    maxwell_meter *meter = &solver->meters[i];
    double energy = 0;
    KERF_TRY(meter->second ? solve(meter, &energy, error)
                           : kerf_sum_read(&solver->context, &meter->sum, &energy, error));
    energies[i % 2] += energy;
  }
  kerf_comm_sums(energies, 2);
  return KERF_OK;
}
