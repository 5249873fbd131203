/* The first places of material points: a regular lattice in each cell, where some material is. */
#include "apps/solid/cloud.h"

#include "apps/case/function.h"
#include "generator/build/hash.h"
#include "runtime/mesh/vector.h"

#include <stdlib.h>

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

static void consider(const double *point, const double at[3], kerf_contender *best) {
  const kerf_contender own = {-vector_distance_squared(point + SOLID_POINT_ORIGIN, at),
                              (kerf_id)point[SOLID_POINT_ID]};
  *best = kerf_contender_beats(own, *best) ? own : *best;
}

/* The index of the first point that is seeded in that cell or a later one. */
static int64_t first_in(const solid_cloud *cloud, int64_t cell) {
  return solid_first_from(solid_point(cloud, 0) + SOLID_ITEM_CELL, cloud->width * sizeof(double),
                          cloud->points.count, (double)cell);
}

/* Collective. The nearest point in the cells within that reach along each axis, of which each row
 * along x is one range of the points. Its score is minus the square of its distance. */
static kerf_contender find_nearest(const solid_cloud *cloud, const double at[3], double reach) {
  const solid_background *box = &cloud->background;
  kerf_contender best = {-INFINITY, 0};
  int64_t low[3], high[3];
  for (int d = 0; d < 3; d++) {
    low[d] = (int64_t)fmax(0, solid_background_at(box, d, at[d] - reach));
    high[d] = (int64_t)fmin(box->counts[d] - 1, solid_background_at(box, d, at[d] + reach));
  }
  for (int64_t z = low[2]; z <= high[2]; z++)
    for (int64_t y = low[1]; y <= high[1]; y++) {
      const int64_t row = box->counts[0] * (y + box->counts[1] * z);
      const int64_t end = first_in(cloud, row + high[0] + 1);
      for (int64_t i = first_in(cloud, row + low[0]); i < end; i++)
        consider(solid_point(cloud, i), at, &best);
    }
  kerf_whole_contest(&best, &(char){0}, 0);
  return best;
}

/* A monitor follows the point that starts nearest to it, within the diagonal of a point's box. */
static kerf_status track(const solid_cloud *cloud, const case_position *given, double *id,
                         kerf_error *error) {
  const double square = 4 * vector_dot(cloud->half, cloud->half);
  const kerf_contender best = find_nearest(cloud, given->at, sqrt(square));
  *id = (double)best.id;
  if (-best.score <= square)
    return KERF_OK;
  return CASE_REFUSE(
      given->value, NULL, error, "%s is in no material; the nearest point is %.3g away",
      case_point(given->at).text, sqrt(-find_nearest(cloud, given->at, INFINITY).score));
}

static int by_id(const void *left, const void *right) {
  const solid_tracker *a = left, *b = right;
  return (a->id > b->id) - (a->id < b->id);
}

static kerf_status track_monitors(solid_run *run, kerf_error *error) {
  const solid_case *spec = run->spec;
  solid_cloud *cloud = run->cloud;
  for (int m = 0; m < spec->monitor_count; m++)
    cloud->tracker_count += spec->monitors[m].point_count;
  KERF_TAKE(&run->context.pool, cloud->trackers, cloud->tracker_count, error);
  solid_tracker *next = cloud->trackers;
  for (int m = 0; m < spec->monitor_count; m++)
    for (int p = 0; p < spec->monitors[m].point_count; p++, next++) {
      *next = (solid_tracker){.monitor = m, .point = p};
      KERF_TRY(track(cloud, &spec->monitors[m].points[p], &next->id, error));
    }
  qsort(cloud->trackers, cloud->tracker_count, sizeof *next, by_id);
  return KERF_OK;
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
  return track_monitors(run, error);
}
