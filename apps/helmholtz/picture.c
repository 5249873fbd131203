/* The field on pixels. Each cell is cut into small triangles, over which the scattered field is
 * taken as linear. */
#include "apps/helmholtz/results.h"

/* The cuts along a cell's edge are the order, or twice that in a mesh of few cells. */
enum { LONGER_SIDE = 320, FEW_CELLS = 5000, CUT_LIMIT = 2 * KERF_ORDER_LIMIT };
enum { POINT_LIMIT = (CUT_LIMIT + 1) * (CUT_LIMIT + 1) };

typedef struct {
  const helmholtz_solver *solver;
  helmholtz_picture *picture;
  double step[2];
  int triangle_count, (*triangles)[3];
  helmholtz_table field, map;
} painter;

/* One cell at the points of its lattice, with places in pixels from the middle of the first. */
typedef struct {
  int material;
  double places[POINT_LIMIT][2];
  double complex values[POINT_LIMIT];
} patch;

static void frame(const helmholtz_model *model, painter *job) {
  helmholtz_picture *picture = job->picture;
  double low[3], high[3];
  kerf_whole_bounds(model->mesh, low, high);
  for (int d = 0; d < 2; d++) {
    picture->low[d] = model->layer.exists ? model->layer.shape.box[0][d] : low[d];
    picture->high[d] = model->layer.exists ? model->layer.shape.box[1][d] : high[d];
  }
  const double size[2] = {picture->high[0] - picture->low[0], picture->high[1] - picture->low[1]};
  for (int d = 0; d < 2; d++) {
    picture->pixels[d] = (int)ceil(LONGER_SIDE * size[d] / fmax(size[0], size[1]));
    job->step[d] = size[d] / picture->pixels[d];
  }
}

/* Each square of the lattice gives two triangles, where the cell has their corners. */
static kerf_status cut(painter *job, kerf_pool *scratch, kerf_error *error) {
  static const int halves[2][3][2] = {{{0, 0}, {1, 0}, {0, 1}}, {{1, 1}, {0, 1}, {1, 0}}};
  const helmholtz_solver *solver = job->solver;
  const kerf_shape shape = solver->basis.shape;
  const int cuts = solver->basis.order * (solver->model->cells < FEW_CELLS ? 2 : 1);
  const int count = kerf_lattice_size(shape, cuts);
  double references[POINT_LIMIT][3] = {{0}};
  KERF_TAKE(scratch, job->triangles, 2 * count, error);
  for (int node = 0, at[3]; node < count; node++) {
    kerf_lattice_point(shape, cuts, node, at);
    references[node][0] = (double)at[0] / cuts;
    references[node][1] = (double)at[1] / cuts;
    for (int half = 0; half < 2; half++) {
      if (shape == KERF_TRI ? at[0] + at[1] + half >= cuts : at[0] == cuts || at[1] == cuts)
        continue;
      for (int i = 0; i < 3; i++)
        job->triangles[job->triangle_count][i] = kerf_lattice_node(
            shape, cuts, (const int[]){at[0] + halves[half][i][0], at[1] + halves[half][i][1], 0});
      job->triangle_count++;
    }
  }
  KERF_TRY(helmholtz_tabulate(scratch, &solver->basis, 0, references, count, &job->field, error));
  return helmholtz_tabulate(scratch, &solver->map, 0, references, count, &job->map, error);
}

static void set_pixel(const painter *job, int x, int y, double complex u, int material) {
  const helmholtz_picture *picture = job->picture;
  const double place[2] = {picture->low[0] + (x + 0.5) * job->step[0],
                           picture->low[1] + (y + 0.5) * job->step[1]};
  const double amplitude = cabs(job->solver->model->spec->amplitude);
  const int pixel = y * picture->pixels[0] + x;
  picture->total[pixel] = amplitude * cabs(u + helmholtz_incident(&job->solver->setting, place));
  picture->scattered[pixel] = amplitude * cabs(u);
  picture->regions[pixel] = material;
}

static void paint_triangle(const painter *job, const patch *cell, const int corners[3]) {
  const double *a = cell->places[corners[0]], *b = cell->places[corners[1]],
               *c = cell->places[corners[2]];
  const double area = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
  const double slack = 1e-9; /* so that a pixel on an edge falls to one side at least */
  int first[2], last[2];
  for (int d = 0; d < 2; d++) {
    first[d] = (int)fmax(0, ceil(fmin(a[d], fmin(b[d], c[d])) - slack));
    last[d] = (int)fmin(job->picture->pixels[d] - 1, floor(fmax(a[d], fmax(b[d], c[d])) + slack));
  }
  for (int y = first[1]; y <= last[1]; y++)
    for (int x = first[0]; x <= last[0]; x++) {
      const double s = ((x - a[0]) * (c[1] - a[1]) - (y - a[1]) * (c[0] - a[0])) / area;
      const double t = ((y - a[1]) * (b[0] - a[0]) - (x - a[0]) * (b[1] - a[1])) / area;
      if (s >= -slack && t >= -slack && s + t <= 1 + slack)
        set_pixel(job, x, y,
                  (1 - s - t) * cell->values[corners[0]] + s * cell->values[corners[1]] +
                      t * cell->values[corners[2]],
                  cell->material);
    }
}

static void paint_cell(const painter *job, kerf_index cell) {
  patch own;
  own.material = job->solver->model->materials[cell];
  helmholtz_scattered_at(job->solver, &job->field, cell, own.values);
  helmholtz_places_at(job->solver, &job->map, cell, own.places);
  for (int p = 0; p < job->map.point_count; p++)
    for (int d = 0; d < 2; d++)
      own.places[p][d] = (own.places[p][d] - job->picture->low[d]) / job->step[d] - 0.5;
  for (int i = 0; i < job->triangle_count; i++)
    paint_triangle(job, &own, job->triangles[i]);
}

kerf_status helmholtz_picture_make(const helmholtz_solver *solver, kerf_pool *scratch,
                                   helmholtz_picture *picture, kerf_error *error) {
  const helmholtz_model *model = solver->model;
  painter job = {.solver = solver, .picture = picture};
  frame(model, &job);
  KERF_TRY(cut(&job, scratch, error));
  const int pixels = picture->pixels[0] * picture->pixels[1];
  KERF_TAKE(&solver->context->pool, picture->total, 3 * pixels, error);
  picture->scattered = picture->total + pixels;
  picture->regions = picture->scattered + pixels;
  for (int i = 0; i < 3 * pixels; i++)
    picture->total[i] = -1;
  for (kerf_index cell = 0; cell < model->mesh->cell_count; cell++)
    if (!model->in_layer[cell])
      paint_cell(&job, cell);
  kerf_comm_maxima(picture->total, 3 * pixels);
  return KERF_OK;
}
