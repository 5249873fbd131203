/* kerf roofline: generates and compiles every program, and only then measures, one at a time. */
#include "apps/bench/bench.h"
#include "apps/kerf/series.h"
#include "apps/roofline/programs.h"

#include <kerf/system.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* The fused kernel is first, as it names the program. */
static const char *const stage_kernels[] = {"maxwell", "curl", "flux", "lift"};
static const char stage_list[] = "curl,flux,lift,maxwell";

typedef struct {
  invocation *call;
  kernel_series series;
  const char *folder;
  roofline_study study;
  int count;
  roofline_program programs[KERF_ORDER_LIMIT + 2];
  roofline_program *limits, *plain, *kernels; /* plain may be NULL; kernels is [order_count] */
} plan;

static kerf_status read_arguments(plan *self, kerf_error *error) {
  const cli_arguments *arguments = &self->call->arguments;
  const kerf_request *request = &self->series.request;
  KERF_TRY(series_read(self->call, false, &self->series, error));
  self->study = (roofline_study){.kernel = request->kernel,
                                 .element = request->element,
                                 .precision = request->precision,
                                 .target = self->call->target.name,
                                 .split = strcmp(arguments->operand, stage_kernels[0]) == 0,
                                 .order_count = self->series.order_count};
  self->folder = cli_value(arguments, "-o", NULL);
  if (!self->folder)
    return KERF_REFUSE(error, "kerf roofline needs -o DIR, the folder for its plots and tables");
  return roofline_check_folder(self->folder, error);
}

static kerf_status add_program(plan *self, const kerf_request *requests, int count,
                               kerf_error *error) {
  return step_generate(self->call, NULL, requests, count, &self->programs[self->count++].generated,
                       error);
}

static kerf_status add_kernels(plan *self, int order, kerf_error *error) {
  _Static_assert(KERF_COUNT(stage_kernels) <= BENCH_REQUEST_LIMIT, "room for a stage");
  kerf_request *requests = NULL;
  KERF_TAKE(&self->call->pool, requests, BENCH_REQUEST_LIMIT, error);
  bench_options options = {self->series.request, .no_limits = true};
  int count = 0;
  options.request.order = order;
  KERF_TRY(bench_requests(&options, requests, &count, error));
  for (; self->study.split && count < KERF_COUNT(stage_kernels); count++) {
    requests[count] = options.request;
    requests[count].kernel = stage_kernels[count];
  }
  return add_program(self, requests, count, error);
}

/* These kernels are the same for every element and order. */
static kerf_request limit_request(const plan *self, const char *kernel) {
  return (kerf_request){
      .kernel = kernel, .element = "tet", .precision = self->series.request.precision, .order = 1};
}

/* By default `peak` uses the matrix cores of a target that has fast ones. */
static kerf_status add_limits(plan *self, kerf_error *error) {
  static const char *const plain[] = {"units=plain", NULL};
  kerf_request requests[] = {limit_request(self, "peak"), limit_request(self, "triad")};
  self->limits = &self->programs[self->count];
  KERF_TRY(add_program(self, requests, KERF_COUNT(requests), error));
  if (!strstr(self->limits->generated.table.text, "units=matrix"))
    return KERF_OK;
  self->plain = &self->programs[self->count];
  requests[0].knobs = plain;
  return add_program(self, requests, 1, error);
}

/* A small problem would not fill the device, but only that suits an emulator. */
static kerf_status measure_peak(plan *self, const roofline_program *program, double *flops,
                                kerf_error *error) {
  const kerf_request request = limit_request(self, "peak");
  roofline_row row;
  KERF_TRY(roofline_measure(self->call, program, &request,
                            self->call->target.emulated ? self->series.dofs : 0, &row, error));
  *flops = row.useful_flops / row.seconds;
  return KERF_OK;
}

static kerf_status measure_limits(plan *self, kerf_error *error) {
  roofline_study *study = &self->study;
  const kerf_request triad = limit_request(self, "triad");
  study->matrix_peak = NAN;
  KERF_TRY(
      roofline_measure(self->call, self->limits, &triad, self->series.dofs, &study->triad, error));
  KERF_TRY(measure_peak(self, self->limits, self->plain ? &study->matrix_peak : &study->plain_peak,
                        error));
  return self->plain ? measure_peak(self, self->plain, &study->plain_peak, error) : KERF_OK;
}

static kerf_status measure_order(plan *self, int index, kerf_error *error) {
  roofline_row *rows = self->study.rows[index];
  kerf_request request = self->series.request;
  request.order = self->series.orders[index];
  request.kernel = self->study.split ? stage_list : request.kernel;
  fprintf(stderr, "kerf: measuring order %d (%d of %d), at %.1f s\n", request.order, index + 1,
          self->study.order_count, kerf_clock_seconds() - self->call->start);
  KERF_TRY(roofline_measure(self->call, &self->kernels[index], &request, self->series.dofs, rows,
                            error));
  if (self->study.split) {
    rows[ROOFLINE_FUSED] = rows[ROOFLINE_UPDATE];
    rows[ROOFLINE_UPDATE] = roofline_update(&self->study.triad, &rows[ROOFLINE_FUSED]);
  }
  return KERF_OK;
}

static kerf_status run_study(plan *self, kerf_error *error) {
  invocation *call = self->call;
  KERF_TRY(read_arguments(self, error));
  KERF_TRY(step_target(call, true, error));
  KERF_TRY(add_limits(self, error));
  self->kernels = &self->programs[self->count];
  for (int i = 0; i < self->study.order_count; i++)
    KERF_TRY(add_kernels(self, self->series.orders[i], error));
  KERF_TRY(roofline_compile(call, self->programs, self->count, error));
  fprintf(stderr, "kerf: measuring the device's limits, at %.1f s\n",
          kerf_clock_seconds() - call->start);
  KERF_TRY(measure_limits(self, error));
  for (int i = 0; i < self->study.order_count; i++)
    KERF_TRY(measure_order(self, i, error));
  roofline_print_summary(&self->study, &call->out);
  KERF_TRY(roofline_write(&self->study, self->folder, error));
  fprintf(stderr, "kerf: done in %.1f s; open %s/roofline.html\n",
          kerf_clock_seconds() - call->start, self->folder);
  return KERF_OK;
}

kerf_status command_roofline(invocation *call, kerf_error *error) {
  plan *self = NULL;
  KERF_TAKE(&call->pool, self, 1, error);
  self->call = call;
  const kerf_status status = run_study(self, error);
  for (int i = 0; i < self->count; i++)
    roofline_release(&self->programs[i]);
  return status;
}
