/* A case as the prehandled solvers take it. */
#include "apps/poisson/solver.h"

#include <string.h>

/* More right sides than give a batch so many DoFs gain little. The first is for a GPU. */
static const double AMPLE_DOFS[] = {3e8, 2e7}, MEMORY_SHARE = 0.7;

/* Tensor cores want the width to be a multiple of this. */
enum { ALIGNED_WIDTH = 8 };

static bool is_on_cpu(const poisson_solver *solver) {
  return !solver->context->kernels[0]->threads;
}

/* Split fp16 is as accurate as split TF32, and faster, and every GPU with matrix cores has it. */
static kerf_precision precision_of(const poisson_solver *solver) {
  const poisson_method *method = &solver->model->spec->solver;
  for (int i = KERF_IN_F64; i <= KERF_IN_F16; i++)
    if (strcmp(method->precision, poisson_precision_names[i]) == 0)
      return (kerf_precision)i;
  return method->variant == POISSON_WHOLE ? KERF_IN_F64
         : is_on_cpu(solver)              ? KERF_IN_F32
                                          : KERF_IN_F16;
}

static kerf_hierarchy hierarchy_of(const poisson_solver *solver) {
  const poisson_model *model = solver->model;
  return (kerf_hierarchy){model->meshes[0].mesh, model->mesh_count - 1, &solver->grid.numbering,
                          solver->fixed.flags};
}

static kerf_prehandled_spec condensed_spec(const poisson_solver *solver) {
  const poisson_method *method = &solver->model->spec->solver;
  return (kerf_prehandled_spec){.hierarchy = hierarchy_of(solver),
                                .precision = precision_of(solver),
                                .remedy = method->remedy,
                                .direct = method->variant == POISSON_INVERSE,
                                .tolerance = method->tolerance,
                                .max_iterations = method->max_iterations,
                                .memory_limit = 1e9 * method->memory_gb};
}

static kerf_status blame(const poisson_solver *solver, kerf_status status, kerf_error *error) {
  if (status != KERF_OK)
    case_blame(case_find(case_root(solver->model->spec->file), "solver"), "type", error, "%s",
               error->message);
  return status;
}

/* The batches are equal, so that the last wastes little. */
static int even_width(int64_t sides, double most) {
  const int64_t whole = most < 1 ? 1 : (int64_t)most;
  const int64_t limit = whole < ALIGNED_WIDTH ? whole : whole / ALIGNED_WIDTH * ALIGNED_WIDTH;
  const int64_t batches = (sides + limit - 1) / limit, width = (sides + batches - 1) / batches;
  return (int)(width < ALIGNED_WIDTH ? width
                                     : (width + ALIGNED_WIDTH - 1) / ALIGNED_WIDTH * ALIGNED_WIDTH);
}

/* Of the coarse cells, times a factor. */
static kerf_status list_coefficients(const poisson_solver *solver, double factor,
                                     kerf_prehandled_spec *wanted, kerf_error *error) {
  const poisson_mesh *coarse = &solver->model->meshes[0];
  double *coefficients = NULL;
  KERF_TAKE(&solver->context->pool, coefficients, coarse->mesh->cell_count, error);
  for (kerf_index cell = 0; cell < coarse->mesh->cell_count; cell++)
    coefficients[cell] =
        factor * solver->model->spec->materials[coarse->materials[cell]].coefficient.number;
  wanted->coefficients = coefficients;
  return KERF_OK;
}

kerf_status poisson_prehandled_plan(poisson_solution *solution, int64_t sides, kerf_error *error) {
  const poisson_solver *solver = solution->solver;
  const poisson_case *spec = solver->model->spec;
  kerf_prehandled_spec wanted = condensed_spec(solver);
  kerf_prehandled_size size;
  KERF_TRY(list_coefficients(solver, 1, &wanted, error));
  KERF_TRY(blame(solver, kerf_prehandled_measure(solver->context->device, &wanted, &size, error),
                 error));
  const double available =
      MEMORY_SHARE * (double)kerf_device_available(solver->context->device) / kerf_local_ranks();
  const double room = wanted.memory_limit > 0 ? fmin(wanted.memory_limit, available) : available;
  const double most = fmin((room - size.matrix_bytes) / size.column_bytes,
                           AMPLE_DOFS[is_on_cpu(solver)] / (double)solver->model->cells);
  solution->batch = !spec->sides.batch          ? even_width(sides, fmin(most, POISSON_BATCH_LIMIT))
                    : spec->sides.batch < sides ? spec->sides.batch
                                                : (int)sides;
  return KERF_OK;
}

