/* Groups are resolved on the whole mesh, as the user knows it. Only then are the cells of solid
 * conductors dropped. */
#include "apps/helmholtz/model.h"

#include "runtime/base/host.h"

#include <kerf/numbering.h>

/* An entry's complex value and its column. */
enum { HOST_BYTES_AN_ENTRY = 20 };

typedef struct {
  kerf_pool scratch;
  helmholtz_model *model;
  kerf_mesh *whole;
  bool *keep; /* [cell of whole] */
  case_assignment cells, sides;
  kerf_joining joining;
} binding;

kerf_status helmholtz_check_size(const helmholtz_case *spec, kerf_shape shape, double cells,
                                 int ranks, int local_ranks, kerf_error *error) {
  const double nodes = kerf_lattice_size(shape, spec->order);
  const double shared = kerf_shapes[shape].face_count * pow(spec->order + 1, 2) / 2;
  const double entries = cells * (nodes * nodes - shared);
  const double needed = entries * HOST_BYTES_AN_ENTRY * local_ranks / ranks;
  const double available = kerf_host_room(local_ranks);
  if (needed <= available)
    return KERF_OK;
  return CASE_REFUSE(case_root(spec->file), "mesh", error,
                     "%.4g cells of order %d give a matrix of about %.3g entries, which needs %.3g "
                     "GB of memory before any factors, and %.3g GB are free; use a coarser mesh, a "
                     "lower order or more machines",
                     cells, spec->order, entries, 1e-9 * needed, 1e-9 * available);
}

bool helmholtz_is_lit(const helmholtz_model *model, kerf_index side) {
  return model->walls[side] != HELMHOLTZ_NONE &&
         helmholtz_wall_type(model->spec, model->walls[side]) != HELMHOLTZ_ABSORBING &&
         !model->in_layer[kerf_mesh_side_cell(model->mesh, side)];
}

const double *helmholtz_side_end(const kerf_mesh *mesh, kerf_index side, int end) {
  const int corner = kerf_shapes[mesh->shape].face_corners[kerf_mesh_side_face(mesh, side)][end];
  return mesh->vertices[kerf_mesh_corners(mesh, kerf_mesh_side_cell(mesh, side))[corner]];
}

static kerf_status load_mesh(binding *bind, const char *prepared, kerf_error *error) {
  const helmholtz_case *spec = bind->model->spec;
  const case_value *table = case_find(case_root(spec->file), "mesh");
  KERF_TRY(case_mesh_load(spec->file, &spec->mesh, prepared, &bind->whole, error));
  const kerf_mesh *mesh = bind->whole;
  if (kerf_mesh_dimension(mesh) != 2)
    return CASE_REFUSE(table, "file", error,
                       "%s is in 3D, but \"helmholtz\" is in 2D; mesh a cross-section in the x-y "
                       "plane, or use \"maxwell\"",
                       mesh->name);
  if (kerf_check_continuous(mesh->name, kerf_mesh_shape_set(mesh), error) != KERF_OK)
    return CASE_REFUSE(table, "file", error, "%s", error->message);
  kerf_text_print(&bind->model->warnings, "%s", mesh->notes);
  return KERF_OK;
}

static kerf_status assign_materials(binding *bind, kerf_error *error) {
  const helmholtz_case *spec = bind->model->spec;
  case_selection *selections = NULL;
  kerf_index kept = 0;
  KERF_TAKE(&bind->scratch, selections, spec->material_count, error);
  KERF_TAKE(&bind->scratch, bind->keep, bind->whole->cell_count, error);
  for (int i = 0; i < spec->material_count; i++)
    selections[i] = spec->materials[i].on;
  bind->cells =
      (case_assignment){.mesh = bind->whole, .dimension = 2, .warnings = &bind->model->warnings};
  KERF_TRY(case_assign(&bind->cells, selections, spec->material_count, &bind->scratch, error));
  KERF_TRY(case_assignment_check(&bind->cells, spec->file, "materials", "material",
                                 "{ on = \"rest\", eps_r = 1 }", error));
  for (kerf_index cell = 0; cell < bind->whole->cell_count; cell++) {
    bind->keep[cell] = !spec->materials[bind->cells.owners[cell]].pec;
    kept += bind->keep[cell];
  }
  bind->model->cells = (int64_t)kerf_comm_sum(kept);
  if (bind->model->cells == 0)
    return CASE_REFUSE(case_root(spec->file), "materials", error,
                       "every cell of %s is \"pec\", which leaves no field; mesh the space around "
                       "the conductor, and give that a material",
                       bind->whole->name);
  return helmholtz_check_size(spec, bind->whole->shape, (double)bind->model->cells, kerf_ranks(),
                              kerf_local_ranks(), error);
}

