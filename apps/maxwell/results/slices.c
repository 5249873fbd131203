/* Pictures of the electric field's size on a plane through the mesh, for report.html. */
#include "apps/maxwell/geometry.h"
#include "apps/maxwell/results/state.h"
#include "runtime/mesh/vector.h"

#include <kerf/report.h>

enum { PIXELS = 200 }; /* along a square picture's edge */

/* The plane holds a plane wave's direction and its E, or else the first dipole and its direction,
 * as nearly as a plane of the axes can. Otherwise it halves the mesh where that is thinnest. */
static void choose_plane(const maxwell_model *model, maxwell_slice *slice) {
  const maxwell_case *spec = model->spec;
  const int wave = model->incidence.source;
  const maxwell_source *dipole =
      wave < 0 && spec->source_count && spec->sources->type == MAXWELL_DIPOLE ? spec->sources
                                                                              : NULL;
  double scores[3], across[3] = {0};
  if (wave >= 0)
    vector_cross(spec->sources[wave].direction, spec->sources[wave].polarization, across);
  slice->normal = 2;
  for (int x = 2; x >= 0 && kerf_mesh_dimension(model->mesh) == 3; x--) {
    scores[x] = wave >= 0 ? fabs(across[x])
                : dipole  ? -fabs(dipole->direction[x])
                          : model->low[x] - model->high[x];
    slice->normal = scores[x] > scores[slice->normal] ? x : slice->normal;
  }
  slice->level = dipole ? dipole->at[slice->normal]
                        : (model->low[slice->normal] + model->high[slice->normal]) / 2;
  slice->axes[0] = slice->normal == 0;
  slice->axes[1] = slice->normal == 2 ? 1 : 2;
  if (model->high[slice->axes[1]] - model->low[slice->axes[1]] >
      1.5 * (model->high[slice->axes[0]] - model->low[slice->axes[0]])) { /* a page is wide */
    slice->axes[0] = slice->axes[1];
    slice->axes[1] = slice->normal == 0;
  }
}

static void fill_points(const maxwell_model *model, const maxwell_slice *slice,
                        double (*points)[3]) {
  for (int p = 0; p < slice->pixels[0] * slice->pixels[1]; p++) {
    const int place[2] = {p % slice->pixels[0], p / slice->pixels[0]};
    points[p][slice->normal] = slice->level;
    for (int i = 0; i < 2; i++) {
      const int x = slice->axes[i];
      points[p][x] =
          model->low[x] + (model->high[x] - model->low[x]) * (place[i] + 0.5) / slice->pixels[i];
    }
  }
}

static kerf_status make_slice(maxwell_results *results, kerf_pool *scratch, kerf_error *error) {
  const maxwell_model *model = results->model;
  maxwell_slice *slice = results->slice;
  double(*points)[3] = NULL;
  choose_plane(model, slice);
  const double aspect = (model->high[slice->axes[0]] - model->low[slice->axes[0]]) /
                        (model->high[slice->axes[1]] - model->low[slice->axes[1]]);
  slice->pixels[0] = (int)fmin(3 * PIXELS, PIXELS * sqrt(aspect));
  slice->pixels[1] = (int)fmax(8, slice->pixels[0] / aspect);
  const int count = slice->pixels[0] * slice->pixels[1];
  KERF_TAKE(scratch, points, count, error);
  KERF_TAKE(&results->first->pool, slice->regions, count, error);
  KERF_TAKE(&results->first->pool, slice->locations, count, error);
  fill_points(model, slice, points);
  kerf_mesh_locate_all(model->mesh, count, (const double(*)[3])points, slice->locations);
  for (int p = 0; p < count; p++) {
    const kerf_index cell = slice->locations[p].cell;
    if (cell >= 0)
      slice->regions[p] = model->in_layer && model->in_layer[cell] ? -1 : model->materials[cell];
    else
      slice->regions[p] = -2;
  }
  kerf_comm_maxima(slice->regions, count);
  return KERF_OK;
}

kerf_status maxwell_slice_prepare(maxwell_results *results, kerf_error *error) {
  kerf_pool scratch = {0};
  const kerf_status status =
      results->slice->locations ? KERF_OK : make_slice(results, &scratch, error);
  kerf_pool_release(&scratch);
  return status;
}

static double size_at(const maxwell_results *results, const kerf_location *point,
                      const maxwell_snapshot *parts, int count) {
  const kerf_mesh *mesh = results->model->mesh;
  const kerf_element *element = results->elements->of[kerf_mesh_shape(mesh, point->cell)];
  const maxwell_geometry geometry = maxwell_geometry_at(mesh, point->cell, point->reference, 1);
  double basis[KERF_NODE_LIMIT], nodal[KERF_NODE_LIMIT][6], field[1][6], square = 0;
  kerf_element_basis(element, point->reference, basis);
  for (int i = 0; i < count; i++) {
    parts[i].read(parts[i].context, point->cell, nodal);
    maxwell_combine(1, element->node_count, basis, nodal, field);
    maxwell_to_cartesian(&geometry, field[0]);
    square += vector_dot(field[0], field[0]);
  }
  return sqrt(square);
}

kerf_status maxwell_slice_take(maxwell_results *results, int monitor, const maxwell_snapshot *parts,
                               int count, kerf_error *error) {
  const maxwell_slice *slice = results->slice;
  maxwell_recorder *recorder = &results->recorders[monitor];
  KERF_TRY(maxwell_slice_prepare(results, error));
  const int pixels = slice->pixels[0] * slice->pixels[1];
  double *sizes = NULL;
  KERF_TAKE(&results->pool, sizes, pixels, error);
#pragma omp parallel for schedule(dynamic, 256)
  for (int p = 0; p < pixels; p++)
    sizes[p] =
        slice->locations[p].cell < 0 ? -1 : size_at(results, &slice->locations[p], parts, count);
  kerf_comm_maxima(sizes, pixels);
  recorder->pictures[recorder->picture_count++] = (maxwell_picture){parts->time, sizes};
  return KERF_OK;
}

void maxwell_slices_report(const maxwell_results *results, const maxwell_recorder *recorder,
                           kerf_text *page) {
  static const char *const names[] = {"x", "y", "z"};
  const maxwell_model *model = results->model;
  const maxwell_slice *slice = results->slice;
  for (int i = 0; i < recorder->picture_count; i++) {
    const double label = recorder->pictures[i].label;
    char title[256], plane[96] = "";
    if (!maxwell_results_are_plane(results))
      snprintf(plane, sizeof plane, ", on %s = %s", names[slice->normal],
               kerf_quantity_format(slice->level * model->mesh->unit, 4, "m").text);
    snprintf(title, sizeof title, "|E| at %s%s",
             (recorder->spec->wavelengths
                  ? kerf_quantity_format(MAXWELL_LIGHT_SPEED / label, 4, "m")
                  : kerf_quantity_format(label, 4, recorder->spec->frequency_count ? "Hz" : "s"))
                 .text,
             plane);
    kerf_picture picture = {.title = title,
                            .value = {.label = "|E|", .unit = "V/m"},
                            .values = recorder->pictures[i].sizes,
                            .regions = slice->regions};
    for (int axis = 0; axis < 2; axis++) {
      picture.axes[axis] = (kerf_axis){.label = names[slice->axes[axis]], .unit = "m"};
      picture.low[axis] = model->low[slice->axes[axis]] * model->mesh->unit;
      picture.high[axis] = model->high[slice->axes[axis]] * model->mesh->unit;
      picture.pixels[axis] = slice->pixels[axis];
    }
    kerf_picture_draw(page, &picture);
  }
}
