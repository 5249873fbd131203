/* A prepared mesh as a model, so that it is described as any other file is. */
#include "runtime/import/model.h"

/* The cells of a mesh, or the faces in its groups, as Gmsh's elements. */
typedef struct {
  struct {
    const element_kind *kind;
    int lattice[KERF_MAP_NODE_LIMIT];          /* [Gmsh's node]: the cell's */
  } of[KERF_SHAPE_COUNT][1 + KERF_FACE_LIMIT]; /* [the cell's shape][1 + face or KERF_WHOLE_CELL] */
  kerf_index *nodes;                           /* room for those of all that are to come */
} element_maker;

static kerf_status learn_element(import_job *job, int degree, kerf_shape cell, int face,
                                 element_maker *maker) {
  const kerf_shape shape = face == KERF_WHOLE_CELL ? cell : kerf_face_shape(cell, face);
  const element_kind **kind = &maker->of[cell][1 + face].kind;
  KERF_TRY(kind_of_cell(shape, degree, &job->pool, kind, job->error));
  for (int n = 0; n < (*kind)->node_count; n++) {
    const int node = kind_lattice_node(*kind, n);
    maker->of[cell][1 + face].lattice[n] =
        face == KERF_WHOLE_CELL ? node : kerf_lattice_face_node(cell, degree, face, node);
  }
  return KERF_OK;
}

/* Appends a cell, or one of its faces, to the model's elements. */
static kerf_status add_element(import_job *job, element_maker *maker, const kerf_mesh *mesh,
                               kerf_index cell, int face, mesh_model *model) {
  const kerf_shape shape = kerf_mesh_shape(mesh, cell);
  if (!maker->of[shape][1 + face].kind)
    KERF_TRY(learn_element(job, mesh->degree, shape, face, maker));
  const element_kind *kind = maker->of[shape][1 + face].kind;
  const int dimension = shapes[kind->shape].dimension;
  model->elements[dimension][model->counts[dimension]++] =
      (model_element){kind, mesh->cell_tags[cell], maker->nodes};
  for (int n = 0; n < kind->node_count; n++) {
    const int node = maker->of[shape][1 + face].lattice[n];
    *maker->nodes++ = mesh->nodes ? (kerf_index)(kerf_mesh_nodes(mesh, cell) + node - mesh->nodes)
                                  : kerf_mesh_corners(mesh, cell)[node];
  }
  return KERF_OK;
}

/* A group's sides become elements of its own, one for each face. */
static kerf_status add_faces(import_job *job, const kerf_mesh *mesh, element_maker *maker,
                             kerf_group *group, mesh_model *model) {
  const kerf_group sides = *group;
  KERF_TAKE(&job->pool, group->members, sides.count, job->error);
  group->count = 0;
  for (kerf_index m = 0; m < sides.count; m++) {
    const kerf_index side = sides.members[m];
    if (mesh->side_across[side] > side)
      continue;
    group->members[group->count++] = model->counts[sides.dimension];
    KERF_TRY(add_element(job, maker, mesh, kerf_mesh_side_cell(mesh, side),
                         kerf_mesh_side_face(mesh, side), model));
  }
  return KERF_OK;
}

kerf_status model_from_mesh(import_job *job, const kerf_mesh *mesh, mesh_model *model) {
  const int dimension = kerf_mesh_dimension(mesh);
  const int64_t node_count =
      mesh->nodes ? kerf_mesh_nodes(mesh, mesh->cell_count) - mesh->nodes : mesh->vertex_count;
  element_maker maker = {0};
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
  KERF_TAKE(&job->pool, maker.nodes,
            (size_t)mesh->cell_count * kerf_lattice_size(mesh->shape, mesh->degree) +
                side_count * kerf_lattice_size(KERF_QUAD, mesh->degree),
            job->error);
  KERF_TAKE(&job->pool, model->elements[dimension], mesh->cell_count, job->error);
  KERF_TAKE(&job->pool, model->elements[dimension - 1], side_count, job->error);
  KERF_TAKE(&job->pool, model->groups, mesh->group_count, job->error);
  for (kerf_index c = 0; c < mesh->cell_count; c++)
    KERF_TRY(add_element(job, &maker, mesh, c, KERF_WHOLE_CELL, model));
  for (int g = 0; g < mesh->group_count; g++) {
    model->groups[g] = mesh->groups[g];
    if (mesh->groups[g].dimension < dimension)
      KERF_TRY(add_faces(job, mesh, &maker, &model->groups[g], model));
  }
  return KERF_OK;
}