static kerf_status assign_boundaries(binding *bind, kerf_error *error) {
  const helmholtz_case *spec = bind->model->spec;
  case_selection *selections = NULL;
  KERF_TAKE(&bind->scratch, selections, spec->boundary_count, error);
  for (int i = 0; i < spec->boundary_count; i++)
    selections[i] = spec->boundaries[i].on;
  bind->joining =
      (kerf_joining){.mesh = bind->whole, .labels = bind->cells.owners, .pool = &bind->scratch};
  bind->sides = (case_assignment){
      .mesh = bind->whole, .dimension = 1, .keep = bind->keep, .warnings = &bind->model->warnings};
  KERF_TRY(kerf_join_cuts(&bind->joining, error));
  KERF_TRY(case_assign(&bind->sides, selections, spec->boundary_count, &bind->scratch, error));
  return case_assignment_check(&bind->sides, spec->file, "boundaries", "condition",
                               "{ on = \"rest\", type = \"absorbing\" }", error);
}

static int32_t material_beyond(const binding *bind, kerf_index side) {
  const kerf_index across = kerf_mesh_across(bind->whole, side);
  if (across == KERF_SEAM)
    return kerf_seams_find(&bind->joining.seams, side)->other_label;
  return across < 0 ? HELMHOLTZ_NONE : bind->cells.owners[kerf_mesh_side_cell(bind->whole, across)];
}

/* Continuous elements cannot jump, so within the mesh a wall can only hold u at 0. */
static kerf_status check_inner_wall(const binding *bind, kerf_index side, int32_t beyond,
                                    kerf_error *error) {
  const helmholtz_case *spec = bind->model->spec;
  const helmholtz_boundary *boundary = &spec->boundaries[bind->sides.owners[side]];
  const bool on_conductor = spec->materials[beyond].pec;
  if (on_conductor ? boundary->type == HELMHOLTZ_PEC : helmholtz_wall_fixes(spec, boundary->type))
    return KERF_OK;
  const case_phrase place = case_member_place(bind->whole, 1, side);
  if (on_conductor)
    return CASE_REFUSE(boundary->on->value, NULL, error,
                       "conflicts with %s, as the edge at %s lies on that solid conductor; leave "
                       "it out, or make it \"pec\"",
                       case_place(spec->materials[beyond].entry).text, place.text);
  if (boundary->type == HELMHOLTZ_ABSORBING)
    return CASE_REFUSE(boundary->on->value, NULL, error,
                       "the edge at %s is inside %s, and only outer edges can be \"absorbing\"; "
                       "leave it out, or use on = \"rest\" for the outer edges",
                       place.text, bind->whole->name);
  return CASE_REFUSE(boundary->on->value, NULL, error,
                     "the edge at %s is inside %s, and %s would jump across such a sheet; give it "
                     "a thickness, as a hole in the mesh or as cells with model = \"pec\"",
                     place.text, bind->whole->name, helmholtz_field_name(spec));
}

