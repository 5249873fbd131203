/* Groups are resolved on the whole mesh, as the user knows it. Only then are the cells of solid
 * conductors dropped. */
#include "apps/maxwell/model.h"

#include "apps/case/periodic.h"
#include "apps/maxwell/advice.h"
#include "apps/maxwell/geometry.h"
#include "apps/maxwell/placing.h"
#include "apps/maxwell/ports/placing.h"
#include "runtime/mesh/vector.h"

/* A component of a unit vector below this counts as none; mesh files may round coordinates. */
static const double direction_tolerance = 1e-4;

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
  bool *chosen; /* [side of whole]: room for one selection at a time */
} binding;

static maxwell_site site_of(binding *bind) {
  return (maxwell_site){bind->model, &bind->sides, &bind->joining.seams, bind->position,
                        &bind->scratch};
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

static kerf_index kept_side(const binding *bind, kerf_index side) {
  return kerf_mesh_face_stride(bind->whole) *
             bind->position[kerf_mesh_side_cell(bind->whole, side)] +
         kerf_mesh_side_face(bind->whole, side);
}

static kerf_status set_wall(binding *bind, kerf_index side, kerf_error *error) {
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
                         case_member_place(bind->whole, bind->dimension - 1, side).text);
    if (across != KERF_NO_SIDE && wall == MAXWELL_ABSORBING)
      return CASE_REFUSE(boundary->on->value, NULL, error,
                         "the face at %s is inside %s, and only outer faces can be \"absorbing\"; "
                         "leave it out, or use on = \"rest\" for the outer faces",
                         case_member_place(bind->whole, bind->dimension - 1, side).text,
                         bind->whole->name);
    if (boundary->is_port && across != KERF_NO_SIDE && !on_conductor) {
      wall = MAXWELL_NO_WALL;
      bind->model->sheets[kept_side(bind, side)] = true;
    }
  }
  bind->model->walls[kept_side(bind, side)] = wall;
  if (bind->model->conditions)
    bind->model->conditions[kept_side(bind, side)] = owner;
  if (seam && !wall) {
    kerf_seams *seams = &bind->model->seams;
    seams->items[seams->count] = *seam;
    seams->items[seams->count++].side = kept_side(bind, side);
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
  for (kerf_index side = 0; side < kerf_mesh_side_count(bind->whole); side++)
    if (bind->keep[kerf_mesh_side_cell(bind->whole, side)] &&
        kerf_mesh_across(bind->whole, side) != KERF_NO_FACE)
      KERF_TRY(set_wall(bind, side, error));
  return KERF_OK;
}

/* Finds the `at` of a source's or a monitor's entry. */
static kerf_status locate(const binding *bind, const case_value *entry, const double point[3],
                          kerf_location *location, kerf_error *error) {
  if (kerf_whole_locate(bind->model->mesh, point, location))
    return KERF_OK;
  const bool in_conductor = kerf_whole_locate(bind->whole, point, location);
  const int material =
      (int)kerf_comm_max(in_conductor && location->cell >= 0 ? bind->materials[location->cell] : 0);
  if (in_conductor)
    return CASE_REFUSE(entry, "at", error,
                       "%s is inside the solid conductor of %s, where there is no field; move it",
                       case_point(point).text,
                       case_place(bind->spec->materials[material].on->value).text);
  double low[3], high[3];
  kerf_whole_bounds(bind->whole, low, high);
  bool is_amid = true;
  for (int x = 0; x < bind->dimension; x++)
    is_amid = is_amid && low[x] <= point[x] && point[x] <= high[x];
  if (is_amid)
    return CASE_REFUSE(entry, "at", error,
                       "%s is outside the mesh, in a hole of %s or beyond one of its walls; give "
                       "a point in a cell, in mesh units",
                       case_point(point).text, bind->whole->name);
  return CASE_REFUSE(entry, "at", error,
                     "%s is outside the mesh, as the cells of %s lie between %s and %s; give a "
                     "point in a cell, in mesh units",
                     case_point(point).text, bind->whole->name, case_point(low).text,
                     case_point(high).text);
}

static kerf_status check_surface_current(const binding *bind, const maxwell_source *source,
                                         const maxwell_support *support, kerf_error *error) {
  maxwell_model *model = bind->model;
  double least = 1, most = 0;
  for (kerf_index i = 0; i < support->count; i++) {
    const kerf_index side = support->members[i];
    if (model->walls[side] == MAXWELL_PEC)
      return CASE_REFUSE(source->entry, "on", error,
                         "the face at %s is a perfect conductor, which shorts a current on it; "
                         "choose another surface, or make this one \"pmc\" or \"absorbing\"",
                         case_member_place(model->mesh, bind->dimension - 1, side).text);
    double outward[3];
    maxwell_side_normal(model->mesh, side, outward);
    const double normal = fabs(vector_dot(outward, source->direction));
    least = fmin(least, normal);
    most = fmax(most, normal);
  }
  least = -kerf_comm_max(-least);
  most = kerf_comm_max(most);
  if (1 - least * least < direction_tolerance * direction_tolerance)
    return CASE_REFUSE(
        source->entry, "direction", error,
        "%s is normal to the surface, so no current flows; give a direction along it",
        case_point(source->direction).text);
  if (most > direction_tolerance)
    case_warn(source->entry, "direction", &model->warnings,
              "points up to %.3g degrees out of the surface; only the part along it flows",
              asin(fmin(most, 1)) * 180 / M_PI);
  return KERF_OK;
}

