/* Questions about the whole mesh. */
#include <kerf/whole.h>

#include "runtime/mesh/assemble.h"
#include "runtime/mesh/vector.h"

#include <stdlib.h>

static void enclose_all(double low[3], double high[3]) {
  double ends[6] = {-low[0], -low[1], -low[2], high[0], high[1], high[2]};
  kerf_comm_maxima(ends, 6);
  for (int d = 0; d < 3; d++) {
    low[d] = -ends[d];
    high[d] = ends[3 + d];
  }
}

void kerf_whole_bounds(const kerf_mesh *mesh, double low[3], double high[3]) {
  kerf_mesh_bounds(mesh, low, high);
  enclose_all(low, high);
}

bool kerf_whole_contest(kerf_contender *own, void *payload, size_t bytes) {
  const double score = own->score == kerf_comm_max(own->score) ? -(double)own->id : -INFINITY;
  kerf_comm_best(score, own, sizeof *own);
  return kerf_comm_best(score, payload, bytes) == kerf_rank();
}

/* Of the ranks that find a point, the nearest takes it, then the most preferred, then the lowest.
 */
enum { BY_DISTANCE, BY_PREFERENCE, BY_RANK, ROUNDS, BIDS_AT_ONCE = 1024 };

static double bid_of(const kerf_location *location, int round) {
  if (location->cell < 0)
    return -INFINITY;
  return round == BY_DISTANCE     ? -location->distance
         : round == BY_PREFERENCE ? location->preference
                                  : -kerf_rank();
}

static void award(kerf_location *locations, int count, int round) {
  double best[BIDS_AT_ONCE];
  for (int p = 0; p < count; p++)
    best[p] = bid_of(&locations[p], round);
  kerf_comm_maxima(best, count);
  for (int p = 0; p < count; p++)
    if (isinf(best[p]))
      locations[p] = (kerf_location){.cell = KERF_ELSEWHERE, .distance = INFINITY};
    else if (bid_of(&locations[p], round) < best[p])
      locations[p].cell = KERF_ELSEWHERE;
}

void kerf_whole_locate_all(const kerf_mesh *mesh, size_t count, const double (*points)[3],
                           kerf_location *locations) {
  kerf_mesh_locate_all(mesh, count, points, locations);
  for (size_t first = 0; first < count; first += BIDS_AT_ONCE)
    for (int round = 0; round < ROUNDS; round++)
      award(locations + first, count - first < BIDS_AT_ONCE ? (int)(count - first) : BIDS_AT_ONCE,
            round);
}

bool kerf_whole_locate(const kerf_mesh *mesh, const double point[3], kerf_location *location) {
  kerf_location found;
  kerf_whole_locate_all(mesh, 1, (const double[][3]){{point[0], point[1], point[2]}}, &found);
  if (isinf(found.distance))
    return false;
  if (kerf_comm_best(found.cell >= 0, &found, sizeof found) != kerf_rank())
    found.cell = KERF_ELSEWHERE;
  *location = found;
  return true;
}

static void middle_of(const kerf_mesh *mesh, const bool *sides, double middle[3]) {
  double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
  for (kerf_index side = 0; side < kerf_mesh_side_count(mesh); side++) {
    kerf_index corners[4];
    const int count = sides[side] ? kerf_mesh_side_corners(mesh, side, corners) : 0;
    for (int i = 0; i < count; i++)
      vector_enclose(mesh->vertices[corners[i]], low, high);
  }
  enclose_all(low, high);
  for (int d = 0; d < 3; d++)
    middle[d] = low[d] <= high[d] ? (low[d] + high[d]) / 2 : 0;
}

void kerf_whole_translation(const kerf_mesh *mesh, const bool *from, const bool *to,
                            double map[3][4]) {
  double start[3], end[3];
  middle_of(mesh, from, start);
  middle_of(mesh, to, end);
  for (int row = 0; row < 3; row++)
    for (int column = 0; column < 4; column++)
      map[row][column] = column < 3 ? row == column : end[row] - start[row];
}
