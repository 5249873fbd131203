/* Turns a model into the mesh that solvers use. */
#include "runtime/import/check.h"
#include "runtime/import/degree.h"
#include "runtime/mesh/assemble.h"
#include "runtime/mesh/indices.h"

#include <stdlib.h>
#include <string.h>

enum { NO_VERTEX = -1 };

typedef struct {
  import_job *job;
  const mesh_model *model;
  const model_element *cells;
  kerf_mesh *mesh;
  kerf_index *vertex_of_node; /* before ordering; NO_VERTEX unless the node is a cell's corner */
  kerf_renumbering moved;
  kerf_lookup faces;
} conversion;

static kerf_status number_corners(conversion *state, kerf_index *count) {
  const mesh_model *model = state->model;
  KERF_TAKE(&state->job->pool, state->vertex_of_node, model->node_count, state->job->error);
  kerf_index *vertex = state->vertex_of_node;
  for (kerf_index c = 0; c < model->counts[model->dimension]; c++)
    for (int i = 0; i < shapes[state->cells[c].kind->shape].corner_count; i++)
      vertex[state->cells[c].nodes[i]] = true;
  for (kerf_index n = 0; n < model->node_count; n++)
    vertex[n] = vertex[n] ? (*count)++ : NO_VERTEX;
  return KERF_OK;
}

static void copy_cells(const conversion *state) {
  const mesh_model *model = state->model;
  kerf_mesh *mesh = state->mesh;
  for (kerf_index n = 0; n < model->node_count; n++)
    if (state->vertex_of_node[n] != NO_VERTEX)
      memcpy(mesh->vertices[state->vertex_of_node[n]], model->nodes[n], sizeof *model->nodes);
  for (kerf_index v = 1; v < mesh->vertex_count && model->dimension == 2; v++)
    mesh->vertices[v][2] = mesh->vertices[0][2];
  for (kerf_index c = 0; c < mesh->cell_count; c++) {
    const model_element *cell = &state->cells[c];
    mesh->cell_tags[c] = cell->tag;
    kerf_mesh_set_shape(mesh, c, kind_shape(cell->kind));
    for (int i = 0; i < shapes[cell->kind->shape].corner_count; i++)
      kerf_mesh_corners(mesh, c)[i] =
          state->vertex_of_node[cell->nodes[kind_corner(cell->kind, i)]];
  }
}

/* One of the sides that the element is, or KERF_LOOKUP_NONE. */
static kerf_index find_side(const conversion *state, const model_element *face) {
  const shape_facts *facts = &shapes[face->kind->shape];
  kerf_index corners[4] = {0}, found[4] = {0}, key[3];
  for (int i = 0; i < facts->corner_count; i++) {
    const kerf_index vertex = state->vertex_of_node[face->nodes[i]];
    if (vertex == NO_VERTEX)
      return KERF_LOOKUP_NONE;
    corners[i] = state->moved.vertex[vertex];
  }
  kerf_face_key(corners, facts->corner_count, key);
  const kerf_index side = kerf_lookup_find(&state->faces, key);
  if (side == KERF_LOOKUP_NONE || kerf_mesh_side_shape(state->mesh, side) != facts->cell)
    return KERF_LOOKUP_NONE;
  int64_t difference = 0; /* the key leaves out one corner of a quadrilateral */
  kerf_mesh_side_corners(state->mesh, side, found);
  for (int i = 0; i < facts->corner_count; i++)
    difference += found[i] - corners[i];
  return difference == 0 ? side : KERF_LOOKUP_NONE;
}

static kerf_status refuse_stray_face(const conversion *state, const kerf_group *group,
                                     const model_element *face) {
  const char *open = *group->name ? " \"" : "", *close = *group->name ? "\"" : "";
  const char *noun = group_nouns[group->dimension];
  double at[3];
  element_centre(state->model, face, at);
  return KERF_REFUSE(state->job->error,
                     "element %" PRId64 " of %s %d%s%s%s, at (%g, %g, %g), belongs to no cell; put "
                     "the %s beside it in a %s, or with the %s included, " FRAGMENT,
                     face->tag, noun, group->tag, open, group->name, close, at[0], at[1], at[2],
                     group_nouns[group->dimension + 1], group_commands[group->dimension + 1], noun);
}

static kerf_status find_sides(const conversion *state, const kerf_group *faces, kerf_group *sides) {
  for (kerf_index m = 0; m < faces->count; m++) {
    const model_element *face = &state->model->elements[faces->dimension][faces->members[m]];
    const kerf_index side = find_side(state, face);
    if (side == KERF_LOOKUP_NONE && !state->job->groups_are_ours)
      return refuse_stray_face(state, faces, face);
    if (side == KERF_LOOKUP_NONE)
      continue;
    const kerf_index other = state->mesh->side_across[side];
    sides->members[sides->count++] = side;
    if (other != KERF_NO_SIDE)
      sides->members[sides->count++] = other;
  }
  if (sides->count == 0 && faces->count > 0)
    job_note(state->job, "%s %d is not part of any %s, so it is left out",
             group_nouns[faces->dimension], faces->tag, group_nouns[faces->dimension + 1]);
  return KERF_OK;
}

