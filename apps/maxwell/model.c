/* Groups are resolved on the whole mesh, as the user knows it. Only then are the cells of solid
 * conductors dropped. */
#include "apps/maxwell/model.h"

#include "apps/case/periodic.h"
#include "apps/maxwell/advice.h"
#include "apps/maxwell/geometry.h"
#include "apps/maxwell/placing.h"
#include "apps/maxwell/ports/placing.h"

typedef struct {
  kerf_pool scratch;
  maxwell_model *model;
  const maxwell_case *spec;
  kerf_mesh *whole;
  int dimension;
  bool *keep;           /* [cell of whole] */
  kerf_index *position; /* [cell of whole]: its place in the model's mesh, if it is kept */
  case_assignment cells, sides;
  int32_t *materials; /* [cell of whole]: their owners, but in the layer what that continues */
  kerf_joining joining;
} binding;

static maxwell_site site_of(const binding *bind, kerf_pool *scratch) {
  return (maxwell_site){.model = bind->model,
                        .cells = &bind->cells,
                        .sides = &bind->sides,
                        .materials = bind->materials,
                        .seams = &bind->joining.seams,
                        .position = bind->position,
                        .scratch = scratch};
}

static kerf_status assign_materials(binding *bind, kerf_error *error) {
  const maxwell_case *spec = bind->spec;
  case_selection *selections = NULL;
  KERF_TAKE(&bind->scratch, selections, spec->material_count, error);
  for (int i = 0; i < spec->material_count; i++)
    selections[i] = spec->materials[i].on;
  bind->cells = (case_assignment){
      .mesh = bind->whole, .dimension = bind->dimension, .warnings = &bind->model->warnings};
  KERF_TRY(case_assign(&bind->cells, selections, spec->material_count, &bind->scratch, error));
  return case_assignment_check(&bind->cells, spec->file, "materials", "material",
                               "{ on = \"rest\", eps_r = 1 }", error);
}

static bool is_in_layer(const binding *bind, kerf_index cell) {
  return bind->spec->materials[bind->cells.owners[cell]].pml;
}

static kerf_status find_layer(binding *bind, kerf_error *error) {
  maxwell_model *model = bind->model;
  const kerf_index total = bind->whole->cell_count;
  bool any = false;
  bind->materials = bind->cells.owners;
  for (kerf_index cell = 0; cell < total; cell++)
    any = any || is_in_layer(bind, cell);
  if (kerf_comm_max(any) == 0)
    return KERF_OK;
  KERF_TAKE(&bind->scratch, bind->materials, total, error);
  KERF_TAKE(&model->pool, model->in_layer, total + 1, error);
  for (kerf_index cell = 0; cell < total; cell++) {
    bind->materials[cell] = bind->cells.owners[cell];
    model->in_layer[cell] = is_in_layer(bind, cell);
  }
  return maxwell_layer_find(bind->spec, bind->whole, model->in_layer, bind->materials,
                            &model->layer, &model->warnings, error);
}

static kerf_status mark_conductors(binding *bind, kerf_error *error) {
  maxwell_model *model = bind->model;
  const kerf_index total = bind->whole->cell_count;
  KERF_TAKE(&bind->scratch, bind->keep, total, error);
  KERF_TAKE(&bind->scratch, bind->position, total, error);
  KERF_TAKE(&model->pool, model->materials, total, error);
  kerf_index kept = 0;
  for (kerf_index cell = 0; cell < total; cell++) {
    bind->keep[cell] = !bind->spec->materials[bind->materials[cell]].pec;
    bind->position[cell] = kept;
    if (model->in_layer)
      model->in_layer[kept] = is_in_layer(bind, cell);
    if (bind->keep[cell])
      model->materials[kept++] = bind->materials[cell];
  }
  model->cells = (int64_t)kerf_comm_sum(kept);
  if (model->cells == 0)
    return CASE_REFUSE(case_root(bind->spec->file), "materials", error,
                       "every cell of %s is \"pec\", which leaves no field; mesh the space in or "
                       "around the conductor, and give that a material",
                       bind->whole->name);
  return KERF_OK;
}

static kerf_status drop_conductors(binding *bind, kerf_error *error) {
  for (kerf_index cell = 0; cell < bind->whole->cell_count; cell++)
    if (!bind->keep[cell])
      return kerf_mesh_select(bind->whole, bind->keep, &bind->model->mesh, error);
  bind->model->mesh = bind->whole;
  return KERF_OK;
}

