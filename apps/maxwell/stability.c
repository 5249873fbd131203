/* The time step, from the operator's spectral radius by power iteration. docs/method.md says why
 * that radius gives the limit of each scheme. */
#include "apps/maxwell/solver.h"

#include <kerf/system.h>
#include <math.h>

/* Applications of the operator. The four norms bring the cost to 40 evaluations. */
enum { ROUGH_ITERATIONS = 6, ITERATIONS = 36, NORMS = 4 };

/* The estimate keeps so many bits, so that the order of a sum does not show in the step. */
enum { RADIUS_BITS = 8 };

/* The automatic step over the estimated limit. The estimate is up to a few percent too long. */
static const double SAFETY = 0.88;

/* The surface of a cell with this geometry throughout, over its volume times the dimension. */
static double inverse_inradius(kerf_shape shape, const maxwell_geometry *geometry) {
  static const double volumes[KERF_SHAPE_COUNT] = {
      [KERF_TET] = 1.0 / 6, [KERF_HEX] = 1,     [KERF_TRI] = 0.5,
      [KERF_QUAD] = 1,      [KERF_PRISM] = 0.5, [KERF_PYRAMID] = 1.0 / 3};
  double surface = 0;
  for (int face = 0; face < kerf_shapes[shape].face_count; face++)
    surface += maxwell_facet_of(geometry, maxwell_frame(shape, face)).area *
               (kerf_face_shape(shape, face) == KERF_TRI ? 0.5 : 1);
  return surface / (kerf_shapes[shape].dimension * volumes[shape] * geometry->determinant);
}

/* About the radius that a mesh of such cells would have. A curved cell is judged near its worst
 * corner. */
static double stiffness_of(const maxwell_solver *solver, kerf_index cell) {
  const maxwell_space *space = &solver->space;
  const kerf_shape shape = kerf_mesh_shape(space->problem.mesh, cell);
  const maxwell_update *row = space->kinds.rows[space->kinds.of_cell[cell]];
  maxwell_geometry geometry =
      maxwell_geometry_amid(space->problem.mesh, cell, KERF_WHOLE_CELL, space->length);
  double thinness = inverse_inradius(shape, &geometry), point[3];
  for (int i = 0, corner[3];
       maxwell_space_is_curved(space, cell) && i < kerf_shapes[shape].corner_count; i++) {
    kerf_shape_centre(shape, KERF_WHOLE_CELL, point);
    kerf_lattice_point(shape, 1, i, corner);
    for (int d = 0; d < 3; d++)
      point[d] += 0.85 * (corner[d] - point[d]);
    geometry = maxwell_geometry_at(space->problem.mesh, cell, point, space->length);
    thinness = fmax(thinness, inverse_inradius(shape, &geometry));
  }
  const double speed = 1 / sqrt(row[MAXWELL_E].capacity * row[MAXWELL_H].capacity);
  const int order = solver->spec->order;
  const double waves = 0.35 * (order + 1) * (order + 3) * speed * thinness;
  return waves + (solver->spec->leapfrog ? 0 : row[MAXWELL_E].decay) +
         maxwell_memory_rate(space, cell);
}

typedef struct {
  double stiffness;
  kerf_index cell;
} ranked_cell;

static kerf_status rank_cells(const maxwell_solver *solver, kerf_pool *pool, ranked_cell **cells,
                              kerf_error *error) {
  KERF_TAKE(pool, *cells, solver->model->mesh->cell_count, error);
#pragma omp parallel for schedule(static)
  for (kerf_index cell = 0; cell < solver->model->mesh->cell_count; cell++)
    (*cells)[cell] = (ranked_cell){stiffness_of(solver, cell), cell};
  return KERF_OK;
}

static void swap_cells(ranked_cell *a, ranked_cell *b) {
  const ranked_cell kept = *a;
  *a = *b;
  *b = kept;
}

static kerf_contender contender_of(const kerf_mesh *mesh, ranked_cell ranked) {
  return (kerf_contender){ranked.stiffness, mesh->cell_ids[ranked.cell]};
}

