/* Times the ways to dispatch a graph of small tasks. perf/dispatch.py builds and runs it.
 *
 *   dispatch boundary SAMPLES [TERMS FACES GAP]...
 *   dispatch axpby SAMPLES [WIDTH DEPTH ENTRIES]...
 *
 * It checks each case under each way, and prints a line of JSON with its median seconds. */
#include "perf/timing.h"

#include <kerf/assembly.h>
#include <kerf/comm.h>
#include <kerf/system.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BUILDS = 5, SIZE_LIMIT = 1 << 20 };
static const double WARM_UP_SECONDS = 0.02;

/* Those of perf/robin.lua. */
static const double WAVENUMBER = 3, CURVATURE = 0.5;

typedef struct {
  const char *name;
  kerf_executor executor;
  bool wide;
} way;

static const way ways[] = {{"in_order", KERF_IN_ORDER, false},
                           {"streams", KERF_STREAMS, true},
                           {"chain", KERF_REPLAY, false},
                           {"graph", KERF_REPLAY, true}};

typedef struct trial {
  kerf_context context;
  int samples, sizes[3];
  /* A study sets these up. One run from `start` must leave `expected` in `result`. */
  kerf_status (*record)(struct trial *self, kerf_graph *graph, kerf_error *error);
  kerf_array result, scratch; /* the second is written before it is read, and may be empty */
  double *start, *expected;
  /* Of the boundary study. */
  kerf_mesh *mesh;
  kerf_numbering numbering;
  kerf_operator op;
  kerf_assembly assembly;
  /* Of AXPBY. */
  kerf_array x, factors;
} trial;

static kerf_status take_nans(trial *self, int64_t count, double **values, kerf_error *error) {
  KERF_TAKE(&self->context.pool, *values, count, error);
  for (int64_t i = 0; i < count; i++)
    (*values)[i] = NAN;
  return KERF_OK;
}

static kerf_status run_and_wait(trial *self, const kerf_graph *graph, kerf_error *error) {
  KERF_TRY(kerf_graph_run(&self->context, graph, error));
  return kerf_device_wait(self->context.device, error);
}

/* No earlier run's numbers survive this one. */
static kerf_status run_afresh(trial *self, const kerf_graph *graph, double **values,
                              kerf_error *error) {
  kerf_device *device = self->context.device;
  double *poison = NULL;
  KERF_TRY(take_nans(self, self->scratch.count, &poison, error));
  KERF_TAKE(&self->context.pool, *values, self->result.count, error);
  if (self->scratch.count > 0)
    KERF_TRY(kerf_array_write(device, self->scratch, poison, error));
  KERF_TRY(kerf_array_write(device, self->result, self->start, error));
  KERF_TRY(kerf_graph_run(&self->context, graph, error));
  return kerf_array_read(device, *values, self->result, error);
}

static void position(const void *mesh, kerf_index cell, int node, double point[3]) {
  int at[3];
  kerf_lattice_point(KERF_TRI, 1, node, at);
  kerf_mesh_position(mesh, cell, (double[]){at[0], at[1], 0}, point);
}

/* Each term has FACES faces in a row along the strip's lower edge, and then GAP belong to none. */
static kerf_status list_terms(trial *self, kerf_term **terms, kerf_error *error) {
  const int count = self->sizes[0], faces = self->sizes[1], period = faces + self->sizes[2];
  const kerf_group *edge = self->mesh->groups;
  kerf_index *sides = NULL;
  while (strcmp(edge->name, "ymin") != 0)
    edge++;
  KERF_TAKE(&self->context.pool, sides, edge->count, error);
  KERF_TAKE(&self->context.pool, *terms, count, error);
  for (const kerf_index *side = edge->members; side < edge->members + edge->count; side++) {
    double centre[3];
    kerf_mesh_position(self->mesh, kerf_mesh_side_cell(self->mesh, *side),
                       (double[]){1.0 / 3, 1.0 / 3, 0}, centre);
    sides[(int)centre[0]] = *side;
  }
  for (int64_t i = 0; i < count; i++)
    (*terms)[i] = (kerf_term){KERF_TERM_SIDES, faces, sides + i * period, "robin"};
  return KERF_OK;
}

static kerf_status record_boundary(trial *self, kerf_graph *graph, kerf_error *error) {
  return kerf_assembly_record(&self->assembly, graph, (kerf_array){0}, error);
}

/* The basis sums to 1, so the entries sum to the Robin coefficient times the faces' length. */
static kerf_status expect_boundary(trial *self, kerf_error *error) {
  const double length = (double)self->sizes[0] * self->sizes[1];
  double means[2] = {0};
  kerf_graph graph = {0};
  self->context.executor = KERF_IN_ORDER;
  KERF_TRY(record_boundary(self, &graph, error));
  KERF_TRY(run_afresh(self, &graph, &self->expected, error));
  for (int64_t i = 0; i < self->result.count; i++)
    means[i % 2] += self->expected[i] / length;
  if (hypot(means[0] - CURVATURE / 2, means[1] + WAVENUMBER) < 1e-9)
    return KERF_OK;
  return KERF_FAIL(error, "the matrix gives the Robin coefficient %.15g%+.15gi, not %g%+gi",
                   means[0], means[1], CURVATURE / 2, -WAVENUMBER);
}

