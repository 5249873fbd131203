/* Makes the levels of the mesh, and resolves the case's groups on each. */
#include "apps/poisson/model.h"

#include "apps/case/groups.h"
#include "runtime/base/host.h"

#include <kerf/numbering.h>
#include <string.h>

/* A box is not made coarser than so many bricks a rank. */
enum { LEAST_BRICKS = 64 };

/* The solution, which nodes are free, and room to work. */
enum { HOST_VECTORS = 6 };

double poisson_least_dofs(kerf_shape shape, int order, double cells) {
  return cells * pow(order, kerf_shapes[shape].dimension) / kerf_cells_in_brick(shape);
}

kerf_status poisson_check_size(const poisson_case *spec, kerf_shape shape, double cells, int ranks,
                               int local_ranks, kerf_error *error) {
  static const char remedy[] = "use a coarser mesh, a lower order or more";
  const case_value *root = case_root(spec->file);
  const double dofs = poisson_least_dofs(shape, spec->order, cells);
  const double nodes = cells * kerf_lattice_size(shape, spec->order);
  /* Each entry of a cell's matrix has a place, and each row has a cell's columns at least. */
  const double matrix =
      spec->solver.type != POISSON_DIRECT
          ? 0
          : kerf_lattice_size(shape, spec->order) *
                (nodes * sizeof(kerf_index) + dofs * (sizeof(kerf_index) + sizeof(double)));
  const double needed =
      (nodes * sizeof(kerf_index) + dofs * HOST_VECTORS * sizeof(double) + matrix) * local_ranks /
      ranks;
  const double available = kerf_host_room(local_ranks);
  if (dofs / ranks > INT32_MAX)
    return CASE_REFUSE(root, "mesh", error,
                       "%.4g cells of order %d have over %.3g DoFs a rank, and the limit is %d; "
                       "%s ranks",
                       cells, spec->order, dofs / ranks, INT32_MAX, remedy);
  if (needed > available)
    return CASE_REFUSE(root, "mesh", error,
                       "%.4g cells of order %d have over %.3g DoFs, which need %.3g GB of memory "
                       "on the host alone, and %.3g GB are free; %s machines",
                       cells, spec->order, dofs, 1e-9 * needed, 1e-9 * available, remedy);
  return KERF_OK;
}

/* Of the finest level, from its cells on all ranks. */
static kerf_status check_fit(const poisson_case *spec, kerf_shape shape, int degree,
                             const char *name, double cells, kerf_error *error) {
  const case_mesh *mesh = &spec->mesh;
  const char *key = mesh->refine ? "refine" : mesh->import.file ? "file" : "box";
  const double share = cells / kerf_ranks();
  if (kerf_mesh_check_size_of(shape, degree, name, share, error) != KERF_OK ||
      kerf_mesh_check_memory_of(shape, degree, name, share * kerf_local_ranks(), error) != KERF_OK)
    return CASE_REFUSE(case_find(case_root(spec->file), "mesh"), key, error, "%s", error->message);
  return poisson_check_size(spec, shape, cells, kerf_ranks(), kerf_local_ranks(), error);
}

static double count_bricks(const case_mesh *box) {
  return (double)box->cells[0] * box->cells[1] * box->cells[2];
}

/* Refining the halved box gives the same cells, and multigrid another level. */
static bool halve(case_mesh *box) {
  const int dimension = kerf_shapes[box->shape].dimension;
  for (int d = 0; d < dimension; d++)
    if (box->cells[d] % 2)
      return false;
  if (ldexp(count_bricks(box), -dimension) < (double)LEAST_BRICKS * kerf_ranks())
    return false;
  for (int d = 0; d < dimension; d++)
    box->cells[d] /= 2;
  return true;
}

/* Gives how many times it is to be refined. */
static kerf_status load_coarsest(poisson_model *model, const char *prepared, int *refinements,
                                 kerf_error *error) {
  const poisson_case *spec = model->spec;
  case_mesh coarse = spec->mesh;
  *refinements = coarse.refine;
  coarse.refine = 0;
  if (!coarse.import.file) {
    const double cells = count_bricks(&coarse) * kerf_cells_in_brick(coarse.shape);
    KERF_TRY(check_fit(spec, coarse.shape, 1, "the box",
                       ldexp(cells, kerf_shapes[coarse.shape].dimension * *refinements), error));
    while (spec->solver.type != POISSON_PREHANDLED && *refinements + 1 < POISSON_MESH_LIMIT &&
           halve(&coarse))
      ++*refinements;
  }
  KERF_TRY(case_mesh_load(spec->file, &coarse, prepared, &model->meshes[0].mesh, error));
  model->mesh_count = 1;
  if (!coarse.import.file)
    return KERF_OK;
  const kerf_mesh *mesh = model->meshes[0].mesh;
  if (kerf_check_continuous(mesh->name, kerf_mesh_shape_set(mesh), error) != KERF_OK)
    return CASE_REFUSE(case_find(case_root(spec->file), "mesh"), "file", error, "%s",
                       error->message);
  const double cells = kerf_comm_sum(mesh->cell_count);
  return check_fit(spec, mesh->shape, mesh->degree, mesh->name,
                   ldexp(cells, kerf_mesh_dimension(mesh) * *refinements), error);
}

