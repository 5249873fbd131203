/* The parts of the points' boxes in each cell. Over a piece the kernels take the basis' mean, so a
 * point's forces change smoothly as it crosses a face, as in the generalised interpolation method.
 */
#include "apps/solid/cloud.h"

#include <string.h>

enum {
  HOME_RANK = SOLID_ITEM_HEAD,
  HOME_INDEX,
  MATERIAL,
  SHARE,  /* of its point */
  PLACES, /* as the kernels take them */
  OUTPUTS = PLACES + 7
};

/* A box that reaches so little into a cell, beside its own width, stops at the face. */
static const double SLIVER = 1e-7;

/* A piece may be so much too wide, lest rounding decide whether a regular lattice is split. */
static const double SLACK = 0.1;

/* The outputs end with a volume, and the history follows. */
static int history_of(const solid_cloud *cloud) {
  return OUTPUTS + cloud->outputs + 1;
}

static int width_of(const solid_cloud *cloud) {
  return history_of(cloud) + cloud->history;
}

/* A point's box in cells, as far as it lies in the background. */
typedef struct {
  double ends[3][2];
  int first[3], counts[3];
} extent;

/* Each side grows as the material does along that axis, and then all alike so that the volume is
 * right. */
static extent extent_of(const solid_run *run, const double *point) {
  const solid_background *box = &run->cloud->background;
  const double *H = solid_point_gradient(run, point);
  double F[3][3], stretches[3], volume = 0;
  extent made;
  for (int k = 0; k < 9; k++)
    F[k / 3][k % 3] = H[k] + (k % 4 == 0);
  for (int d = 0; d < 3; d++) {
    stretches[d] = sqrt(F[d][0] * F[d][0] + F[d][1] * F[d][1] + F[d][2] * F[d][2]);
    volume +=
        F[0][d] * (F[1][(d + 1) % 3] * F[2][(d + 2) % 3] - F[1][(d + 2) % 3] * F[2][(d + 1) % 3]);
  }
  const double all = cbrt(fmax(volume / (stretches[0] * stretches[1] * stretches[2]), 1e-6));
  for (int d = 0; d < 3; d++) {
    const double half = run->cloud->half[d] * stretches[d] * all,
                 centre = point[SOLID_POINT_PLACE + d];
    double *ends = made.ends[d];
    ends[0] = fmax(0, solid_background_at(box, d, centre - half));
    ends[1] = fmin(box->counts[d], solid_background_at(box, d, centre + half));
    const double sliver = SLIVER * (ends[1] - ends[0]);
    made.first[d] = (int)floor(ends[0] + sliver);
    made.counts[d] = (int)ceil(ends[1] - sliver) - made.first[d];
    ends[0] = fmax(ends[0], made.first[d]);
    ends[1] = fmin(ends[1], made.first[d] + made.counts[d]);
  }
  return made;
}

static void make_piece(const solid_run *run, int64_t index, const extent *reach, int which,
                       double *piece) {
  const solid_cloud *cloud = run->cloud;
  const solid_background *box = &cloud->background;
  const double *point = solid_point(cloud, index);
  double share = 1, cell_volume = 1, stride = 1;
  for (int d = 0; d < 3; which /= reach->counts[d], stride *= box->counts[d++]) {
    const int cell = reach->first[d] + which % reach->counts[d];
    const double low = fmax(0, reach->ends[d][0] - cell), high = fmin(1, reach->ends[d][1] - cell);
    piece[SOLID_ITEM_CELL] += stride * cell;
    piece[PLACES + d] = (low + high) / 2;
    piece[PLACES + 4 + d] = high - low;
    share *= (high - low) / (reach->ends[d][1] - reach->ends[d][0]);
    cell_volume *=
        (box->bounds[d][1] - box->bounds[d][0]) / box->counts[d] * run->model->mesh->unit;
  }
  piece[HOME_RANK] = kerf_rank();
  piece[HOME_INDEX] = (double)index;
  piece[MATERIAL] = point[SOLID_POINT_MATERIAL];
  piece[SHARE] = share;
  piece[PLACES + 3] = share * point[SOLID_POINT_VOLUME] / cell_volume;
  memcpy(piece + history_of(cloud), point + SOLID_POINT_OUTPUTS + cloud->outputs,
         cloud->history * sizeof *piece);
}

