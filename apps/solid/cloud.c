/* The steps of material points. Each has a solver of its own, since the packets change. */
#include "apps/solid/cloud.h"

#include "runtime/mesh/vector.h"

#include <string.h>

/* The filler's share of a step's work: to warn of, and to fail at. */
static const double NOTABLE = 0.02, DOMINANT = 0.5;

static void close_step(solid_cloud *cloud) {
  kerf_device_close(cloud->context.device);
  kerf_pool_release(&cloud->context.pool);
  cloud->context = (kerf_context){0};
}

void solid_cloud_release(solid_cloud *cloud) {
  if (!cloud)
    return;
  close_step(cloud);
  kerf_pool_release(&cloud->held);
}

/* A failure leaves the solver's facts, for the last pages. */
static kerf_status open_step(solid_run *run, kerf_error *error) {
  solid_cloud *cloud = run->cloud;
  const solid_progress progress = run->solver.progress;
  const bool is_static = run->spec->analysis.type == SOLID_STATIC;
  close_step(cloud);
  cloud->context = (kerf_context){.kernels = run->context.kernels,
                                  .executor = run->context.executor,
                                  .seed = run->context.seed};
  solid_background_fit(&cloud->background, run->model->mesh);
  KERF_TRY(kerf_device_open(kerf_local_rank(), &cloud->context.device, error));
  KERF_TRY(solid_pieces_cut(run, error));
  const kerf_status status = solid_set_up(&cloud->context, run->model, &run->solver, error);
  run->solver.progress = progress;
  KERF_TRY(status);
  run->solver.before = (solid_step){is_static ? 1 : solid_time(&run->solver),
                                    .factor = fmin(1, progress.done + progress.fraction)};
  return solid_pieces_write(run, error);
}

kerf_status solid_cloud_create(solid_run *run, kerf_error *error) {
  KERF_TAKE(&run->context.pool, run->cloud, 1, error);
  solid_cloud *cloud = run->cloud;
  for (const solid_material *own = run->spec->materials;
       own < run->spec->materials + run->spec->material_count; own++) {
    cloud->outputs =
        (int)fmax(cloud->outputs, SOLID_SCALARS + own->law.scalar_count + SOLID_EXTRAS);
    cloud->history = (int)fmax(cloud->history, solid_history_count(own));
  }
  cloud->width = SOLID_POINT_OUTPUTS + cloud->outputs + cloud->history;
  run->solver.progress.stride = 1;
  KERF_TRY(solid_background_create(run->model, &run->context.pool, &cloud->background, error));
  KERF_TRY(solid_seed(run, error));
  return open_step(run, error);
}

kerf_status solid_cloud_reset(solid_run *run, kerf_error *error) {
  solid_cloud *cloud = run->cloud;
  const solid_background *box = &cloud->background;
  kerf_pool earlier = cloud->held;
  for (int64_t i = 0; i < cloud->points.count; i++) {
    double *point = solid_point(cloud, i), number = 0;
    for (int d = 2; d >= 0; d--)
      number = number * box->counts[d] +
               fmin(floor(solid_background_at(box, d, point[SOLID_POINT_PLACE + d])),
                    box->counts[d] - 1);
    point[SOLID_ITEM_CELL] = number;
  }
  cloud->held = (kerf_pool){0};
  const kerf_status status = solid_background_deliver(
      box, run->model->mesh, &cloud->held, cloud->points, cloud->width, &cloud->points, error);
  kerf_pool_release(&earlier);
  return status == KERF_OK ? open_step(run, error) : status;
}

static const double *extras_of(const solid_run *run, const double *point) {
  return point + SOLID_POINT_OUTPUTS + SOLID_SCALARS +
         run->spec->materials[(int)point[SOLID_POINT_MATERIAL]].law.scalar_count;
}