static kerf_status make_meshes(poisson_model *model, const char *prepared, kerf_error *error) {
  int refinements = 0;
  KERF_TRY(load_coarsest(model, prepared, &refinements, error));
  for (; model->mesh_count <= refinements; model->mesh_count++)
    KERF_TRY(kerf_mesh_refine(poisson_model_finest(model)->mesh,
                              &model->meshes[model->mesh_count].mesh, error));
  model->cells = (int64_t)kerf_comm_sum(poisson_model_finest(model)->mesh->cell_count);
  return KERF_OK;
}

static kerf_status assign_materials(poisson_model *model, poisson_mesh *level, kerf_text *warnings,
                                    kerf_error *error) {
  const poisson_case *spec = model->spec;
  if (spec->material_count == 1 && !spec->materials[0].on) {
    KERF_TAKE(&model->pool, level->materials, level->mesh->cell_count, error);
    return KERF_OK;
  }
  case_selection *selections = NULL;
  case_assignment cells = {
      .mesh = level->mesh, .dimension = kerf_mesh_dimension(level->mesh), .warnings = warnings};
  KERF_TAKE(&model->pool, selections, spec->material_count, error);
  for (int i = 0; i < spec->material_count; i++)
    selections[i] = spec->materials[i].on;
  KERF_TRY(case_assign(&cells, selections, spec->material_count, &model->pool, error));
  level->materials = cells.owners;
  return case_assignment_check(&cells, spec->file, "materials", "material", "{ on = \"rest\" }",
                               error);
}

static kerf_status check_inner_faces(const poisson_case *spec, const poisson_mesh *level,
                                     kerf_error *error) {
  const kerf_mesh *mesh = level->mesh;
  const int dimension = kerf_mesh_dimension(mesh) - 1;
  const char *noun = case_member_noun(mesh, dimension);
  for (kerf_index side = 0; side < kerf_mesh_side_count(mesh); side++) {
    const int32_t item = level->conditions[side];
    if (item >= 0 && spec->boundaries[item].type != POISSON_DIRICHLET &&
        kerf_mesh_across(mesh, side) != KERF_NO_SIDE)
      return CASE_REFUSE(spec->boundaries[item].on->value, NULL, error,
                         "the %s at %s is inside %s, and only outer %ss can be \"%s\"; leave it "
                         "out, make it \"dirichlet\", or use on = \"rest\" for the outer %ss",
                         noun, case_member_place(mesh, dimension, side).text, mesh->name, noun,
                         spec->boundaries[item].type == POISSON_ROBIN ? "robin" : "neumann", noun);
  }
  return KERF_OK;
}

static kerf_status assign_boundaries(poisson_model *model, poisson_mesh *level, kerf_text *warnings,
                                     kerf_error *error) {
  const poisson_case *spec = model->spec;
  case_selection *selections = NULL;
  kerf_joining joining = {.mesh = level->mesh, .labels = level->materials, .pool = &model->pool};
  case_assignment sides = {
      .mesh = level->mesh, .dimension = kerf_mesh_dimension(level->mesh) - 1, .warnings = warnings};
  KERF_TAKE(&model->pool, selections, spec->boundary_count, error);
  for (int i = 0; i < spec->boundary_count; i++)
    selections[i] = spec->boundaries[i].on;
  KERF_TRY(kerf_join_cuts(&joining, error));
  KERF_TRY(case_assign(&sides, selections, spec->boundary_count, &model->pool, error));
  level->conditions = sides.owners;
  KERF_TRY(case_assignment_check(&sides, spec->file, "boundaries", "condition",
                                 "{ on = \"rest\", type = \"dirichlet\" }", error));
  return check_inner_faces(spec, level, error);
}