/* Moves the stiffest of the cells to the front. */
static void promote_stiffest(const kerf_mesh *mesh, ranked_cell *cells, kerf_index count) {
  for (kerf_index i = 1; i < count; i++)
    if (kerf_contender_beats(contender_of(mesh, cells[i]), contender_of(mesh, cells[0])))
      swap_cells(&cells[0], &cells[i]);
}

typedef struct {
  double stiffness, centre[3];
  long long tag;
  bool conducts, remembers;
} worst_cell;

static worst_cell describe_cell(const maxwell_solver *solver, ranked_cell ranked) {
  const maxwell_kinds *kinds = &solver->space.kinds;
  const double decay = kinds->rows[kinds->of_cell[ranked.cell]][MAXWELL_E].decay;
  worst_cell worst = {.stiffness = ranked.stiffness,
                      .tag = solver->model->mesh->cell_tags[ranked.cell],
                      .conducts = !solver->spec->leapfrog && decay > ranked.stiffness / 2,
                      .remembers =
                          maxwell_memory_rate(&solver->space, ranked.cell) > ranked.stiffness / 2};
  maxwell_cell_centre(solver->model->mesh, ranked.cell, worst.centre);
  return worst;
}

kerf_status maxwell_describe_worst_cells(const maxwell_solver *solver, int count, kerf_text *text,
                                         double *ratio, kerf_error *error) {
  const kerf_mesh *mesh = solver->model->mesh;
  kerf_pool scratch = {0};
  ranked_cell *cells = NULL;
  KERF_TRY(rank_cells(solver, &scratch, &cells, error));
  double logarithms = 0;
  for (kerf_index i = 0; i < mesh->cell_count; i++)
    logarithms += log(cells[i].stiffness);
  const double typical = exp(kerf_comm_sum(logarithms) / (double)solver->model->cells);
  for (kerf_index i = 0, taken = 0; i < count && i < solver->model->cells; i++) {
    worst_cell worst = {0};
    kerf_contender own = {0};
    if (taken < mesh->cell_count) {
      promote_stiffest(mesh, cells + taken, mesh->cell_count - taken);
      own = contender_of(mesh, cells[taken]);
      worst = describe_cell(solver, cells[taken]);
    }
    taken += kerf_whole_contest(&own, &worst, sizeof worst);
    kerf_text_print(
        text, "cell %lld at (%g, %g, %g) needs a step %.3g times shorter than a typical cell%s\n",
        worst.tag, worst.centre[0], worst.centre[1], worst.centre[2], worst.stiffness / typical,
        worst.conducts    ? ", for its conductivity"
        : worst.remembers ? ", for its poles or its layer"
                          : "");
    *ratio = i == 0 ? worst.stiffness / typical : *ratio;
  }
  kerf_pool_release(&scratch);
  return KERF_OK;
}

/* The fastest mode lives on the stiffest cells. With equal energy everywhere it would be one part
 * in millions of the start, and the iteration would end before it stood out. */
static void write_start(const maxwell_solver *solver, const kerf_array *mirror,
                        const ranked_cell *ranked, double stiffest) {
  const maxwell_space *space = &solver->space;
  const maxwell_update *row = space->kinds.rows[space->kinds.of_cell[ranked->cell]];
  const maxwell_geometry geometry =
      maxwell_geometry_amid(space->problem.mesh, ranked->cell, KERF_WHOLE_CELL, space->length);
  const double volume = geometry.determinant;
  const double weight = fmax(1e-6, pow(ranked->stiffness / stiffest, 8));
  const double scales[2] = {weight / sqrt(volume * row[MAXWELL_E].capacity),
                            weight / sqrt(volume * row[MAXWELL_H].capacity)};
  double values[KERF_NODE_LIMIT][6];
  maxwell_space_noise(space, 0, ranked->cell, values);
  for (int node = 0; node < maxwell_element_of(&space->problem, ranked->cell)->node_count; node++) {
    for (int c = 0; c < 6; c++)
      values[node][c] *= scales[c / 3];
    maxwell_to_covariant(&geometry, values[node]);
  }
  maxwell_space_write(space, mirror, ranked->cell, values);
}

