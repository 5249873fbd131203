/* The implicit material point method. A point carries its material's state, and stands for a box
 * along the axes. Each step cuts the boxes along the background's cells, solves for the step's
 * displacement with the pieces as the quadrature, and gives each point the mean of its pieces.
 * All these calls are collective. */
#ifndef SOLID_CLOUD_H
#define SOLID_CLOUD_H

#include "apps/solid/results.h"

#include <kerf/packets.h>

/* Points and pieces are rows of doubles that can travel. The first holds a rank, as an int32_t, and
 * the second is the number of a cell of the background, with x the fastest. */
enum { SOLID_ITEM_CELL = 1, SOLID_ITEM_HEAD };

/* Positions are in mesh units. The outputs are its material's, and its history follows them. */
enum {
  SOLID_POINT_ID = SOLID_ITEM_HEAD,
  SOLID_POINT_MATERIAL,
  SOLID_POINT_VOLUME, /* at first, in m^3 */
  SOLID_POINT_ORIGIN,
  SOLID_POINT_PLACE = SOLID_POINT_ORIGIN + 3,
  SOLID_POINT_OUTPUTS = SOLID_POINT_PLACE + 3
};

typedef struct {
  int64_t number;
  int32_t where; /* a cell of this rank; or a rank */
} solid_address;

/* The box, whose walls move with their conditions. */
typedef struct {
  int counts[3];
  double bounds[3][2];
  int walls[3][2];                /* the boundary on each, or -1 */
  int (*lattice)[3];              /* [vertex] */
  int64_t listed;                 /* cells whose rank this one knows */
  solid_address *own, *directory; /* by rising number */
} solid_background;

/* A monitor's point, and the material point that starts nearest to it. */
typedef struct {
  double id;
  int monitor, point;
} solid_tracker;

typedef struct solid_cloud {
  solid_background background;
  int outputs, history, width; /* the most of any material, and a point's row */
  double half[3];              /* of a point's box, at first */
  int64_t total;
  uint64_t checksum; /* of the seeds */
  int tracker_count;
  solid_tracker *trackers; /* by rising id */
  bool warned;

  kerf_pool held; /* of the points */
  kerf_parcel points;
  kerf_context context; /* of one step, as are the rest */
  kerf_parcel pieces;
  kerf_packets *packets; /* [material] */
  kerf_index empty;      /* cells with no piece */
} solid_cloud;

static inline double *solid_point(const solid_cloud *cloud, int64_t index) {
  return (double *)cloud->points.items + index * cloud->width;
}

/* The first of `count` rising keys, `stride` bytes apart, that is no less than this one. */
static inline int64_t solid_first_from(const double *keys, size_t stride, int64_t count,
                                       double key) {
  int64_t low = 0, high = count;
  while (low < high) {
    const int64_t middle = low + (high - low) / 2;
    if (*(const double *)((const char *)keys + middle * stride) < key)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* The last nine values of a material's history are its displacement gradient. */
static inline int solid_history_count(const solid_material *material) {
  return material->law.history + (material->coupling == SOLID_DAMAGED) + 9;
}

static inline const double *solid_point_gradient(const solid_run *run, const double *point) {
  return point + SOLID_POINT_OUTPUTS + run->cloud->outputs +
         solid_history_count(&run->spec->materials[(int)point[SOLID_POINT_MATERIAL]]) - 9;
}

/* background.c */
kerf_status solid_background_create(const solid_model *model, kerf_pool *pool,
                                    solid_background *made, kerf_error *error);

/* Moves the mesh's vertices to the bounds. This and the next two are not collective. */
void solid_background_fit(const solid_background *self, kerf_mesh *mesh);

/* Along an axis, in cells from its start. */
static inline double solid_background_at(const solid_background *self, int axis, double position) {
  const double *bounds = self->bounds[axis];
  return (position - bounds[0]) / (bounds[1] - bounds[0]) * self->counts[axis];
}

/* This rank's cell with that number, or -1. */
kerf_index solid_background_cell(const solid_background *self, const kerf_mesh *mesh,
                                 double number);

/* Takes rows of `width` to the ranks that have their cells, in memory of pool. */
kerf_status solid_background_deliver(const solid_background *self, const kerf_mesh *mesh,
                                     kerf_pool *pool, kerf_parcel sent, int width,
                                     kerf_parcel *received, kerf_error *error);

/* seeds.c */
kerf_status solid_seed(solid_run *run, kerf_error *error);

/* pieces.c. The first cuts the points' boxes, and gives the model's terms their members. The second
 * writes them to the solver's operator. The third fills rows like the points' with the means. */
kerf_status solid_pieces_cut(solid_run *run, kerf_error *error);
kerf_status solid_pieces_write(solid_run *run, kerf_error *error);
kerf_status solid_pieces_gather(solid_run *run, double *rows, kerf_error *error);

/* cloud.c */

/* Seeds, and sets run->solver up. Release run->cloud whatever the status; it may be NULL. */
kerf_status solid_cloud_create(solid_run *run, kerf_error *error);
void solid_cloud_release(solid_cloud *cloud);

/* Moves the points by a step that has converged. If they cannot take it, nothing changes and
 * `cause` says why. */
kerf_status solid_cloud_move(solid_run *run, kerf_error *cause, kerf_error *error);

/* Sends each point to the rank of its cell, and sets the solver up on a fresh background. */
kerf_status solid_cloud_reset(solid_run *run, kerf_error *error);

/* Adds this rank's points to run->row, and to two maxima. Not collective. */
void solid_cloud_measure(const solid_run *run, double *mises, double *shift);

#endif
