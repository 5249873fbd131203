/* Setting the solver up: units, memory and the initial state. */
#include "apps/maxwell/solver.h"

#include "apps/case/groups.h"
#include "apps/case/keys.h"
#include "apps/maxwell/metrics.h"
#include "apps/maxwell/ports/device.h"
#include "apps/maxwell/transforms.h"
#include "apps/problem/run.h"

#include <math.h>
#include <string.h>

static kerf_status create_space(maxwell_solver *solver, const char *resumed, kerf_error *error) {
  const maxwell_model *model = solver->model;
  const maxwell_case *spec = solver->spec;
  const bool on_gpu = kerf_kernels[0]->threads && strncmp(kerf_kernels_target, "emu", 3) != 0;
  maxwell_ladder ladder = {0};
  maxwell_problem problem;
  if (resumed)
    KERF_TRY(maxwell_state_ladder(spec, resumed, &ladder, error));
  KERF_TRY(maxwell_problem_create(model, &solver->elements, resumed ? &ladder : NULL, on_gpu,
                                  &solver->context.pool, &problem, error));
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
  const int count = solver->spec->leapfrog && !space->flat ? 2 : 3;
  const double needed = (double)count * (double)space->size * (double)kerf_scalar_size(space->real);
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
  return maxwell_meters_create(solver, error);
}

int maxwell_most_nodes(const maxwell_solver *solver) {
  int most = 0;
  for (const maxwell_block *block = solver->space.blocks;
       block < solver->space.blocks + KERF_SHAPE_COUNT; block++)
    most = block->element && block->element->node_count > most ? block->element->node_count : most;
  return most;
}

void maxwell_advise_walls(const maxwell_solver *solver) {
  const kerf_mesh *mesh = solver->model->mesh;
  kerf_contender worst = {0};
  case_phrase place = {""};
  for (kerf_index side = 0; side < kerf_mesh_side_count(mesh); side++) {
    double metrics[KERF_FACE_NODE_LIMIT][3];
    if (!maxwell_side_takes_energy(&solver->space.problem, side))
      continue;
    const kerf_contender own = {1 - maxwell_face_metrics(&solver->space, side, metrics),
                                mesh->cell_ids[kerf_mesh_side_cell(mesh, side)]};
    if (own.score > 0 && kerf_contender_beats(own, worst)) {
      worst = own;
      place = maxwell_face_place(mesh, side);
    }
  }
  kerf_whole_contest(&worst, &place, sizeof place);
  if (worst.score > 0)
    case_warn(case_root(solver->spec->file), "boundaries", &solver->model->warnings,
              "the wall at %s is so distorted that its impedance is evened out there to keep it "
              "stable; use smaller or better cells on it",
              place.text);
}

void maxwell_to_si(const maxwell_solver *solver, double field[6]) {
  for (int c = 0; c < 6; c++)
    field[c] *= solver->field_scale / (c < 3 ? 1 : MAXWELL_IMPEDANCE);
}

typedef struct {
  const maxwell_solver *solver;
  kerf_index cell;
} initial_cell;

static kerf_status sample_initial(const void *context, const double reference[3], double values[6],
                                  kerf_error *error) {
  const initial_cell *at = context;
  const maxwell_space *space = &at->solver->space;
  const maxwell_case *spec = at->solver->spec;
  const maxwell_geometry geometry =
      maxwell_geometry_at(space->problem.mesh, at->cell, reference, space->length);
  double point[3];
  kerf_mesh_position(space->problem.mesh, at->cell, reference, point);
  KERF_TRY(maxwell_case_field(spec, spec->initial, point, 0, values, error));
  for (int c = 0; c < 6; c++) {
    if (values[c] != 0 && !maxwell_space_holds(space, c))
      return CASE_REFUSE(case_root(spec->file), "initial", error,
                         "gives %c%c = %g at %s, but field = \"%s\" has no such component; make it "
                         "0, or change field",
                         "EH"[c / 3], "xyz"[c % 3], values[c], case_point(point).text,
                         spec->ez ? "Ez" : "Hz");
    values[c] *= c < 3 ? 1 : MAXWELL_IMPEDANCE;
  }
  maxwell_to_covariant(&geometry, values);
  return KERF_OK;
}

/* Interpolates `initial` into a mirror of doubles, for a field scale of 1 V/m. */
static kerf_status interpolate(const maxwell_solver *solver, const kerf_array *mirror,
                               kerf_error *error) {
  for (initial_cell at = {solver, 0}; at.cell < solver->model->mesh->cell_count; at.cell++) {
    double values[KERF_NODE_LIMIT][6];
    KERF_TRY(maxwell_interpolate(maxwell_element_of(&solver->space.problem, at.cell),
                                 sample_initial, &at, values, error));
    maxwell_space_write(&solver->space, mirror, at.cell, values);
  }
  return KERF_OK;
}

static double largest_of(const double *values, int64_t count) {
  double largest = 0;
  for (int64_t i = 0; i < count; i++)
    largest = fmax(largest, fabs(values[i]));
  return largest;
}

/* The scale is a power of two near the largest initial value, source weight or incident field. */
static kerf_status load_state(maxwell_solver *solver, kerf_pool *scratch, kerf_error *error) {
  kerf_array initial = solver->vectors[0], mirror;
  initial.scalar = KERF_F64;
  initial.count = solver->spec->initial ? initial.count : 0;
  KERF_TRY(kerf_array_mirror(scratch, initial, &initial, error));
  if (solver->spec->initial)
    KERF_TRY(interpolate(solver, &initial, error));

  double largest = largest_of(initial.memory, initial.count);
  for (int i = 0; i < solver->spec->source_count * (maxwell_finest(&solver->space) + 1); i++) {
    const maxwell_drive *drive = &solver->drives[i];
    largest = fmax(largest, largest_of(drive->weights, drive->counts[0] + drive->counts[1]));
  }
  if (solver->model->incidence.source >= 0)
    largest = fmax(largest, fabs(solver->spec->sources[solver->model->incidence.source].amplitude));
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
  KERF_TRY(maxwell_transforms_start(solver, error));
  KERF_TRY(maxwell_scheme_start(solver, error));
  for (int now = 0; now < 2; now++)
    KERF_TRY(maxwell_record_energy(solver, &solver->energy_graphs[now], solver->vectors[1 - now],
                                   solver->vectors[now], error));
  return KERF_OK;
}

kerf_status maxwell_solver_create(maxwell_model *model, const char *resumed, maxwell_solver *solver,
                                  kerf_error *error) {
  *solver = (maxwell_solver){.model = model, .spec = model->spec};
  run_machine machine;
  KERF_TRY(kerf_comm_start(model->seams.count > 0, error));
  KERF_TRY(maxwell_elements_create(kerf_mesh_shape_set(model->mesh), solver->spec->order,
                                   &solver->elements, error));
  KERF_TRY(problem_run_open(&model->spec->parallel, &solver->context, &machine, error));
  KERF_TRY(create_space(solver, resumed, error));
  KERF_TRY(maxwell_ports_create(solver, error));
  KERF_TRY(allocate(solver, error));
  solver->run = (maxwell_run){.target = machine.target,
                              .device = machine.device,
                              .schedule = solver->space.kernel->schedule,
                              .dofs = solver->space.dofs,
                              .step_evaluations = solver->spec->leapfrog ? 1 : 4,
                              .levels = &solver->space.problem.levels};
  KERF_TRY(maxwell_transforms_create(solver, error));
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
  maxwell_elements_destroy(&solver->elements);
}
