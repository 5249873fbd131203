#include "tests/runtime/mesh/fixtures.h"

kerf_mesh *make_cube(int bricks, double size) {
  kerf_error error;
  kerf_mesh *mesh = NULL;
  ASSERT_OK(kerf_mesh_box((int[]){bricks, bricks, bricks}, (double[]){size, size, size}, 1, &mesh,
                          &error));
  return mesh;
}

kerf_mesh *make_refined(const kerf_mesh *coarse) {
  kerf_error error;
  kerf_mesh *fine = NULL;
  ASSERT_OK(kerf_mesh_refine(coarse, &fine, &error));
  return fine;
}

void rebuild(kerf_mesh *mesh) {
  kerf_error error;
  kerf_renumbering moved;
  kerf_lookup faces;
  mesh->group_count = 0;
  ASSERT_OK(kerf_mesh_order(mesh, &mesh->pool, &moved, &error));
  ASSERT_OK(kerf_mesh_match(mesh, &mesh->pool, &faces, &error));
}

const kerf_group *find_group(const kerf_mesh *mesh, int dimension, int tag) {
  int g = 0;
  while (g < mesh->group_count &&
         (mesh->groups[g].dimension != dimension || mesh->groups[g].tag != tag))
    g++;
  ck_assert_msg(g < mesh->group_count, "no group %d of dimension %d", tag, dimension);
  return &mesh->groups[g];
}

static double cell_volume(const kerf_mesh *mesh, kerf_index cell) {
  double edges[3][3];
  return kerf_mesh_edges(mesh, cell, edges) / 6;
}

static double side_area(const kerf_mesh *mesh, kerf_index side) {
  kerf_index corners[3];
  double edges[2][3], normal[3];
  kerf_mesh_side_corners(mesh, side, corners);
  for (int i = 0; i < 2; i++)
    vector_subtract(mesh->vertices[corners[i + 1]], mesh->vertices[corners[0]], edges[i]);
  vector_cross(edges[0], edges[1], normal);
  return vector_length(normal) / 2;
}

double mesh_volume(const kerf_mesh *mesh) {
  double sum = 0;
  for (kerf_index c = 0; c < mesh->cell_count; c++)
    sum += cell_volume(mesh, c);
  return sum;
}

double outer_area(const kerf_mesh *mesh) {
  double sum = 0;
  for (kerf_index side = 0; side < 4 * mesh->cell_count; side++)
    sum += mesh->across[side / 4][side % 4] == KERF_NO_SIDE ? side_area(mesh, side) : 0;
  return sum;
}

double group_measure(const kerf_mesh *mesh, int dimension, int tag) {
  const kerf_group *group = find_group(mesh, dimension, tag);
  double sum = 0;
  for (kerf_index m = 0; m < group->count; m++)
    sum += (dimension == 3 ? cell_volume : side_area)(mesh, group->members[m]);
  return sum;
}

void assert_sound(const kerf_mesh *mesh) {
  kerf_error error;
  int mismatches = 0;
  ASSERT_OK(kerf_mesh_validate(mesh, &error));
  for (kerf_index side = 0; side < 4 * mesh->cell_count; side++) {
    const kerf_index other = mesh->across[side / 4][side % 4];
    const int *twist = kerf_twists[mesh->twists[side / 4][side % 4]];
    for (int i = 0; i < 3 && other >= 0; i++)
      mismatches += mesh->cells[side / 4][kerf_face_corners[side % 4][i]] !=
                    mesh->cells[other / 4][kerf_face_corners[other % 4][twist[i]]];
  }
  ck_assert_int_eq(mismatches, 0);
}

void assert_same_cells(const kerf_mesh *a, const kerf_mesh *b) {
  ck_assert_int_eq(a->vertex_count, b->vertex_count);
  ck_assert_int_eq(a->cell_count, b->cell_count);
  ck_assert_mem_eq(a->cells, b->cells, a->cell_count * sizeof *a->cells);
  ck_assert_mem_eq(a->across, b->across, a->cell_count * sizeof *a->across);
  ck_assert_mem_eq(a->twists, b->twists, a->cell_count * sizeof *a->twists);
  for (kerf_index v = 0; v < a->vertex_count; v++) /* a text file keeps 16 digits */
    ck_assert(vector_distance_squared(a->vertices[v], b->vertices[v]) <=
              1e-30 * vector_dot(a->vertices[v], a->vertices[v]));
}