static kerf_status upload_start(maxwell_solver *solver, kerf_pool *scratch, double *stiffest,
                                kerf_error *error) {
  const kerf_index count = solver->model->mesh->cell_count;
  ranked_cell *cells = NULL;
  kerf_array mirror;
  KERF_TRY(rank_cells(solver, scratch, &cells, error));
  KERF_TRY(kerf_array_mirror(scratch, solver->vectors[0], &mirror, error));
  *stiffest = 0;
  for (kerf_index i = 0; i < count; i++)
    *stiffest = fmax(*stiffest, cells[i].stiffness);
  *stiffest = kerf_comm_max(*stiffest);
#pragma omp parallel for schedule(static)
  for (kerf_index i = 0; i < count; i++)
    write_start(solver, &mirror, &cells[i], *stiffest);
  return kerf_array_upload(solver->context.device, solver->vectors[0], mirror, error);
}

/* Leapfrog is limited by the symmetric operator that has the curl of E with the other sign. Its
 * conduction is implicit and sets no limit. A decay of 1 drops the base. */
static void symmetrise(maxwell_update row[2], double step) {
  (void)step;
  row[MAXWELL_E].decay = row[MAXWELL_H].decay = 1;
  row[MAXWELL_H].scale = -row[MAXWELL_H].scale;
  for (int face = 0; face < KERF_FACE_LIMIT; face++)
    row[MAXWELL_H].penalties[face] = -row[MAXWELL_H].penalties[face];
}

/* Iterate k lies in vectors[k % 2]. */
typedef struct {
  maxwell_solver *solver;
  kerf_graph applications[2], norms[2];
  kerf_array step, step_mirror;
  int done;
} iteration;

static kerf_status record(iteration *power, kerf_error *error) {
  maxwell_solver *solver = power->solver;
  const maxwell_space *space = &solver->space;
  maxwell_table table = solver->table;
  if (solver->spec->leapfrog)
    KERF_TRY(maxwell_space_table(space, symmetrise, 0, &table, error));
  KERF_TRY(kerf_array_create(solver->context.device, space->real, 1, &power->step, error));
  KERF_TRY(kerf_array_mirror(&solver->context.pool, power->step, &power->step_mirror, error));
  for (int k = 0; k < 2; k++) {
    const kerf_array u = solver->vectors[k];
    const kerf_array base = solver->spec->leapfrog ? u : solver->vectors[2]; /* still zero */
    const maxwell_stage stage = {
        u, base, solver->vectors[1 - k], power->step, .table = &table, .ports = solver->coupling};
    KERF_TRY(maxwell_space_record_all(space, &power->applications[k], &stage, error));
    KERF_TRY(maxwell_record_energy(solver, &power->norms[k], u, u, error));
  }
  return KERF_OK;
}

static kerf_status iterate(iteration *power, int until, double *energy, kerf_error *error) {
  maxwell_solver *solver = power->solver;
  const double start = kerf_clock_seconds();
  const int count = until - power->done;
  double energies[2];
  for (; power->done < until; power->done++)
    KERF_TRY(kerf_graph_run(&solver->context, &power->applications[power->done % 2], error));
  KERF_TRY(kerf_device_wait(solver->context.device, error));
  if (count > ROUGH_ITERATIONS)
    solver->evaluation_seconds = (kerf_clock_seconds() - start) / count;
  KERF_TRY(maxwell_read_energy(solver, &power->norms[until % 2], energies, error));
  *energy = energies[0] + energies[1];
  return KERF_OK;
}

/* Iterates with the operator over *radius, so that nothing overflows, and improves *radius by the
 * growth of the last two iterations. */
