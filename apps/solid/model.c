/* Loads the mesh, and resolves the case's groups on it. */
#include "apps/solid/model.h"

#include "runtime/base/host.h"

/* The host has some vectors, and each point's outputs. */
enum { HOST_VECTORS = 8, LEAST_OUTPUTS = 8, POINT_COST = 16 /* of a material point, in those */ };

/* A rule with a point fewer is exact for a straight tetrahedron's stiffness, but not its mass. */
static int count_points(const solid_case *spec, kerf_shape shape, int degree) {
  return spec->order + (shape == KERF_HEX || degree > 1 || solid_is_dynamic(spec) ||
                        spec->coupling == SOLID_DAMAGED);
}

kerf_status solid_check_size(const solid_case *spec, kerf_shape shape, double cells, int ranks,
                             int local_ranks, kerf_error *error) {
  const double dofs = 3 * cells * pow(spec->order, 3) / kerf_cells_in_brick(shape);
  const double points =
      cells * (pow(count_points(spec, shape, 1), 3) + POINT_COST * pow(spec->seeding.per_edge, 3));
  const double needed =
      sizeof(double) * (HOST_VECTORS * dofs + LEAST_OUTPUTS * points) * local_ranks / ranks;
  const double available = kerf_host_room(local_ranks);
  if (dofs / ranks <= INT32_MAX && needed <= available)
    return KERF_OK;
  return CASE_REFUSE(
      case_root(spec->file), "mesh", error,
      "%.4g cells of order %d have over %.3g DoFs, which need %.3g GB on the host "
      "alone; %.3g GB are free, and a rank takes %d DoFs at most; use a coarser mesh, "
      "a lower order or more machines",
      cells, spec->order, dofs, 1e-9 * needed, 1e-9 * available, INT32_MAX);
}

static kerf_status load_mesh(solid_model *model, const char *prepared, kerf_error *error) {
  const solid_case *spec = model->spec;
  const case_mesh *given = &spec->mesh;
  if (!given->import.file) {
    const double bricks = (double)given->cells[0] * given->cells[1] * given->cells[2];
    KERF_TRY(solid_check_size(spec, given->shape,
                              ldexp(bricks * kerf_cells_in_brick(given->shape), 3 * given->refine),
                              kerf_ranks(), kerf_local_ranks(), error));
  }
  KERF_TRY(case_mesh_load(spec->file, given, prepared, &model->mesh, error));
  const kerf_mesh *mesh = model->mesh;
  const case_value *table = case_find(case_root(spec->file), "mesh");
  if (kerf_mesh_dimension(mesh) != 3)
    return CASE_REFUSE(table, "file", error,
                       "%s is 2D, and a solid is 3D; for plane strain extrude it by one cell, and "
                       "give both faces type = \"slip\"",
                       mesh->name);
  if (kerf_check_continuous(mesh->name, kerf_mesh_shape_set(mesh), error) != KERF_OK)
    return CASE_REFUSE(table, "file", error, "%s", error->message);
  model->cells = (int64_t)kerf_comm_sum(mesh->cell_count);
  model->points = count_points(spec, mesh->shape, mesh->degree);
  kerf_text_print(&model->warnings, "%s", mesh->notes);
  return solid_check_size(spec, mesh->shape, (double)model->cells, kerf_ranks(), kerf_local_ranks(),
                          error);
}

static kerf_status assign_cells(solid_model *model, case_selection *selections, kerf_error *error) {
  const solid_case *spec = model->spec;
  case_assignment cells = {.mesh = model->mesh, .dimension = 3, .warnings = &model->warnings};
  if (solid_has_points(spec)) {
    KERF_TAKE(&model->pool, model->materials, model->mesh->cell_count, error);
    return KERF_OK;
  }
  for (int i = 0; i < spec->material_count; i++)
    selections[i] = spec->materials[i].on;
  KERF_TRY(case_assign(&cells, selections, spec->material_count, &model->pool, error));
  model->materials = cells.owners;
  return case_assignment_check(&cells, spec->file, "materials", "material",
                               "{ on = \"rest\", model = \"linear\", young = 2e11, poisson = 0.3 }",
                               error);
}

static kerf_status assign(solid_model *model, kerf_error *error) {
  const solid_case *spec = model->spec;
  case_selection *selections = NULL;
  case_assignment sides = {.mesh = model->mesh, .dimension = 2, .warnings = &model->warnings};
  case_assignment drains = sides;
  KERF_TAKE(&model->pool, selections,
            spec->material_count + spec->boundary_count + spec->drain_count, error);
  KERF_TRY(assign_cells(model, selections, error));
  kerf_joining joining = {.mesh = model->mesh, .labels = model->materials, .pool = &model->pool};
  KERF_TRY(kerf_join_cuts(&joining, error));
  for (int i = 0; i < spec->boundary_count; i++)
    selections[i] = spec->boundaries[i].on;
  KERF_TRY(case_assign(&sides, selections, spec->boundary_count, &model->pool, error));
  for (int i = 0; i < spec->drain_count; i++)
    selections[i] = spec->drains[i].on;
  KERF_TRY(case_assign(&drains, selections, spec->drain_count, &model->pool, error));
  model->conditions = sides.owners;
  model->drains = drains.owners;
  return KERF_OK;
}

/* A unit of the unknown is the pressure that strains a cell by a metre; or the damage for which
 * that would be the strain at which the material breaks. */
