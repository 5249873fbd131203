#include "runtime/mesh/straight.h"

#include "runtime/mesh/assemble.h"
#include "runtime/mesh/vector.h"

#include <inttypes.h>

/* From the surface u a + v b + u v warp, which Gauss and Newton's method finds from its middle. */
static double distance_from_patch(const double a[3], const double b[3], const double warp[3],
                                  const double point[3]) {
  double u = 0.5, v = 0.5, height = 0;
  for (int step = 0; step < 6; step++) {
    double along_u[3], along_v[3], normal[3], miss[3];
    for (int d = 0; d < 3; d++) {
      along_u[d] = a[d] + v * warp[d];
      along_v[d] = b[d] + u * warp[d];
      miss[d] = point[d] - (u * a[d] + v * b[d] + u * v * warp[d]);
    }
    vector_cross(along_u, along_v, normal);
    const double square = vector_dot(normal, normal);
    height = fabs(vector_dot(miss, normal)) / sqrt(square);
    if (vector_dot(warp, warp) == 0)
      break;
    u += vector_triple(miss, along_v, normal) / square;
    v += vector_triple(along_u, miss, normal) / square;
  }
  return height;
}

/* An edge in 2D is taken as the plane through it along z. */
static double distance_from_face(kerf_shape shape, const double (*corners)[3], int face,
                                 const double node[3]) {
  const int *listed = kerf_shapes[shape].face_corners[face];
  double a[3], b[3] = {0, 0, 1}, warp[3] = {0}, offset[3];
  vector_subtract(node, corners[listed[0]], offset);
  vector_subtract(corners[listed[1]], corners[listed[0]], a);
  if (kerf_shapes[shape].dimension == 3)
    vector_subtract(corners[listed[2]], corners[listed[0]], b);
  for (int d = 0; d < 3 && kerf_face_shape(shape, face) == KERF_QUAD; d++)
    warp[d] = corners[listed[3]][d] - corners[listed[2]][d] - a[d];
  return distance_from_patch(a, b, warp, offset);
}

double kerf_bulge(kerf_shape shape, const double (*corners)[3], const double reference[3],
                  const double node[3]) {
  double farthest = 0;
  for (int f = 0; f < kerf_shapes[shape].face_count; f++)
    if (fabs(kerf_face_depth(shape, f, reference)) < 1e-9)
      farthest = fmax(farthest, distance_from_face(shape, corners, f, node));
  return farthest;
}

static double bulge_of_cell(const kerf_mesh *mesh, kerf_index cell) {
  const double degree = mesh->degree;
  double corners[KERF_CORNER_LIMIT][3] = {{0}}, farthest = 0;
  for (int i = 0; i < kerf_shapes[mesh->shape].corner_count; i++)
    for (int d = 0; d < 3; d++)
      corners[i][d] = mesh->vertices[kerf_mesh_corners(mesh, cell)[i]][d];
  for (int n = 0, at[3]; n < kerf_lattice_size(mesh->shape, mesh->degree); n++) {
    kerf_lattice_point(mesh->shape, mesh->degree, n, at);
    const double reference[3] = {at[0] / degree, at[1] / degree, at[2] / degree};
    farthest =
        fmax(farthest, kerf_bulge(mesh->shape, corners, reference, kerf_mesh_nodes(mesh, cell)[n]));
  }
  return farthest;
}

static kerf_status refuse_curved(const kerf_mesh *mesh, const char *user, kerf_error *error) {
  kerf_index worst = 0;
  double farthest = 0, at[3];
  for (kerf_index c = 0; c < mesh->cell_count; c++) {
    const double distance = bulge_of_cell(mesh, c);
    worst = distance > farthest ? c : worst;
    farthest = fmax(farthest, distance);
  }
  kerf_mesh_cell_centre(mesh, worst, at);
  return KERF_REFUSE(error,
                     "%s: cell %" PRId64 " at (%g, %g, %g) is curved (order %d, with a node %.3g "
                     "off its face), and curved cells are not supported yet by %s; mesh it at "
                     "first order (gmsh -order 1)",
                     mesh->name, mesh->cell_tags[worst], at[0], at[1], at[2], mesh->degree,
                     farthest, user);
}

kerf_status kerf_mesh_require_straight_tets(const kerf_mesh *mesh, const char *user,
                                            kerf_error *error) {
  const kerf_shape_facts *facts = &kerf_shapes[mesh->shape];
  kerf_index cell = 0;
  double at[3];
  if (mesh->shape == KERF_TET && mesh->degree == 1)
    return KERF_OK;
  if (facts->dimension == 2)
    return KERF_REFUSE(error,
                       "%s: it has %s (%s) and no volume cells, and 2D meshes are not supported "
                       "yet by %s; for a 3D model, put its volumes in a Physical Volume and mesh "
                       "it with gmsh -3",
                       mesh->name, facts->plural, facts->name, user);
  while (mesh->shapes && cell < mesh->cell_count && mesh->shapes[cell] == KERF_TET)
    cell++;
  if (cell == mesh->cell_count)
    return KERF_REFUSE(error,
                       "%s: it has %s of order %d, and these are not supported yet by %s; mesh it "
                       "with tetrahedra of first order",
                       mesh->name, facts->plural, mesh->degree, user);
  if (mesh->shape == KERF_TET)
    return refuse_curved(mesh, user, error);
  facts = kerf_mesh_facts(mesh, cell);
  kerf_mesh_cell_centre(mesh, cell, at);
  return KERF_REFUSE(
      error,
      "%s: it has %s (%s), such as cell %" PRId64 " at (%g, %g, %g), and these are "
      "not supported yet by %s; mesh it with tetrahedra alone (no Recombine in Gmsh)",
      mesh->name, facts->plural, facts->name, mesh->cell_tags[cell], at[0], at[1], at[2], user);
}