/* On a strip of unit squares, each of two triangles. */
static kerf_status set_up_boundary(trial *self, kerf_error *error) {
  kerf_context *context = &self->context;
  const int64_t length = (int64_t)self->sizes[0] * (self->sizes[1] + self->sizes[2]);
  const kerf_kernel *kernel = NULL;
  kerf_term *terms = NULL;
  if (length > SIZE_LIMIT)
    return KERF_REFUSE(error, "the terms and their gaps may have %d faces", SIZE_LIMIT);
  kerf_mesh_destroy(self->mesh);
  self->mesh = NULL;
  KERF_TRY(kerf_context_kernel(context, "robin", &kernel, error));
  KERF_TRY(kerf_mesh_box_of(KERF_TRI, (int[]){(int)length, 1}, (double[]){(double)length, 1}, 1, 0,
                            1, &self->mesh, error));
  KERF_TRY(kerf_number_mesh(&context->pool, self->mesh, kernel->order, &self->numbering, error));
  const kerf_operator_spec spec = {"robin",
                                   &self->numbering,
                                   position,
                                   self->mesh,
                                   (const double[]){WAVENUMBER, CURVATURE},
                                   .parameter_count = 2};
  KERF_TRY(kerf_operator_create(context, &spec, &self->op, error));
  KERF_TRY(list_terms(self, &terms, error));
  KERF_TRY(kerf_assembly_create(&self->op, &spec, terms, self->sizes[0], &self->assembly, error));
  self->record = record_boundary;
  self->result = self->assembly.values;
  self->scratch = self->assembly.elements;
  KERF_TRY(take_nans(self, self->result.count, &self->start, error));
  return expect_boundary(self, error);
}

/* WIDTH chains of DEPTH tasks y = a x + b y, recorded level by level. */
static kerf_status record_axpby(trial *self, kerf_graph *graph, kerf_error *error) {
  const int64_t entries = self->sizes[2];
  for (int64_t level = 0; level < self->sizes[1]; level++)
    for (int64_t chain = 0; chain < self->sizes[0]; chain++) {
      const kerf_binding bindings[] = {
          {"u", kerf_array_part(self->x, chain * entries, entries)},
          {"factors", kerf_array_part(self->factors, 2 * level, 2)},
          {"out", kerf_array_part(self->result, chain * entries, entries)},
          {0}};
      KERF_TRY(kerf_graph_add(&self->context, graph, "axpby", bindings, entries, error));
    }
  return KERF_OK;
}

/* Each level has its own a and b, so that their order matters. The values stay near 1. */
static kerf_status set_up_axpby(trial *self, kerf_error *error) {
  kerf_device *device = self->context.device;
  const int64_t count = (int64_t)self->sizes[0] * self->sizes[2], depth = self->sizes[1];
  double *x = NULL, *factors = NULL;
  KERF_TAKE(&self->context.pool, x, count, error);
  KERF_TAKE(&self->context.pool, factors, 2 * depth, error);
  KERF_TAKE(&self->context.pool, self->start, count, error);
  KERF_TAKE(&self->context.pool, self->expected, count, error);
  for (int64_t level = 0; level < depth; level++) {
    factors[2 * level] = 0.1 * cos((double)level);
    factors[2 * level + 1] = 0.95 + 0.04 * sin((double)level);
  }
  for (int64_t i = 0; i < count; i++) {
    x[i] = sin(1.0 + (double)i);
    self->expected[i] = self->start[i] = cos(0.7 * (double)i);
    for (const double *pair = factors; pair < factors + 2 * depth; pair += 2)
      self->expected[i] = pair[0] * x[i] + pair[1] * self->expected[i];
  }
  self->record = record_axpby;
  KERF_TRY(kerf_array_of(device, KERF_F64, x, count, &self->x, error));
  KERF_TRY(kerf_array_of(device, KERF_F64, factors, 2 * depth, &self->factors, error));
  return kerf_array_of(device, KERF_F64, self->start, count, &self->result, error);
}

static void print_median(const char *name, double *seconds, int count) {
  printf(", \"%s\": %.6g", name, median(seconds, count));
}

/* The seconds since *mark, which becomes now. */
static double lap(double *mark) {
  const double before = *mark;
  *mark = kerf_clock_seconds();
  return *mark - before;
}