static kerf_status convert_group(const conversion *state, const kerf_group *from, kerf_group *to) {
  kerf_pool *pool = &state->mesh->pool;
  kerf_error *error = state->job->error;
  const bool of_cells = from->dimension == state->model->dimension;
  *to = (kerf_group){.dimension = from->dimension, .tag = from->tag};
  KERF_FORMAT(pool, to->name, error, "%s", from->name);
  KERF_TAKE(pool, to->members, (of_cells ? 1 : 2) * (size_t)from->count, error);
  if (!of_cells)
    KERF_TRY(find_sides(state, from, to));
  else
    for (; to->count < from->count; to->count++)
      to->members[to->count] = state->moved.cell[from->members[to->count]];
  kerf_indices_sort(to->members, to->count);
  if (from->count == 0)
    job_note(state->job, "%s %d \"%s\" has no elements", group_nouns[to->dimension], to->tag,
             to->name);
  return KERF_OK;
}

static kerf_status create_mesh(conversion *state, int first_group) {
  const mesh_model *model = state->model;
  const kerf_import *request = &state->job->request;
  kerf_index vertex_count = 0;
  int degree = 1, group_count = 0; /* groups of lower dimensions come last, and are left out */
  while (first_group + group_count < model->group_count &&
         model->groups[first_group + group_count].dimension >= model->dimension - 1)
    group_count++;
  KERF_TRY(find_degree(state->job, model, &degree));
  KERF_TRY(number_corners(state, &vertex_count));
  unsigned shape_set = 0;
  for (kerf_index c = 0; c < model->counts[model->dimension]; c++)
    shape_set |= 1U << kind_shape(state->cells[c].kind);
  return kerf_mesh_create_mixed(request->file, request->unit, shape_set, degree, vertex_count,
                                model->counts[model->dimension], group_count, &state->mesh,
                                state->job->error);
}

/* Fills the cells, in their final order and orientation. */
static kerf_status place_cells(conversion *state) {
  import_job *job = state->job;
  kerf_mesh *mesh = state->mesh;
  cell_source *sources = NULL, *ordered = NULL;
  copy_cells(state);
  if (!mesh->nodes)
    return kerf_mesh_order(mesh, &job->pool, &state->moved, job->error);
  KERF_TAKE(&job->pool, sources, mesh->cell_count, job->error);
  KERF_TAKE(&job->pool, ordered, mesh->cell_count, job->error);
  KERF_TRY(sample_cells(job, state->model, mesh, sources));
  KERF_TRY(kerf_mesh_order(mesh, &job->pool, &state->moved, job->error));
  for (kerf_index c = 0; c < mesh->cell_count; c++)
    ordered[state->moved.cell[c]] = sources[c];
  return seal_cells(mesh, ordered, job->error);
}

static kerf_status convert(conversion *state) {
  import_job *job = state->job;
  const mesh_model *model = state->model;
  int first_group = 0; /* a 2D file may name volumes, which are empty */
  while (first_group < model->group_count &&
         model->groups[first_group].dimension > model->dimension)
    first_group++;
  KERF_TRY(check_cells(model, job->error));
  KERF_TRY(create_mesh(state, first_group));
  kerf_mesh *mesh = state->mesh;
  KERF_TRY(place_cells(state));
  KERF_TRY(check_tangles(job, mesh));
  KERF_TRY(kerf_mesh_match(mesh, &job->pool, &state->faces, job->error));
  KERF_TRY(check_quadrilaterals(mesh, &state->faces, job->error));
  KERF_TRY(check_folds(mesh, job->error));
  KERF_TRY(check_contact(mesh, &job->pool, job->error));
  for (int g = 0; g < mesh->group_count; g++)
    KERF_TRY(convert_group(state, &model->groups[first_group + g], &mesh->groups[g]));
  if (mesh->group_count == 0 || mesh->groups[0].dimension != model->dimension)
    job_note(job, "it has no %s groups, so its cells are one region: use on = \"rest\"",
             group_nouns[model->dimension]);
  KERF_TRY(note_pieces(job, mesh));
  KERF_TRY(model_find_maps(job, model, mesh));
  KERF_FORMAT(&mesh->pool, mesh->notes, job->error, "%s", kerf_text_string(&job->notes));
  return kerf_text_check(&job->notes, job->error);
}

kerf_status model_to_mesh(import_job *job, const mesh_model *model, kerf_mesh **mesh) {
  conversion state = {.job = job, .model = model, .cells = model->elements[model->dimension]};
  const kerf_status status = convert(&state);
  *mesh = state.mesh;
  return kerf_mesh_finish(status, job->tangled ? &(kerf_pool){0} : &job->pool, mesh);
}
