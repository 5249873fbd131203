/* Turns a model into the mesh that solvers use. */
#include "runtime/import/check.h"
#include "runtime/mesh/assemble.h"

#include <stdlib.h>
#include <string.h>

enum { NO_VERTEX = -1 };

typedef struct {
  import_job *job;
  const mesh_model *model;
  kerf_mesh *mesh;
  kerf_index *vertex_of_node; /* before ordering; NO_VERTEX unless the node is a cell's corner */
  kerf_renumbering moved;
  kerf_lookup faces;
} conversion;

static kerf_status number_corners(conversion *state, kerf_index *count) {
  const mesh_model *model = state->model;
  KERF_TAKE(&state->job->pool, state->vertex_of_node, model->node_count, state->job->error);
  kerf_index *vertex = state->vertex_of_node;
  for (kerf_index c = 0; c < model->counts[3]; c++)
    for (int i = 0; i < 4; i++)
      vertex[model->elements[3][c].nodes[i]] = true;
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
  for (kerf_index c = 0; c < mesh->cell_count; c++) {
    mesh->cell_tags[c] = model->elements[3][c].tag;
    for (int i = 0; i < 4; i++)
      mesh->cells[c][i] = state->vertex_of_node[model->elements[3][c].nodes[i]];
  }
}

/* One of the sides that the element is, or KERF_LOOKUP_NONE. */
static kerf_index find_side(const conversion *state, const model_element *face) {
  kerf_index corners[3];
  for (int i = 0; i < 3; i++) {
    const kerf_index vertex = state->vertex_of_node[face->nodes[i]];
    if (vertex == NO_VERTEX || face->kind->shape != SHAPE_TRI)
      return KERF_LOOKUP_NONE;
    corners[i] = state->moved.vertex[vertex];
  }
  return kerf_lookup_find(&state->faces, corners);
}

static kerf_status refuse_stray_face(const conversion *state, const kerf_group *surface,
                                     const model_element *face) {
  const char *open = *surface->name ? " \"" : "", *close = *surface->name ? "\"" : "";
  double at[3];
  element_centre(state->model, face, at);
  return KERF_REFUSE(state->job->error,
                     "element %" PRId64 " of surface %d%s%s%s, at (%g, %g, %g), belongs to no "
                     "cell; put the volume beside it in a Physical Volume, or with the surface "
                     "included, " FRAGMENT,
                     face->tag, surface->tag, open, surface->name, close, at[0], at[1], at[2]);
}

static kerf_status find_sides(const conversion *state, const kerf_group *faces, kerf_group *sides) {
  for (kerf_index m = 0; m < faces->count; m++) {
    const model_element *face = &state->model->elements[2][faces->members[m]];
    const kerf_index side = find_side(state, face);
    if (side == KERF_LOOKUP_NONE && !state->job->groups_are_ours)
      return refuse_stray_face(state, faces, face);
    if (side == KERF_LOOKUP_NONE)
      continue;
    const kerf_index other = state->mesh->across[side / 4][side % 4];
    sides->members[sides->count++] = side;
    if (other != KERF_NO_SIDE)
      sides->members[sides->count++] = other;
  }
  if (sides->count == 0 && faces->count > 0)
    job_note(state->job, "surface %d is not part of any volume, so it is left out", faces->tag);
  return KERF_OK;
}

static int compare_indices(const void *a, const void *b) {
  return *(const kerf_index *)a - *(const kerf_index *)b;
}

static kerf_status convert_group(const conversion *state, const kerf_group *from, kerf_group *to) {
  kerf_pool *pool = &state->mesh->pool;
  kerf_error *error = state->job->error;
  *to = (kerf_group){.dimension = from->dimension, .tag = from->tag};
  KERF_FORMAT(pool, to->name, error, "%s", from->name);
  KERF_TAKE(pool, to->members, (from->dimension == 3 ? 1 : 2) * (size_t)from->count, error);
  if (from->dimension == 2)
    KERF_TRY(find_sides(state, from, to));
  else
    for (; to->count < from->count; to->count++)
      to->members[to->count] = state->moved.cell[from->members[to->count]];
  qsort(to->members, to->count, sizeof *to->members, compare_indices);
  if (from->count == 0)
    job_note(state->job, "%s %d \"%s\" has no elements", group_nouns[to->dimension], to->tag,
             to->name);
  return KERF_OK;
}

static kerf_status create_mesh(conversion *state) {
  const mesh_model *model = state->model;
  const kerf_import *request = &state->job->request;
  kerf_index vertex_count = 0;
  int group_count = 0; /* curves and points come last, and are left out */
  while (group_count < model->group_count && model->groups[group_count].dimension >= 2)
    group_count++;
  KERF_TRY(number_corners(state, &vertex_count));
  return kerf_mesh_create(request->file, request->unit, KERF_TET, 1, vertex_count, model->counts[3],
                          group_count, &state->mesh, state->job->error);
}

static kerf_status convert(conversion *state) {
  import_job *job = state->job;
  KERF_TRY(check_cells(state->model, job->error));
  KERF_TRY(create_mesh(state));
  kerf_mesh *mesh = state->mesh;
  copy_cells(state);
  KERF_TRY(kerf_mesh_order(mesh, &job->pool, &state->moved, job->error));
  KERF_TRY(kerf_mesh_match(mesh, &job->pool, &state->faces, job->error));
  KERF_TRY(check_folds(mesh, job->error));
  KERF_TRY(check_contact(mesh, &job->pool, job->error));
  for (int g = 0; g < mesh->group_count; g++)
    KERF_TRY(convert_group(state, &state->model->groups[g], &mesh->groups[g]));
  if (mesh->group_count == 0 || mesh->groups[0].dimension != 3)
    job_note(job, "it has no volume groups, so its cells are one region: use on = \"rest\"");
  KERF_TRY(note_pieces(job, mesh));
  KERF_TRY(model_find_maps(job, state->model, mesh));
  KERF_FORMAT(&mesh->pool, mesh->notes, job->error, "%s", kerf_text_string(&job->notes));
  return kerf_text_check(&job->notes, job->error);
}

kerf_status model_to_mesh(import_job *job, const mesh_model *model, kerf_mesh **mesh) {
  conversion state = {.job = job, .model = model};
  const kerf_status status = convert(&state);
  *mesh = state.mesh;
  return kerf_mesh_finish(status, &job->pool, mesh);
}
