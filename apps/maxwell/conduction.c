/* A curved cell takes a tensor's conduction at its nodes, and not through its mass. That is as
 * accurate, but its error could outweigh the loss along an axis that has next to none, and so give
 * energy. */
#include "apps/maxwell/model.h"

#include "apps/case/groups.h"
#include "apps/maxwell/tensor.h"

#include <string.h>

static const double RATIO_LIMIT = 10;

/* Whether eps^-1 sigma has no eigenvalue below a tenth of its greatest, among the axes that E has.
 * The greatest is the least r for which r eps - sigma is semi-definite. */
static bool is_even_enough(const maxwell_material *material, bool flat) {
  double sigma[3][3], rest[3][3], values[3], eps_values[3];
  memcpy(sigma, material->sigma, sizeof sigma);
  if (flat)
    sigma[2][2] = material->eps[2][2] * sigma[0][0] / material->eps[0][0];
  maxwell_tensor_eigenvalues(sigma, values);
  maxwell_tensor_eigenvalues(material->eps, eps_values);
  double low = 0, high = values[2] / eps_values[0];
  for (int turn = 0; turn <= 60; turn++) {
    const double rate = turn < 60 ? (low + high) / 2 : high / RATIO_LIMIT;
    for (int i = 0; i < 9; i++)
      rest[i / 3][i % 3] = sigma[i / 3][i % 3] - rate * material->eps[i / 3][i % 3];
    maxwell_tensor_eigenvalues(rest, values);
    *(values[2] > 0 ? &low : &high) = rate;
  }
  return values[0] >= 0;
}

kerf_status maxwell_check_conduction(const maxwell_model *model, kerf_pool *scratch,
                                     kerf_error *error) {
  const kerf_mesh *mesh = model->mesh;
  const maxwell_material *materials = model->spec->materials;
  const bool flat = kerf_mesh_dimension(mesh) == 2;
  bool *uneven = NULL;
  KERF_TAKE(scratch, uneven, model->spec->material_count, error);
  for (int i = 0; i < model->spec->material_count; i++)
    uneven[i] = materials[i].anisotropic && !materials[i].decays_evenly &&
                !(flat && model->spec->ez) && !is_even_enough(&materials[i], flat);
  for (kerf_index cell = 0; cell < mesh->cell_count; cell++)
    if (uneven[model->materials[cell]] && !kerf_mesh_is_affine(mesh, cell))
      return CASE_REFUSE(materials[model->materials[cell]].on->value, NULL, error,
                         "loses over %g times as fast along one axis as along another, which is "
                         "stable only on affine cells, and the cell at %s is curved or skewed; "
                         "give every axis some loss, or mesh it in straight %s (mesh.degree = 1)",
                         RATIO_LIMIT, case_member_place(mesh, kerf_mesh_dimension(mesh), cell).text,
                         flat ? "triangles" : "tetrahedra");
  return KERF_OK;
}
