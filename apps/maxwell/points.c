/* The cells that hold the dipoles' and the monitors' points. */
#include "apps/maxwell/placing.h"

#include <string.h>

kerf_status maxwell_points_locate(maxwell_model *model, kerf_pool *scratch, kerf_error *error) {
  const maxwell_case *spec = model->spec;
  double(*points)[3] = NULL;
  kerf_location *locations = NULL;
  int count = 0;
  KERF_TAKE(scratch, points, spec->source_count + spec->monitor_count, error);
  for (int i = 0; i < spec->source_count; i++)
    if (spec->sources[i].at_count)
      memcpy(points[count++], spec->sources[i].at, sizeof *points);
  for (int i = 0; i < spec->monitor_count; i++)
    if (spec->monitors[i].at_count)
      memcpy(points[count++], spec->monitors[i].at, sizeof *points);
  if (count == 0)
    return KERF_OK;
  KERF_TAKE(scratch, locations, count, error);
  kerf_whole_locate_all(model->mesh, count, points, locations);
  for (int i = 0; i < spec->source_count; i++)
    if (spec->sources[i].at_count)
      model->supports[i].point = *locations++;
  for (int i = 0; i < spec->monitor_count; i++)
    if (spec->monitors[i].at_count)
      model->points[i] = *locations++;
  return KERF_OK;
}

kerf_status maxwell_point_check(const maxwell_site *site, const case_value *entry,
                                const double point[3], const kerf_location *location,
                                kerf_error *error) {
  const kerf_mesh *whole = site->cells->mesh;
  kerf_location dropped;
  if (isfinite(location->distance))
    return KERF_OK;
  if (kerf_whole_locate(whole, point, &dropped)) {
    const int material = (int)kerf_comm_max(dropped.cell >= 0 ? site->materials[dropped.cell] : 0);
    return CASE_REFUSE(entry, "at", error,
                       "%s is inside the solid conductor of %s, where there is no field; move it",
                       case_point(point).text,
                       case_place(site->model->spec->materials[material].on->value).text);
  }
  double low[3], high[3];
  kerf_whole_bounds(whole, low, high);
  bool is_amid = true;
  for (int x = 0; x < kerf_mesh_dimension(whole); x++)
    is_amid = is_amid && low[x] <= point[x] && point[x] <= high[x];
  if (is_amid)
    return CASE_REFUSE(entry, "at", error,
                       "%s is outside the mesh, in a hole of %s or beyond one of its walls; give "
                       "a point in a cell, in mesh units",
                       case_point(point).text, whole->name);
  return CASE_REFUSE(entry, "at", error,
                     "%s is outside the mesh, as the cells of %s lie between %s and %s; give a "
                     "point in a cell, in mesh units",
                     case_point(point).text, whole->name, case_point(low).text,
                     case_point(high).text);
}
