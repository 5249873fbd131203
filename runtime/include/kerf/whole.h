/* A mesh that is spread over the ranks. Each rank holds its own cells alone, as a kerf_mesh.
 * These calls are collective, but for kerf_seams_find. */
#ifndef KERF_WHOLE_H
#define KERF_WHOLE_H

#include <kerf/comm.h>
#include <kerf/mesh.h>

void kerf_whole_bounds(const kerf_mesh *mesh, double low[3], double high[3]);

/* A cell in a contest. Equal scores go by the ids, so that the winner does not depend on the parts.
 */
typedef struct {
  double score;
  kerf_id id;
} kerf_contender;

static inline bool kerf_contender_beats(kerf_contender a, kerf_contender b) {
  return a.score > b.score || (a.score == b.score && a.id < b.id);
}

/* Replaces each rank's contender and payload with the winner's. True on the winner's rank. */
bool kerf_whole_contest(kerf_contender *own, void *payload, size_t bytes);

enum { KERF_ELSEWHERE = -1 };

/* As kerf_mesh_locate. location->cell is KERF_ELSEWHERE on all ranks but one. */
bool kerf_whole_locate(const kerf_mesh *mesh, const double point[3], kerf_location *location);

/* The same for many points, in one visit of the mesh. Only the rank that has a point gets its place
 * in the cell. A point in no cell gets an infinite distance on every rank. */
void kerf_whole_locate_all(const kerf_mesh *mesh, size_t count, const double (*points)[3],
                           kerf_location *locations);

/* A side whose neighbour is reached by a message. Its `across` is KERF_SEAM, and its twist is set.
 */
typedef struct {
  kerf_index side;
  int32_t rank;
  kerf_id id, other_id; /* of the two sides: the face stride times the cell's id, plus the face */
  int32_t other_label;
} kerf_seam;

/* By rising side. */
typedef struct {
  kerf_index count;
  kerf_seam *items;
} kerf_seams;

/* NULL if the side is none. */
const kerf_seam *kerf_seams_find(const kerf_seams *seams, kerf_index side);

/* Replaces values[seam] by what the other side of that seam gave, if its rank lists it too. */
kerf_status kerf_seams_swap(const kerf_seams *seams, int64_t *values, kerf_error *error);

/* What a face does to a label that reaches it. KERF_FLIPS changes its lowest bit. */
typedef enum { KERF_PASSES, KERF_FLIPS, KERF_BLOCKS } kerf_crossing;

/* A flood fill: each of labels[cell] becomes the least that can reach it, not counting the lowest
 * bit. crossings[side] is a kerf_crossing, the same on both sides of a face. */
kerf_status kerf_whole_spread(const kerf_mesh *mesh, const kerf_seams *seams,
                              const uint8_t *crossings, int64_t *labels, kerf_error *error);

typedef enum { KERF_RIM_NONE, KERF_RIM_FACE, KERF_RIM_ANCHOR } kerf_rim_role;

typedef struct {
  bool exists;
  double point[3]; /* the middle of one of its edges */
} kerf_rim;

/* Finds the edges, or in 2D the vertices, that belong to an odd number of faces and to no anchor.
 * roles[side] is a kerf_rim_role, and KERF_RIM_FACE on just one side of a face. */
kerf_status kerf_whole_rim(const kerf_mesh *mesh, const uint8_t *roles, kerf_rim *rim,
                           kerf_error *error);

/* A mesh whose outer faces are being joined in pairs. */
typedef struct {
  kerf_mesh *mesh;
  const int32_t *labels; /* [cell]: what a neighbour on another rank should know of it */
  bool loopback;         /* a pair on one rank becomes two seams, and not an interior face */
  kerf_pool *pool;
  kerf_seams seams;
} kerf_joining;

/* Joins the faces along which the mesh was cut into parts. */
kerf_status kerf_join_cuts(kerf_joining *joining, kerf_error *error);

/* Joins each outer side with from[side] to the one with to[side] that the rigid map x' = A x + b
 * takes it to, if there is one. Corners may miss by a thousandth of the shortest edge. */
kerf_status kerf_join_periodic(kerf_joining *joining, const bool *from, const bool *to,
                               const double map[3][4], kerf_error *error);

/* The translation between the middles of the boxes around two sets of sides. */
void kerf_whole_translation(const kerf_mesh *mesh, const bool *from, const bool *to,
                            double map[3][4]);

#endif