/* Builds the graph several times, and leaves the last. One stream needs no edges. */
static kerf_status time_building(trial *self, way how, kerf_graph *graph, kerf_error *error) {
  double record[BUILDS], link[BUILDS], prepare[BUILDS], first[BUILDS];
  self->context.executor = how.executor;
  for (int i = 0; i < BUILDS; i++) {
    double mark = kerf_clock_seconds();
    *graph = (kerf_graph){0};
    KERF_TRY(self->record(self, graph, error));
    graph->wide = how.wide;
    record[i] = lap(&mark);
    if (how.wide)
      KERF_TRY(kerf_graph_link(graph, error));
    link[i] = lap(&mark);
    KERF_TRY(kerf_graph_prepare(&self->context, graph, error));
    prepare[i] = lap(&mark);
    KERF_TRY(run_and_wait(self, graph, error));
    first[i] = lap(&mark);
  }
  print_median("record", record, BUILDS);
  print_median("link", link, BUILDS);
  print_median("prepare", prepare, BUILDS);
  print_median("first", first, BUILDS);
  return KERF_OK;
}

/* Each sample starts on an idle device. */
static kerf_status time_launching(trial *self, const kerf_graph *graph, kerf_error *error) {
  double *queued = NULL, *done = NULL;
  KERF_TAKE(&self->context.pool, queued, self->samples, error);
  KERF_TAKE(&self->context.pool, done, self->samples, error);
  for (const double end = kerf_clock_seconds() + WARM_UP_SECONDS; kerf_clock_seconds() < end;)
    KERF_TRY(run_and_wait(self, graph, error));
  for (int i = 0; i < self->samples; i++) {
    double mark = kerf_clock_seconds();
    KERF_TRY(kerf_graph_run(&self->context, graph, error));
    queued[i] = lap(&mark);
    KERF_TRY(kerf_device_wait(self->context.device, error));
    done[i] = queued[i] + lap(&mark);
  }
  print_median("queued", queued, self->samples);
  print_median("done", done, self->samples);
  return KERF_OK;
}

/* The values are of size 1, and differ only by how the compilers fuse some dozens of products. */
static kerf_status check(trial *self, way how, const kerf_graph *graph, kerf_error *error) {
  double *values = NULL;
  KERF_TRY(run_afresh(self, graph, &values, error));
  for (int64_t i = 0; i < self->result.count; i++)
    if (!(fabs(values[i] - self->expected[i]) < 1e-12))
      return KERF_FAIL(error, "%s gives %.17g for entry %lld of the case %d %d %d, not %.17g",
                       how.name, values[i], (long long)i, self->sizes[0], self->sizes[1],
                       self->sizes[2], self->expected[i]);
  return KERF_OK;
}

static kerf_status compare_ways(trial *self, kerf_error *error) {
  printf("{\"device\": \"%s\"", kerf_device_name(self->context.device));
  for (const way *how = ways; how < ways + KERF_COUNT(ways); how++) {
    kerf_graph graph;
    printf(", \"%s\": {\"samples\": %d", how->name, self->samples);
    KERF_TRY(time_building(self, *how, &graph, error));
    KERF_TRY(time_launching(self, &graph, error));
    KERF_TRY(check(self, *how, &graph, error));
    printf("}");
  }
  printf("}\n");
  return KERF_OK;
}

static kerf_status read_size(const char *word, int least, int *size, kerf_error *error) {
  char *end = NULL;
  const long value = strtol(word, &end, 10);
  if (end == word || *end || value < least || value > SIZE_LIMIT)
    return KERF_REFUSE(error, "\"%s\" is not a number from %d to %d", word, least, SIZE_LIMIT);
  *size = (int)value;
  return KERF_OK;
}

static kerf_status run(trial *self, int count, char **words, kerf_error *error) {
  const bool is_boundary = count > 1 && strcmp(words[1], "boundary") == 0;
  if (count < 3 || count % 3 != 0 || (!is_boundary && strcmp(words[1], "axpby") != 0))
    return KERF_REFUSE(error, "usage: dispatch boundary SAMPLES [TERMS FACES GAP]...\n"
                              "       dispatch axpby SAMPLES [WIDTH DEPTH ENTRIES]...");
  KERF_TRY(read_size(words[2], 1, &self->samples, error));
  KERF_TRY(kerf_comm_start(false, error));
  KERF_TRY(kerf_device_open(0, &self->context.device, error));
  for (char **sizes = words + 3; sizes < words + count; sizes += 3) {
    for (int i = 0; i < 3; i++)
      KERF_TRY(read_size(sizes[i], is_boundary && i == 2 ? 0 : 1, &self->sizes[i], error));
    KERF_TRY(is_boundary ? set_up_boundary(self, error) : set_up_axpby(self, error));
    KERF_TRY(compare_ways(self, error));
  }
  return KERF_OK;
}

int main(int count, char **words) {
  trial self = {.context.kernels = kerf_kernels};
  kerf_error error;
  const kerf_status status = run(&self, count, words, &error);
  return conclude(status, &self.context, self.mesh, &error);
}
