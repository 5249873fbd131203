/* The first places of material points: a regular lattice in each cell, where some material is. */
#include "apps/solid/cloud.h"

#include "apps/case/function.h"
#include "generator/build/hash.h"
#include "runtime/mesh/vector.h"

#include <string.h>

/* The first whose function says so; or else the one on the rest; or -1. */
static kerf_status find_material(const solid_case *spec, const double position[3], int *found,
                                 kerf_error *error) {
  static const case_signature signature = {"xyz", 1, .wanted = "true or false", .truth = true};
  *found = -1;
  for (int m = 0; m < spec->material_count; m++) {
    double inside = 0;
    if (spec->materials[m].inside)
      KERF_TRY(
          case_call(spec->file, spec->materials[m].inside, &signature, position, &inside, error));
    if (inside != 0 || (!spec->materials[m].inside && *found < 0))
      *found = m;
    if (inside != 0)
      break;
  }
  return KERF_OK;
}

static void place_seed(const solid_run *run, int64_t seed, double *row) {
  const solid_cloud *cloud = run->cloud;
  const int64_t each = run->spec->seeding.per_edge,
                number = cloud->background.own[seed / (each * each * each)].number;
  row[SOLID_ITEM_CELL] = (double)number;
  row[SOLID_POINT_ID] = (double)(number * each * each * each + seed % (each * each * each));
  row[SOLID_POINT_VOLUME] =
      8 * cloud->half[0] * cloud->half[1] * cloud->half[2] * pow(run->model->mesh->unit, 3);
  for (int64_t d = 0, cell = number; d < 3; cell /= cloud->background.counts[d++], seed /= each)
    row[SOLID_POINT_ORIGIN + d] = row[SOLID_POINT_PLACE + d] =
        (double)(2 * (cell % cloud->background.counts[d] * each + seed % each) + 1) *
        cloud->half[d];
}

static kerf_status make_points(solid_run *run, kerf_pool *scratch, double *counts,
                               kerf_error *error) {
  solid_cloud *cloud = run->cloud;
  const int64_t seeds = run->model->mesh->cell_count * (int64_t)pow(run->spec->seeding.per_edge, 3);
  double head[SOLID_POINT_OUTPUTS], *row = NULL;
  int *materials = NULL;
  KERF_TAKE(scratch, materials, seeds, error);
  for (int64_t seed = 0; seed < seeds; seed++) {
    place_seed(run, seed, head);
    KERF_TRY(find_material(run->spec, head + SOLID_POINT_PLACE, &materials[seed], error));
    cloud->points.count += materials[seed] >= 0;
  }
  KERF_TAKE(&cloud->held, row, cloud->points.count * cloud->width, error);
  cloud->points.items = row;
  for (int64_t seed = 0; seed < seeds; seed++)
    if (materials[seed] >= 0) {
      uint64_t hash = KERF_HASH_START;
      place_seed(run, seed, row);
      row[SOLID_POINT_MATERIAL] = materials[seed];
      counts[materials[seed]]++;
      kerf_hash_bytes(&hash, row + SOLID_POINT_ID,
                      (SOLID_POINT_PLACE - SOLID_POINT_ID) * sizeof *row);
      cloud->checksum += kerf_scramble(hash);
      row += cloud->width;
    }
  return KERF_OK;
}

/* A monitor follows the point that starts nearest to it. */
static kerf_status track(solid_run *run, const case_position *given, double *id,
                         kerf_error *error) {
  const solid_cloud *cloud = run->cloud;
  kerf_contender best = {-INFINITY, 0};
  for (int64_t i = 0; i < cloud->points.count; i++) {
    const double *point = solid_point(cloud, i);
    const kerf_contender own = {-vector_distance_squared(point + SOLID_POINT_ORIGIN, given->at),
                                (kerf_id)point[SOLID_POINT_ID]};
    best = kerf_contender_beats(own, best) ? own : best;
  }
  kerf_whole_contest(&best, id, 0);
  *id = (double)best.id;
  if (-best.score <= 4 * vector_dot(cloud->half, cloud->half))
    return KERF_OK;
  return CASE_REFUSE(given->value, NULL, error,
                     "%s is in no material; the nearest point is %.3g away",
                     case_point(given->at).text, sqrt(-best.score));
}

kerf_status solid_seed(solid_run *run, kerf_error *error) {
  const solid_case *spec = run->spec;
  solid_cloud *cloud = run->cloud;
  kerf_pool *pool = &run->context.pool, scratch = {0};
  double *counts = NULL;
  for (int d = 0; d < 3; d++)
    cloud->half[d] = spec->mesh.size[d] / cloud->background.counts[d] / spec->seeding.per_edge / 2;
  KERF_TAKE(pool, counts, spec->material_count, error);
  const kerf_status status = make_points(run, &scratch, counts, error);
  kerf_pool_release(&scratch);
  KERF_TRY(status);
  kerf_comm_sums(counts, spec->material_count);
  cloud->checksum = kerf_comm_checksum(cloud->checksum);
  for (int m = 0; m < spec->material_count; m++) {
    cloud->total += (int64_t)counts[m];
    if (counts[m] == 0)
      return CASE_REFUSE(spec->materials[m].entry, NULL, error,
                         "gets no point; its region is in mesh units, lies in the box, and loses "
                         "to an earlier one");
  }
  KERF_TAKE(pool, cloud->tracked, spec->monitor_count, error);
  for (int m = 0; m < spec->monitor_count; m++) {
    KERF_TAKE(pool, cloud->tracked[m], spec->monitors[m].point_count, error);
    for (int p = 0; p < spec->monitors[m].point_count; p++)
      KERF_TRY(track(run, &spec->monitors[m].points[p], &cloud->tracked[m][p], error));
  }
  return KERF_OK;
}