/* The finest comes first, so that a message speaks of the mesh that the case asks for. */
static kerf_status assign_levels(poisson_model *model, kerf_error *error) {
  kerf_text repeated = {0};
  kerf_status status = KERF_OK;
  for (int i = model->mesh_count - 1; i >= 0 && status == KERF_OK; i--) {
    kerf_text *warnings = i == model->mesh_count - 1 ? &model->warnings : &repeated;
    status = assign_materials(model, &model->meshes[i], warnings, error);
    if (status == KERF_OK)
      status = assign_boundaries(model, &model->meshes[i], warnings, error);
  }
  kerf_text_release(&repeated);
  return status;
}

static void advise(poisson_model *model) {
  static const char *const types[] = {"multigrid", "jacobi", "direct", "prehandled"};
  const poisson_case *spec = model->spec;
  const poisson_method *method = &spec->solver;
  const case_value *root = case_root(spec->file), *table = case_find(root, "solver");
  const bool cycles = method->type == POISSON_MULTIGRID,
             prehandles = method->type == POISSON_PREHANDLED;
  const bool condenses = poisson_is_condensed(method);
  const struct {
    const case_value *table;
    const char *key, *meant;
    bool used;
  } keys[] = {
      {table, "smoothing", "multigrid", cycles},
      {table, "precision", "multigrid",
       cycles || prehandles || strcmp(method->precision, "auto") == 0},
      {table, "memory_gb", "the direct solver", method->type == POISSON_DIRECT || condenses},
      {table, "variant", "prehandling", prehandles},
      {table, "remedy", "prehandling", prehandles},
      {table, "basis", "the prehandled whole system", prehandles && !condenses},
      {table, "preconditioner", "the prehandled whole system", prehandles && !condenses},
      {case_find(root, "right_sides"), "batch", "the prehandled Schur complement", condenses}};
  for (int i = 0; i < KERF_COUNT(keys); i++)
    if (!keys[i].used && keys[i].table && case_find(keys[i].table, keys[i].key))
      case_warn(keys[i].table, keys[i].key, &model->warnings,
                "has no effect, as it is for %s and the type is \"%s\"%s", keys[i].meant,
                types[method->type], prehandles ? " with another variant" : "");
}

static kerf_status check_dimension(const poisson_model *model, kerf_error *error) {
  const poisson_case *spec = model->spec;
  const kerf_mesh *mesh = model->meshes[0].mesh;
  const kerf_hierarchy hierarchy = {mesh, .refinements = 1};
  if (spec->has_velocity && spec->velocity_count != kerf_mesh_dimension(mesh))
    return CASE_REFUSE(case_root(spec->file), "velocity", error,
                       "has %d components, but %s is %dD; give one for each axis",
                       spec->velocity_count, mesh->name, kerf_mesh_dimension(mesh));
  if (spec->solver.type == POISSON_PREHANDLED && kerf_hierarchy_check(&hierarchy, error) != KERF_OK)
    return CASE_REFUSE(case_root(spec->file), "mesh", error, "%s", error->message);
  return KERF_OK;
}

static kerf_status make_model(poisson_model *model, const char *prepared, kerf_error *error) {
  const poisson_case *spec = model->spec;
  KERF_TRY(make_meshes(model, prepared, error));
  KERF_TRY(check_dimension(model, error));
  kerf_text_print(&model->warnings, "%s", model->meshes[0].mesh->notes);
  KERF_TRY(assign_levels(model, error));
  KERF_TAKE(&model->pool, model->points, spec->monitor_count, error);
  for (int m = 0; m < spec->monitor_count; m++)
    if (spec->monitors[m].type == POISSON_POINTS)
      KERF_TRY(case_points_locate(poisson_model_finest(model)->mesh, spec->monitors[m].points,
                                  spec->monitors[m].point_count, NULL, &model->pool,
                                  &model->points[m], error));
  return KERF_OK;
}

kerf_status poisson_model_create(const poisson_case *spec, const char *prepared,
                                 poisson_model *model, kerf_error *error) {
  *model = (poisson_model){.spec = spec};
  kerf_comm_stand_alone(poisson_stands_alone(spec));
  const kerf_status status = make_model(model, prepared, error);
  kerf_comm_stand_alone(false);
  KERF_TRY(status);
  kerf_comm_barrier(); /* after which the mesh's file may be removed */
  advise(model);
  return kerf_text_check(&model->warnings, error);
}

void poisson_model_release(poisson_model *model) {
  for (int i = 0; i < model->mesh_count; i++)
    kerf_mesh_destroy(model->meshes[i].mesh);
  kerf_text_release(&model->warnings);
  kerf_pool_release(&model->pool);
  *model = (poisson_model){0};
}
