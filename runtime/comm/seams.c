/* Pairs of faces meet on a third rank, which their position picks. So no rank needs to know its
 * neighbours beforehand, or to hold more than its share of the faces. */
#include <kerf/whole.h>

#include "runtime/mesh/assemble.h"
#include "runtime/mesh/vector.h"

#include <stdlib.h>
#include <string.h>

/* In shortest edges: how far periodic corners may miss, and the spacing of the grid that keys them.
 * The grid is shifted off all round coordinates. */
static const double TOLERANCE = 1e-3, SPACING = 0.25, SHIFT = M_1_PI;

typedef enum { FROM = 1, TO = 2, EITHER = FROM | TO } role;

typedef struct {
  int32_t rank, owner;
  kerf_index side;
  int32_t label;
  role role;
  kerf_id id;
  uint64_t key;
  kerf_shape shape; /* of its cell */
  int face, corner_count;
  double corners[4][3];
} offer;

typedef struct {
  int32_t rank;
  int twist;
  kerf_index other;
  kerf_seam seam;
} answer;

typedef struct {
  kerf_joining *joining;
  const bool *from, *to; /* NULL for cuts */
  const double (*map)[4];
  double edge;
  kerf_pool scratch;
  offer *offers; /* NULL while they are only counted */
  int64_t count;
} meeting;

static bool is_outer(const kerf_mesh *mesh, kerf_index side) {
  return mesh->side_across[side] == KERF_NO_SIDE;
}

static offer offer_of(const meeting *at, kerf_index side, role as) {
  const kerf_mesh *mesh = at->joining->mesh;
  const kerf_index cell = kerf_mesh_side_cell(mesh, side);
  const int face = kerf_mesh_side_face(mesh, side);
  offer made = {.owner = kerf_rank(),
                .side = side,
                .label = at->joining->labels[cell],
                .role = as,
                .id = kerf_mesh_face_stride(mesh) * mesh->cell_ids[cell] + face,
                .shape = kerf_mesh_shape(mesh, cell),
                .face = face};
  kerf_index corners[4];
  made.corner_count = kerf_mesh_side_corners(mesh, side, corners);
  for (int i = 0; i < made.corner_count; i++) {
    const double *x = mesh->vertices[corners[i]];
    for (int d = 0; d < 3; d++)
      made.corners[i][d] = as == FROM ? vector_dot(at->map[d], x) + at->map[d][3] : x[d];
  }
  return made;
}

static void post(meeting *at, offer made, uint64_t key) {
  made.key = key;
  made.rank = (int32_t)((key >> 8) % (uint64_t)kerf_ranks());
  if (at->offers)
    at->offers[at->count] = made;
  at->count++;
}

static uint64_t key_of(const double point[3]) {
  uint64_t key = 0, bits;
  for (int d = 0; d < 3; d++) {
    memcpy(&bits, &(double){point[d] + 0.0}, sizeof bits); /* which makes -0 into 0 */
    key = kerf_scramble(key ^ bits);
  }
  return key;
}

/* The two sides of a cut have the very same corners, in some order. */
static void post_exactly(meeting *at, offer made) {
  uint64_t key = 0;
  for (int i = 0; i < made.corner_count; i++)
    key += key_of(made.corners[i]);
  post(at, made, key);
}

/* To each box of the grid that lies within `reach` of the face's centre. */
static void post_nearby(meeting *at, offer made, double reach) {
  double low[3], high[3];
  for (int d = 0; d < 3; d++) {
    double centre = 0;
    for (int i = 0; i < made.corner_count; i++)
      centre += made.corners[i][d];
    centre /= made.corner_count;
    low[d] = floor((centre / at->edge - reach) / SPACING + SHIFT);
    high[d] = floor((centre / at->edge + reach) / SPACING + SHIFT);
  }
  for (int corner = 0; corner < 8; corner++) {
    double box[3];
    bool is_new = true;
    for (int d = 0; d < 3; d++) {
      box[d] = corner >> d & 1 ? high[d] : low[d];
      is_new = is_new && (!(corner >> d & 1) || high[d] > low[d]);
    }
    if (is_new)
      post(at, made, key_of(box));
  }
}

static void post_all(meeting *at) {
  const kerf_mesh *mesh = at->joining->mesh;
  at->count = 0;
  for (kerf_index side = 0; side < kerf_mesh_side_count(mesh); side++) {
    if (!is_outer(mesh, side))
      continue;
    if (!at->map)
      post_exactly(at, offer_of(at, side, EITHER));
    if (at->map && at->from[side])
      post_nearby(at, offer_of(at, side, FROM), 0);
    if (at->map && at->to[side])
      post_nearby(at, offer_of(at, side, TO), TOLERANCE);
  }
}

