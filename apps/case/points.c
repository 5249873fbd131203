#include "apps/case/points.h"

#include <kerf/whole.h>

static kerf_status read_point(const case_value *value, case_position *point, kerf_error *error) {
  point->value = value;
  if (value->key)
    return CASE_REFUSE(value, NULL, error, "unknown key in a list of points");
  if (value->item_count != 2 && value->item_count != 3)
    return CASE_REFUSE(value, NULL, error,
                       "is %s, but must be a point in braces of its own: { x, y, z }, or { x, y } "
                       "in 2D",
                       case_describe(value).text);
  double *next = point->at;
  for (const case_value *item = value->first; item; item = item->next) {
    if (item->key)
      return CASE_REFUSE(item, NULL, error, "unknown key in a point");
    KERF_TRY(case_check_number(item, CASE_ANY, error));
    *next++ = item->number;
  }
  return KERF_OK;
}

kerf_status case_points_read(case_value *entry, case_position **points, int *count,
                             kerf_error *error) {
  const case_value *list = case_find(entry, "at");
  if (!list || list->item_count == 0)
    return CASE_REFUSE(entry, "at", error,
                       "is %s, but must be a list of points, such as { { 0, 0, 0 }, { 1, 0, 0 } }",
                       list ? case_describe(list).text : "missing");
  *count = 0;
  /* There is room for a stray key, which is then refused. */
  KERF_TAKE(case_pool(entry->file), *points, list->item_count + 1, error);
  for (const case_value *item = list->first; item; item = item->next)
    KERF_TRY(read_point(item, &(*points)[(*count)++], error));
  return KERF_OK;
}

kerf_status case_points_locate(const kerf_mesh *mesh, const case_position *given, int count,
                               const char *fault, kerf_pool *pool, kerf_location **locations,
                               kerf_error *error) {
  const int dimension = kerf_mesh_dimension(mesh);
  double low[3], high[3], (*points)[3] = NULL;
  kerf_whole_bounds(mesh, low, high);
  KERF_TAKE(pool, points, count, error);
  KERF_TAKE(pool, *locations, count, error);
  for (int p = 0; p < count; p++) {
    const case_position *point = &given[p];
    if (point->value->item_count != dimension)
      return CASE_REFUSE(point->value, NULL, error, "has %d coordinates, but %s is in %dD; give %d",
                         point->value->item_count, mesh->name, dimension, dimension);
    for (int d = 0; d < 3; d++)
      points[p][d] = d < dimension ? point->at[d] : low[d];
  }
  kerf_whole_locate_all(mesh, count, points, *locations);
  for (int p = 0; p < count; p++) {
    if (isfinite((*locations)[p].distance))
      continue;
    if (fault)
      return CASE_REFUSE(given[p].value, NULL, error, "%s %s", case_point(points[p]).text, fault);
    return CASE_REFUSE(given[p].value, NULL, error,
                       "%s is outside the mesh, as the cells of %s lie between %s and %s; give a "
                       "point in a cell, in mesh units",
                       case_point(points[p]).text, mesh->name, case_point(low).text,
                       case_point(high).text);
  }
  return KERF_OK;
}