/* `kept` is the same side in the model's mesh. */
static kerf_status set_wall(binding *bind, kerf_index side, kerf_index kept, kerf_error *error) {
  const kerf_index across = kerf_mesh_across(bind->whole, side);
  const kerf_seam *seam = across == KERF_SEAM ? kerf_seams_find(&bind->joining.seams, side) : NULL;
  const int32_t beyond =
      seam ? seam->other_label
           : bind->materials[kerf_mesh_side_cell(bind->whole, across < 0 ? side : across)];
  const bool on_conductor = bind->spec->materials[beyond].pec;
  const int32_t owner = bind->sides.owners[side];
  maxwell_wall wall = on_conductor ? MAXWELL_PEC : MAXWELL_NO_WALL;
  if (owner != CASE_NO_OWNER && bind->spec->boundaries[owner].type != MAXWELL_NO_WALL) {
    const maxwell_boundary *boundary = &bind->spec->boundaries[owner];
    wall = boundary->type;
    if (on_conductor && wall != MAXWELL_PEC && wall != MAXWELL_IMPEDANCE_WALL)
      return CASE_REFUSE(boundary->on->value, NULL, error,
                         "conflicts with %s, as the face at %s lies on that solid conductor; leave "
                         "it out, or make it \"pec\" or \"impedance\"",
                         case_place(bind->spec->materials[beyond].on->value).text,
                         maxwell_face_place(bind->whole, side).text);
    if (across != KERF_NO_SIDE && wall == MAXWELL_ABSORBING)
      return CASE_REFUSE(boundary->on->value, NULL, error,
                         "the face at %s is inside %s, and only outer faces can be \"absorbing\"; "
                         "leave it out, or use on = \"rest\" for the outer faces",
                         maxwell_face_place(bind->whole, side).text, bind->whole->name);
    if (boundary->is_port && across != KERF_NO_SIDE && !on_conductor) {
      wall = MAXWELL_NO_WALL;
      bind->model->sheets[kept] = true;
    }
  }
  bind->model->walls[kept] = wall;
  if (bind->model->conditions)
    bind->model->conditions[kept] = owner;
  if (seam && !wall) {
    kerf_seams *seams = &bind->model->seams;
    seams->items[seams->count] = *seam;
    seams->items[seams->count++].side = kept;
  }
  return KERF_OK;
}

/* "rest" comes last, when the other items have taken their partners from it. */
static kerf_status join_periodic_faces(binding *bind, kerf_error *error) {
  for (int late = 0; late < 2; late++)
    for (int i = 0; i < bind->spec->boundary_count; i++) {
      const maxwell_boundary *item = &bind->spec->boundaries[i];
      if (item->type == MAXWELL_NO_WALL && (item->on->rest || (item->to && item->to->rest)) == late)
        KERF_TRY(case_join_periodic(&bind->sides, i, item->on, item->to, &bind->joining, error));
    }
  return KERF_OK;
}

static kerf_status assign_boundaries(binding *bind, kerf_error *error) {
  const maxwell_case *spec = bind->spec;
  maxwell_model *model = bind->model;
  case_selection *selections = NULL;
  KERF_TAKE(&bind->scratch, selections, spec->boundary_count, error);
  for (int i = 0; i < spec->boundary_count; i++)
    selections[i] = spec->boundaries[i].on;
  bind->sides = (case_assignment){.mesh = bind->whole,
                                  .dimension = bind->dimension - 1,
                                  .keep = bind->keep,
                                  .warnings = &model->warnings};
  bind->joining =
      (kerf_joining){bind->whole, bind->materials, spec->parallel.loopback, &bind->scratch, {0}};
  KERF_TRY(kerf_join_cuts(&bind->joining, error));
  KERF_TRY(case_assign(&bind->sides, selections, spec->boundary_count, &bind->scratch, error));
  KERF_TRY(join_periodic_faces(bind, error));
  return case_assignment_check(&bind->sides, spec->file, "boundaries", "condition",
                               "{ on = \"rest\", type = \"pec\" }", error);
}

static kerf_status set_walls(binding *bind, kerf_error *error) {
  maxwell_model *model = bind->model;
  KERF_TAKE(&model->pool, model->seams.items, bind->joining.seams.count, error);
  KERF_TAKE(&model->pool, model->walls, kerf_mesh_side_count(model->mesh), error);
  for (int i = 0; i < bind->spec->boundary_count && !model->conditions; i++)
    if (bind->spec->boundaries[i].type == MAXWELL_IMPEDANCE_WALL)
      KERF_TAKE(&model->pool, model->conditions, kerf_mesh_side_count(model->mesh), error);
  for (kerf_index side = 0; model->conditions && side < kerf_mesh_side_count(model->mesh); side++)
    model->conditions[side] = CASE_NO_OWNER;
  if (bind->spec->port_count > 0)
    KERF_TAKE(&model->pool, model->sheets, kerf_mesh_side_count(model->mesh), error);
  const maxwell_site site = site_of(bind, &bind->scratch);
  for (kerf_index side = 0; side < kerf_mesh_side_count(bind->whole); side++) {
    const kerf_index kept = maxwell_site_side(&site, side);
    if (kept >= 0 && kerf_mesh_across(bind->whole, side) != KERF_NO_FACE)
      KERF_TRY(set_wall(bind, side, kept, error));
  }
  return KERF_OK;
}