static kerf_status deliver(solid_run *run, kerf_pool *pool, kerf_pool *scratch, kerf_error *error) {
  solid_cloud *cloud = run->cloud;
  int64_t *starts = NULL;
  double *pieces = NULL;
  KERF_TAKE(scratch, starts, cloud->points.count + 1, error);
  for (int64_t i = 0; i < cloud->points.count; i++) {
    const extent reach = extent_of(run, solid_point(cloud, i));
    starts[i + 1] = starts[i] + (int64_t)reach.counts[0] * reach.counts[1] * reach.counts[2];
  }
  const int64_t count = starts[cloud->points.count];
  KERF_TAKE(scratch, pieces, count * width_of(cloud), error);
#pragma omp parallel for schedule(static)
  for (int64_t i = 0; i < cloud->points.count; i++) {
    const extent reach = extent_of(run, solid_point(cloud, i));
    for (int64_t k = starts[i]; k < starts[i + 1]; k++)
      make_piece(run, i, &reach, (int)(k - starts[i]), pieces + k * width_of(cloud));
  }
  return solid_background_deliver(&cloud->background, run->model->mesh, pool,
                                  (kerf_parcel){pieces, count}, width_of(cloud), &cloud->pieces,
                                  error);
}

/* From the first to the last of a cell's pieces, along each axis. */
typedef struct {
  double low[3], high[3];
} span;

static kerf_index cell_of(const solid_run *run, const double *piece) {
  return solid_background_cell(&run->cloud->background, run->model->mesh, piece[SOLID_ITEM_CELL]);
}

static void find_spans(const solid_run *run, span *spans) {
  const solid_cloud *cloud = run->cloud;
  for (kerf_index cell = 0; cell < run->model->mesh->cell_count; cell++)
    spans[cell] = (span){{1, 1, 1}, {0, 0, 0}};
  for (int64_t i = 0; i < cloud->pieces.count; i++) {
    const double *piece = (double *)cloud->pieces.items + i * width_of(cloud);
    span *own = &spans[cell_of(run, piece)];
    for (int d = 0; d < 3; d++) {
      own->low[d] = fmin(own->low[d], piece[PLACES + d] - piece[PLACES + 4 + d] / 2);
      own->high[d] = fmax(own->high[d], piece[PLACES + d] + piece[PLACES + 4 + d] / 2);
    }
  }
}

/* Returns how many equal parts a piece makes, and writes them unless `parts` is NULL. */
static int divide(const solid_run *run, const span *spans, const double *piece, double *parts) {
  const span *own = &spans[cell_of(run, piece)];
  const int width = width_of(run->cloud);
  int counts[3], total = 1;
  for (int d = 0; d < 3; total *= counts[d++]) {
    const double share = fmin(1, piece[PLACES + 4 + d] / (own->high[d] - own->low[d]));
    counts[d] = (int)fmax(1, ceil(run->spec->order * share - SLACK));
  }
  for (int k = 0; parts && k < total; k++, parts += width) {
    memcpy(parts, piece, width * sizeof *parts);
    parts[SHARE] /= total;
    parts[PLACES + 3] /= total;
    for (int d = 0, which = k; d < 3; which /= counts[d++]) {
      parts[PLACES + 4 + d] /= counts[d];
      parts[PLACES + d] += (which % counts[d] - (counts[d] - 1) / 2.0) * parts[PLACES + 4 + d];
    }
  }
  return total;
}

/* A piece feels only its mean strain, so a cell needs `order` of them along each axis of what they
 * span. With fewer, as under a free surface, the weight drives modes that only the filler resists.
 */
static kerf_status split(solid_run *run, kerf_pool *scratch, kerf_error *error) {
  solid_cloud *cloud = run->cloud;
  const double *whole = cloud->pieces.items;
  const int width = width_of(cloud);
  span *spans = NULL;
  double *parts = NULL;
  int64_t count = 0;
  KERF_TAKE(scratch, spans, run->model->mesh->cell_count, error);
  find_spans(run, spans);
  for (int64_t i = 0; i < cloud->pieces.count; i++)
    count += divide(run, spans, whole + i * width, NULL);
  KERF_TAKE(&cloud->context.pool, parts, count * width, error);
  for (int64_t i = 0, made = 0; i < cloud->pieces.count; i++)
    made += divide(run, spans, whole + i * width, parts + made * width);
  cloud->pieces = (kerf_parcel){parts, count};
  return KERF_OK;
}

