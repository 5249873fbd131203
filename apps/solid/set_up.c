/* A solid's operators, and the parameters that give them a step's loads. */
#include "apps/solid/solver.h"

#include "apps/problem/run.h"

#include <kerf/system.h>
#include <string.h>

typedef struct {
  const kerf_mesh *mesh;
  kerf_basis basis;
} map;

static void position_of(const void *context, kerf_index cell, int node, double point[3]) {
  const map *own = context;
  kerf_mesh_position(own->mesh, cell, own->basis.nodes[node], point);
  for (int d = 0; d < 3; d++)
    point[d] *= own->mesh->unit;
}

static kerf_status make_operators(solid_solver *solver, kerf_error *error) {
  const solid_model *model = solver->model;
  kerf_pool *pool = &solver->context->pool;
  map cells = {.mesh = model->mesh};
  kerf_part *parts = NULL;
  KERF_TRY(kerf_basis_create(pool, model->mesh->shape, model->mesh->degree, &cells.basis, error));
  KERF_TAKE(pool, parts, model->term_count, error);
  KERF_TAKE(pool, solver->parameters, model->term_count, error);
  for (int i = 0; i < model->term_count; i++) {
    parts[i] = model->terms[i].part;
    memcpy(solver->parameters[i], model->terms[i].parameters, sizeof *solver->parameters);
  }
  kerf_operator_spec spec = {.numbering = &solver->grid.numbering,
                             .position = position_of,
                             .context = &cells,
                             .exchange = solver->spec->parallel.exchange,
                             .staging = solver->spec->parallel.staging,
                             .parts = parts,
                             .part_count = model->term_count,
                             .fields = {&solver->second.numbering}};
  KERF_TRY(kerf_operator_create(solver->context, &spec, &solver->op, error));
  solver->second_start = solver->op.space.field_starts[1];
  for (int i = 0; i < model->body_count; i++) {
    parts[i].name = SOLID_MASS;
    parts[i].parameter_count = SOLID_CONSTANTS;
  }
  spec.part_count = model->body_count;
  return model->mass ? kerf_operator_create(solver->context, &spec, &solver->mass, error) : KERF_OK;
}

/* Each point has a dozen factors at least, and its outputs. */
static kerf_status check_device_memory(const solid_solver *solver, kerf_error *error) {
  const solid_model *model = solver->model;
  const double points = model->mesh->cell_count * pow(model->points, 3);
  const double entries = 3.0 * solver->grid.numbering.node_count;
  const double needed =
      kerf_comm_max(sizeof(double) * (18 * points + (SOLID_VELOCITY + 2) * entries));
  const double available = problem_run_room(solver->context);
  if (needed <= available)
    return KERF_OK;
  return CASE_REFUSE(
      case_root(solver->spec->file), "mesh", error,
      "%lld DoFs need over %.3g GB a rank, and %s has %.3g GB free for each; use more "
      "machines, a coarser mesh or a lower order",
      (long long)solver->dofs, 1e-9 * needed, kerf_device_name(solver->context->device),
      1e-9 * available);
}

kerf_status solid_set_up(kerf_context *context, const solid_model *model, solid_solver *solver,
                         kerf_error *error) {
  const double start = kerf_clock_seconds();
  double low[3], high[3];
  *solver = (solid_solver){context, model, model->spec, .progress = {.stride = 1},
                           .prepared_inertia = NAN};
  kerf_whole_bounds(model->mesh, low, high);
  solver->size =
      hypot(high[0] - low[0], hypot(high[1] - low[1], high[2] - low[2])) * model->mesh->unit;
  KERF_TRY(solid_grid_create(solver, 0, model->spec->order, &solver->grid, error));
  solver->dofs = 3 * kerf_numbering_total(&solver->grid.numbering);
  if (model->spec->coupling != SOLID_ALONE) {
    KERF_TRY(solid_grid_create(solver, 1, solid_second_order(model->spec), &solver->second, error));
    solver->dofs += kerf_numbering_total(&solver->second.numbering);
  }
  KERF_TRY(check_device_memory(solver, error));
  if (!solid_is_dynamic(model->spec))
    KERF_TRY(solid_check_held(solver, error));
  KERF_TRY(make_operators(solver, error));
  KERF_TAKE(&context->pool, solver->u, solver->op.size, error);
  KERF_TAKE(&context->pool, solver->work, solver->op.size, error);
  KERF_TAKE(&context->pool, solver->iterates, model->spec->solver.max_iterations + 1, error);
  KERF_TRY(solid_vectors_create(solver, error));
  KERF_TRY(kerf_operator_advance(&solver->op, &solver->advancing, solver->vectors[SOLID_U], error));
  KERF_TRY(solid_linear_create(solver, error));
  KERF_TRY(kerf_device_wait(context->device, error));
  solver->set_up_seconds = kerf_comm_max(kerf_clock_seconds() - start);
  return KERF_OK;
}

static kerf_status find_value(const solid_solver *solver, const solid_term *term, solid_step step,
                              double *value, kerf_error *error) {
  const solid_case *spec = solver->spec;
  const solid_material *material = &spec->materials[term->material];
  double gravity[3] = {0};
  memset(value, 0, sizeof gravity);
  if (step.factor == 0 || (term->boundary >= 0 && solver->model->strong[term->boundary]))
    return KERF_OK;
  if (term->boundary < 0)
    KERF_TRY(solid_load_at(&spec->gravity, NULL, step.time, gravity, error));
  KERF_TRY(
      solid_load_at(term->boundary < 0 ? &material->force : &spec->boundaries[term->boundary].value,
                    NULL, step.time, value, error));
  for (int d = 0; d < 3; d++)
    value[d] = step.factor * (value[d] + material->density * gravity[d]);
  return KERF_OK;
}

kerf_status solid_load_terms(solid_solver *solver, solid_step step, bool commit,
                             kerf_error *error) {
  kerf_device *device = solver->context->device;
  for (int i = 0; i < solver->model->term_count; i++) {
    double *own = solver->parameters[i];
    KERF_TRY(find_value(solver, &solver->model->terms[i], step, own + SOLID_VALUE, error));
    own[SOLID_TIME] = step.time;
    own[SOLID_STEP] = step.length;
    own[SOLID_FACTOR] = step.factor;
    own[SOLID_COMMIT] = commit;
    own[SOLID_INERTIA] = solver->inertia;
    own[SOLID_CYCLE] = 1;
    if (solver->cycle.batches && !solver->cycle.batches[i].borrows)
      KERF_TRY(kerf_array_write(device, solver->cycle.batches[i].parameters, own, error));
    own[SOLID_CYCLE] = 0;
    KERF_TRY(kerf_array_write(device, solver->op.batches[i].parameters, own, error));
  }
  return KERF_OK;
}