static kerf_status improve(iteration *power, int until, double *radius, kerf_error *error) {
  double before = 0, after = 0;
  kerf_array_set(&power->step_mirror, 0, 1 / *radius);
  KERF_TRY(
      kerf_array_upload(power->solver->context.device, power->step, power->step_mirror, error));
  KERF_TRY(iterate(power, until - 2, &before, error));
  KERF_TRY(iterate(power, until, &after, error));
  *radius *= pow(after / before, 0.25);
  if (!(isfinite(*radius) && *radius > 0))
    return KERF_FAIL(error, "cannot estimate the stable time step: the iteration broke down; "
                            "look for extreme materials or cells, or use precision = \"f64\"");
  return KERF_OK;
}

static kerf_status estimate_radius(maxwell_solver *solver, double *radius, kerf_error *error) {
  kerf_pool scratch = {0};
  const kerf_status status = upload_start(solver, &scratch, radius, error);
  kerf_pool_release(&scratch);
  KERF_TRY(status);
  iteration power = {.solver = solver};
  KERF_TRY(record(&power, error));
  KERF_TRY(improve(&power, ROUGH_ITERATIONS, radius, error));
  solver->run.estimate_evaluations = ITERATIONS + NORMS;
  return improve(&power, ITERATIONS, radius, error);
}

/* Where the scheme's region of stability ends, on the axis of the largest eigenvalues. */
static double reach_of(const maxwell_case *spec) {
  return spec->leapfrog ? 2 : spec->centered ? sqrt(8) : 2.785;
}

static kerf_status plan_steps(maxwell_solver *solver, kerf_error *error) {
  const maxwell_case *spec = solver->spec;
  maxwell_run *run = &solver->run;
  const double automatic = SAFETY * run->step_limit;
  if (spec->time.check_step && spec->time.step > run->step_limit)
    return KERF_REFUSE(error,
                       "%s: time.step: %g s is unstable, as the limit for this mesh and order is "
                       "about %.3g s; use %.3g s or less, or leave it out for the automatic step",
                       case_path(spec->file), spec->time.step, run->step_limit, automatic);
  if (!run->resumed)
    run->step = spec->time.step > 0 ? spec->time.step : automatic;
  const double steps = spec->time.steps ? (double)spec->time.steps
                                        : fmax(1, ceil(spec->time.stop / run->step * (1 - 1e-12)));
  if (steps > 1e12)
    return KERF_REFUSE(error,
                       "%s: time: the run would take %.3g steps of %.3g s; check time.stop and "
                       "mesh.unit",
                       case_path(spec->file), steps, run->step);
  run->planned_steps = (int64_t)steps;
  if (run->planned_steps < run->steps)
    return KERF_REFUSE(error,
                       "%s: time: the run would end at step %.0f, and its checkpoint is at step "
                       "%lld (%.6g s); end later, or start afresh with --overwrite",
                       case_path(spec->file), steps, (long long)run->steps,
                       (double)run->steps * run->step);
  if (spec->time.stop > 0 && spec->time.step == 0 && !run->resumed)
    run->step = spec->time.stop / steps;
  solver->step = run->step / solver->seconds;
  return KERF_OK;
}

/* A few cells with a stiff pole might not stand out in the iteration. */
static double fastest_memory(const maxwell_space *space) {
  double fastest = 0;
  for (int32_t kind = 0; kind < space->kinds.count; kind++)
    fastest = fmax(fastest, maxwell_pole_rate(space, space->kinds.cells[kind]));
  return kerf_comm_max(fastest);
}

kerf_status maxwell_choose_step(maxwell_solver *solver, kerf_error *error) {
  double radius = 0;
  if (solver->run.resumed)
    return plan_steps(solver, error);
  KERF_TRY(estimate_radius(solver, &radius, error));
  radius = fmax(radius, fastest_memory(&solver->space));
  const double grain = exp2(logb(radius) - RADIUS_BITS);
  radius = ceil(radius / grain) * grain;
  solver->run.step_limit = reach_of(solver->spec) / radius * solver->seconds;
  return plan_steps(solver, error);
}