/* A wall that a condition holds moves by the mean of its nodes, along its normal. */
static void move_walls(const solid_run *run, solid_background *box) {
  const solid_grid *grid = &run->solver.grid;
  double sums[3][2][2] = {0};
  for (int64_t i = run->solver.op.space.ownership.first; i < grid->size; i++) {
    const int d = (int)(i % 3);
    const double at = solid_background_at(box, d, grid->positions[i / 3][d]);
    const int end = at > 0.5 * box->counts[d], wall = box->walls[d][end];
    const solid_boundary *own = wall < 0 ? NULL : &run->spec->boundaries[wall];
    if (own && fabs(at - end * box->counts[d]) < 1e-6 &&
        (own->type == SOLID_SLIP || own->axes >> d & 1)) {
      sums[d][end][0] += run->solver.u[i] / run->model->mesh->unit;
      sums[d][end][1]++;
    }
  }
  kerf_comm_sums(sums[0][0], 12);
  for (int face = 0; face < 6; face++)
    box->bounds[face / 2][face % 2] +=
        sums[face / 2][face % 2][0] / fmax(1, sums[face / 2][face % 2][1]);
}

/* Moves the rows, and names the one that lies farthest outside the box, if any does. */
static void move_rows(const solid_run *run, const solid_background *box, double *rows,
                      kerf_error *cause) {
  const solid_cloud *cloud = run->cloud;
  kerf_contender worst = {0};
  double found[SOLID_POINT_OUTPUTS] = {0};
  for (double *row = rows; row < rows + cloud->points.count * cloud->width; row += cloud->width)
    for (int d = 0; d < 3; d++) {
      row[SOLID_POINT_PLACE + d] +=
          extras_of(run, row)[SOLID_EXTRA_SHIFT + d] / run->model->mesh->unit;
      const double place = row[SOLID_POINT_PLACE + d];
      const kerf_contender own = {fmax(box->bounds[d][0] - place, place - box->bounds[d][1]),
                                  (kerf_id)row[SOLID_POINT_ID]};
      if (kerf_contender_beats(own, worst)) {
        worst = own;
        memcpy(found, row, sizeof found);
      }
    }
  kerf_whole_contest(&worst, found, sizeof found);
  if (worst.score > 0)
    kerf_error_set(cause,
                   "the material point %lld, which started at %s, would leave the background at "
                   "%s; make mesh.box larger",
                   (long long)worst.id, case_point(found + SOLID_POINT_ORIGIN).text,
                   case_point(found + SOLID_POINT_PLACE).text);
}

/* The filler would bear the weight of a body that nothing else holds. It also yields to a wall that
 * moves through empty cells, so the walls' work is not counted against it. */
static kerf_status check_filler(solid_run *run, const double *rows, kerf_pool *scratch,
                                kerf_error *cause, kerf_error *error) {
  solid_cloud *cloud = run->cloud;
  kerf_array outputs;
  double work[3] = {0}; /* of the filler, of the body forces, and of straining the points */
  double of_walls = 0;
  bool loaded = run->spec->gravity.value != NULL;
  for (int m = 0; m < run->spec->material_count; m++)
    loaded |= run->spec->materials[m].force.value != NULL;
  if (!loaded)
    return KERF_OK;
  KERF_TRY(kerf_array_mirror(scratch, run->solver.op.batches->outputs, &outputs, error));
  KERF_TRY(
      kerf_array_download(cloud->context.device, outputs, run->solver.op.batches->outputs, error));
  for (kerf_index place = 0; place < run->model->mesh->cell_count; place++)
    for (int q = 0; q < outputs.layout->nodes; q++)
      work[0] += 2 * kerf_array_get(&outputs, kerf_layout_offset(outputs.layout, place, q, 0)) *
                 kerf_array_get(&outputs, kerf_layout_offset(outputs.layout, place, q, 1));
  for (int64_t i = 0; i < cloud->points.count; i++) {
    const double *row = rows + i * cloud->width, volume = row[SOLID_POINT_VOLUME];
    for (int d = 0; d < 3; d++)
      work[1] += volume *
                 run->solver.parameters[(int)row[SOLID_POINT_MATERIAL] + 1][SOLID_VALUE + d] *
                 extras_of(run, row)[SOLID_EXTRA_SHIFT + d];
    work[2] += volume * fabs(row[SOLID_POINT_OUTPUTS + SOLID_ENERGY] -
                             solid_point(cloud, i)[SOLID_POINT_OUTPUTS + SOLID_ENERGY]);
  }
  kerf_comm_sums(work, 3);
  KERF_TRY(solid_dot(&run->solver, SOLID_FORCE, SOLID_U, &of_walls, error));
  const double share = (work[0] - fabs(of_walls)) / (fabs(work[1]) + work[2]);
  if (share > DOMINANT)
    kerf_error_set(cause, "the points are unconstrained: only the background's filler bears their "
                          "weight; let them rest on a wall that has a condition");
  else if (share > NOTABLE && !cloud->warned)
    kerf_text_print(&run->model->warnings,
                    "the background's filler took %.2g%% of a step's work, and so stiffens the "
                    "body; lower material_points.filler\n",
                    100 * share);
  cloud->warned |= share > NOTABLE;
  return KERF_OK;
}

