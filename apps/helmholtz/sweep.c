/* The waves and media of each solve, and whether the mesh resolves them all. */
#include "apps/helmholtz/model.h"

#include "runtime/mesh/vector.h"

helmholtz_medium helmholtz_medium_of(const helmholtz_model *model, int material, int step) {
  const helmholtz_case *spec = model->spec;
  if (material != HELMHOLTZ_NONE && spec->materials[material].pml)
    material = model->background;
  if (material == HELMHOLTZ_NONE)
    return (helmholtz_medium){1, 1};
  const helmholtz_material *own = &spec->materials[material];
  const double complex eps = own->eps_r[material == spec->swept ? step : 0];
  return spec->is_hz ? (helmholtz_medium){1 / eps, own->mu_r}
                     : (helmholtz_medium){1 / own->mu_r, eps};
}

/* The magnitude of the refractive index, so that a metal's skin counts too. */
static double index_of(helmholtz_medium medium) {
  return sqrt(cabs(medium.b / medium.a));
}

helmholtz_setting helmholtz_setting_of(const helmholtz_model *model, int solve) {
  const helmholtz_case *spec = model->spec;
  const int matrix = solve / spec->angle_count, step = matrix % spec->eps_count;
  const double tone = spec->tones[matrix / spec->eps_count];
  const double other = HELMHOLTZ_LIGHT_SPEED / (tone * model->mesh->unit);
  const double angle = spec->angles[solve % spec->angle_count];
  const double wavelength = spec->in_hertz ? other : tone, k = 2 * M_PI / wavelength;
  return (helmholtz_setting){.frequency = spec->in_hertz ? tone : other,
                             .wavelength = wavelength,
                             .step = step,
                             .angle = angle,
                             .direction = {cos(angle * M_PI / 180), sin(angle * M_PI / 180)},
                             .vacuum_k = k,
                             .k =
                                 k * index_of(helmholtz_medium_of(model, model->background, step))};
}

double complex helmholtz_incident(const helmholtz_setting *setting, const double point[2]) {
  return cexp(-I * setting->k *
              (setting->direction[0] * point[0] + setting->direction[1] * point[1]));
}

static double longest_edge(const kerf_mesh *mesh, kerf_index cell) {
  const int faces = kerf_mesh_face_stride(mesh);
  double squared = 0;
  for (kerf_index side = faces * cell; side < faces * (cell + 1); side++)
    squared = fmax(squared, vector_distance_squared(helmholtz_side_end(mesh, side, 0),
                                                    helmholtz_side_end(mesh, side, 1)));
  return sqrt(squared);
}

/* wavelengths[material] is the shortest of the sweep. */
static void find_wavelengths(const helmholtz_model *model, double *wavelengths) {
  const helmholtz_case *spec = model->spec;
  double shortest = INFINITY;
  for (int i = 0; i < helmholtz_solve_count(spec); i += spec->eps_count * spec->angle_count)
    shortest = fmin(shortest, helmholtz_setting_of(model, i).wavelength);
  for (int m = 0; m < spec->material_count; m++) {
    wavelengths[m] = shortest / index_of(helmholtz_medium_of(model, m, 0));
    for (int step = 1; step < spec->eps_count; step++)
      wavelengths[m] =
          fmin(wavelengths[m], shortest / index_of(helmholtz_medium_of(model, m, step)));
  }
}

kerf_status helmholtz_check_resolution(helmholtz_model *model, kerf_error *error) {
  const helmholtz_case *spec = model->spec;
  const double advised = 4 + 8.0 / spec->order; /* low orders lose phase sooner */
  double *wavelengths = NULL;
  kerf_contender worst = {0};
  struct {
    int material;
    double centre[3];
  } where = {0};
  KERF_TAKE(&model->pool, wavelengths, spec->material_count, error);
  find_wavelengths(model, wavelengths);
  for (kerf_index cell = 0; cell < model->mesh->cell_count; cell++) {
    const int material = model->materials[cell];
    const kerf_contender own = {longest_edge(model->mesh, cell) / wavelengths[material],
                                model->mesh->cell_ids[cell]};
    if (!kerf_contender_beats(own, worst))
      continue;
    worst = own;
    where.material = material;
    case_member_centre(model->mesh, 2, cell, where.centre);
  }
  kerf_whole_contest(&worst, &where, sizeof where);
  model->points_a_wavelength = spec->order / worst.score;
  if (model->points_a_wavelength < advised)
    case_warn(spec->materials[where.material].entry, NULL, &model->warnings,
              "the cell at %s has only %.2g points a wavelength, which is %.3g mesh units there, "
              "and order %d needs about %.2g; keep its edges under %.3g, raise the order, or check "
              "mesh.unit",
              case_point(where.centre).text, model->points_a_wavelength,
              wavelengths[where.material], spec->order, advised,
              spec->order * wavelengths[where.material] / advised);
  return KERF_OK;
}
