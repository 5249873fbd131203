/* Setting the solver up: units, memory, the initial state and the energy. */
#include "apps/maxwell/solver.h"

#include "apps/case/keys.h"

#include <math.h>

static kerf_status create_space(maxwell_solver *solver, kerf_error *error) {
  const maxwell_model *model = solver->model;
  const maxwell_case *spec = solver->spec;
  maxwell_medium *media = NULL;
  KERF_TAKE(&solver->context.pool, media, spec->material_count, error);
  for (int i = 0; i < spec->material_count; i++) {
    const maxwell_material *material = &spec->materials[i];
    const double sigma = material->conductivity * MAXWELL_IMPEDANCE * model->mesh->unit;
    media[i] = (maxwell_medium){material->eps_r, material->mu_r, sigma};
  }
  const maxwell_problem problem = {model->mesh,  solver->element, media,       model->materials,
                                   model->walls, spec->centered,  model->seams};
  KERF_TRY(maxwell_space_create(&solver->context, &problem, maxwell_stage_kernel(model),
                                &solver->space, error));
  if (maxwell_space_connect(&solver->space, spec->parallel.exchange, spec->parallel.staging,
                            error) != KERF_OK)
    return spec->parallel.staging == KERF_STAGING_DIRECT
               ? CASE_REFUSE(case_find(case_root(spec->file), "parallel"), "staging", error, "%s",
                             error->message)
               : KERF_FAILURE;
  solver->metres = solver->space.length * model->mesh->unit;
  solver->seconds = solver->metres / MAXWELL_LIGHT_SPEED;
  return maxwell_space_table(&solver->space, NULL, 0, &solver->table, error);
}

static kerf_status allocate(maxwell_solver *solver, kerf_error *error) {
  const maxwell_space *space = &solver->space;
  const int count = solver->spec->leapfrog ? 2 : 3;
  const double needed = (double)count * space->parts * (double)space->part_size *
                        (double)kerf_scalar_size(space->real);
  const int sharers = space->kernel->threads ? 1 : kerf_local_ranks(); /* of the host's memory */
  const double available = (double)kerf_device_available(solver->context.device) / sharers;
  kerf_comm_barrier(); /* before any rank takes its share */
  if (needed > available)
    return KERF_REFUSE(
        error,
        "%s: the fields of %.3g DoFs need %.3g GB a rank, and %s has %.3g GB free for "
        "each; use more machines, a coarser mesh, a lower order or precision = \"f32\"",
        case_path(solver->spec->file), (double)space->dofs, 1e-9 * needed,
        kerf_device_name(solver->context.device), 1e-9 * available);
  for (int i = 0; i < count; i++)
    KERF_TRY(maxwell_space_vector(space, &solver->vectors[i], error));

  const kerf_kernel *energy = NULL;
  KERF_TRY(
      kerf_context_kernel(&solver->context, maxwell_energy_kernel(solver->spec), &energy, error));
  const kerf_slot *partials = &energy->slots[energy->slot_count - 1];
  for (int field = MAXWELL_E; field <= MAXWELL_H; field++)
    KERF_TRY(kerf_sum_create(&solver->context, partials, solver->model->mesh->cell_count,
                             &solver->energies[field], error));
  return KERF_OK;
}

kerf_status maxwell_record_energy(maxwell_solver *solver, kerf_graph *graph, kerf_array before,
                                  kerf_array now, kerf_error *error) {
  const maxwell_space *space = &solver->space;
  for (int part = 0; part < space->parts; part++) {
    const kerf_binding bindings[] = {
        {"before", maxwell_space_part(space, part == MAXWELL_E ? now : before, part)},
        {"u", maxwell_space_part(space, now, part)},
        {"metric", space->metric},
        {"kinds", space->cell_kinds},
        {"coefficients", solver->table.parts[part]},
        {"energy", solver->energies[part].terms},
        {"electric", solver->energies[MAXWELL_E].terms},
        {"magnetic", solver->energies[MAXWELL_H].terms},
        {0}};
    KERF_TRY(kerf_graph_add(&solver->context, graph, maxwell_energy_kernel(solver->spec), bindings,
                            solver->model->mesh->cell_count, error));
  }
  return KERF_OK;
}

kerf_status maxwell_read_energy(const maxwell_solver *solver, const kerf_graph *graph,
                                double energies[2], kerf_error *error) {
  KERF_TRY(kerf_graph_run(&solver->context, graph, error));
  for (int field = MAXWELL_E; field <= MAXWELL_H; field++)
    KERF_TRY(kerf_sum_read(&solver->context, &solver->energies[field], &energies[field], error));
  kerf_comm_sums(energies, 2);
  return KERF_OK;
}

void maxwell_to_si(const maxwell_solver *solver, double field[6]) {
  for (int c = 0; c < 6; c++)
    field[c] *= solver->field_scale / (c < 3 ? 1 : MAXWELL_IMPEDANCE);
}

