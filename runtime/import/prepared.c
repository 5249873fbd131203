/* A prepared mesh as a model, so that it is described as any other file is. */
#include "runtime/import/model.h"

#include <math.h>

/* The cells of a mesh, or the faces in its groups, as Gmsh's elements. */
typedef struct {
  const element_kind *kind;
  int lattice[KERF_FACE_LIMIT][KERF_MAP_NODE_LIMIT]; /* [face, or 0][Gmsh's node]: the cell's */
  kerf_index *nodes;                                 /* room for those of all that are to come */
} element_maker;

static kerf_status begin_elements(import_job *job, const kerf_mesh *mesh, bool faces, size_t count,
                                  element_maker *maker) {
  const kerf_shape shape = faces ? kerf_shapes[mesh->shape].face : mesh->shape;
  KERF_TRY(kind_of_cell(shape, mesh->degree, &job->pool, &maker->kind, job->error));
  KERF_TAKE(&job->pool, maker->nodes, count * maker->kind->node_count, job->error);
  for (int n = 0; n < maker->kind->node_count; n++) {
    double reference[3];
    int point[3];
    kind_reference(maker->kind, n, reference);
    for (int d = 0; d < 3; d++)
      point[d] = (int)lround(mesh->degree * reference[d]);
    const int node = kerf_lattice_node(shape, mesh->degree, point);
    for (int f = 0; f < kerf_shapes[mesh->shape].face_count; f++)
      maker->lattice[f][n] =
          faces ? kerf_lattice_face_node(mesh->shape, mesh->degree, f, node) : node;
  }
  return KERF_OK;
}

static model_element make_element(element_maker *maker, const kerf_mesh *mesh, kerf_index cell,
                                  int face) {
  const model_element made = {maker->kind, mesh->cell_tags[cell], maker->nodes};
  for (int n = 0; n < maker->kind->node_count; n++) {
    const int node = maker->lattice[face][n];
    *maker->nodes++ = mesh->nodes ? (kerf_index)(kerf_mesh_nodes(mesh, cell) + node - mesh->nodes)
                                  : kerf_mesh_corners(mesh, cell)[node];
  }
  return made;
}

/* A group's sides become elements of its own, one for each face. */
static kerf_status add_faces(import_job *job, const kerf_mesh *mesh, element_maker *maker,
                             kerf_group *group, mesh_model *model) {
  const kerf_group sides = *group;
  kerf_index *count = &model->counts[sides.dimension];
  KERF_TAKE(&job->pool, group->members, sides.count, job->error);
  group->count = 0;
  for (kerf_index m = 0; m < sides.count; m++) {
    const kerf_index side = sides.members[m];
    if (mesh->side_across[side] > side)
      continue;
    group->members[group->count++] = *count;
    model->elements[sides.dimension][(*count)++] =
        make_element(maker, mesh, kerf_mesh_side_cell(mesh, side), kerf_mesh_side_face(mesh, side));
  }
  return KERF_OK;
}

kerf_status model_from_mesh(import_job *job, const kerf_mesh *mesh, mesh_model *model) {
  const int dimension = kerf_mesh_dimension(mesh);
  const int64_t node_count =
      mesh->nodes ? kerf_mesh_nodes(mesh, mesh->cell_count) - mesh->nodes : mesh->vertex_count;
  element_maker cells = {0}, faces = {0};
  size_t side_count = 0;
  if (node_count > INT32_MAX)
    return KERF_REFUSE(job->error, "%s has %.4g nodes, too many to describe; look at %s instead",
                       job->request.file, (double)node_count, mesh->name);
  *model = (mesh_model){.dimension = dimension,
                        .node_count = (kerf_index)node_count,
                        .nodes = (const double(*)[3])(mesh->nodes ? mesh->nodes : mesh->vertices),
                        .group_count = mesh->group_count};
  for (int g = 0; g < mesh->group_count; g++)
    side_count += mesh->groups[g].dimension < dimension ? mesh->groups[g].count : 0;
  KERF_TRY(begin_elements(job, mesh, false, mesh->cell_count, &cells));
  KERF_TRY(begin_elements(job, mesh, true, side_count, &faces));
  KERF_TAKE(&job->pool, model->elements[dimension], mesh->cell_count, job->error);
  KERF_TAKE(&job->pool, model->elements[dimension - 1], side_count, job->error);
  KERF_TAKE(&job->pool, model->groups, mesh->group_count, job->error);
  for (kerf_index c = 0; c < mesh->cell_count; c++)
    model->elements[dimension][model->counts[dimension]++] = make_element(&cells, mesh, c, 0);
  for (int g = 0; g < mesh->group_count; g++) {
    model->groups[g] = mesh->groups[g];
    if (mesh->groups[g].dimension < dimension)
      KERF_TRY(add_faces(job, mesh, &faces, &model->groups[g], model));
  }
  return KERF_OK;
}