static kerf_status record_columns(poisson_solver *solver, int width, kerf_pool *scratch,
                                  kerf_error *error) {
  kerf_context *context = solver->context;
  const int64_t nodes = solver->x.count, span = (nodes - 1) * width + 1;
  double *places = NULL;
  kerf_array offsets;
  KERF_TAKE(scratch, places, nodes, error);
  for (int64_t node = 0; node < nodes; node++)
    places[node] = (double)(node * width);
  KERF_TRY(kerf_array_of(context->device, KERF_I64, places, nodes, &offsets, error));
  KERF_TAKE(&context->pool, solver->columns, width, error);
  for (int c = 0; c < width; c++) {
    const kerf_binding in[] = {{"u", kerf_array_part(solver->condensed.loads, c, span)},
                               {"offsets", offsets},
                               {"values", solver->r},
                               {0}};
    const kerf_binding out[] = {{"u", kerf_array_part(solver->condensed.solutions, c, span)},
                                {"offsets", offsets},
                                {"out", solver->x},
                                {0}};
    KERF_TRY(kerf_graph_add(context, &solver->columns[c].put, "unpack", in, nodes, error));
    KERF_TRY(kerf_graph_add(context, &solver->columns[c].take, "gather", out, nodes, error));
  }
  return KERF_OK;
}

static kerf_status make_condensed(poisson_solution *solution, kerf_pool *scratch,
                                  kerf_error *error) {
  poisson_solver *solver = solution->solver;
  kerf_prehandled_spec wanted = condensed_spec(solver);
  /* The operator is that of the mesh scaled to size 1, over a typical coefficient. */
  const double shrinking =
      pow(solver->parameters[POISSON_LENGTH], 2 - kerf_mesh_dimension(wanted.hierarchy.coarse));
  KERF_TRY(
      list_coefficients(solver, shrinking * solver->parameters[POISSON_STIFFNESS], &wanted, error));
  wanted.width = solution->batch;
  KERF_TRY(kerf_prehandled_create(solver->context, &wanted, &solver->condensed, error));
  solution->condensed = &solver->condensed;
  solution->tolerance = solver->condensed.size.tolerance;
  return record_columns(solver, wanted.width, scratch, error);
}

/* In fp32, GMRES and a singular system both stall near 2e-6. */
static double whole_tolerance(const kerf_multilevel_spec *spec) {
  if (spec->precision != KERF_IN_F32)
    return spec->precision == KERF_IN_F64 ? 1e-8 : 1e-4;
  return spec->gmres || spec->functions == KERF_GENERATING ? 1e-5 : 3e-8;
}

static kerf_status make_whole(poisson_solution *solution, kerf_pool *scratch, kerf_error *error) {
  poisson_solver *solver = solution->solver;
  const poisson_case *spec = solver->model->spec;
  const bool generates = spec->has_velocity || kerf_mesh_dimension(solver->grid.part->mesh) == 3;
  kerf_matrix matrix;
  const kerf_multilevel_spec wanted = {.hierarchy = hierarchy_of(solver),
                                       .matrix = &matrix,
                                       .functions = spec->solver.functions >= 0
                                                        ? (kerf_functions)spec->solver.functions
                                                    : generates ? KERF_GENERATING
                                                                : KERF_HIERARCHICAL,
                                       .splitting = spec->solver.splitting,
                                       .gmres = spec->solver.gmres,
                                       .precision = solution->precision};
  KERF_TRY(kerf_hierarchy_check(&wanted.hierarchy, error));
  KERF_TRY(kerf_operator_assemble(&solver->op, scratch, &matrix, error));
  solution->whole = &solver->whole;
  solution->functions = wanted.functions;
  if (solution->tolerance == 0)
    solution->tolerance = whole_tolerance(&wanted);
  return kerf_multilevel_create(solver->context, &wanted, solver->r, solver->x, &solver->whole,
                                error);
}

kerf_status poisson_prehandled_create(poisson_solution *solution, kerf_error *error) {
  const poisson_method *method = &solution->solver->model->spec->solver;
  kerf_pool scratch = {0};
  solution->precision = precision_of(solution->solver);
  const kerf_status status = poisson_is_condensed(method)
                                 ? make_condensed(solution, &scratch, error)
                                 : make_whole(solution, &scratch, error);
  kerf_pool_release(&scratch);
  return blame(solution->solver, status, error);
}