/* The twist from a to b, or -1 unless they coincide and face each other. */
static int twist_between(const offer *a, const offer *b, double tolerance) {
  const kerf_shape face = kerf_face_shape(a->shape, a->face);
  for (int t = 0; a->corner_count == b->corner_count && t < kerf_twist_count(face); t++) {
    bool fits = kerf_faces_oppose(a->shape, a->face, b->shape, b->face, t);
    for (int i = 0; fits && i < a->corner_count; i++)
      fits = vector_distance_squared(a->corners[i], b->corners[kerf_twist_corner(face, t, i)]) <=
             tolerance * tolerance;
    if (fits)
      return t;
  }
  return -1;
}

static int by_key(const void *left, const void *right) {
  const offer *a = left, *b = right;
  return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
                          : (a->id > b->id) - (a->id < b->id);
}

/* Each offer gets one answer at most. */
static int64_t pair_up(const offer *offers, int64_t count, double tolerance, answer *answers) {
  int64_t made = 0;
  for (int64_t i = 0, first = 0; i < count; i++) {
    const offer *a = &offers[i];
    first = a->key == offers[first].key ? first : i;
    for (const offer *b = offers + first; b < offers + count && b->key == a->key; b++) {
      const int twist = (a->role | b->role) == EITHER ? twist_between(a, b, tolerance) : -1;
      if (twist >= 0 && a->id != b->id) {
        answers[made++] =
            (answer){a->owner, twist, b->side, {a->side, b->owner, a->id, b->id, b->label}};
        break;
      }
    }
  }
  return made;
}

static int by_side(const void *left, const void *right) {
  return ((const kerf_seam *)left)->side - ((const kerf_seam *)right)->side;
}

const kerf_seam *kerf_seams_find(const kerf_seams *seams, kerf_index side) {
  const kerf_seam key = {.side = side};
  return seams->count ? bsearch(&key, seams->items, seams->count, sizeof key, by_side) : NULL;
}

static kerf_status accept_answers(kerf_joining *joining, const answer *answers, int64_t count,
                                  kerf_error *error) {
  kerf_mesh *mesh = joining->mesh;
  kerf_seams *seams = &joining->seams;
  const kerf_seam *earlier = seams->items;
  KERF_TAKE(joining->pool, seams->items, seams->count + count, error);
  for (kerf_index i = 0; i < seams->count; i++)
    seams->items[i] = earlier[i];
  for (const answer *each = answers; each < answers + count; each++) {
    const kerf_index side = each->seam.side;
    if (!is_outer(mesh, side))
      continue; /* a half turn finds each pair from both ends */
    const bool direct = each->seam.rank == kerf_rank() && !joining->loopback;
    mesh->side_across[side] = direct ? each->other : KERF_SEAM;
    mesh->side_twists[side] = (uint8_t)each->twist;
    if (!direct)
      seams->items[seams->count++] = each->seam;
  }
  qsort(seams->items, seams->count, sizeof *seams->items, by_side);
  return KERF_OK;
}

static kerf_status hold(meeting *at, kerf_error *error) {
  kerf_parcel offers, replies;
  answer *answers = NULL;
  post_all(at);
  KERF_TAKE(&at->scratch, at->offers, at->count, error);
  post_all(at);
  KERF_TRY(kerf_comm_route(&at->scratch, (kerf_parcel){at->offers, at->count}, sizeof(offer),
                           &offers, error));
  qsort(offers.items, offers.count, sizeof(offer), by_key);
  KERF_TAKE(&at->scratch, answers, offers.count, error);
  const int64_t count = pair_up(offers.items, offers.count, TOLERANCE * at->edge, answers);
  KERF_TRY(kerf_comm_route(&at->scratch, (kerf_parcel){answers, count}, sizeof(answer), &replies,
                           error));
  return accept_answers(at->joining, replies.items, replies.count, error);
}

static kerf_status meet(meeting at, kerf_error *error) {
  const kerf_status status = hold(&at, error);
  kerf_pool_release(&at.scratch);
  return status;
}

kerf_status kerf_join_cuts(kerf_joining *joining, kerf_error *error) {
  return kerf_ranks() > 1 ? meet((meeting){.joining = joining}, error) : KERF_OK;
}

kerf_status kerf_join_periodic(kerf_joining *joining, const bool *from, const bool *to,
                               const double map[3][4], kerf_error *error) {
  const kerf_mesh *mesh = joining->mesh;
  double shortest = INFINITY;
  for (kerf_index side = 0; side < kerf_mesh_side_count(mesh); side++) {
    kerf_index corners[4];
    const int count = from[side] ? kerf_mesh_side_corners(mesh, side, corners) : 0;
    for (int i = 0; i < count; i++)
      for (int j = 0; j < i; j++)
        shortest = fmin(shortest, vector_distance_squared(mesh->vertices[corners[i]],
                                                          mesh->vertices[corners[j]]));
  }
  const double edge = sqrt(-kerf_comm_max(-shortest));
  const meeting at = {.joining = joining, .from = from, .to = to, .map = map, .edge = edge};
  return isinf(edge) ? KERF_OK : meet(at, error);
}