static kerf_status pack(solid_run *run, kerf_pool *scratch, kerf_error *error) {
  solid_cloud *cloud = run->cloud;
  const kerf_mesh *mesh = run->model->mesh;
  kerf_index *cells = NULL;
  bool *filled = NULL;
  KERF_TAKE(scratch, cells, cloud->pieces.count, error);
  KERF_TAKE(scratch, filled, mesh->cell_count, error);
  KERF_TAKE(&cloud->context.pool, cloud->packets, run->spec->material_count, error);
  cloud->empty = mesh->cell_count;
  for (int m = 0; m < run->spec->material_count; m++) {
    kerf_packets *packets = &cloud->packets[m];
    for (int64_t i = 0; i < cloud->pieces.count; i++) {
      const double *piece = (double *)cloud->pieces.items + i * width_of(cloud);
      cells[i] = piece[MATERIAL] == m ? cell_of(run, piece) : -1;
    }
    KERF_TRY(kerf_packets_create(&cloud->context.pool, cells, cloud->pieces.count, mesh->cell_count,
                                 SOLID_PACKET, packets, error));
    run->model->terms[m + 1].part.members = packets->cells;
    run->model->terms[m + 1].part.count = packets->count;
    for (kerf_index i = 0; i < packets->count; filled[packets->cells[i++]] = true)
      cloud->empty -= !filled[packets->cells[i]];
  }
  return KERF_OK;
}

kerf_status solid_pieces_cut(solid_run *run, kerf_error *error) {
  kerf_pool whole = {0}, scratch = {0};
  kerf_status status = deliver(run, &whole, &scratch, error);
  kerf_pool_release(&scratch);
  if (status == KERF_OK)
    status = split(run, &scratch, error);
  kerf_pool_release(&whole);
  if (status == KERF_OK)
    status = pack(run, &scratch, error);
  kerf_pool_release(&scratch);
  return status;
}

static kerf_point_values column_of(const solid_cloud *cloud, kerf_array array, int first) {
  return (kerf_point_values){array, (double *)cloud->pieces.items + first, width_of(cloud)};
}

kerf_status solid_pieces_write(solid_run *run, kerf_error *error) {
  const solid_cloud *cloud = run->cloud;
  const kerf_operator *op = &run->solver.op;
  for (int t = 1; t < run->model->body_count; t++) {
    KERF_TRY(kerf_packets_write(&cloud->packets[t - 1], op, t,
                                column_of(cloud, op->batches[t].places, PLACES), error));
    KERF_TRY(kerf_packets_write(&cloud->packets[t - 1], op, t,
                                column_of(cloud, op->batches[t].history, history_of(cloud)),
                                error));
  }
  return KERF_OK;
}

static void add_piece(const solid_cloud *cloud, const double *piece, double *rows) {
  double *to = rows + (int64_t)piece[HOME_INDEX] * cloud->width + SOLID_POINT_OUTPUTS;
  for (int k = 0; k < cloud->outputs; k++)
    to[k] += piece[SHARE] * piece[OUTPUTS + k];
  for (int k = 0; k < cloud->history; k++)
    to[cloud->outputs + k] += piece[SHARE] * piece[history_of(cloud) + k];
}

kerf_status solid_pieces_gather(solid_run *run, double *rows, kerf_error *error) {
  const solid_cloud *cloud = run->cloud;
  const kerf_operator *op = &run->solver.op;
  kerf_pool scratch = {0};
  kerf_parcel home = {0};
  for (int t = 1; t < run->model->body_count; t++) {
    KERF_TRY(kerf_packets_read(&cloud->packets[t - 1], op, t,
                               column_of(cloud, op->batches[t].outputs, OUTPUTS), error));
    KERF_TRY(kerf_packets_read(&cloud->packets[t - 1], op, t,
                               column_of(cloud, op->batches[t].history, history_of(cloud)), error));
  }
  for (int64_t i = 0; i < cloud->pieces.count; i++) {
    double *piece = (double *)cloud->pieces.items + i * width_of(cloud);
    memcpy(piece, &(const int32_t){(int32_t)piece[HOME_RANK]}, sizeof(int32_t));
  }
  const kerf_status status =
      kerf_comm_route(&scratch, cloud->pieces, width_of(cloud) * sizeof(double), &home, error);
  for (int64_t i = 0; i < cloud->points.count; i++)
    memcpy(rows + i * cloud->width, solid_point(cloud, i), SOLID_POINT_OUTPUTS * sizeof *rows);
  for (int64_t i = 0; status == KERF_OK && i < home.count; i++)
    add_piece(cloud, (double *)home.items + i * width_of(cloud), rows);
  kerf_pool_release(&scratch);
  return status;
}