void draft_node(draft *file, double x, double y, double z) {
  kerf_text_print(&file->nodes, "%d %.17g %.17g %.17g\n", ++file->node_count, x, y, z);
}

void draft_element(draft *file, int type, int group, const char *nodes) {
  kerf_text_print(&file->elements, "%d %d 2 %d 1 %s\n", ++file->element_count, type, group, nodes);
}

void draft_cells(draft *file, const kerf_mesh *mesh, const double shift[3], int group) {
  const int first = file->node_count + 1;
  for (kerf_index v = 0; v < mesh->vertex_count; v++) {
    const double *x = mesh->vertices[v];
    draft_node(file, x[0] + shift[0], x[1] + shift[1], x[2] + shift[2]);
  }
  for (kerf_index c = 0; c < mesh->cell_count; c++) {
    const kerf_index *v = mesh->cells[c];
    draft_element(
        file, MSH_TET, group,
        test_format("%d %d %d %d", first + v[0], first + v[1], first + v[2], first + v[3]));
  }
}

const char *draft_text(draft *file) {
  const char *names =
      file->names ? test_format("$PhysicalNames\n%s$EndPhysicalNames\n", file->names) : "";
  const char *text = test_format("$MeshFormat\n2.2 0 8\n$EndMeshFormat\n%s$Nodes\n%d\n%s$EndNodes\n"
                                 "$Elements\n%d\n%s$EndElements\n",
                                 names, file->node_count, kerf_text_string(&file->nodes),
                                 file->element_count, kerf_text_string(&file->elements));
  kerf_text_release(&file->nodes);
  kerf_text_release(&file->elements);
  return text;
}

static kerf_status prepare(kerf_import request, kerf_text *notes, kerf_error *error) {
  request.unit = request.unit > 0 ? request.unit : 1;
  return kerf_import_prepare(IMPORTER, &request, test_path("prepared.h5"), notes, error);
}

kerf_mesh *import_mesh(kerf_import request) {
  kerf_error error;
  kerf_text notes = {0};
  kerf_mesh *mesh = NULL;
  ASSERT_OK(prepare(request, &notes, &error));
  ASSERT_OK(kerf_mesh_read(test_path("prepared.h5"), &mesh, &error));
  ck_assert_str_eq(mesh->name, request.file);
  ck_assert_str_eq(mesh->notes, kerf_text_string(&notes));
  kerf_text_release(&notes);
  return mesh;
}

kerf_mesh *import_text(const char *name, const char *text) {
  return import_mesh((kerf_import){.file = test_write(name, text)});
}

const char *refusal(kerf_import request) {
  kerf_error error = {{0}};
  kerf_text notes = {0};
  const char *earlier = test_write("prepared.h5", "earlier");
  const kerf_status status = prepare(request, &notes, &error);
  ck_assert_msg(status == KERF_BAD_INPUT, "status %d: %.2000s", status, error.message);
  ASSERT_CONTAINS(error.message, request.file);
  ck_assert_str_eq(test_read(earlier), "earlier");
  return test_format("%s", error.message);
}

const char *refusal_of_text(const char *name, const char *text) {
  return refusal((kerf_import){.file = test_write(name, text)});
}

const char *describe(const char *path, bool json) {
  kerf_error error;
  kerf_text out = {0};
  ASSERT_OK(kerf_import_describe(IMPORTER, &(kerf_import){.file = path}, json, &out, &error));
  const char *text = test_format("%s", kerf_text_string(&out));
  kerf_text_release(&out);
  return text;
}

const char *replaced(const char *text, const char *old, const char *new) {
  ASSERT_CONTAINS(text, old);
  const char *at = strstr(text, old);
  return test_format("%.*s%s%s", (int)(at - text), text, new, at + strlen(old));
}