/* `cell` is of the whole mesh, and `kept` is its place in the model's. */
static kerf_status keep_cell(const binding *bind, kerf_index cell, kerf_index kept,
                             kerf_error *error) {
  helmholtz_model *model = bind->model;
  const helmholtz_case *spec = model->spec;
  const int faces = kerf_mesh_face_stride(bind->whole);
  model->materials[kept] = bind->cells.owners[cell];
  model->in_layer[kept] = spec->materials[model->materials[kept]].pml;
  for (int face = 0; face < faces; face++) {
    const kerf_index side = faces * cell + face, own = faces * kept + face;
    const int32_t beyond = material_beyond(bind, side), owner = bind->sides.owners[side];
    const bool on_conductor = beyond != HELMHOLTZ_NONE && spec->materials[beyond].pec;
    if (beyond != HELMHOLTZ_NONE && owner != CASE_NO_OWNER)
      KERF_TRY(check_inner_wall(bind, side, beyond, error));
    model->beyond[own] = beyond;
    model->walls[own] = owner != CASE_NO_OWNER ? owner
                        : on_conductor         ? spec->boundary_count
                                               : HELMHOLTZ_NONE;
    if (on_conductor)
      model->mesh->side_across[own] = KERF_NO_SIDE; /* it may have been a seam */
  }
  return KERF_OK;
}

static kerf_status drop_conductors(const binding *bind, kerf_error *error) {
  helmholtz_model *model = bind->model;
  KERF_TRY(kerf_mesh_select(bind->whole, bind->keep, &model->mesh, error));
  KERF_TAKE(&model->pool, model->materials, model->mesh->cell_count, error);
  KERF_TAKE(&model->pool, model->in_layer, model->mesh->cell_count, error);
  KERF_TAKE(&model->pool, model->beyond, kerf_mesh_side_count(model->mesh), error);
  KERF_TAKE(&model->pool, model->walls, kerf_mesh_side_count(model->mesh), error);
  for (kerf_index cell = 0, kept = 0; cell < bind->whole->cell_count; cell++)
    if (bind->keep[cell])
      KERF_TRY(keep_cell(bind, cell, kept++, error));
  return KERF_OK;
}

static kerf_status locate_points(binding *bind, const helmholtz_monitor *monitor,
                                 kerf_location **locations, kerf_error *error) {
  helmholtz_model *model = bind->model;
  KERF_TRY(case_points_locate(bind->whole, monitor->points, monitor->count, NULL, &bind->scratch,
                              locations, error));
  KERF_TRY(case_points_locate(model->mesh, monitor->points, monitor->count,
                              "is inside a solid conductor, where there is no field; move it",
                              &model->pool, locations, error));
  for (const case_position *p = monitor->points; p < monitor->points + monitor->count; p++)
    if (helmholtz_layer_has(&model->layer, p->at)) {
      case_warn(p->value, NULL, &model->warnings,
                "%s is in the matched layer, where the scattered field is damped; move it inside",
                case_point(p->at).text);
      break;
    }
  return KERF_OK;
}

static kerf_status bind_case(binding *bind, const char *prepared, kerf_error *error) {
  helmholtz_model *model = bind->model;
  const helmholtz_case *spec = model->spec;
  KERF_TRY(load_mesh(bind, prepared, error));
  KERF_TRY(assign_materials(bind, error));
  KERF_TRY(assign_boundaries(bind, error));
  KERF_TRY(drop_conductors(bind, error));
  KERF_TRY(helmholtz_layer_find(model, error));
  KERF_TRY(helmholtz_surroundings_find(model, error));
  KERF_TRY(helmholtz_check_resolution(model, error));
  KERF_TAKE(&model->pool, model->points, spec->monitor_count, error);
  for (int m = 0; m < spec->monitor_count; m++)
    if (spec->monitors[m].type == HELMHOLTZ_POINTS)
      KERF_TRY(locate_points(bind, &spec->monitors[m], &model->points[m], error));
  return kerf_text_check(&model->warnings, error);
}

kerf_status helmholtz_model_create(const helmholtz_case *spec, const char *prepared,
                                   helmholtz_model *model, kerf_error *error) {
  binding bind = {.model = model};
  *model = (helmholtz_model){.spec = spec};
  const kerf_status status = bind_case(&bind, prepared, error);
  kerf_mesh_destroy(bind.whole);
  kerf_pool_release(&bind.scratch);
  return status;
}

void helmholtz_model_release(helmholtz_model *model) {
  kerf_mesh_destroy(model->mesh);
  kerf_text_release(&model->warnings);
  kerf_pool_release(&model->pool);
  *model = (helmholtz_model){0};
}