/* Interpolates `initial` into a mirror of doubles, for a field scale of 1 V/m. */
static kerf_status interpolate(const maxwell_solver *solver, const kerf_array *mirror,
                               kerf_error *error) {
  const kerf_mesh *mesh = solver->model->mesh;
  for (kerf_index cell = 0; cell < mesh->cell_count; cell++) {
    double values[KERF_NODE_LIMIT][6], point[3];
    for (int node = 0; node < solver->element->node_count; node++) {
      kerf_mesh_position(mesh, cell, solver->element->nodes[node], point);
      KERF_TRY(
          maxwell_case_field(solver->spec, solver->spec->initial, point, 0, values[node], error));
      for (int c = 3; c < 6; c++)
        values[node][c] *= MAXWELL_IMPEDANCE;
    }
    maxwell_space_write(&solver->space, mirror, cell, values);
  }
  return KERF_OK;
}

static double largest_of(const double *values, int64_t count) {
  double largest = 0;
  for (int64_t i = 0; i < count; i++)
    largest = fmax(largest, fabs(values[i]));
  return largest;
}

/* The scale is a power of two near the largest initial value or source weight. */
static kerf_status load_state(maxwell_solver *solver, kerf_pool *scratch, kerf_error *error) {
  kerf_array initial = solver->vectors[0], mirror;
  initial.scalar = KERF_F64;
  initial.count = solver->spec->initial ? initial.count : 0;
  KERF_TRY(kerf_array_mirror(scratch, initial, &initial, error));
  if (solver->spec->initial)
    KERF_TRY(interpolate(solver, &initial, error));

  double largest = largest_of(initial.memory, initial.count);
  for (int i = 0; i < solver->spec->source_count; i++) {
    const maxwell_drive *drive = &solver->drives[i];
    largest = fmax(largest, largest_of(drive->weights, drive->counts[0] + drive->counts[1]));
  }
  largest = kerf_comm_max(largest);
  solver->field_scale = largest > 0 ? exp2(logb(largest)) : 1;

  KERF_TRY(kerf_array_mirror(scratch, solver->vectors[0], &mirror, error));
  for (int64_t i = 0; i < initial.count; i++)
    kerf_array_set(&mirror, i, kerf_array_get(&initial, i) / solver->field_scale);
  return kerf_array_upload(solver->context.device, solver->vectors[0], mirror, error);
}

static kerf_status start(maxwell_solver *solver, kerf_error *error) {
  kerf_pool scratch = {0};
  const kerf_status status = solver->run.resumed ? KERF_OK : load_state(solver, &scratch, error);
  kerf_pool_release(&scratch);
  KERF_TRY(status);
  KERF_TRY(maxwell_probes_create(solver, error));
  KERF_TRY(maxwell_scheme_start(solver, error));
  for (int now = 0; now < 2; now++)
    KERF_TRY(maxwell_record_energy(solver, &solver->energy_graphs[now], solver->vectors[1 - now],
                                   solver->vectors[now], error));
  return KERF_OK;
}

kerf_status maxwell_solver_create(maxwell_model *model, const char *resumed, maxwell_solver *solver,
                                  kerf_error *error) {
  *solver = (maxwell_solver){.model = model, .spec = model->spec};
  solver->context = (kerf_context){.kernels = kerf_kernels,
                                   .executor = model->spec->parallel.executor,
                                   .seed = (uint64_t)model->spec->parallel.seed << 32};
  KERF_TRY(kerf_comm_start(model->seams.count > 0, error));
  KERF_TRY(kerf_element_create("tet", solver->spec->order, &solver->element, error));
  KERF_TRY(kerf_device_open(kerf_local_rank(), &solver->context.device, error));
  KERF_TRY(create_space(solver, error));
  KERF_TRY(allocate(solver, error));
  solver->run = (maxwell_run){.target = kerf_kernels_target,
                              .device = kerf_device_name(solver->context.device),
                              .schedule = solver->space.kernel->schedule,
                              .dofs = solver->space.dofs,
                              .step_evaluations = solver->spec->leapfrog ? 1 : 4};
  if (resumed)
    KERF_TRY(maxwell_state_load(solver, resumed, error));
  KERF_TRY(maxwell_choose_step(solver, error));
  KERF_TRY(maxwell_drives_create(solver, error));
  KERF_TRY(start(solver, error));
  solver->run.device_bytes =
      (size_t)kerf_comm_sum((double)kerf_device_allocated(solver->context.device));
  solver->run.seams = (int64_t)kerf_comm_sum(model->seams.count);
  return KERF_OK;
}

void maxwell_solver_release(maxwell_solver *solver) {
  if (solver->run.journal)
    fclose(solver->run.journal);
  kerf_text_release(&solver->identity);
  kerf_device_close(solver->context.device);
  kerf_pool_release(&solver->context.pool);
  kerf_element_destroy(solver->element);
}