static kerf_status move(solid_run *run, kerf_pool *scratch, kerf_error *cause, kerf_error *error) {
  solid_cloud *cloud = run->cloud;
  solid_background box = cloud->background;
  double *rows = NULL;
  KERF_TAKE(scratch, rows, cloud->points.count * cloud->width, error);
  KERF_TRY(solid_pieces_gather(run, rows, error));
  move_walls(run, &box);
  move_rows(run, &box, rows, cause);
  KERF_TRY(check_filler(run, rows, scratch, cause, error));
  if (*cause->message)
    return KERF_OK;
  memcpy(cloud->points.items, rows, cloud->points.count * cloud->width * sizeof *rows);
  cloud->background = box;
  return KERF_OK;
}

kerf_status solid_cloud_move(solid_run *run, kerf_error *cause, kerf_error *error) {
  kerf_pool scratch = {0};
  const kerf_status status = move(run, &scratch, cause, error);
  kerf_pool_release(&scratch);
  return status;
}

/* The displacement is carried from the point to the monitor's own place by its gradient. */
static void sample(const solid_run *run, const double *point, const double at[3], double *values) {
  const double *H = solid_point_gradient(run, point),
               *stress = point + SOLID_POINT_OUTPUTS + SOLID_STRESS;
  for (int d = 0; d < 3; d++) {
    double shift = point[SOLID_POINT_PLACE + d] - point[SOLID_POINT_ORIGIN + d];
    for (int k = 0; k < 3; k++)
      shift += H[3 * d + k] * (at[k] - point[SOLID_POINT_ORIGIN + k]);
    values[SOLID_AT_SHIFT + d] = shift * run->model->mesh->unit;
    values[SOLID_AT_PRESSURE] -= stress[d] / 3;
  }
  values[SOLID_AT_DAMAGE] = extras_of(run, point)[SOLID_EXTRA_FIELD];
  memcpy(values + SOLID_AT_STRESS, stress, 6 * sizeof *stress);
}

/* The first tracker whose id is no less. */
static const solid_tracker *find_tracker(const solid_cloud *cloud, double id) {
  const solid_tracker *all = cloud->trackers;
  return all + solid_first_from(&all->id, sizeof *all, cloud->tracker_count, id);
}

void solid_cloud_measure(const solid_run *run, double *mises, double *shift) {
  const solid_cloud *cloud = run->cloud;
  const solid_case *spec = run->spec;
  long double energy = 0, fracture = 0, mass = 0;
  for (int64_t i = 0; i < cloud->points.count; i++) {
    const double *point = solid_point(cloud, i), volume = point[SOLID_POINT_VOLUME];
    energy += volume * point[SOLID_POINT_OUTPUTS + SOLID_ENERGY];
    fracture += volume * extras_of(run, point)[SOLID_FRACTURE];
    mass += volume * spec->materials[(int)point[SOLID_POINT_MATERIAL]].density;
    *mises = fmax(*mises, solid_von_mises(point + SOLID_POINT_OUTPUTS + SOLID_STRESS));
    *shift =
        fmax(*shift,
             sqrt(vector_distance_squared(point + SOLID_POINT_PLACE, point + SOLID_POINT_ORIGIN)) *
                 run->model->mesh->unit);
    for (const solid_tracker *own = find_tracker(cloud, point[SOLID_POINT_ID]);
         own < cloud->trackers + cloud->tracker_count && own->id == point[SOLID_POINT_ID]; own++)
      sample(run, point, spec->monitors[own->monitor].points[own->point].at,
             run->row + run->recorders[own->monitor].first + SOLID_AT_WIDTH * own->point);
  }
  run->row[SOLID_ROW_STRAIN] = (double)energy;
  run->row[SOLID_ROW_FRACTURE] = (double)fracture;
  run->row[SOLID_ROW_MASS] = (double)mass;
  run->row[SOLID_ROW_POINTS] = (double)cloud->points.count;
  run->row[SOLID_ROW_EMPTY] = cloud->empty;
}