static kerf_status gather_support(binding *bind, const maxwell_source *source, int dimension,
                                  maxwell_support *support, kerf_error *error) {
  const kerf_index total = case_member_count(bind->whole, dimension);
  const maxwell_site site = site_of(bind);
  kerf_index named = 0;
  if (!bind->chosen)
    KERF_TAKE(&bind->scratch, bind->chosen, kerf_mesh_side_count(bind->whole), error);
  KERF_TRY(case_select(dimension == bind->dimension ? &bind->cells : &bind->sides, source->on,
                       bind->chosen, error));
  for (kerf_index member = 0; member < total; member++)
    named += bind->chosen[member];
  const double all_named = kerf_comm_sum(named);
  if (all_named == 0)
    return CASE_REFUSE(source->entry, "on", error, "%s; name a group that has %s",
                       source->on->rest
                           ? "\"rest\" is empty, as the materials or boundaries name all"
                           : "is empty, so no current flows",
                       dimension == bind->dimension ? "cells" : "faces");
  KERF_TAKE(&bind->model->pool, support->members, named, error);
  for (kerf_index member = 0; member < total; member++) {
    if (!bind->chosen[member] || !bind->keep[case_member_cell(bind->whole, dimension, member)])
      continue;
    if (dimension < bind->dimension && maxwell_site_is_periodic(&site, member))
      return CASE_REFUSE(source->entry, "on", error,
                         "the face at %s is periodic, and cannot carry a current; use a surface "
                         "inside the mesh",
                         case_member_place(bind->whole, bind->dimension - 1, member).text);
    support->members[support->count++] =
        dimension == bind->dimension ? bind->position[member] : kept_side(bind, member);
  }
  const double all_kept = kerf_comm_sum(support->count);
  if (all_kept == 0)
    return CASE_REFUSE(source->entry, "on", error,
                       "lies within a solid conductor, where there is no field; move it");
  if (all_kept < all_named)
    case_warn(source->entry, "on", &bind->model->warnings,
              "lies partly within a solid conductor, and that part has no effect");
  return KERF_OK;
}

static kerf_status check_outside_layer(const binding *bind, const maxwell_source *source,
                                       const char *key, kerf_index cell, kerf_error *error) {
  const maxwell_model *model = bind->model;
  if (cell == KERF_ELSEWHERE || !model->in_layer || !model->in_layer[cell])
    return KERF_OK;
  return CASE_REFUSE(source->entry, key, error,
                     "drives the cell at %s, which is inside the matched layer, where fields are "
                     "not physical; keep the source between %s and %s, and off their planes",
                     case_member_place(model->mesh, bind->dimension, cell).text,
                     case_point(model->layer.box[0]).text, case_point(model->layer.box[1]).text);
}

/* Also calls the source's functions once, so that a fault in them shows before any long work. */
static kerf_status place_source(binding *bind, const maxwell_source *source,
                                maxwell_support *support, kerf_error *error) {
  double value = 0, point[3], current[3];
  KERF_TRY(maxwell_source_waveform(bind->spec, source, 0, &value, error));
  const maxwell_site site = site_of(bind);
  if (source->type == MAXWELL_PORT_WAVE)
    return KERF_OK;
  if (source->type == MAXWELL_PLANE_WAVE)
    return maxwell_incidence_place(&site, (int)(source - bind->spec->sources), error);
  if (source->type == MAXWELL_DIPOLE) {
    KERF_TRY(locate(bind, source->entry, source->at, &support->point, error));
    return check_outside_layer(bind, source, "at", support->point.cell, error);
  }
  const int dimension = bind->dimension - (source->type == MAXWELL_SURFACE_CURRENT);
  KERF_TRY(gather_support(bind, source, dimension, support, error));
  for (kerf_index i = 0; i < support->count; i++)
    KERF_TRY(check_outside_layer(
        bind, source, "on", case_member_cell(bind->model->mesh, dimension, support->members[i]),
        error));
  if (dimension < bind->dimension)
    KERF_TRY(check_surface_current(bind, source, support, error));
  if (support->count == 0)
    return KERF_OK;
  case_member_centre(bind->model->mesh, dimension, support->members[0], point);
  return maxwell_source_current(bind->spec, source, point, current, error);
}

static kerf_status place_sources_and_monitors(binding *bind, kerf_error *error) {
  const maxwell_case *spec = bind->spec;
  maxwell_model *model = bind->model;
  KERF_TAKE(&model->pool, model->supports, spec->source_count, error);
  KERF_TAKE(&model->pool, model->points, spec->monitor_count, error);
  KERF_TAKE(&model->pool, model->surfaces, spec->monitor_count, error);
  const maxwell_site site = site_of(bind);
  for (int i = 0; i < spec->source_count; i++)
    KERF_TRY(place_source(bind, &spec->sources[i], &model->supports[i], error));
  for (int i = 0; i < spec->monitor_count; i++) {
    const maxwell_monitor *monitor = &spec->monitors[i];
    maxwell_monitor_tune(monitor, model->mesh->unit);
    if (monitor->at_count)
      KERF_TRY(locate(bind, monitor->entry, monitor->at, &model->points[i], error));
    if (monitor->frequency_count)
      KERF_TRY(maxwell_monitor_place(&site, i, error));
  }
  return KERF_OK;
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
  KERF_TRY(maxwell_check_conduction(bind->model, error));
  kerf_whole_bounds(bind->model->mesh, bind->model->low, bind->model->high);
  KERF_TRY(maxwell_ports_place(bind->model, error));
  KERF_TRY(place_sources_and_monitors(bind, error));
  KERF_TRY(maxwell_ports_check_wave(bind->model, error));
  KERF_TRY(try_fields(bind->model, error));
  maxwell_advise(bind->model);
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