static void scale_second_field(solid_model *model) {
  const solid_case *spec = model->spec;
  double low[3], high[3], cell = model->mesh->unit / cbrt((double)model->cells);
  kerf_whole_bounds(model->mesh, low, high);
  cell *= cbrt((high[0] - low[0]) * (high[1] - low[1]) * (high[2] - low[2]));
  for (const solid_material *own = spec->materials; own < spec->materials + spec->material_count;
       own++) {
    const double *given = own->couplings, shear = own->law.shear;
    if (own->coupling != SOLID_ALONE)
      model->scale =
          fmax(model->scale,
               own->coupling == SOLID_DAMAGED ? sqrt(shear / (given[0] * given[1])) : shear / cell);
    if (own->coupling == SOLID_DAMAGED && given[1] < cell / spec->order / 4 &&
        !spec->mesh.import.file)
      case_warn(case_find(own->entry, "damage"), "length", &model->warnings,
                "%g m is far under the nodes' spacing of %.3g m, so a crack will be too tough; it "
                "is in metres",
                given[1], cell / spec->order);
  }
}

int solid_side_axis(const kerf_mesh *mesh, kerf_index side) {
  const kerf_index cell = kerf_mesh_side_cell(mesh, side);
  double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
  double size = 0, centre[3];
  for (int k = 0; k < kerf_lattice_size(kerf_shapes[mesh->shape].face, mesh->degree); k++) {
    const int node =
        kerf_lattice_face_node(mesh->shape, mesh->degree, kerf_mesh_side_face(mesh, side), k);
    const double *point = mesh->degree > 1 ? kerf_mesh_nodes(mesh, cell)[node]
                                           : mesh->vertices[kerf_mesh_corners(mesh, cell)[node]];
    for (int d = 0; d < 3; d++) {
      low[d] = fmin(low[d], point[d]);
      high[d] = fmax(high[d], point[d]);
      size = fmax(size, high[d] - low[d]);
    }
  }
  case_member_centre(mesh, 3, cell, centre);
  for (int d = 0; d < 3; d++)
    if (high[d] - low[d] <= 1e-7 * size)
      return low[d] > centre[d] ? d + 1 : -(d + 1);
  return 0;
}

static kerf_status survey_side(const solid_model *model, kerf_index side, double *slanted,
                               kerf_error *error) {
  const solid_boundary *own = &model->spec->boundaries[model->conditions[side]];
  const kerf_mesh *mesh = model->mesh;
  double centre[3];
  case_member_centre(mesh, 2, side, centre);
  if (own->type != SOLID_CLAMP && kerf_mesh_across(mesh, side) != KERF_NO_SIDE)
    return CASE_REFUSE(
        own->on->value, NULL, error,
        "the face at %s is inside %s, and only outer faces can be \"%s\"; leave it out",
        case_point(centre).text, mesh->name, solid_condition_names[own->type]);
  if (own->type == SOLID_SLIP && solid_side_axis(mesh, side) == 0)
    slanted[model->conditions[side]] = 1;
  return solid_load_check(model->spec, &own->value, centre, error);
}

static kerf_status survey_sides(solid_model *model, kerf_error *error) {
  const solid_case *spec = model->spec;
  double *slanted = NULL;
  KERF_TAKE(&model->pool, slanted, spec->boundary_count, error);
  KERF_TAKE(&model->pool, model->strong, spec->boundary_count, error);
  for (kerf_index side = 0; side < kerf_mesh_side_count(model->mesh); side++)
    if (model->conditions[side] >= 0)
      KERF_TRY(survey_side(model, side, slanted, error));
  kerf_comm_maxima(slanted, spec->boundary_count);
  for (int i = 0; i < spec->boundary_count; i++)
    model->strong[i] = spec->boundaries[i].type <= SOLID_SLIP && slanted[i] == 0;
  return KERF_OK;
}

/* No region of a volume is found by ==, so one cell of each material serves. */
static kerf_status survey_forces(const solid_model *model, kerf_error *error) {
  const solid_case *spec = model->spec;
  for (const solid_term *term = model->terms; term < model->terms + model->body_count; term++) {
    double centre[3];
    if (term->part.count == 0)
      continue;
    case_member_centre(model->mesh, 3, term->part.members[0], centre);
    KERF_TRY(solid_load_check(spec, &spec->gravity, centre, error));
    KERF_TRY(solid_load_check(spec, &spec->materials[term->material].force, centre, error));
  }
  return KERF_OK;
}

kerf_status solid_model_create(const solid_case *spec, const char *prepared, solid_model *model,
                               kerf_error *error) {
  *model = (solid_model){.spec = spec};
  KERF_TRY(load_mesh(model, prepared, error));
  KERF_TRY(assign(model, error));
  KERF_TRY(survey_sides(model, error));
  scale_second_field(model);
  KERF_TRY(solid_terms_create(model, error));
  KERF_TRY(survey_forces(model, error));
  KERF_TAKE(&model->pool, model->locations, spec->monitor_count, error);
  for (int m = 0; m < spec->monitor_count; m++)
    if (!spec->monitors[m].is_fields)
      KERF_TRY(case_points_locate(model->mesh, spec->monitors[m].points,
                                  spec->monitors[m].point_count, NULL, &model->pool,
                                  &model->locations[m], error));
  kerf_comm_barrier(); /* after which the mesh's file may be removed */
  return kerf_text_check(&model->warnings, error);
}

void solid_model_release(solid_model *model) {
  kerf_mesh_destroy(model->mesh);
  kerf_text_release(&model->warnings);
  kerf_pool_release(&model->pool);
  *model = (solid_model){0};
}