typedef kerf_status placement(const maxwell_site *site, int index, kerf_error *error);

/* An item may take scratch memory of the mesh's size, so none keeps it while the next is placed. */
static kerf_status place_each(const binding *bind, placement *place, int count, kerf_error *error) {
  for (int i = 0; i < count; i++) {
    kerf_pool scratch = {0};
    const maxwell_site site = site_of(bind, &scratch);
    const kerf_status status = place(&site, i, error);
    kerf_pool_release(&scratch);
    KERF_TRY(status);
  }
  return KERF_OK;
}

static kerf_status place_sources_and_monitors(binding *bind, kerf_error *error) {
  const maxwell_case *spec = bind->spec;
  maxwell_model *model = bind->model;
  KERF_TAKE(&model->pool, model->supports, spec->source_count, error);
  KERF_TAKE(&model->pool, model->points, spec->monitor_count, error);
  KERF_TAKE(&model->pool, model->surfaces, spec->monitor_count, error);
  KERF_TRY(maxwell_points_locate(model, &bind->scratch, error));
  KERF_TRY(place_each(bind, maxwell_source_place, spec->source_count, error));
  return place_each(bind, maxwell_monitor_place, spec->monitor_count, error);
}

static kerf_status try_fields(const maxwell_model *model, kerf_error *error) {
  const maxwell_case *spec = model->spec;
  double point[3], field[6];
  if (model->mesh->cell_count == 0)
    return KERF_OK;
  maxwell_cell_centre(model->mesh, 0, point);
  if (spec->initial)
    KERF_TRY(maxwell_case_field(spec, spec->initial, point, 0, field, error));
  if (spec->exact)
    KERF_TRY(maxwell_case_field(spec, spec->exact, point, spec->time.stop, field, error));
  return KERF_OK;
}

static kerf_status bind_case(binding *bind, kerf_error *error) {
  KERF_TRY(maxwell_case_check_dimension(bind->spec, bind->dimension, error));
  kerf_text_print(&bind->model->warnings, "%s", bind->whole->notes);
  KERF_TRY(assign_materials(bind, error));
  KERF_TRY(find_layer(bind, error));
  KERF_TRY(mark_conductors(bind, error));
  KERF_TRY(assign_boundaries(bind, error));
  KERF_TRY(drop_conductors(bind, error));
  KERF_TRY(set_walls(bind, error));
  KERF_TRY(maxwell_check_conduction(bind->model, &bind->scratch, error));
  kerf_whole_bounds(bind->model->mesh, bind->model->low, bind->model->high);
  KERF_TRY(maxwell_ports_place(bind->model, error));
  KERF_TRY(place_sources_and_monitors(bind, error));
  KERF_TRY(maxwell_ports_check_wave(bind->model, error));
  KERF_TRY(try_fields(bind->model, error));
  KERF_TRY(maxwell_advise(bind->model, &bind->scratch, error));
  return kerf_text_check(&bind->model->warnings, error);
}

kerf_status maxwell_model_adopt(const maxwell_case *spec, kerf_mesh *mesh, maxwell_model *model,
                                kerf_error *error) {
  *model = (maxwell_model){.spec = spec, .incidence.source = -1};
  binding bind = {
      .model = model, .spec = spec, .whole = mesh, .dimension = kerf_mesh_dimension(mesh)};
  const kerf_status status = bind_case(&bind, error);
  if (bind.whole != model->mesh)
    kerf_mesh_destroy(bind.whole);
  kerf_pool_release(&bind.scratch);
  return status;
}

kerf_status maxwell_model_create(const maxwell_case *spec, const char *prepared,
                                 maxwell_model *model, kerf_error *error) {
  kerf_mesh *mesh = NULL;
  *model = (maxwell_model){.spec = spec};
  KERF_TRY(case_mesh_load(spec->file, &spec->mesh, prepared, &mesh, error));
  return maxwell_model_adopt(spec, mesh, model, error);
}

void maxwell_model_release(maxwell_model *model) {
  kerf_mesh_destroy(model->mesh);
  kerf_text_release(&model->warnings);
  kerf_pool_release(&model->pool);
  *model = (maxwell_model){0};
}
